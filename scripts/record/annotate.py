"""Add each sample's tolerance: annotate.py < recorded.jsonl > cases.jsonl"""

import itertools
import math

import numpy as np

import cases
from cases import Case
from model import Texture

ANISOTROPY = 0.04
BC_SHARE = 1 / 32
SRGB_ROUNDING = 0.004
SRGB_SLOPE = 2.3  # the steepest that the decoding curve gets


def distance(results: list[list[float]], expected: list[float], floats: bool) -> float:
    """Equal infinities, and two NaNs, are at no distance."""
    got, want = (np.array(values, "f4" if floats else "f8").astype("f8") for values in (results, expected))
    with np.errstate(invalid="ignore"):
        gaps = np.where((got == want) | np.isnan(got) & np.isnan(want), 0, abs(got - want))
    return math.inf if np.isnan(gaps).any() else float(gaps.max())


def value_range(texture: Texture) -> float:
    """The largest gap between two texels that can be blended."""
    if texture.channels[0].normalized:
        return 1 if texture.scalar[0] == "u" else 2
    values = np.concatenate([texels.ravel().astype("f8") for texels in texture.levels])
    if "border" in texture.modes:
        values = np.append(values, texture.border)
    return float(np.ptp(values[np.isfinite(values)]))


def modelled(case: Case) -> list[float]:
    """How far another conforming filter may land: what 1/100 of a texel or of a level changes, plus rounding."""
    texture = Texture(case)
    filtered = texture.linear and texture.fetch not in ("tex1Dfetch", "tex2Dgather") or texture.mip_linear
    rounding = value_range(texture) * texture.rank / 256 if filtered else 1e-6 * texture.channels[0].normalized
    rounding += SRGB_ROUNDING * texture.channels[0].srgb
    if filtered and texture.scalar[0] == "f":  # a filter may keep denormals or flush them
        rounding += float(np.finfo(cases.dtype(texture.scalar)).smallest_normal)
    # On a long axis, the bits that the device drops from a normalized coordinate are worth more than 1/100.
    reach = [0.01 + texture.normalized * texture.size(0, axis) / 2**21 for axis in range(texture.rank)]
    nudges = list(itertools.product(*((-r, r) for r in reach))) if filtered or texture.normalized else [(0, 0, 0)]
    band = 0.01 if not texture.fetch.endswith("Grad") else 0.6 if texture.cube else 0.15
    levels = np.linspace(-band, band, 5) if texture.mipped else [0]
    tolerances = []
    for args, expected in zip(case["args"], case["expect"]):
        results = [texture.sample(args, nudge, level) for nudge in nudges for level in levels]
        tolerances.append((distance([*results, texture.sample(args)], expected, texture.floats) + rounding) * 1.01)
    return tolerances


def compressed(case: Case, expected: list[float]) -> float:
    """BC6H and BC7 decode alike everywhere; BC1 to BC5 leave the interpolation to the vendor."""
    name, texture = case["view"]["format"], case["texture"]
    srgb = texture["srgb"] and name in ("bc1", "bc2", "bc3", "bc7")
    if name.startswith(("bc6", "bc7")) and texture["filter_mode"] == "point":
        return SRGB_ROUNDING if srgb else 1e-6
    scale = max(expected) if name == "bc6hu" else 2 if name.endswith("s") else SRGB_SLOPE if srgb else 1
    return BC_SHARE * scale


def tolerances(case: Case) -> list[float]:
    if "max_anisotropy" in case["texture"]:
        return [ANISOTROPY] * len(case["args"])
    if case.get("view", {}).get("format") in cases.BC_FORMATS:
        return [compressed(case, expected) for expected in case["expect"]]
    return modelled(case)


def annotated(case: Case) -> Case:
    if "expect" not in case or "fetch" not in case:
        return case
    return case | {
        "tolerance": [float(f"{min(value, 3e38) if value < math.inf else value:.3g}") for value in tolerances(case)]
    }


if __name__ == "__main__":
    cases.write(map(annotated, cases.read()))
