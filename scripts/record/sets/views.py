"""Resource views: other formats, ranges of levels and layers, and what CUDA refuses."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from build import NORMALIZED, arguments, case, resource, texture, view
from cases import FULL_SCALE, PLAIN_FORMATS, SHAPES, Case, format_bytes, split_format


def formats(rng: np.random.Generator) -> Iterator[Case]:
    for stored, seen in product(PLAIN_FORMATS, repeat=2):
        if format_bytes(stored) != format_bytes(seen):
            continue
        source = resource("2D", stored)
        narrow = [split_format(name)[0] in FULL_SCALE for name in (stored, seen)]
        # Over an array of 32-bit integers or floats, narrow integers come normalized despite the read mode.
        samplers = {"scaled" if narrow == [False, True] else "element": texture()}
        if all(narrow):
            samplers["normalized"] = texture("border", "linear", read_mode=NORMALIZED, srgb=seen == "u8x4")
        for label, desc in samplers.items():
            args = arguments(rng, "tex2D", source, False, 8)
            yield case(f"format-{label}-{stored}-as-{seen}", "tex2D", source, desc, args, view=view(seen, source))


def levels(rng: np.random.Generator) -> Iterator[Case]:
    settings = [([1, 2], 0, [0, 16]), ([1, 1], 0, [0, 16]), ([0, 1], 0.75, [0, 16]), ([1, 2], 0, [0.25, 0.75])]
    for shape, suffix, (number, (first_last, bias, clamp)) in product(SHAPES, ("", "Lod", "Grad"), enumerate(settings)):
        source, fetch = resource(shape, levels=3), f"tex{shape}{suffix}"
        if suffix == "Grad":
            # Even sizes: the device scales gradients by level 0's size, halved without rounding.
            source["extent"] = [8, 8 * bool(source["extent"][1]), 8 if shape == "3D" else source["extent"][2]]
        layers = [0, 1 if "Layered" in shape else 0]
        desc = texture("wrap", "linear", True, mipmap_filter_mode="linear", mipmap_level_bias=bias)
        desc["mipmap_level_clamp"] = clamp
        seen = view("f32x1", source, levels=first_last, layers=layers)
        yield case(f"levels-{fetch}-{number}", fetch, source, desc, arguments(rng, fetch, source, True, 12), view=seen)


def layers(rng: np.random.Generator) -> Iterator[Case]:
    ranges = [(shape, each) for shape in ("1DLayered", "2DLayered") for each in ([0, 0], [1, 1], [1, 2], [0, 2])]
    ranges += [("CubemapLayered", each) for each in ([0, 0], [0, 1], [6, 6], [1, 1])]
    for (shape, (first, last)), suffix in product(ranges, ("", "Lod")):
        source, fetch = resource(shape, levels=3 if suffix else 0), f"tex{shape}{suffix}"
        args, seen = arguments(rng, fetch, source, True, 16), view("f32x1", source, layers=[first, last])
        yield case(f"layers-{fetch}-{first}-{last}", fetch, source, texture("clamp", "linear", True), args, view=seen)


def refusals(rng: np.random.Generator) -> Iterator[Case]:
    plain, mipped, layered = resource("2D"), resource("2D", levels=3), resource("2DLayered")
    blocks, halves = resource("2D", "u32x2"), resource("2D", "u16x4")
    wrong = {
        "smaller-texel": (plain, view("u8x2", plain)),
        "larger-texel": (plain, view("f32x2", plain)),
        "narrower": (plain, view("f32x1", plain, extent=[4, 4, 0])),
        "taller": (plain, view("f32x1", plain, extent=[5, 5, 0])),
        "deeper": (plain, view("f32x1", plain, extent=[5, 4, 1])),
        "no-extent": (plain, view("f32x1", plain, extent=[0, 0, 0])),
        "fewer-layers": (layered, view("f32x1", layered, extent=[5, 4, 2], layers=[0, 1])),
        "levels-of-plain": (plain, view("f32x1", plain, levels=[0, 1])),
        "levels-reversed": (mipped, view("f32x1", mipped, levels=[2, 1])),
        "layers-of-plain": (plain, view("f32x1", plain, layers=[0, 1])),
        "layers-reversed": (layered, view("f32x1", layered, layers=[2, 1])),
        "bc-block-size": (blocks, view("bc7", blocks)),
        "bc-over-u16": (halves, view("bc1", halves)),
        "bc-extent-in-blocks": (blocks, view("bc1", blocks, extent=[5, 4, 0])),
        "bc-partial-block": (blocks, view("bc1", blocks, extent=[19, 16, 0])),
    }
    for name, (source, seen) in wrong.items():
        fetch = "tex2DLayered" if source is layered else "tex2D"
        args = arguments(rng, fetch, source, True, 1)
        yield case(f"refused-{name}", fetch, source, texture(normalized=True), args, view=seen)


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for group in (formats, levels, layers, refusals):
        yield from group(rng)
