"""Fill in what a CUDA device returns for each case: record.py LIBRARY.so < cases.jsonl > recorded.jsonl"""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor

import cases
from cases import Case
from device import CudaError, Device


def run(library: str, case: Case) -> tuple[Case, bool]:
    """The fields to add, and whether a fault has spoiled this process."""
    device = Device(library)
    try:
        if "function" in case:
            return device.surface(case), False
        return {"expect": device.fetch(case, cases.result_kind(case))[:, : cases.result_channels(case)]}, False
    except CudaError as error:
        return {"error": str(error)}, device.faulted()


def record(library: str, given: Iterable[Case]) -> Iterator[Case]:
    worker = ProcessPoolExecutor(1)
    for case in given:
        fields, faulted = worker.submit(run, library, case).result()
        if faulted:
            worker.shutdown()
            worker = ProcessPoolExecutor(1)
        yield case | fields
    worker.shutdown()


if __name__ == "__main__":
    # A forked worker closes its standard input, so all cases are read first.
    cases.write(record(sys.argv[1], list(cases.read())))
