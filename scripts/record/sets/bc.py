"""Views of random blocks in the ten compressed formats."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from build import case, resource, texture, view
from cases import BC_FORMATS, Case, format_bytes

SHAPES = {"2D": [4, 4, 0], "3D": [4, 4, 4], "2DLayered": [4, 4, 3]}


def blocks(name: str, shape: str, extent: list[int], levels: int = 0) -> Case:
    return resource(shape, f"u32x{format_bytes(name) // 4}", extent, levels, random=BC_FORMATS.index(name) + 1)


def flat(rng: np.random.Generator, name: str) -> Iterator[Case]:
    source = blocks(name, "2D", [16, 12, 0])
    seen = view(name, source)
    every_block = 4 * np.array(list(product(range(16), range(12))) * 2) + rng.integers(4, size=(384, 2)) + 0.5
    yield case(f"{name}-point", "tex2D", source, texture(), every_block, view=seen)
    yield case(f"{name}-srgb", "tex2D", source, texture(srgb=True), every_block[:48], view=seen)
    desc = texture("border", border_color=[0.25, 0.5, 0.75, 1])
    yield case(f"{name}-border", "tex2D", source, desc, [[-2.5, 1.5], [1.5, 1.5], [64.5, 1.5]], view=seen)
    gathers = [[x + 0.5, y + 0.5, number % 4] for number, (x, y) in enumerate(every_block[:24])]
    yield case(f"{name}-gather", "tex2Dgather", source | {"flags": ["gather"]}, texture(), gathers, view=seen)
    if name != "bc6hs":  # random blocks would cancel, leaving no scale for a tolerance
        quarters = rng.integers(-4, 196, size=(48, 2)) / 4  # every filter has these weights exactly
        yield case(f"{name}-linear", "tex2D", source, texture("clamp", "linear"), quarters, view=seen)


def mipmapped(rng: np.random.Generator, name: str) -> Iterator[Case]:
    for shape, extent in SHAPES.items():
        source = blocks(name, shape, extent, 3)
        centres = ((rng.integers(16, size=(24, int(shape[0]))) + 0.5) / 16).tolist()
        args = [[*point, *[n // 3 % 3] * ("Layered" in shape), n % 3] for n, point in enumerate(centres)]
        yield case(f"{name}-{shape}", f"tex{shape}Lod", source, texture(normalized=True), args, view=view(name, source))
    source = blocks(name, "Cubemap", [2, 2, 6], 2)
    args = [[*np.roll([(-1) ** n, *(rng.integers(8, size=2) - 3.5) / 4], n), n // 6 % 2] for n in range(24)]
    yield case(f"{name}-Cubemap", "texCubemapLod", source, texture(normalized=True), args, view=view(name, source))


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for name in BC_FORMATS:
        yield from flat(rng, name)
        yield from mipmapped(rng, name)
