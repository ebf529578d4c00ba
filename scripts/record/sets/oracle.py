"""Random cases for all 23 fetch functions: the kind that oracle.jsonl holds."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from cases import ADDRESS_MODES, FETCHES

T = TypeVar("T")

SCALARS = ["u8", "i8", "u16", "i16", "u32", "i32", "f16", "f32", "f32", "f32"]
SAMPLES = 24


class Generator:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def pick(self, options: list[T]) -> T:
        return options[self.rng.integers(len(options))]

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def resource(self, fetch: str) -> dict:
        cube, layered, mipped = "Cubemap" in fetch, "Layered" in fetch, fetch.endswith(("Lod", "Grad"))
        rank = 2 if cube else int(fetch[3])
        sizes = [[1, 2, 7, 16, 37, 179], [1, 3, 4, 7, 8], [2, 3, 4, 5]][rank - 1]
        if mipped:
            sizes = [[8, 16, 37], [4, 7, 8], [4, 5]][rank - 1]
        extent = [self.pick(sizes) if axis < rank else 0 for axis in range(3)]
        layers = self.pick([1, 2, 3]) if layered else 1
        if cube:
            edge = self.pick([2, 4] if mipped else [1, 2, 3, 4])
            extent = [edge, edge, 6 * min(layers, 2)]
        elif layered:
            extent[2] = layers
        kind = "mipmapped_array" if mipped else "array"
        if fetch == "tex1Dfetch":
            kind = "linear"
        elif fetch == "tex2D" and self.chance(0.4):
            kind = "pitch2d"
        levels = max(extent[:rank]).bit_length() - self.chance(0.2) if mipped else 1
        count = 0
        for level in range(levels):
            shape = [size >> level if axis < rank else size for axis, size in enumerate(extent)]
            count += int(np.prod([max(size, 1) for size in shape]))
        scalar, channels = self.pick(SCALARS), self.pick([1, 1, 2, 4])
        flags = [name for name, on in [("layered", layered), ("cubemap", cube), ("gather", "gather" in fetch)] if on]
        texels = self.texels(scalar, count * channels)
        return dict(
            type=kind, scalar=scalar, channels=channels, extent=extent, flags=flags, levels=levels, texels=texels
        )

    def texels(self, scalar: str, count: int) -> list:
        dtype = f"{scalar[0]}{int(scalar[1:]) // 8}"
        if scalar[0] == "f":
            return self.rng.uniform(-4, 4, count).astype(dtype).tolist()
        limits = np.iinfo(dtype)
        values = self.rng.integers(limits.min, limits.max, count, endpoint=True)
        values[self.rng.random(count) < 0.05] = limits.min
        values[self.rng.random(count) < 0.05] = limits.max
        return values.tolist()

    def filter_mode(self, floats: bool) -> str:
        return "linear" if self.chance(0.6 if floats else 0.03) else "point"

    def texture(self, resource: dict) -> dict:
        scalar, mipped = resource["scalar"], resource["type"] == "mipmapped_array"
        normalized_read = self.chance(0.7 if scalar in ("u8", "i8", "u16", "i16") else 0.02)
        floats = normalized_read or scalar[0] == "f"
        clamp: list[float] = [0, 16] if mipped else [0, 0]
        if mipped and self.chance(0.25):
            clamp = self.pick([[0, 0], [1, 16], [0, 1], [0.25, 1.75]])
        address_mode = [self.pick(ADDRESS_MODES) for _ in range(3)]
        if resource["extent"][1] == 0 and address_mode[1] == "border":
            address_mode[1] = "clamp"  # the device would blend a 1D texture with a border row
        return dict(
            address_mode=address_mode,
            filter_mode=self.filter_mode(floats),
            read_mode="normalized_float" if normalized_read else "element_type",
            normalized_coords=self.chance(0.97 if mipped or "cubemap" in resource["flags"] else 0.5),
            srgb=scalar == "u8" and normalized_read and self.chance(0.25),
            border_color=[0.25, 0.5, 0.75, 1.0] if floats and self.chance(0.4) else [0, 0, 0, 0],
            mipmap_filter_mode=self.filter_mode(floats) if mipped else "point",
            mipmap_level_bias=self.pick([0, 0, 0, 0.75, -1]) if mipped else 0,
            mipmap_level_clamp=clamp,
            seamless_cubemap="cubemap" in resource["flags"] and self.chance(0.4),
        )

    def coordinate(self, size: int, normalized: bool) -> float:
        texel = self.rng.uniform(0, size) if self.chance(0.6) else self.rng.uniform(-1.6 * size - 1, 2.6 * size + 1)
        if self.chance(0.2):
            texel = round(texel * 2) / 2  # texel centres and edges
        return texel / size if normalized else texel

    def args(self, fetch: str, resource: dict, texture: dict) -> list:
        extent, cube = resource["extent"], "Cubemap" in fetch
        if fetch == "tex1Dfetch":
            return [int(self.rng.integers(-2, extent[0] + 2))]
        rank = 3 if cube else int(fetch[3])
        if cube:
            args = list(self.rng.normal(size=3) * self.pick([0.1, 1, 30]))
        else:
            args = [self.coordinate(size, texture["normalized_coords"]) for size in extent[:rank]]
        if "Layered" in fetch:
            layers = extent[2] // 6 if cube else extent[2]
            args.append(int(self.rng.integers(layers + self.chance(0.15))))
        if "gather" in fetch:
            args.append(int(self.rng.integers(resource["channels"])))
        if fetch.endswith("Lod"):
            level = self.rng.uniform(-0.6, resource["levels"] + 0.2)
            args.append(round(level) if self.chance(0.3) else level)
        if fetch.endswith("Grad"):
            footprint = 2 ** self.rng.uniform(-1, resource["levels"]) / extent[0]
            if cube:
                footprint *= 2 * max(abs(v) for v in args[:3])
            gradients = self.rng.normal(size=(2, rank)) * footprint / np.sqrt(rank)
            if self.chance(0.5):
                gradients = np.eye(2, rank) * footprint  # along the axes, as a plain minification gives
            args += list(gradients.ravel())
        return args

    def case(self, fetch: str, number: int) -> dict:
        resource = self.resource(fetch)
        texture = self.texture(resource)
        args = [self.args(fetch, resource, texture) for _ in range(SAMPLES)]
        return dict(name=f"{fetch}-{number}", fetch=fetch, resource=resource, texture=texture, args=args)


def generate(rng: np.random.Generator) -> Iterator[dict]:
    generator = Generator(rng)
    for fetch in FETCHES:
        for number in range(160 if fetch in ("tex1D", "tex2D", "tex3D") else 40):
            yield generator.case(fetch, number)
