"""Short ways to write the parts of a case."""

import math
from typing import Any

import numpy as np

import cases
import memory
from cases import Case

NORMALIZED = "normalized_float"
SMALL = {
    "1D": [7, 0, 0],
    "2D": [5, 4, 0],
    "3D": [4, 3, 5],
    "1DLayered": [7, 0, 3],
    "2DLayered": [5, 4, 3],
    "Cubemap": [4, 4, 6],
    "CubemapLayered": [4, 4, 12],
}


def resource(shape: str, name: str = "f32x1", extent: list[int] | None = None, levels: int = 0, **more: Any) -> Case:
    """An array, or with `levels` a mipmapped array. Its contents are random unless `texels` is given."""
    scalar, channels = cases.split_format(name)
    return {
        "type": "mipmapped_array" if levels else "array",
        "scalar": scalar,
        "channels": channels,
        "extent": extent or SMALL[shape],
        "flags": [flag for flag in ("layered", "cubemap") if flag in shape.lower()],
        "levels": levels or 1,
        **({} if "texels" in more else {"random": 1}),
        **more,
    }


def texture(address: str = "clamp", filter_mode: str = "point", normalized: bool = False, **more: Any) -> Case:
    return {
        "address_mode": [address] * 3,
        "filter_mode": filter_mode,
        "read_mode": "element_type",
        "normalized_coords": normalized,
        "srgb": False,
        "border_color": [0, 0, 0, 0],
        "mipmap_filter_mode": "point",
        "mipmap_level_bias": 0,
        "mipmap_level_clamp": [0, 16],
        "seamless_cubemap": False,
        **more,
    }


def view(name: str, of: Case, **more: Any) -> Case:
    """A view of the whole resource."""
    width, height, depth = of["extent"]
    scale = 4 if name in cases.BC_FORMATS else 1
    return {
        "format": name,
        "extent": [width * scale, height * scale, depth],
        "levels": [0, of["levels"] - 1],
        "layers": [0, depth - 1 if "layered" in of["flags"] else 0],
        **more,
    }


def arguments(rng: np.random.Generator, fetch: str, of: Case, normalized: bool, count: int) -> list[list[float]]:
    """Random samples, in and a little around the resource, its layers and its levels."""
    extent, rank = of["extent"], cases.coordinate_count(fetch)
    sizes = np.ones(rank) if normalized else np.maximum(extent[:rank], 1)

    def sample() -> list[float]:
        args = list(rng.normal(size=3) if "Cubemap" in fetch else rng.uniform(-0.25, 1.25, rank) * sizes)
        if "Layered" in fetch:
            args.append(int(rng.integers(extent[2] // (6 if "Cubemap" in fetch else 1) + 1)))
        if "gather" in fetch:
            args.append(int(rng.integers(4)))
        if fetch.endswith("Lod"):
            args.append(rng.uniform(-0.5, of["levels"]))
        if fetch.endswith("Grad"):
            args += list((rng.normal(size=(2, rank)) * sizes).ravel() * 2 ** rng.uniform(-1, 2) / extent[0])
        return args

    return [[index] for index in range(-1, count - 1)] if fetch == "tex1Dfetch" else [sample() for _ in range(count)]


def level_numbers(shape: str, extent: list[int], levels: int) -> Case:
    """Each level holds its number, so that a linear mip filter returns the level that was read."""
    sizes = [math.prod(each) for each in memory.level_shapes(resource(shape, "f32x1", extent, levels))]
    return resource(shape, "f32x1", extent, levels, texels=np.repeat(range(levels), sizes))


def case(name: str, fetch: str, resource: Case, texture: Case, args: list | np.ndarray, **more: Any) -> Case:
    return {"name": name, "fetch": fetch, "resource": resource, "texture": texture, "args": args, **more}
