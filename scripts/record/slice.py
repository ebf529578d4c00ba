"""Write the slice of the recordings that `texfetch selftest` holds: slice.py"""

import json
from pathlib import Path

ROOT = Path(__file__).parents[2]
COUNTS = {
    "oracle": 46,
    "edges": 10,
    "wide": 6,
    "mismatch": 4,
    "views": 6,
    "bc": 10,
    "anisotropy": 1,
    "surfaces": 14,
    "opencl": 16,
}


def spread(lines: list[str], count: int) -> list[str]:
    """Lines at even steps, from the shorter half, since the slice is part of every download of the crate."""
    longest = sorted(map(len, lines))[len(lines) // 2]
    short = [line for line in lines if len(line) <= longest]
    return [short[(2 * index + 1) * len(short) // (2 * count)] for index in range(count)]


def picked(name: str, count: int) -> list[str]:
    """Every function of the base cases, and every block format, gets the same share."""
    groups: dict[str, list[str]] = {}
    for line in (ROOT / f"tests/recordings/{name}.jsonl").read_text().splitlines():
        kind = json.loads(line)["name"].split("-")[0] if name in ("oracle", "bc", "surfaces") else name
        groups.setdefault(kind, []).append(line)
    return [line for lines in groups.values() for line in spread(lines, count // len(groups))]


def main() -> None:
    lines = [f"{name} {line}\n" for name, count in COUNTS.items() for line in picked(name, count)]
    (ROOT / "src/bin/texfetch/selftest/slice.txt").write_text("".join(lines))


if __name__ == "__main__":
    main()
