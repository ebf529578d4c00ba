#!/usr/bin/env python3
"""Prints what the kernels of jobs take of AMD chips, as RADV compiles them, and fails if one spills.

Each job is a dry run, so its kernels are those of a GPU at full size, on any adapter.
"""

import argparse
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHIPS = {"navi21": "RDNA 2", "gfx1100": "RDNA 3"}
SPILLS = ["Spilled VGPRs", "Spilled SGPRs", "Scratch size"]
MOST_BUFFER_SCALARS = 1 << 22


def output(command: list[str | Path], **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))}: {done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def lightened(job: Path, folder: Path) -> Path:
    """A copy with the same grids, on zeros. Its buffers are short: lavapipe would split what a GPU binds whole."""
    shutil.copytree(job, folder)
    description = json.loads((job / "job.json").read_text())
    for memory in description["memory"].values():
        memory.pop("random", None)
        if memory["type"] in ("buffer", "pitched"):
            excess = math.prod(memory["extent"]) * memory.get("channels", 1) // MOST_BUFFER_SCALARS
            memory["extent"][-1] //= max(1, excess)
    (folder / "job.json").write_text(json.dumps(description))
    return folder / "job.json"


def figures(programs: Path, job: Path) -> list[dict[str, list[int]]]:
    """For each chip, RADV's figures of each of the job's kernels."""
    with tempfile.TemporaryDirectory() as scratch:
        shaders = Path(scratch, "shaders")
        copy = lightened(job, Path(scratch, "job"))
        output([programs / "texfetch", "run", copy], TEXFETCH_DRY_RUN="64", TEXFETCH_DUMP=str(shaders))
        if kept := os.environ.get("TEXFETCH_DUMP"):
            shutil.copytree(shaders, kept, dirs_exist_ok=True)
        for shader in shaders.iterdir():
            if "_kernel(group" not in shader.read_text():
                shader.unlink()
        by_chip = []
        for chip in CHIPS:
            command: list[str | Path] = [programs / "examples/compile_shaders", chip, shaders]
            text = output(command, RADV_DEBUG="shaderstats,nocache", RAYON_NUM_THREADS="1")
            names = ["VGPRs", "Subgroups per SIMD", *SPILLS]
            by_chip.append({name: list(map(int, re.findall(rf"^{name}: (\d+)$", text, re.M))) for name in names})
        return by_chip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with texfetch and examples/, such as target/debug")
    parser.add_argument("jobs", type=Path, nargs="+", help="folders that hold a job.json")
    options = parser.parse_args()

    print("| job |", *(f"{name}: VGPRs | waves | spilled, scratch |" for name in CHIPS.values()))
    print("|", *["--- |"] * (1 + 3 * len(CHIPS)))
    spilling = []
    for job in options.jobs:
        cells = []
        for chip in figures(options.programs, job):
            spills = [max(chip[name]) for name in SPILLS]
            cells += [max(chip["VGPRs"]), min(chip["Subgroups per SIMD"]), f"{spills[0]} + {spills[1]}, {spills[2]}"]
            spilling += [job.name] * any(spills)
        print(f"| {job.name} |", *(f"{cell} |" for cell in cells), flush=True)
    if spilling:
        sys.exit(f"these spill: {', '.join(sorted(set(spilling)))}")


if __name__ == "__main__":
    main()
