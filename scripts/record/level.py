"""The mip level of a Grad fetch, in 1/256. The texture unit computes it in floats of 10 significant bits."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import cube

Vector = Sequence[float]

LOG2 = json.loads(Path(__file__).with_name("log2.json").read_text())  # about 256 log2(1 + (i + 0.5) / 256)
AXIS_FACTORS = (1, 11 / 32, 1 / 4)
DIAGONAL_FACTORS = (11 / 16, 121 / 512, 11 / 64)
LOWEST = -(2**15)


def exponent(value: float) -> int:
    return math.frexp(value)[1]


def cut_at(value: float, unit: int) -> float:
    """Toward zero, to a multiple of 2^unit."""
    return math.ldexp(math.trunc(math.ldexp(value, -unit)), unit)


def cut(value: float) -> float:
    return cut_at(value, exponent(value) - 10)


def times(value: float, factor: float) -> float:
    """Rounds at the tenth bit that the product has if it does not carry."""
    unit = exponent(value) + exponent(factor) - 11
    return cut(cut_at(value * factor + math.ldexp(0.5, unit), unit))


def plus(a: float, b: float) -> float:
    unit = exponent(max(abs(a), abs(b))) - 11
    return cut(cut_at(a, unit) + cut_at(b, unit))


def to_texels(gradient: float, size: int) -> float:
    """gradient * size, by a multiplier that cuts each partial product short."""
    if math.isnan(gradient) or abs(gradient) < cube.SMALLEST_NORMAL:
        return 0
    (a, a_power), (b, b_power) = math.frexp(min(abs(gradient), 2.0**64)), math.frexp(size)
    product = sum(int(a * 1024) << i >> 6 for i in range(10) if int(b * 1024) >> i & 1)
    return math.copysign(cut(math.ldexp(product + 7, a_power + b_power - 14)), gradient)


def length(vector: Vector, factors: Vector = AXIS_FACTORS) -> float:
    a, b, c = map(times, sorted(map(abs, [*vector, 0, 0]), reverse=True), factors)
    return cut(a + cut(b + c))


def log2(value: float) -> int:
    fraction, power = math.frexp(value)
    return (power - 1) * 256 + LOG2[int(fraction * 512) - 256] if value else LOWEST


def longest(dx: Vector, dy: Vector, diagonals: bool) -> tuple[float, Vector]:
    """The length and the direction of the footprint's longest axis or diagonal."""
    candidates = [(length(dx), dx), (length(dy), dy)]
    for sign in (1, -1) if diagonals else ():
        diagonal = [plus(a, sign * b) for a, b in zip(dx, dy)]
        candidates.append((length(diagonal, DIAGONAL_FACTORS), diagonal))
    return max(candidates, key=lambda candidate: candidate[0])


def moved(point: Vector, gradient: Vector) -> list[float]:
    """3D and cubemap gradients reach the texture unit as neighbouring points, rounded to f32."""
    with np.errstate(all="ignore"):
        return (np.array(point, "f4") + np.array(gradient, "f4")).tolist()


def cube_step(start: Vector, end: Vector, size: int) -> list[float]:
    """The way between two points of the unit cube, in texels of the first one's face, unfolded over the edge.

    The third part is the way through the cube to the opposite face, or 0.
    """
    face, axis, end_axis = cube.face_of(start), cube.major_axis(start), cube.major_axis(end)
    step = [to_texels((b - a) / 2, size) for a, b in zip(start, end)]
    if end_axis != axis:
        step[end_axis] = math.copysign(cut(abs(step[end_axis]) + abs(step[axis])), end[end_axis])
    opposite = cube.face_of(end) == face ^ 1
    return [*cube.along_face(face, step), cut(size) if opposite else 0]


def footprint(point: Vector, gradients: Vector, sizes: Sequence[int]) -> tuple[Vector, Vector, bool]:
    """Both gradients in texels, and whether their diagonals count. A cubemap has three coordinates and two sizes."""
    pair = [gradients[: len(point)], gradients[len(point) :]]
    if len(point) > len(sizes):
        start, ends = cube.project(point), [cube.project(moved(point, gradient)) for gradient in pair]
        dx, dy = (cube_step(start, end, sizes[0]) for end in ends)
        return dx, dy, all(cube.face_of(end) == cube.face_of(start) for end in ends)
    if len(point) == 3:
        pair = [[b - a for a, b in zip(point, moved(point, gradient))] for gradient in pair]
    dx, dy = (list(map(to_texels, gradient, sizes)) for gradient in pair)
    return dx, dy, True
