"""Print the share of recorded samples that the model gives bit for bit: compare.py < recorded.jsonl"""

from collections import defaultdict

import numpy as np

import cases
from cases import Case
from model import Texture


def equal_samples(case: Case) -> list[bool]:
    texture = Texture(case)
    results = [texture.sample(args) for args in case["args"]]
    got, want = (np.array(values, "f4" if texture.floats else "f8") for values in (results, case["expect"]))
    return ((got == want) & (np.signbit(got) == np.signbit(want)) | np.isnan(got) & np.isnan(want)).all(1).tolist()


def main() -> None:
    by_fetch: dict[str, list[bool]] = defaultdict(list)
    for case in cases.read():
        if "expect" in case:
            by_fetch[case["fetch"]] += equal_samples(case)
    for fetch, equal in [*by_fetch.items(), ("all", sum(by_fetch.values(), []))]:
        print(f"{fetch:22} {len(equal):6} samples {equal.count(False):4} differ {np.mean(equal):8.3%} bit-equal")


if __name__ == "__main__":
    main()
