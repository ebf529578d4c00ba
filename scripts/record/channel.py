"""How one channel's stored values become a result, alone or blended."""

import bisect
import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cases import FULL_SCALE, dtype
from level import cut_at, exponent

Group = list[tuple[float, int]]  # up to four stored values, with weights out of 256

SRGB = [value / 65536 for value in json.loads(Path(__file__).with_name("srgb.json").read_text())]
SRGB_STEPS = [32, 48, 64, 96, 136, 184, 248]  # the bytes at which the blend's unit doubles


def floor_at(value: float, unit: int) -> float:
    return math.ldexp(math.floor(math.ldexp(value, -unit)), unit)


def round_at(value: float, unit: int) -> float:
    """Halves away from zero, to a multiple of 2^unit."""
    return math.copysign(cut_at(abs(value) + math.ldexp(0.5, unit), unit), value)


def blend_floats(groups: list[Group], half: bool) -> float:
    bits, lowest = (11, -13) if half else (24, -125)
    values = [value for group in groups for value, _ in group]
    if not all(map(math.isfinite, values)):
        return sum(values)
    if not half:
        groups = [[(v if exponent(v) >= lowest else v * 0, weight) for v, weight in group] for group in groups]
    total, top = 0.0, lowest
    for group in groups:
        power = max(exponent(max(abs(value) for value, _ in group) or 2.0**-200), lowest)
        partial = sum(cut_at(value, power - bits - 4) * weight for value, weight in group) / 256
        top = max(top, power + (1 - power) % 4)  # the accumulator shifts four bits at a time
        total = floor_at(total, top - bits - 15) + floor_at(partial, top - bits - 15)
    if not total:
        return -0.0 if all(math.copysign(1, value) < 0 for value in values) else 0.0
    if half:
        return round_at(total, max(exponent(total), lowest) - bits)
    total = round_at(total, exponent(total) - bits)
    return total if exponent(total) >= lowest else total * 0


def blend_srgb(groups: list[Group]) -> float:
    total = 0.0
    for group in groups:
        unit = bisect.bisect(SRGB_STEPS, max(byte for byte, _ in group)) - 14
        total += sum(cut_at(SRGB[int(byte)], unit) * weight for byte, weight in group) / 256
    return round_at(total, exponent(total) - 11)


def blend_integers(groups: list[Group], scalar: str, normalized: bool) -> float:
    total = int(sum(value * weight for group in groups for value, weight in group))
    if not normalized:
        return (total + (0 if scalar[1:] == "32" else 128)) >> 8
    if scalar == "i8":
        return max(total + (((total >> 4) + (total >> 12) + 4) >> 3), -32767) / 32767
    top = 32767 if scalar == "i16" else 65535
    return max((total * (top // FULL_SCALE[scalar]) + 128) >> 8, -top) / top


@dataclass
class Channel:
    scalar: str
    normalized: bool
    srgb: bool

    def convert(self, value: float) -> float:
        if self.srgb:
            return SRGB[int(value)]
        return max(value / FULL_SCALE[self.scalar], -1) if self.normalized else value

    def blend(self, groups: list[Group]) -> float:
        if self.srgb:
            return blend_srgb(groups)
        if self.scalar[0] == "f":
            return blend_floats(groups, self.scalar == "f16")
        return blend_integers(groups, self.scalar, self.normalized)

    def border(self, color: float) -> float:
        """The stored value that stands for a border colour."""
        color = float(np.float32(color))
        if self.normalized:
            color = 0 if math.isnan(color) else min(max(color, -1 if self.scalar[0] == "i" else 0), 1)
            if self.srgb:
                return round(255 * (color * 12.92 if color <= 0.0031308 else 1.055 * color ** (1 / 2.4) - 0.055))
            bits = FULL_SCALE[self.scalar].bit_length()
            fixed = int(abs(color) * 2 ** (bits + 4))
            return int(math.copysign((fixed - (fixed >> bits) + 7) >> 4, color))
        if self.scalar[0] != "f":
            return np.float32(color).view("u4").astype(dtype(self.scalar)).item()
        if self.scalar == "f16" and math.isfinite(color):
            return math.copysign(min(cut_at(abs(color), max(exponent(color), -13) - 11), 65504), color)
        return color
