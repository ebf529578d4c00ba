"""Records what SciPy and Pillow make of small images and volumes, for tests/ops/recorded.rs.

Usage: python3 record_ops.py > ../../tests/recordings/ops.jsonl

Texels are whole numbers from 0 to 255, which every scalar holds, and coordinates are exact in f32.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL
import scipy
from PIL import Image
from scipy import ndimage

Case = dict[str, Any]
Extent = tuple[int, ...]

MODES = {"clamp": "nearest", "border": "grid-constant", "wrap": "grid-wrap", "mirror": "reflect"}
# Pillow's filters, and how far each reaches.
FILTERS = {
    "nearest": (Image.Resampling.NEAREST, 0),
    "linear": (Image.Resampling.BILINEAR, 1),
    "cubic": (Image.Resampling.BICUBIC, 2),
}
BORDER = 40.0
DECIMALS = 5

# The input's extent, the output's, and the matrix in x, y, z order.
WARPS: dict[str, tuple[Extent, Extent, list[list[float]]]] = {
    "rotation": ((13, 9), (15, 11), [[0.8660254, -0.5, 2.3], [0.5, 0.8660254, -3.9]]),
    "many-periods": ((5, 7), (11, 9), [[3.37, 0.41, -19.2], [-0.73, 4.19, -13.6]]),
    "half-steps": ((4, 3), (13, 11), [[0.5, 0, -1.5], [0, 0.5, -1.5]]),
    "flip": ((7, 5), (5, 7), [[0, -1, 6], [-1, 0, 4]]),
    "from-one-texel": ((1, 1), (7, 7), [[0.45, 0.1, -1.6], [-0.1, 0.45, -1.1]]),
    "to-one-texel": ((5, 3), (1, 1), [[1, 0, 3.7], [0, 1, 2.2]]),
    "one-column": ((1, 9), (5, 11), [[0.6, 0.05, -1.4], [0.2, 1.1, -1.7]]),
    "perspective": ((11, 13), (13, 11), [[1.2, 0.3, -2.5], [-0.2, 1.7, -1.2], [0.013, 0.027, 0.9]]),
    "volume": ((7, 5, 3), (7, 5, 5), [[0.9, -0.4, 0.3, 0.2], [0.4, 0.8, -0.3, -0.9], [-0.2, 0.3, 0.9, -0.7]]),
    "one-voxel": ((1, 1, 1), (3, 5, 3), [[0.7, 0.1, 0, -0.9], [0, 0.6, 0.1, -1.3], [0.1, 0, 0.8, -0.8]]),
    "volume-perspective": (
        (5, 7, 3),
        (5, 5, 3),
        [[1.3, 0.2, -0.1, -1.1], [0.1, 1.9, 0.2, -0.8], [0.2, -0.1, 1.4, -0.4], [0.02, 0.03, -0.04, 1]],
    ),
}
REMAPS: dict[str, tuple[Extent, Extent]] = {
    "image": ((9, 7), (11, 9)),
    "one-texel": ((1, 1), (5, 3)),
    "volume": ((5, 3, 7), (5, 5, 3)),
    "slice-of-volume": ((3, 5, 3), (7, 5)),
}
# No centre of an output pixel falls between two input pixels, where nearest is decided by rounding.
RESIZES: dict[str, tuple[Extent, Extent]] = {
    "up": ((9, 7), (20, 17)),
    "down": ((37, 29), (13, 11)),
    "down-by-three": ((27, 21), (9, 7)),
    "barely-down": ((15, 13), (13, 11)),
    "far-down": ((131, 7), (7, 7)),
    "wider-and-lower": ((7, 31), (18, 9)),
    "narrower-and-higher": ((29, 7), (9, 16)),
}


def texels(extent: Extent) -> np.ndarray:
    return np.random.default_rng(extent).integers(0, 256, extent[::-1]).astype(np.float64)


def listed(values: np.ndarray) -> list[float]:
    return [int(value) if value.is_integer() else value for value in values.ravel().tolist()]


def case(name: str, source: np.ndarray, output: Extent, results: dict[str, np.ndarray], **fields: Any) -> Case:
    expect = {key: listed(result.astype(np.float64).round(DECIMALS)) for key, result in results.items()}
    return {
        "name": name,
        "input": source.shape[::-1],
        "texels": listed(source),
        "output": output,
        **fields,
        "expect": expect,
    }


def sampled(source: np.ndarray, points: np.ndarray) -> dict[str, np.ndarray]:
    """The first axis of `points` is x, y, z."""
    return {
        address: ndimage.map_coordinates(source, points[::-1], order=1, mode=mode, cval=BORDER)
        for address, mode in MODES.items()
    }


def warps() -> Iterator[Case]:
    for name, (extent, output, rows) in WARPS.items():
        source, matrix, rank = texels(extent), np.array(rows, np.float64), len(extent)
        if len(matrix) == rank:
            linear, offset = matrix[::-1, rank - 1 :: -1], matrix[::-1, rank]
            results = {
                address: ndimage.affine_transform(source, linear, offset, output[::-1], order=1, mode=mode, cval=BORDER)
                for address, mode in MODES.items()
            }
        else:
            moved = np.tensordot(matrix, np.stack([*np.indices(output[::-1])[::-1], np.ones(output[::-1])]), 1)
            results = sampled(source, moved[:rank] / moved[rank])
        yield case(f"warp-{name}", source, output, results, border=BORDER, matrix=listed(matrix))


def remaps() -> Iterator[Case]:
    for name, (extent, output) in REMAPS.items():
        random = np.random.default_rng(output)
        axes = []
        for size in extent:
            near = random.uniform(-2, size + 1, output[::-1])
            far = random.uniform(-4 * size, 5 * size, output[::-1])
            edges = random.choice([-1, -0.5, 0, size - 1, size - 0.5, size], output[::-1])
            axes.append(np.choose(random.choice(3, output[::-1], p=[0.7, 0.15, 0.15]), [near, far, edges]))
        source, points = texels(extent), np.round(np.stack(axes) * 1024) / 1024
        field = listed(np.moveaxis(points, 0, -1))
        yield case(f"remap-{name}", source, output, sampled(source, points), border=BORDER, field=field)


def resizes() -> Iterator[Case]:
    for name, (extent, output) in RESIZES.items():
        source = texels(extent)
        picture = Image.fromarray(source.astype(np.float32))
        results, margins = {}, {}
        for interpolation, (resampling, reach) in FILTERS.items():
            results[interpolation] = np.asarray(picture.resize((output[0], output[1]), resampling))
            margins[interpolation] = [margin(before, after, reach) for before, after in zip(extent, output)]
        yield case(f"resize-{name}", source, output, results, margins=margins)


def margin(before: int, after: int, reach: int) -> int:
    """How many pixels at each end of an axis weigh a place beyond the edge, which Pillow leaves out."""
    scale = before / after
    centres = (np.arange(after) + 0.5) * scale - 0.5
    return int(np.sum(centres - reach * max(scale, 1) < -1))


if __name__ == "__main__":
    print(f"SciPy {scipy.__version__}, Pillow {PIL.__version__}", file=sys.stderr)
    for recorded in [*warps(), *remaps(), *resizes()]:
        print(json.dumps(recorded, separators=(",", ":")))
