"""Rewrites a job for another size of output.

A job's size is the extent of the first memory that it saves. In extents and arguments, a run of integers that is that
size, its double or its half becomes the new size, its double or its half. Any other integer argument that is the length
of an axis becomes that axis's new length. Each grid is made to cover the new size. Inputs of other sizes, such as
colour tables and the volumes that rays cross, stay as they are.
"""

import copy
import math
from typing import Any

Job = dict[str, Any]


class CannotResize(Exception):
    """The rule does not fit this job at this size."""


def resized(job: Job, size: list[int]) -> Job:
    """An image takes a size of two axes, and a volume one of three. A row takes as many elements as the image."""
    job = copy.deepcopy(job)
    old = next(memory["extent"] for memory in job["memory"].values() if memory.get("save"))
    new = [math.prod(size)] if len(old) == 1 and len(size) == 2 else size
    if len(old) != len(new):
        raise CannotResize("not an image" if len(size) == 2 else "not a volume")
    for memory in job["memory"].values():
        extent = replaced(memory["extent"], old, new, lone=False)
        if extent != memory["extent"] and ("load" in memory or "levels" in memory):
            raise CannotResize("stored or mipmapped contents")
        memory["extent"] = extent
    for launch in job["launches"]:
        field = "grid" if "grid" in launch else "global"
        if launch[field] != cover(launch, old):
            raise CannotResize("not one thread for each element")
        launch[field] = cover(launch, new)
        launch["args"] = replaced(launch["args"], old, new, lone=True)
    return job


def cover(launch: Job, size: list[int]) -> list[int]:
    """The least grid, or OpenCL's least global size, with a thread for each element."""
    block = launch.get("block") or launch.get("local") or [1] * len(size)
    return [math.ceil(length / side) * (1 if "grid" in launch else side) for length, side in zip(size, block)]


def replaced(values: list, old: list[int], new: list[int], lone: bool) -> list:
    if not values:
        return []
    run = values[: len(old)]
    for scale in (1, 2, 0.5):
        if run == [math.ceil(length * scale) for length in old] and all(type(value) is int for value in run):
            return [math.ceil(length * scale) for length in new] + replaced(values[len(old) :], old, new, lone)
    first = values[0]
    if isinstance(first, list):
        first = replaced(first, old, new, lone)
    elif lone and type(first) is int and first in old:
        first, *others = {after for before, after in zip(old, new) if before == first}
        if others:
            raise CannotResize("one argument gives several axes")
    return [first, *replaced(values[1:], old, new, lone)]
