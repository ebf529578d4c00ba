"""Long axes, on both sides of each size at which a normalized coordinate gains a bit."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from build import case, resource, texture
from cases import Case

SIZES = [4097, 8192, 8193, 16384, 16385, 30001, 65536, 65537, 100003, 131072]
SAMPLERS = [("wrap", "linear", True), ("mirror", "point", True), ("clamp", "linear", False), ("border", "point", False)]


def resources() -> Iterator[tuple[str, str, Case]]:
    for n in SIZES:
        yield f"1D-{n}", "tex1D", resource("1D", extent=[n, 0, 0])
        yield f"2D-width-{n}", "tex2D", resource("2D", extent=[n, 3, 0])
        if n <= 65536:
            yield f"2D-height-{n}", "tex2D", resource("2D", extent=[3, n, 0])
    for n in (8193, 30001, 100003):
        yield f"pitch2d-{n}", "tex2D", resource("2D", extent=[n, 3, 0], type="pitch2d")
    for n in (8193, 16385, 32768):
        yield f"mipmapped-{n}", "tex2DLod", resource("2D", extent=[n, 5, 0], levels=3)
    for n in (16384, 16385):
        yield f"layered-{n}", "tex2DLayered", resource("2DLayered", extent=[n, 3, 2])
    for axis, n in product(range(3), (2300, 2301, 8193, 16384)):
        yield f"3D-{'xyz'[axis]}-{n}", "tex3D", resource("3D", extent=[n if a == axis else 3 for a in range(3)])


def coordinates(rng: np.random.Generator, size: int, normalized: bool) -> np.ndarray:
    """Just past where a weight or the nearest texel changes, so that the number of bits kept shows."""
    places: list = [
        (rng.integers(size * 256, size=14) + 0.5) / 256,
        rng.integers(size, size=6),
        [0, size - 0.75, size, -1],
    ]
    texels = np.concatenate(places)
    return texels / size + 2 ** rng.uniform(-25, -20, len(texels)) if normalized else texels


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for (name, fetch, source), (mode, filter_mode, normalized) in product(resources(), SAMPLERS):
        if source["levels"] > 1 and not normalized:
            continue
        rank = int(fetch[3])
        args = np.transpose([coordinates(rng, size, normalized) for size in source["extent"][:rank]]).tolist()
        if fetch.endswith(("Lod", "Layered")):
            args = [[*point, number % 3] for number, point in enumerate(args)]
        desc = texture(mode, filter_mode, normalized, address_mode=[mode if a < rank else "clamp" for a in range(3)])
        yield case(f"wide-{name}-{mode}-{filter_mode}", fetch, source, desc, args)
