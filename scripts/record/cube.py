"""Cubemap geometry."""

import math
from collections.abc import Sequence

import numpy as np

SMALLEST_NORMAL = 2.0**-126


def project(direction: Sequence[float]) -> list[float]:
    """The direction on the unit cube. The device's reciprocal is approximate, so the last bit may differ."""
    given = np.array(direction, "f4")
    major = np.fmax.reduce(abs(given))
    with np.errstate(all="ignore"):
        reciprocal = np.float32(1) / (major * (major >= SMALLEST_NORMAL))
        return (given * (reciprocal * (reciprocal >= SMALLEST_NORMAL))).tolist()


def major_axis(point: Sequence[float]) -> int:
    return max(range(3), key=lambda axis: (-1 if math.isnan(point[axis]) else abs(point[axis]), axis))


def face_of(point: Sequence[float]) -> int:
    axis = major_axis(point)
    return 2 * axis + (point[axis] <= -SMALLEST_NORMAL)


def along_face(face: int, vector: Sequence[float]) -> tuple[float, float]:
    x, y, z = vector
    return [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face]


def on_face(face: int, point: Sequence[float]) -> list[float]:
    """The normalized coordinates of a point of the unit cube."""
    point = [min(max(v, -1), 1) if abs(v) >= SMALLEST_NORMAL else 0 for v in point]
    # Flooring first keeps a tiny negative part from vanishing in the sum.
    return [(math.floor(v * 2**30) / 2**30 + 1) / 2 for v in along_face(face, point)]


def off_face(face: int, s: float, t: float) -> tuple[float, float, float]:
    """The direction through (s, t), each from -1 to 1, of a face."""
    return [(1, -t, -s), (-1, -t, s), (s, 1, t), (s, -1, -t), (s, -t, 1), (-s, -t, -1)][face]
