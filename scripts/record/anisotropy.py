"""Anisotropic filtering. Unlike the rest of the model, it is close to the device, not equal to it."""

import math

from level import Vector

# For each ratio that the device has, the line that steepens the blend between two mip levels: slope and offset.
STEEPENING = {1: (1, 0), 2: (1.5, -63), 4: (1.75, -94.5), 6: (1.75, -94.5)} | dict.fromkeys([8, 10, 12, 16], (2, -128))


def supported_ratio(requested: int) -> int:
    return max(ratio for ratio in STEEPENING if ratio <= max(requested, 1))


def sharpen(level: int, ratio: int) -> int:
    """Pushes a level, in 1/256, toward the nearest whole one."""
    slope, offset = STEEPENING[ratio]
    return (level & ~255) + min(max(math.floor((level & 255) * slope + offset), 0), 256)


def minor_length(dx: Vector, dy: Vector, major: float, ratio: int) -> float:
    area = abs(dx[0] * dy[1] - dx[1] * dy[0])
    return min(max(area / major, major / ratio), major) if major else 0


def probes(count: float, direction: Vector, spacing: float) -> list[tuple[list[float], float]]:
    """Offsets and weights of a box that is `count` probes long: an even number, the outer two weighing less."""
    if count <= 1:
        return [([0, 0], 1)]
    if count <= 2:
        half = [(1 - 1 / count, 0.5)]
    else:
        half = [(i + 0.5, min(count / 2 - i, 1) / count) for i in range(math.ceil(count / 2))]
    step = [part * spacing / math.hypot(*direction) for part in direction]
    return [([sign * place * part for part in step], weight) for place, weight in half for sign in (-1, 1)]
