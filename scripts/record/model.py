"""The H100's texture unit as fitted to recordings. Slow and plain: a specification, not a library."""

import math
from collections.abc import Sequence

import numpy as np

import anisotropy
import cases
import cube
import level as lod
import memory
from cases import Case
from channel import Channel

Taps = list[tuple[list[float], int]]  # texels with weights out of 256


def part(weight: int, fraction: int) -> int:
    """fraction/256 of weight, halves up."""
    return (weight * fraction + 128) >> 8


def address(index: int, size: int, mode: str) -> int | None:
    if mode == "wrap":
        return index % size
    if mode == "mirror":
        index %= 2 * size
        return min(index, 2 * size - 1 - index)
    if mode == "clamp":
        return min(max(index, 0), size - 1)
    return index if 0 <= index < size else None


def finite(value: float) -> float:
    """NaN and denormals count as 0. The limit is even, so it wraps to 0, as infinities do."""
    return min(max(value, -(2.0**30)), 2.0**30) if abs(value) >= cube.SMALLEST_NORMAL else 0


def level_setting(value: float, low: int) -> int:
    """A bias or a clamp in 1/256."""
    return int(256 * (15 if math.isnan(value) else min(max(float(np.float32(value)), low), 15)))


def viewed_levels(resource: Case, view: Case | None) -> list[np.ndarray]:
    levels = memory.levels(resource)
    if view is None:
        return levels
    (first, last), (first_layer, last_layer) = view["levels"], view["layers"]
    scalar, _ = cases.split_format(view["format"])
    levels = [texels.view(cases.dtype(scalar)) for texels in levels[first : last + 1]]
    if "layered" not in resource["flags"]:
        return levels
    count = (last_layer - first_layer + 1) * (6 if "cubemap" in resource["flags"] else 1)
    return [texels[first_layer : first_layer + count] for texels in levels]


class Texture:
    def __init__(self, case: Case) -> None:
        resource, self.desc, self.fetch = case["resource"], case["texture"], case["fetch"]
        view = cases.view_of(case)
        self.levels = viewed_levels(resource, view)
        self.first_level, self.extent = view["levels"][0] if view else 0, resource["extent"]
        self.cube, self.mipped = "cubemap" in resource["flags"], resource["type"] == "mipmapped_array"
        self.layered = "layered" in resource["flags"]
        self.rank = 2 if self.cube else max(int(self.fetch[3]), 1 + bool(self.extent[1]))
        self.seamless = self.cube and self.desc["seamless_cubemap"]
        self.linear = self.desc["filter_mode"] == "linear"
        self.ratio = anisotropy.supported_ratio(self.desc.get("max_anisotropy", 1))
        self.normalized = self.desc["normalized_coords"] or self.cube or resource["levels"] > 1
        repeats = self.desc["normalized_coords"] or self.cube
        self.modes = [
            mode if not self.seamless and (repeats or mode == "border") else "clamp"
            for mode in self.desc["address_mode"]
        ]
        self.scalar = cases.split_format(view["format"])[0] if view else resource["scalar"]
        self.floats = cases.result_kind(case) == "f"
        scaled, count = self.floats and self.scalar[0] != "f", self.levels[0].shape[3]
        srgb_count = (3 if count == 4 else 1) * (self.desc["srgb"] and scaled and self.scalar == "u8")
        self.channels = [Channel(self.scalar, scaled, c < srgb_count) for c in range(count)]
        self.mip_linear = self.mipped and self.desc["mipmap_filter_mode"] == "linear"
        self.blends = self.linear or self.mip_linear or self.fetch == "tex2Dgather"
        self.border = [channel.border(float(v)) for channel, v in zip(self.channels, self.desc["border_color"])]
        self.result_channels = cases.result_channels(case)

    def size(self, level: int, axis: int) -> int:
        return self.levels[level].shape[2 - axis]

    def texel(self, level: int, index: Sequence[int], layer: int) -> list[float]:
        at = [address(i, self.size(level, axis), self.modes[axis]) for axis, i in enumerate(index)]
        if None in at:
            return self.border
        x, y, z = (*at, 0, 0)[:3]
        return self.levels[level][z if self.rank == 3 else layer, y, x].tolist()

    def across_edge(self, level: int, index: list[int], layer: int, weight: int) -> Taps:
        """A seamless cubemap's tap. The missing tap at a corner is shared by the three texels that meet there."""
        n = self.size(level, 0)
        inside = [min(max(i, 0), n - 1) for i in index]
        if index[0] != inside[0] and index[1] != inside[1]:
            third = (weight + 1) // 3
            shares = [(inside, weight - 2 * third), ([index[0], inside[1]], third), ([inside[0], index[1]], third)]
            return [tap for at, share in shares if share for tap in self.across_edge(level, at, layer, share)]
        on_plane = [(2 * i + 1) / n - 1 if i == j else math.copysign(1.000001, i) for i, j in zip(index, inside)]
        point = cube.project(cube.off_face(layer % 6, *on_plane))
        face = cube.face_of(point)
        index = [math.floor(v * n) for v in cube.on_face(face, point)]
        return [(self.texel(level, index, layer - layer % 6 + face), weight)]

    def fraction_bits(self, level: int, axis: int) -> int:
        """How much of a normalized coordinate is kept."""
        depth = self.size(level, 2) if self.rank == 3 else 1
        side = max(self.size(level, 0), self.size(level, 1)) if axis < 2 else 1
        wide = 16384 if self.mipped or self.layered else 65536
        return 21 + max((depth > 2300) + (depth > 16384), (side > 8192) + (side > wide))

    def in_texels(self, level: int, point: Sequence[float]) -> list[float]:
        if not self.normalized:
            return list(point)
        scales = [2 ** self.fraction_bits(level, axis) for axis in range(self.rank)]
        return [math.floor(u * s) / s * self.size(level, axis) for axis, (u, s) in enumerate(zip(point, scales))]

    def fixed_point(self, level: int, point: Sequence[float]) -> list[int]:
        """The position in 1/256 of a texel, from the first texel's centre."""
        return [math.floor((v - 0.5) * 256 + 0.5) for v in self.in_texels(level, point)]

    def taps(self, level: int, point: Sequence[float], layer: int, total: int) -> list[Taps]:
        """One group of up to four taps for each depth slice."""
        if not self.linear:
            return [[(self.texel(level, [math.floor(v) for v in self.in_texels(level, point)], layer), total)]]
        fixed = self.fixed_point(level, point)
        for axis in range(self.rank):
            if self.modes[axis] == "clamp" and not self.seamless:
                fixed[axis] = min(max(fixed[axis], 0), (self.size(level, axis) - 1) * 256)
        fx, fy, fz = (*(v & 255 for v in fixed), 0, 0)[:3]
        groups = []
        for dz, slab in enumerate([part(total, 256 - fz), total - part(total, 256 - fz)]):
            right = part(slab, fx)
            w00, w11 = part(slab - right, 256 - fy), part(right, fy)
            group = []
            for dx, dy, weight in [(0, 0, w00), (1, 0, right - w11), (0, 1, slab - right - w00), (1, 1, w11)]:
                index = [(v >> 8) + step for v, step in zip(fixed, (dx, dy, dz))]
                if weight and self.seamless:
                    group += self.across_edge(level, index, layer, weight)
                elif weight:
                    group.append((self.texel(level, index, layer), weight))
            groups.append(group)
        return [group for group in groups if group]

    def result(self, groups: list[Taps], c: int) -> float:
        if c >= len(self.channels):
            return 0
        if not self.blends:
            return self.channels[c].convert(groups[0][0][0][c])
        return self.channels[c].blend([[(texel[c], weight) for texel, weight in group] for group in groups])

    def gather(self, point: Sequence[float], component: int) -> list[float]:
        i, j = (v >> 8 for v in self.fixed_point(0, point))
        corners = [[i, j + 1], [i + 1, j + 1], [i + 1, j], [i, j]]
        return [self.result([[(self.texel(0, at, 0), 256)]], component) for at in corners]

    def final_level(self, level: int) -> int:
        low, high = (level_setting(float(v), 0) for v in self.desc["mipmap_level_clamp"])
        level += level_setting(float(self.desc["mipmap_level_bias"]), -15)
        level = min(max(min(level, high), low), (len(self.levels) - 1) * 256)
        if not self.mip_linear:
            return (level + 128) & ~255
        return anisotropy.sharpen(level, self.ratio)

    def trilinear(self, point: Sequence[float], layer: int, level: int) -> list[float]:
        groups = self.taps(level >> 8, point, layer, 256 - (level & 255))
        if level & 255:
            groups += self.taps((level >> 8) + 1, point, layer, level & 255)
        return [self.result(groups, c) for c in range(self.result_channels)]

    def footprint(self, given: list[float], gradients: list[float]) -> tuple[lod.Vector, lod.Vector, bool]:
        sizes = [max(n, 1) if self.normalized else 1 for n in self.extent[: min(self.rank, len(given))]]
        dx, dy, diagonals = lod.footprint(given, gradients, sizes)
        dx, dy = ([v / 2**self.first_level for v in [*g, 0, 0][:3]] for g in (dx, dy))
        return dx, dy, diagonals

    def with_gradients(
        self, given: list[float], gradients: list[float], point: list[float], layer: int, level_nudge: int
    ) -> list[float]:
        dx, dy, diagonals = self.footprint(given, gradients)
        major, direction = lod.longest(dx, dy, diagonals)
        if self.ratio == 1 or self.fetch in ("tex3DGrad", "tex1DLayeredGrad"):
            return self.trilinear(point, layer, self.final_level(lod.log2(major) + level_nudge))
        minor = anisotropy.minor_length(dx, dy, major, self.ratio)
        level = self.final_level(lod.log2(minor) + level_nudge)
        total = np.zeros(self.result_channels)
        for offset, weight in anisotropy.probes(major / max(minor, 1), direction, 2 ** (level / 256)):
            total += weight * np.array(self.trilinear(self.shifted(point, offset), layer, level))
        return total.tolist()

    def shifted(self, point: Sequence[float], texels: Sequence[float]) -> list[float]:
        return [u + n / (self.size(0, a) if self.normalized else 1) for a, (u, n) in enumerate(zip(point, texels))]

    def sample(
        self, args: Sequence[float | str], nudge: Sequence[float] = (0, 0, 0), level_nudge: float = 0
    ) -> list[float]:
        """`nudge` moves the point by that many texels of level 0, and `level_nudge` moves the level."""
        if self.fetch == "tex1Dfetch":
            index = int(args[0])
            texel = self.levels[0][0, 0, index].tolist() if 0 <= index < self.size(0, 0) else []
            return [*map(Channel.convert, self.channels, texel), 0, 0, 0, 0][: self.result_channels]
        numbers, count = np.array(args, "f4").tolist(), cases.coordinate_count(self.fetch)
        given, rest, layer = numbers[:count], numbers[count:], 0
        if "Layered" in self.fetch:
            layer = min(int(args[count]) % 2**32, self.size(0, 2) // (6 if self.cube else 1) - 1)
            rest = rest[1:]
        if self.cube:
            face = cube.face_of(on_cube := cube.project(given))
            point, layer = cube.on_face(face, on_cube), layer * 6 + face
        else:
            point = [*map(finite, given), 0][: self.rank]
        point = self.shifted(point, nudge)
        if self.fetch == "tex2Dgather":
            return self.gather(point, int(rest[0]))
        if self.fetch.endswith("Grad"):
            return self.with_gradients(given, rest, point, layer, round(level_nudge * 256))
        level = math.trunc((finite(rest[0]) + level_nudge) * 256) if rest else lod.LOWEST
        return self.trilinear(point, layer, self.final_level(level))
