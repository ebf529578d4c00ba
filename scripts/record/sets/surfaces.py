"""Surface reads and writes of every size, in and out of range, in each boundary mode."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from build import SMALL, resource
from cases import ACCESS_TYPES, BOUNDARY_MODES, SHAPES, Case, format_bytes

# Texel and access: equal, smaller, larger, and larger than a whole row.
SIZES = [("u8x1", "u8x1"), ("f16x1", "u16x1"), ("f32x1", "u32x1"), ("u8x4", "u8x4"), ("u16x4", "u16x4")]
SIZES += [("i32x4", "u32x4"), ("f32x1", "u8x1"), ("f32x2", "u8x2"), ("i8x1", "u16x2"), ("u32x1", "u32x2")]
SIZES += [("u8x1", "u32x4")]
assert {access for _, access in SIZES} == set(ACCESS_TYPES)


def case(rng: np.random.Generator, label: str, function: str, name: str, access: str, mode: str, args: list) -> Case:
    shape = function.removeprefix("surf").removesuffix("read").removesuffix("write")
    values = {"values": [rng.bytes(format_bytes(access)).hex() for _ in args]} if function.endswith("write") else {}
    head = {"name": f"{function}-{label}-{name}-{access}-{mode}", "function": function}
    return head | {"resource": resource(shape, name), "access": access, "mode": mode, "args": args} | values


def places(rng: np.random.Generator, shape: str, name: str, access: str, outside: bool) -> list[list[int]]:
    size = format_bytes(access)
    counts = [SMALL[shape][0] * format_bytes(name) // size, *filter(None, SMALL[shape][1:])]

    def inside() -> list[int]:
        return [int(rng.integers(max(count, 1))) for count in counts]

    points = [inside() for _ in range(5)] + [[max(count - 1, 0) for count in counts]]
    for axis, count in enumerate(counts if outside else []):
        points += [[far if a == axis else v for a, v in enumerate(inside())] for far in (-1, count, count + 1000)]
    return [[x * size, *rest] for x, *rest in points]


def faults(rng: np.random.Generator) -> Iterator[Case]:
    outside = {
        "surf1Dread": [28],
        "surf1Dwrite": [-4],
        "surf2Dread": [0, 4],
        "surf2Dwrite": [20, 0],
        "surf3Dread": [0, 0, -1],
        "surf3Dwrite": [0, 0, 5],
        "surf1DLayeredread": [0, 3],
        "surf2DLayeredwrite": [0, 0, -1],
        "surfCubemapread": [0, 0, 6],
        "surfCubemapLayeredwrite": [0, 0, 12],
    }
    for function, place in outside.items():
        yield case(rng, "outside", function, "f32x1", "u32x1", "trap", [place])
    yield case(rng, "partly-outside", "surf2Dread", "u32x1", "u32x2", "trap", [[16, 0]])
    for mode, function in zip(BOUNDARY_MODES, ["surf2Dread", "surf2Dwrite", "surf2Dread"]):
        yield case(rng, "misaligned", function, "f32x1", "u32x1", mode, [[2, 1]])
    yield case(rng, "misaligned", "surf2Dwrite", "u8x1", "u8x4", "zero", [[1, 1]])


def generate(rng: np.random.Generator) -> Iterator[Case]:
    for shape, verb, (name, access), mode in product(SHAPES, ("read", "write"), SIZES, BOUNDARY_MODES):
        if mode != "trap" or SMALL[shape][0] * format_bytes(name) >= format_bytes(access):
            args = places(rng, shape, name, access, mode != "trap")
            yield case(rng, "range", f"surf{shape}{verb}", name, access, mode, args)
    yield from faults(rng)
