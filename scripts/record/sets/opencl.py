"""OpenCL image reads, writes and fills whose results the specification defines."""

from collections.abc import Iterator
from itertools import product
from math import inf, nan

import numpy as np

from cases import FULL_SCALE, Case
from opencl_model import MODES, ORDERS, SCALARS, suffix

EXTENTS = {
    "1d": [7, 0, 0],
    "1d_buffer": [7, 0, 0],
    "1d_array": [5, 0, 3],
    "2d": [5, 3, 0],
    "2d_array": [3, 2, 3],
    "3d": [3, 2, 4],
}
FORMATS = [(order, name) for order, name in product(ORDERS, SCALARS) if order[-2:] not in ("RA", "GB") or "8" in name]
SAMPLES = 10


def image(kind: str, order: str, channel_type: str) -> Case:
    return {"type": kind, "order": order, "channel_type": channel_type, "extent": EXTENTS[kind], "random": 1}


def head(verb: str, of: Case, *labels: str) -> Case:
    function = verb if verb == "fill" else f"{verb}_image{suffix(of['channel_type'])}"
    name = "-".join([function, of["type"], of["order"], of["channel_type"], *labels])
    return {"name": name, "function": function, "image": of}


def sizes(of: Case) -> np.ndarray:
    return np.array([size for size in of["extent"] if size])


def samplers(of: Case) -> list[tuple[str, Case | None]]:
    """Each defined pair of a coordinate type and a sampler."""
    pairs: list[tuple[str, Case | None]] = [("int", None)]
    for coordinates, normalized, mode, filter_mode in product(
        ("int", "float"), (False, True), MODES, ("nearest", "linear")
    ):
        linear, repeats = filter_mode == "linear", "repeat" in mode
        undefined = repeats and not normalized or coordinates == "int" and (normalized or linear)
        if not (undefined or linear and suffix(of["channel_type"]) != "f" or of["type"] == "1d_buffer"):
            sampler = {"normalized_coords": normalized, "addressing_mode": mode, "filter_mode": filter_mode}
            pairs.append((coordinates, sampler))
    return pairs


def read(rng: np.random.Generator, of: Case, coordinates: str, sampler: Case | None) -> Case:
    size, rank = sizes(of), int(of["type"][0])
    points = rng.uniform(0.6, size - 0.6, (SAMPLES, len(size)))
    if sampler and sampler["addressing_mode"] != "none":
        points = np.where(rng.random(points.shape) < 0.35, rng.uniform(-1.5 * size, 2.5 * size, points.shape), points)
        points[:2] = np.rint(points[:2] * 2) / 2  # texel centres and edges, and layers half way
    if sampler and sampler["normalized_coords"]:
        points[:, :rank] /= size[:rank]
    labels = ["no-sampler"]
    if sampler:
        labels = [
            coordinates,
            *["normalized"] * sampler["normalized_coords"],
            sampler["addressing_mode"],
            sampler["filter_mode"],
        ]
    args = np.floor(points).astype(int) if coordinates == "int" else points
    return head("read", of, *labels) | {"coordinates": coordinates, "sampler": sampler, "args": args}


def color(rng: np.random.Generator, channel_type: str) -> list[float]:
    """Values that fit, that need rounding, and that saturate."""
    scalar = SCALARS[channel_type]
    if suffix(channel_type) != "f":
        bits = rng.choice([6, 9, 17, 31 + (scalar[0] == "u")], 4)
        return rng.integers(-(2**bits) * (scalar[0] == "i"), 2**bits).tolist()
    special = [1 + 2.0**-11, 1 + 3 * 2.0**-11, 1e5, -inf, -0.0, 1 / 3]
    if scalar in FULL_SCALE:
        # The specification lets -1 and below be stored as either of the two lowest codes.
        special = [0.5, 1, 1.5, inf, nan, -0.5 if scalar[0] == "i" else -inf]
    return np.where(rng.random(4) < 0.4, rng.choice(special, 4), rng.uniform(-0.99, 1.2, 4)).tolist()


def write(rng: np.random.Generator, of: Case) -> Case:
    places = rng.permutation(np.array(list(product(*map(range, sizes(of))))))[:6]
    return head("write", of) | {"args": places, "values": [color(rng, of["channel_type"]) for _ in places]}


def fill_color(rng: np.random.Generator, channel_type: str) -> list[float]:
    """PoCL's fill truncates, so these are values that truncating and rounding store alike."""
    if suffix(channel_type) != "f":
        return color(rng, channel_type)
    values, scale = rng.uniform(-0.99, 1.3, 4), FULL_SCALE.get(SCALARS[channel_type])
    return ((np.trunc(values * scale) + np.sign(values) / 4) / scale if scale else values.astype("f2")).tolist()


def fill(rng: np.random.Generator, of: Case) -> Case:
    origin = rng.integers(sizes(of) - 1)
    region = 1 + rng.integers(sizes(of) - origin)
    return head("fill", of) | {"origin": origin, "region": region, "color": fill_color(rng, of["channel_type"])}


def generate(rng: np.random.Generator) -> Iterator[Case]:
    thorough = [("R", "FLOAT"), ("RGBA", "UNORM_INT8"), ("RG", "SIGNED_INT16")]
    for (number, (order, channel_type)), (turn, kind) in product(enumerate(FORMATS), enumerate(EXTENTS)):
        of = image(kind, order, channel_type)
        pairs = samplers(of)
        if (order, channel_type) not in thorough:
            border = [pair for pair in pairs if kind == "2d" and pair[1] and pair[1]["addressing_mode"] == "clamp"]
            pairs = [border[0], border[-1]] if border else [pairs[rng.integers(len(pairs))]]
        yield from (read(rng, of, *pair) for pair in pairs)
        if (number + turn) % 3 == 0 or (order, channel_type) in thorough:
            yield write(rng, of)
            yield fill(rng, of)
