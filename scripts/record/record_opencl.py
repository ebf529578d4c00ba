"""Record image cases on an OpenCL device: record_opencl.py < cases.jsonl > recorded.jsonl

A case that the device gets wrong by the specification is left out, and named on standard error. If only the
alpha of a read is wrong, the other channels are kept.
"""

import sys
from collections.abc import Iterator

import numpy as np

import cases
from cases import Case
from opencl_device import Device
from opencl_model import Image, final_bytes


def right_channels(case: Case, image: Image) -> np.ndarray:
    sampler = case["sampler"]
    specified = [image.read(np.array(point, "f4").tolist(), sampler) for point in case["args"]]
    # Rounding in f32 may take the nearest filter over an edge, which the tolerance covers.
    nearest = bool(sampler) and sampler["filter_mode"] == "nearest"
    allowed = np.array(case["tolerance"])[:, None] * nearest + 1e-5
    return (abs(np.array(specified) - case["expect"]) <= allowed).all(0)


def checked(case: Case) -> Case | None:
    if "final" in case:
        return case if case["final"] == final_bytes(case) else None
    image = Image(case["image"])
    case["tolerance"] = [image.tolerance(point, case["sampler"]) for point in case["args"]]
    right = right_channels(case, image)
    if not right[:3].all():
        return None
    return case if right[3] else case | {"expect": case["expect"][:, :3], "result_channels": 3}


def record() -> Iterator[Case]:
    device = Device()
    for case in cases.read():
        if kept := checked(case | device.run(case)):
            yield kept
        else:
            print(f"left out: {case['name']}", file=sys.stderr)


if __name__ == "__main__":
    cases.write(record())
