"""Special coordinates, levels, layers, directions and texels; border colours; what creation refuses."""

from collections.abc import Iterator
from itertools import product
from math import inf, nan

import numpy as np

from build import NORMALIZED, arguments, case, level_numbers, resource, texture
from cases import ADDRESS_MODES, FILTERS, FULL_SCALE, SCALARS, Case, coordinate_count

HUGE = [1000.3, 65536.3, 2.0**22 + 0.5, 2.0**23 + 1, 2.0**31, 2.0**32, 1e30, 3e38]
COORDINATES = [nan, *(sign * value for value in [inf, 0.0, 1e-40, 1e-10, 1.0, *HUGE] for sign in (1, -1))]
LEVELS = [nan, inf, -inf, 1e30, -1e30, 65536, 256, -255, 17, -0.0, -1e-10, -0.3, 0.25, 1.4, 2.75]
LAYERS = [-(2**31), -65536, -1, 0, 1, 2, 3, 65536, 65537, 2**31 - 1]
COLOR = [0.25, 0.5, 0.75, 1.0]


def coordinates() -> Iterator[Case]:
    shapes = [("1D", "array"), ("2D", "array"), ("2D", "pitch2d"), ("3D", "array")]
    for (shape, kind), mode, filter_mode, normalized in product(shapes, ADDRESS_MODES, FILTERS, (False, True)):
        rank, inside = int(shape[0]), 0.4 if normalized else 1.6
        args = [[value if a == axis else inside for a in range(rank)] for axis in range(rank) for value in COORDINATES]
        modes = [mode if axis < rank else "clamp" for axis in range(3)]
        desc = texture(mode, filter_mode, normalized, border_color=COLOR, address_mode=modes)
        name = f"coordinate-{shape}-{kind}-{mode}-{filter_mode}-{'normalized' if normalized else 'texels'}"
        yield case(name, f"tex{shape}", resource(shape, type=kind), desc, args)
    for mode in ADDRESS_MODES:
        source, desc = resource("2D", flags=["gather"]), texture(mode, normalized=True, border_color=COLOR)
        yield case(f"coordinate-gather-{mode}", "tex2Dgather", source, desc, [[u, 0.4, 0] for u in COORDINATES])
    source, desc = resource("1D", "f32x2", type="linear"), texture("border", border_color=COLOR)
    yield case("index", "tex1Dfetch", source, desc, [[i] for i in [*LAYERS, 6, 7, 2**28 + 1, 2**30 + 1]])


def levels() -> Iterator[Case]:
    source = level_numbers("2D", [16, 4, 0], 5)
    settings: list[tuple] = [(bias, [0.0, 16.0]) for bias in (0, 0.3, -0.3, 1.5, 20, -20, inf, -inf, nan)]
    settings += [(0, clamp) for clamp in ([3, 1], [2.5, 1.25], [-3, -1], [9, 12], [1.3, inf], [1, nan], [nan, 1])]
    for mip_filter, (bias, clamp) in product(FILTERS, settings):
        desc = texture(normalized=True, mipmap_filter_mode=mip_filter, mipmap_level_bias=bias, mipmap_level_clamp=clamp)
        name = f"level-{mip_filter}-bias{bias}-from{clamp[0]}-to{clamp[1]}"
        yield case(name, "tex2DLod", source, desc, [[0.4, 0.4, level] for level in LEVELS])
    for (rank, extent), bias in product([(1, [16, 0, 0]), (2, [16, 4, 0])], (0, 2)):
        special = product((0, 0.1), range(2 * rank), (0, nan, inf, -inf, 3e38, -1e30, 1e-40))
        args = [[0.4] * rank + [g if i == place else rest for i in range(2 * rank)] for rest, place, g in special]
        desc = texture(normalized=True, mipmap_filter_mode="linear", mipmap_level_bias=bias)
        yield case(f"gradient-{rank}D-bias{bias}", f"tex{rank}DGrad", level_numbers(f"{rank}D", extent, 5), desc, args)


def layers() -> Iterator[Case]:
    for shape, suffix in product(["1DLayered", "2DLayered", "CubemapLayered"], ["", "Lod", "Grad"]):
        rank = coordinate_count(f"tex{shape}")
        rest = [0] * {"": 0, "Lod": 1, "Grad": 2 * rank}[suffix]
        args = [[*[0.4, 0.3, 0.1][:rank], layer, *rest] for layer in LAYERS]
        source = resource(shape, levels=2 if suffix else 0)
        yield case(f"layer-{shape}{suffix}", f"tex{shape}{suffix}", source, texture(normalized=True), args)


def directions() -> Iterator[Case]:
    args = list(product([0.0, -0.0, 1, -1, 0.4, nan, inf], repeat=3))
    for filter_mode, seamless in [("point", False), ("linear", False), ("linear", True)]:
        desc = texture("clamp", filter_mode, True, seamless_cubemap=seamless)
        name = f"direction-{filter_mode}{'-seamless' * seamless}"
        yield case(name, "texCubemap", resource("Cubemap", extent=[3, 3, 6]), desc, args)


def texels() -> Iterator[Case]:
    for scalar, denormal, largest in [("f32", 1e-40, 3e38), ("f16", 3 * 2.0**-22, 65504.0)]:
        kinds = {"special": [-0.0, 1, nan, inf, -inf], "tiny": [0.0, denormal, -denormal], "huge": [largest, -largest]}
        for (kind, values), filter_mode in product(kinds.items(), FILTERS):
            pairs = np.array(list(product(values, repeat=2)))
            source = resource("2D", f"{scalar}x1", [2, len(pairs), 0], texels=pairs.ravel())
            args = [[x, y + 0.5] for y in range(len(pairs)) for x in (0.5, 0.75, 1.25)]
            yield case(f"texel-{scalar}-{kind}-{filter_mode}", "tex2D", source, texture("clamp", filter_mode), args)


def borders(rng: np.random.Generator) -> Iterator[Case]:
    colors = [[1, 2, 3.7, -1], [0.5, -0.5, 1.5, -1.5], [1e-6, 65519, 70000, -300], [nan, inf, -inf, -0.0]]
    colors += [np.array([1, 200, 0x8123, 0x12345678], "u4").view("f4").tolist(), rng.uniform(0, 1, 4).tolist()]
    reads = [(f"{scalar}x4", "element_type", False) for scalar in SCALARS]
    reads += [(f"{scalar}x4", NORMALIZED, False) for scalar in FULL_SCALE]
    reads += [(f"u8x{channels}", NORMALIZED, True) for channels in (1, 2, 4)]
    for (name, read_mode, srgb), (number, color) in product(reads, enumerate(colors)):
        for filter_mode in FILTERS if name[0] == "f" or read_mode == NORMALIZED else ["point"]:
            desc = texture("border", filter_mode, read_mode=read_mode, srgb=srgb, border_color=color)
            label = f"border-{name}-{'srgb' if srgb else read_mode}-{filter_mode}-{number}"
            yield case(label, "tex2D", resource("2D", name), desc, [[-3, 1.5], [0.25, 1.5], [1.5, 4.25], [2.5, 1.5]])


def descriptors(rng: np.random.Generator) -> Iterator[Case]:
    """Every read mode and filter on every scalar and resource, with the sRGB flag, which most of them ignore."""
    fetches = {"array": "tex2D", "mipmapped_array": "tex2DLod", "linear": "tex1Dfetch", "pitch2d": "tex2D"}
    for (kind, fetch), scalar, read_mode, filter_mode in product(
        fetches.items(), SCALARS, ("element_type", NORMALIZED), FILTERS
    ):
        mipped = kind == "mipmapped_array"
        source = resource(fetch[3:5], f"{scalar}x2", levels=3 * mipped, type=kind)
        desc = texture("clamp", filter_mode, mipped, read_mode=read_mode, srgb=True, mipmap_filter_mode="linear")
        name = f"descriptor-{kind}-{scalar}-{read_mode}-{filter_mode}"
        yield case(name, fetch, source, desc, arguments(rng, fetch, source, mipped, 6))


def unnormalized(rng: np.random.Generator) -> Iterator[Case]:
    """Cubemaps, and arrays of several levels, take normalized coordinates whatever the descriptor says."""
    for shape, count, mode in product(("2D", "Cubemap"), (1, 3), ADDRESS_MODES):
        source, fetch = resource(shape, levels=count), f"tex{shape}Lod"
        args = arguments(rng, fetch, source, count > 1, 16)
        yield case(f"unnormalized-{shape}-levels{count}-{mode}", fetch, source, texture(mode, "linear"), args)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for fixed in (coordinates, levels, layers, directions, texels):
        yield from fixed()
    for random in (borders, descriptors, unnormalized):
        yield from random(rng)
