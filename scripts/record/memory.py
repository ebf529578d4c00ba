"""A resource's shape and contents."""

import math

import numpy as np

from cases import Case, dtype


def hash32(x: np.ndarray) -> np.ndarray:
    x = (x ^ (x >> 16)) * np.uint32(0x7FEB352D)
    x = (x ^ (x >> 15)) * np.uint32(0x846CA68B)
    return x ^ (x >> 16)


def level_shapes(resource: Case) -> list[tuple[int, int, int, int]]:
    """Depth or layers, height, width and channels of each level."""
    width, height, depth = resource["extent"]
    stacked = bool({"layered", "cubemap"} & set(resource["flags"]))
    return [
        (max(depth if stacked else depth >> n, 1), max(height >> n, 1), max(width >> n, 1), resource["channels"])
        for n in range(resource["levels"])
    ]


def scalar_count(resource: Case) -> int:
    return sum(map(math.prod, level_shapes(resource)))


def scalars(resource: Case) -> np.ndarray:
    """All levels, tightly packed."""
    kind = dtype(resource["scalar"])
    if "texels" in resource:
        return np.array(resource["texels"], kind).ravel()
    bits = hash32(np.arange(scalar_count(resource), dtype="u4") + np.uint32(resource["random"] * 0x9E3779B9 % 2**32))
    return ((bits >> 8).astype("f4") / 2**24 if kind.kind == "f" else bits).astype(kind)


def levels(resource: Case) -> list[np.ndarray]:
    shapes = level_shapes(resource)
    parts = np.split(scalars(resource), np.cumsum([math.prod(shape) for shape in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes)]
