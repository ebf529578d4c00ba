"""Grad fetches with long, thin footprints on smooth textures, whose mip levels are averages."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from build import NORMALIZED, case, resource, texture
from cases import Case, coordinate_count

SAMPLES = 48


def waves(rng: np.random.Generator, shape: str, extent: list[int], levels: int) -> Case:
    """Two waves, each about ten texels long, that fit the wrap mode."""
    width, height, depth = (max(n, 1) for n in extent)
    z, y, x = np.mgrid[:depth, :height, :width]
    phases = [width // 12 * x / width + y / height, x / width - height // 10 * y / height]
    image = 0.5 + np.mean([np.sin(2 * np.pi * (phase + rng.random() + z / 5)) for phase in phases], 0) / 2
    texels = []
    for _ in range(max(levels, 1)):
        texels += np.rint(image * 255).astype(int).ravel().tolist()
        for axis in range(0 if shape == "3D" else 1, 3):
            if image.shape[axis] > 1:
                image = (image.swapaxes(0, axis)[::2] + image.swapaxes(0, axis)[1::2]).swapaxes(0, axis) / 2
    return resource(shape, "u8x1", extent, levels, texels=texels)


def sample(rng: np.random.Generator, fetch: str, extent: list[int]) -> list[float]:
    def turn() -> np.ndarray:
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.7 else 0
        return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])

    major = 2 ** rng.uniform(0, 4)
    gradients = turn() @ np.diag([major, major / 2 ** rng.uniform(0, 4.5)]) @ turn() / np.maximum(extent[:2], 1)
    rank, layer = coordinate_count(fetch), [int(rng.integers(2))] * ("Layered" in fetch)
    if "Cubemap" in fetch:  # the footprint stays on the face
        return [*rng.uniform(-0.3, 0.3, 2), 1, *layer, *np.pad(gradients, [(0, 0), (0, 1)]).ravel()]
    return [*rng.random(rank), *layer, *np.pad(gradients, [(0, 0), (0, 1)])[:, :rank].ravel()]


def generate(rng: np.random.Generator) -> Iterator[Case]:
    setups = [("2D", [32, 32, 0], 6, ratio) for ratio in (1, 2, 3, 4, 6, 8, 12, 16, 64)] * 2
    others = [("2D", [64, 16, 0], 7), ("2D", [32, 32, 0], 0), ("2DLayered", [32, 32, 2], 6), ("1D", [32, 0, 0], 6)]
    others += [("1DLayered", [32, 0, 2], 6), ("3D", [16, 16, 4], 5), ("Cubemap", [32, 32, 6], 4)]
    setups += [(*other, ratio) for other, ratio in product(others, (4, 16))]
    for number, (shape, extent, levels, ratio) in enumerate(setups):
        desc = texture("wrap", "linear", True, read_mode=NORMALIZED, mipmap_filter_mode="linear", max_anisotropy=ratio)
        fetch = f"tex{shape}Grad"
        args = [sample(rng, fetch, extent) for _ in range(SAMPLES)]
        yield case(f"anisotropy-{shape}-ratio{ratio}-{number}", fetch, waves(rng, shape, extent, levels), desc, args)
