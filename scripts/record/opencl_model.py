"""Images as the OpenCL 1.2 specification defines them (sections 6.12.14, 8.2 and 8.3), to check a driver against."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

import cases
import memory
from cases import Case
from model import address

SCALARS = {"UNORM_INT8": "u8", "UNORM_INT16": "u16", "SNORM_INT8": "i8", "SNORM_INT16": "i16"}
SCALARS |= {f"{sign}_INT{n}": f"{kind}{n}" for sign, kind in [("SIGNED", "i"), ("UNSIGNED", "u")] for n in (8, 16, 32)}
SCALARS |= {"HALF_FLOAT": "f16", "FLOAT": "f32"}
ORDERS = ["R", "A", "RG", "RGBA", "BGRA", "ARGB"]
MODES = {"none": "clamp", "clamp_to_edge": "clamp", "clamp": "border", "repeat": "wrap", "mirrored_repeat": "mirror"}


def suffix(channel_type: str) -> str:
    """Of the read and write functions."""
    return "ui" if channel_type.startswith("UNSIGNED") else "i" if channel_type.startswith("SIGNED") else "f"


class Image:
    def __init__(self, image: Case) -> None:
        self.scalar, self.places = SCALARS[image["channel_type"]], ["RGBA".index(name) for name in image["order"]]
        self.scale = cases.FULL_SCALE[self.scalar] if "NORM" in image["channel_type"] else None
        self.rank, self.layered = int(image["type"][0]), image["type"].endswith("array")
        self.sizes = [size for size in image["extent"] if size]
        resource = image | {"scalar": self.scalar, "channels": len(self.places), "flags": [], "levels": 1}
        self.texels = memory.levels(resource)[0].reshape(*reversed(self.sizes), -1)

    def color(self, index: Sequence[int | None]) -> np.ndarray:
        """An index of None is outside, in the border."""
        stored = 0 if None in index else self.texels[tuple(reversed(index))].astype("f8")
        color = np.array([0.0, 0, 0, 1])
        color[self.places] = np.maximum(stored / self.scale, -1) if self.scale else stored
        return color

    def read(self, point: Sequence[float], sampler: Case | None, nudge: Sequence[float] = (0, 0, 0)) -> np.ndarray:
        sampler = sampler or {"normalized_coords": False, "addressing_mode": "none", "filter_mode": "nearest"}
        axes: list[list[tuple[int | None, float]]] = []
        for u, size, step in zip(point[: self.rank], self.sizes, nudge):
            u = u * (size if sampler["normalized_coords"] else 1) + step
            taps = [(math.floor(u), 1.0)]
            if sampler["filter_mode"] == "linear":
                low = math.floor(u - 0.5)
                taps = [(low, low + 1.5 - u), (low + 1, u - 0.5 - low)]
            axes.append([(address(i, size, MODES[sampler["addressing_mode"]]), weight) for i, weight in taps])
        if self.layered:
            axes.append([(min(max(round(point[-1]), 0), self.sizes[-1] - 1), 1)])
        terms = [math.prod(w for _, w in taps) * self.color([i for i, _ in taps]) for taps in itertools.product(*axes)]
        return np.sum(terms, 0)

    def stored(self, color: Sequence[float | str]) -> np.ndarray:
        kind = cases.dtype(self.scalar)
        if self.scale:
            scaled = np.nan_to_num(np.array(color, "f4")).clip(-2, 2) * np.float32(self.scale)
            values = np.rint(scaled).clip(np.iinfo(kind).min, np.iinfo(kind).max)
        elif kind.kind == "f":
            values = np.array(color, "f4")
        else:
            values = np.clip(np.array(color, "i8"), np.iinfo(kind).min, np.iinfo(kind).max)
        with np.errstate(over="ignore"):
            return values.astype(kind)[self.places]

    def tolerance(self, point: Sequence[float], sampler: Case | None) -> float:
        """What 1/100 of a texel changes, plus the rounding of 8-bit weights and of the conversion."""
        rounding = 1e-6 if self.scale else 0
        if not sampler or sampler["filter_mode"] == "nearest" and not sampler["normalized_coords"]:
            return rounding
        if sampler["filter_mode"] == "linear":
            rounding = (2 if self.scalar[0] == "i" else 1) * self.rank / 256
        nudged = [self.read(point, sampler, nudge) for nudge in itertools.product((-0.01, 0.01), repeat=self.rank)]
        return float(f"{(abs(np.array(nudged) - self.read(point, sampler)).max() + rounding) * 1.01:.3g}")


def final_bytes(case: Case) -> str:
    image = Image(case["image"])
    if case["function"] == "fill":
        box = [slice(start, start + size) for start, size in zip(case["origin"], case["region"])]
        image.texels[tuple(reversed(box))] = image.stored(case["color"])
    else:
        for place, color in zip(case["args"], case["values"]):
            image.texels[tuple(reversed(place))] = image.stored(color)
    return image.texels.tobytes().hex()
