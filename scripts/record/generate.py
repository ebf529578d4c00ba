"""Write one set of cases as JSON Lines: generate.py SET [SEED]"""

import importlib
import sys

import numpy as np

import cases

if __name__ == "__main__":
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    cases.write(importlib.import_module(f"sets.{sys.argv[1]}").generate(np.random.default_rng(seed)))
