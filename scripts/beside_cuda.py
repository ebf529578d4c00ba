#!/usr/bin/env python3
"""Times the benchmarks beside CUDA in one run, checks that their outputs agree, and prints a Markdown table.

Needs an NVIDIA GPU and nvcc.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from array import array
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The mean difference that counts as agreement. The texels are noise, so a wrong texel would give about a third of
# the range. Filters may differ in the last step of a weight, and gradients in the level.
ALLOWED = [(r"rotate-u8", 0.5), (r"anisotropic", 0.04), (r"Grad", 0.01), (r"rotate|^(fetch|exact|cuda)/", 0.004)]


def output_of(command: list[str], **environment: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, env=os.environ | environment).stdout


def time_texfetch(program: str | None, selection: str, samples: Path) -> dict[str, float]:
    command = [program, "--bench"] if program else ["cargo", "bench", f"--manifest-path={ROOT}/Cargo.toml", "--"]
    text = output_of([*command, "--output-format=bencher", selection], TEXFETCH_BENCH_SAMPLES=str(samples))
    rows = re.findall(r"test (\S+) \.\.\. .*?bench: +([\d,]+) ns", text, re.DOTALL)
    return {name: int(nanoseconds.replace(",", "")) / 1000 for name, nanoseconds in rows}


def time_cuda(peer: str | None, selection: str, samples: Path) -> dict[str, float]:
    if not peer:
        peer, flags = str(samples / "peer"), ["-O3", "-std=c++17", "-arch=native", "--extended-lambda"]
        subprocess.run(["nvcc", *flags, str(ROOT / "benches/speed/peer.cu"), "-o", peer], check=True)
    rows = map(str.split, output_of([peer, str(samples), selection]).splitlines())
    return {name: float(microseconds) for name, microseconds in rows}


def sample(folder: Path, name: str) -> array:
    return array("d", (folder / name.replace("/", ".")).read_bytes())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("selection", nargs="?", default=".", help="a regular expression for the benchmarks' names")
    parser.add_argument("--program", help="the benchmark, already built, in place of `cargo bench`")
    parser.add_argument("--peer", help="peer.cu, already built")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        ours = time_texfetch(options.program, options.selection, Path(first))
        peers = {name: re.sub(r"^(exact|cuda)/", "fetch/", name) for name in ours if not name.startswith("compile/")}
        theirs = time_cuda(options.peer, f"^({'|'.join(peers.values())})$", Path(second))
        print("| work | texfetch, µs | CUDA, µs | speed | mean difference |\n| --- | ---: | ---: | ---: | ---: |")
        disagreements = []
        for name, peer in peers.items():
            pairs = list(zip(sample(Path(first), name), sample(Path(second), peer), strict=True))
            difference = sum(abs(a - b) for a, b in pairs) / len(pairs)
            if not difference <= next((allowed for pattern, allowed in ALLOWED if re.search(pattern, name)), 0):
                disagreements.append(name)
            speed = theirs[peer] / ours[name]
            print(f"| {name} | {ours[name]:.1f} | {theirs[peer]:.1f} | {speed:.2f} | {difference:.2g} |")
    if disagreements:
        print("the outputs differ:", *disagreements, file=sys.stderr)
    return int(bool(disagreements))


if __name__ == "__main__":
    sys.exit(main())
