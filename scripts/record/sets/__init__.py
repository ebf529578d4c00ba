"""One module for each set of cases. Its `generate` takes a random generator and yields the cases."""
