"""Print intrinsics.txt with the checksums that a runner of jobs gives: record_intrinsics.py RUNNER..."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

RECORDINGS = Path(__file__).resolve().parents[2] / "tests/recordings"
THREADS = 576


def checksum(values: list[int]) -> int:
    total = 0
    for value in values:
        total = (total ^ value) * 0x9E3779B97F4A7C15 % 2**64
        total ^= total >> 32
    return total


def record(runner: list[str], expressions: list[str], folder: Path) -> list[int]:
    cases = " ".join(f"CASE({expression})" for expression in expressions)
    (folder / "k.cu").write_text(f"#define CASES {cases}\n" + (RECORDINGS / "intrinsics.cu").read_text())
    memory = {"out": {"scalar": "u32", "extent": [2 * THREADS * len(expressions)], "save": True}}
    launch = {"kernel": "k", "grid": [THREADS // 64], "block": [64], "args": ["out"]}
    (folder / "job.json").write_text(json.dumps({"source": "k.cu", "memory": memory, "launches": [launch]}))
    subprocess.run([*runner, folder / "job.json", "--out", folder], check=True)
    return [checksum(row.tolist()) for row in np.load(folder / "out.npy").view("u8").reshape(-1, THREADS)]


def main() -> None:
    groups = []
    for group in (RECORDINGS / "intrinsics.txt").read_text().split("\n\n"):
        expressions = [line.split(" ", 1)[1] for line in group.splitlines()]
        with tempfile.TemporaryDirectory() as folder:
            sums = record(sys.argv[1:], expressions, Path(folder))
        groups.append("\n".join(f"{total:016x} {expression}" for total, expression in zip(sums, expressions)))
    print("\n\n".join(groups))


if __name__ == "__main__":
    main()
