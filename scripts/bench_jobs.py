#!/usr/bin/env python3
"""Times folders of jobs, checks that the outputs of all sides agree, and prints a Markdown table for each folder.

A speed is the other side's time over texfetch's. Floats must agree within 1% of the output's range, which allows for
filter weights of 8 bits, bytes within 2, and wider integers exactly. Needs NumPy.
"""

import argparse
import json
import math
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from beside_cuda import ROOT, output_of
from resize_job import CannotResize, resized

FLOAT_BOUND, BYTE_BOUND = 1e-2, 2
# A shorter round, in microseconds, would be mostly the wait at its end.
SHORTEST_ROUND, MOST_REPETITIONS = 8000, 2000
START_SIZES = [[64, 64], [16, 16, 16]]
NO_SHADER_CACHES = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0", "POCL_KERNEL_CACHE": "0"}

# Building takes most of cuda.py's time. With this as its compiler, a first run only builds and then stops, so that all
# jobs can build at once, and later runs reuse the program.
CACHING_COMPILER = """#!/bin/sh
[ -e "$BUILT_JOB" ] && exec cp "$BUILT_JOB" main
{compiler} "$@" && cp main "$BUILT_JOB"
exit 1
"""


class Failure(Exception):
    """A side did not run a job, or gave other results."""


@dataclass
class Side:
    """A runner of jobs, which gets a column."""

    name: str
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def job_in(self, folder: Path) -> Path | None:
        """CUDA runs `cuda.json`, where the job itself is in a language that nvcc does not take."""
        if self.name == "CUDA" and (folder / "cuda.json").exists():
            return folder / "cuda.json"
        is_opencl = json.loads((folder / "job.json").read_text())["source"].endswith(".cl")
        return None if self.name == ("CUDA" if is_opencl else "OpenCL") else folder / "job.json"

    def run(self, job: Path, *arguments: str, **environment: str) -> str:
        command, environment = [*self.command, str(job), *arguments], os.environ | self.environment | environment
        process = subprocess.run(command, capture_output=True, text=True, env=environment)
        if process.returncode:
            raise Failure(f"{self.name} exited with {process.returncode}:\n{process.stderr[-2000:]}")
        return process.stdout


@dataclass
class Row:
    """A job's file for each side, and a folder for what they write."""

    name: str
    jobs: list[Path]
    scratch: Path

    def out(self, side: int) -> Path:
        return self.scratch / "out" / str(side)


def peer_side(command: str) -> Side:
    words = shlex.split(command)
    for index, word in enumerate(words):
        if Path(word).name == "cuda.py":
            return Side("CUDA", words)
        if Path(word).name == "opencl.py":
            python = words[:index] or [sys.executable]
            return Side("OpenCL", [*python, str(ROOT / "scripts/time_opencl.py"), *words[index:]])
    return Side("peer", words)


def built_program() -> str:
    flags = ["--release", "--locked", "--bin=texfetch", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, output_of(["cargo", "build", f"--manifest-path={ROOT}/Cargo.toml", *flags]).splitlines())
    return next(message["executable"] for message in messages if message.get("executable"))


def sized(job: Path, sizes: list[list[int]], copy: Path) -> Path:
    """The job at the first of the sizes that fits it, or as it is if there are none."""
    for size in sizes:
        try:
            text = json.dumps(resized(json.loads(job.read_text()), size))
        except CannotResize:
            if size is sizes[-1]:
                raise
        else:
            shutil.copytree(job.parent, copy, dirs_exist_ok=True, copy_function=shutil.copyfile)
            copy.chmod(0o700)
            (copy / job.name).write_text(text)
            return copy / job.name
    return job


def disagreement(ours: Path, theirs: Path) -> str | None:
    """How two folders of outputs differ, if by more than is allowed."""
    names = sorted(file.name for file in ours.glob("*.npy"))
    if not names or names != sorted(file.name for file in theirs.glob("*.npy")):
        return "they saved nothing, or not the same memory"
    for name in names:
        first, second = (np.load(folder / name, mmap_mode="r") for folder in (ours, theirs))
        if (first.shape, first.dtype) != (second.shape, second.dtype):
            return f"{name} differs in shape or type"
        # Pieces that fit the cache are several times faster than whole arrays.
        pieces = zip(*(np.array_split(each.reshape(-1), first.size // 2**17 + 1) for each in (first, second)))
        largest = np.max([0, *(np.abs(a.astype("f8") - b).max() for a, b in pieces if not np.array_equal(a, b))])
        bound = FLOAT_BOUND * np.ptp(second) if first.dtype.kind == "f" else BYTE_BOUND * (first.itemsize == 1)
        if not (np.isfinite(largest) and largest <= bound):
            return f"{name} differs by {largest:.3g}, and {bound:.3g} is allowed"
    return None


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        program = options.program or built_program()
        self.sides = [Side("texfetch", [program, "run"], {"TEXFETCH_OPT": "1"})]
        self.sides += [peer_side(options.peer)] if options.peer else []
        self.sides += [Side("unoptimized", [program, "run"], {"TEXFETCH_OPT": "0"})] * options.unoptimized
        self.adapter = next(line[2:] for line in output_of([program, "info"]).splitlines() if line.startswith("* "))
        self.compiler = scratch / "nvcc"
        self.compiler.write_text(CACHING_COMPILER.format(compiler=shlex.quote(os.environ.get("NVCC", "nvcc"))))
        self.compiler.chmod(0o700)

    def rows(self, folder: Path, sizes: list[list[int]]) -> tuple[list[Row], dict[str, list[str]]]:
        """The jobs to time, and the names of the others by the reason that they are left out."""
        rows = []
        left_out: dict[str, list[str]] = {}
        for each in sorted(job.parent for job in folder.glob("*/job.json")):
            if not re.search(self.options.only, each.name):
                continue
            jobs, scratch = [side.job_in(each) for side in self.sides], Path(tempfile.mkdtemp(dir=self.scratch))
            if None in jobs:
                left_out.setdefault("not in the peer's language", []).append(each.name)
                continue
            try:
                rows.append(Row(each.name, [sized(job, sizes, scratch / job.stem) for job in jobs if job], scratch))
            except CannotResize as reason:
                left_out.setdefault(str(reason), []).append(each.name)
        return rows, left_out

    def microseconds(self, row: Row, side: int, repetitions: int, save: bool) -> float:
        arguments = [f"--time={repetitions}", *[f"--out={row.out(side)}"] * save]
        environment = {"NVCC": str(self.compiler), "BUILT_JOB": str(row.scratch / "built")}
        output = self.sides[side].run(row.jobs[side], *arguments, **environment)
        return json.loads(output.splitlines()[-1])["microseconds"]

    def build_ahead(self, rows: list[Row]) -> None:
        if "CUDA" in (side.name for side in self.sides):
            # Each of these runs ends in a failure. A real one comes again, and is reported, when its job is timed.
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                for row in rows:
                    pool.submit(self.microseconds, row, 1, 1, save=False)

    def steady_times(self, row: Row) -> list[float]:
        """Microseconds for a repetition on each side. All sides repeat the job equally often."""
        repetitions = 1 if ": Cpu," in self.adapter else 100
        first = self.microseconds(row, 0, repetitions, save=True)
        if first * repetitions < SHORTEST_ROUND:
            repetitions = min(math.ceil(4 * SHORTEST_ROUND / first), MOST_REPETITIONS)
            first = self.microseconds(row, 0, repetitions, save=False)
        best = [first, *(self.microseconds(row, side, repetitions, save=True) for side in range(1, len(self.sides)))]
        for _ in range(1, self.options.runs):
            best = [min(each, self.microseconds(row, side, repetitions, save=False)) for side, each in enumerate(best)]
        return best

    def start_times(self, row: Row) -> list[float]:
        """Milliseconds from a process's start to its exit on each side, with all its compiling."""

        def once(side: int) -> float:
            start = time.perf_counter()
            self.sides[side].run(row.jobs[side], f"--out={row.out(side)}", **NO_SHADER_CACHES)
            return (time.perf_counter() - start) * 1000

        return [statistics.median(once(side) for _ in range(5)) for side in range(len(self.sides))]

    def table(self, folder: Path, size: list[int] | None) -> bool:
        """Prints each row as it is measured, and tells whether all jobs ran and agreed."""
        start, others = self.options.start, [side.name for side in self.sides[1:]]
        rows, left_out = self.rows(folder, [size] if size else START_SIZES if start else [])
        if not start:
            self.build_ahead(rows)
        unit = "ms" if start else "µs"
        heads = [f"texfetch, {unit}", *(head for name in others for head in (f"{name}, {unit}", "speed"))]
        print(f"\n### {folder}{' at ' + ' × '.join(map(str, size)) if size else ''}{', from the start' * start}")
        print(f"| job | {' | '.join(heads)} |\n| --- |{' ---: |' * len(heads)}")
        speeds, failed = {}, []
        for row in rows:
            try:
                ours, *theirs = self.start_times(row) if start else self.steady_times(row)
                cells = [f"{ours:,.1f}", *(f"{each:,.1f} | {each / ours:.2f}" for each in theirs)]
                print(f"| {row.name} | {' | '.join(cells)} |", flush=True)
                speeds[row.name] = [each / ours for each in theirs]
                for side, name in enumerate(others, 1):
                    if why := disagreement(row.out(0), row.out(side)):
                        raise Failure(f"texfetch and {name} disagree: {why}")
            except Failure as failure:
                print(f"{row.name}: {failure}", file=sys.stderr, flush=True)
                failed.append(row.name)
            shutil.rmtree(row.scratch)
        if speeds and others:
            columns = list(zip(*speeds.values()))
            means = "".join(f" | {statistics.geometric_mean(column):.2f} |" for column in columns)
            worst = "".join(" | {:.2f} ({}) |".format(*min(zip(column, speeds))) for column in columns)
            print(f"| **geometric mean of {len(speeds)}** | |{means}\n| **worst** | |{worst}")
        for reason, names in left_out.items():
            print(f"\nLeft out ({reason}): {', '.join(names)}.")
        if failed:
            print(f"\nFailed or disagreed: {', '.join(failed)}.")
        return not failed


def size_of(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9]\d*(x[1-9]\d*){1,2}", text):
        raise argparse.ArgumentTypeError("a size is WxH or WxHxD")
    return [int(length) for length in text.split("x")]


def is_roomy(folder: str) -> bool:
    """Whether the folder has space for the largest job, and lets the peer run what it builds there."""
    return (
        os.path.isdir(folder)
        and shutil.disk_usage(folder).free > 2**32
        and not os.statvfs(folder).f_flag & os.ST_NOEXEC
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders that hold NAME/job.json")
    parser.add_argument("--program", help="texfetch, already built, in place of a release build by cargo")
    parser.add_argument("--peer", help="another runner of jobs, such as 'python3 ../shared/jobs/cuda.py' or opencl.py")
    parser.add_argument("--unoptimized", action="store_true", help="also times TEXFETCH_OPT=0")
    parser.add_argument(
        "--size",
        action="append",
        type=size_of,
        help="WxH for images or WxHxD for volumes; see resize_job.py. Repeatable",
    )
    parser.add_argument(
        "--start", action="store_true", help="times whole processes at a small size, with compiling: the median of 5"
    )
    parser.add_argument("--runs", type=int, default=1, help="takes the least time of this many runs, on a busy machine")
    parser.add_argument("--only", default="", help="a regular expression for the jobs' names")
    options = parser.parse_args()
    for folder in options.folders:
        if not any(folder.glob("*/job.json")):
            parser.error(f"{folder} holds no NAME/job.json")
    if is_roomy("/dev/shm"):
        # Outputs reach hundreds of megabytes, and the peer's own temporary files do too.
        os.environ.setdefault("TMPDIR", "/dev/shm")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        print(f"On {bench.adapter}.")
        passed = [bench.table(folder, size) for size in options.size or [None] for folder in options.folders]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
