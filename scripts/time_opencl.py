"""Runs a job through opencl.py, and adds the `--time` of `texfetch run`, which that runner lacks."""

import argparse
import importlib
import json
import statistics
import sys
import time
from pathlib import Path

import pyopencl as cl


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner", type=Path, help="the path of opencl.py")
    parser.add_argument("job", type=Path)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--time", type=int, default=0)
    options = parser.parse_args()
    sys.path.insert(0, str(options.runner.resolve().parent))
    runner = importlib.import_module(options.runner.stem)
    job = json.loads(options.job.read_text())
    program = runner.Program(job, options.job.resolve().parent)

    # The runner makes a kernel object for each launch and waits for it, and neither belongs in the time.
    kernels = [cl.Kernel(program.program, launch["kernel"]) for launch in job["launches"]]
    for kernel, launch in zip(kernels, job["launches"]):
        for index, value in enumerate(launch["args"]):
            kernel.set_arg(index, program.value(value, kernel.get_arg_info(index, cl.kernel_arg_info.TYPE_NAME)))

    def microseconds(repetitions: int) -> float:
        start = time.perf_counter()
        for _ in range(repetitions):
            for kernel, launch in zip(kernels, job["launches"]):
                cl.enqueue_nd_range_kernel(program.queue, kernel, launch["global"], launch.get("local"))
        program.queue.finish()
        return (time.perf_counter() - start) * 1e6 / repetitions

    microseconds(1)
    for name, memory in job["memory"].items():
        if options.out and memory.get("save"):
            runner.jobs.save(options.out, name, 0, program.read(name, memory))
    if options.time:
        print(json.dumps({"microseconds": statistics.median(microseconds(options.time) for _ in range(5))}))


if __name__ == "__main__":
    main()
