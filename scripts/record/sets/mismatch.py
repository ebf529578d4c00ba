"""Fetches that do not fit their resource, but that real code can rely on."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from build import NORMALIZED, arguments, case, resource, texture
from cases import ADDRESS_MODES, FILTERS, FULL_SCALE, SCALARS, SHAPES, Case

COLOR = [0.25, 0.5, 0.75, 1.0]


def shapes(rng: np.random.Generator) -> Iterator[Case]:
    pairs = [("tex1D", "2D", "array"), ("tex1D", "2D", "pitch2d"), ("tex2D", "1D", "array")]
    pairs += [("tex2D", "2DLayered", "array"), ("tex2Dgather", "2D", "array"), ("tex2Dgather", "2D", "pitch2d")]
    for (fetch, shape, kind), mode, filter_mode, normalized in product(pairs, ADDRESS_MODES, FILTERS, (False, True)):
        # The device would blend a 1D array with a border row; texfetch ignores the modes of unused axes.
        modes = [mode, "clamp" if shape == "1D" else mode, "clamp"]
        desc = texture(mode, filter_mode, normalized, border_color=COLOR, address_mode=modes)
        source = resource(shape, "f32x2", type=kind)
        name = f"{fetch}-on-{shape}-{kind}-{mode}-{filter_mode}-{'normalized' if normalized else 'texels'}"
        yield case(name, fetch, source, desc, arguments(rng, fetch, source, normalized, 12))


def without_level(rng: np.random.Generator) -> Iterator[Case]:
    for shape, mip_filter, (bias, low) in product(SHAPES, FILTERS, [(0, 0), (1.25, 0), (0, 1.25)]):
        source = resource(shape, levels=3)
        desc = texture("wrap", "linear", True, mipmap_filter_mode=mip_filter, mipmap_level_bias=bias)
        desc["mipmap_level_clamp"] = [low, 16]
        name = f"tex{shape}-on-mipmapped-{mip_filter}-bias{bias}-from{low}"
        yield case(name, f"tex{shape}", source, desc, arguments(rng, f"tex{shape}", source, True, 12))


def without_mipmaps(rng: np.random.Generator) -> Iterator[Case]:
    sources = [(shape, "array") for shape in SHAPES] + [("2D", "pitch2d")]
    for (shape, kind), suffix, normalized in product(sources, ("Lod", "Grad"), (False, True)):
        source, fetch = resource(shape, type=kind), f"tex{shape}{suffix}"
        desc = texture("clamp", "linear", normalized, mipmap_filter_mode="linear", mipmap_level_bias=1)
        name = f"{fetch}-on-{kind}-{'normalized' if normalized else 'texels'}"
        yield case(name, fetch, source, desc, arguments(rng, fetch, source, normalized, 12))


def channel_counts(rng: np.random.Generator) -> Iterator[Case]:
    reads = [(scalar, "element_type") for scalar in SCALARS] + [(scalar, NORMALIZED) for scalar in FULL_SCALE]
    counts = [(1, 2), (1, 4), (2, 4), (2, 1), (4, 1), (4, 2)]
    for (scalar, read_mode), (stored, read), fetch in product(reads, counts, ("tex2D", "tex1Dfetch")):
        floats = scalar[0] == "f" or read_mode == NORMALIZED
        source = resource(fetch[3:5], f"{scalar}x{stored}", type="array" if fetch == "tex2D" else "linear")
        desc = texture("border", FILTERS[floats], read_mode=read_mode, border_color=COLOR if floats else [0] * 4)
        name = f"{fetch}-{read}-of-{scalar}x{stored}-{read_mode}"
        yield case(name, fetch, source, desc, arguments(rng, fetch, source, False, 6), result_channels=read)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for group in (shapes, without_level, without_mipmaps, channel_counts):
        yield from group(rng)
