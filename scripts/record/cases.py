"""The vocabulary of a case, and its JSON Lines form."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

Case = dict[str, Any]

SCALARS = ["u8", "i8", "u16", "i16", "u32", "i32", "f16", "f32"]
FULL_SCALE = {"u8": 255, "i8": 127, "u16": 65535, "i16": 32767}
ADDRESS_MODES = ["wrap", "clamp", "mirror", "border"]
FILTERS = ["point", "linear"]
SHAPES = ["1D", "2D", "3D", "1DLayered", "2DLayered", "Cubemap", "CubemapLayered"]
FETCHES = ["tex1Dfetch", *(f"tex{shape}" for shape in SHAPES), "tex2Dgather"]
FETCHES += [f"tex{shape}{suffix}" for suffix in ("Lod", "Grad") for shape in SHAPES]
PLAIN_FORMATS = [f"{scalar}x{channels}" for scalar in SCALARS for channels in (1, 2, 4)]
BC_FORMATS = ["bc1", "bc2", "bc3", "bc4u", "bc4s", "bc5u", "bc5s", "bc6hu", "bc6hs", "bc7"]
BOUNDARY_MODES = ["zero", "clamp", "trap"]
ACCESS_TYPES = [f"u{bits}x{channels}" for bits in (8, 16, 32) for channels in (1, 2, 4)]


def dtype(scalar: str) -> np.dtype:
    return np.dtype(f"{scalar[0]}{int(scalar[1:]) // 8}")


def split_format(name: str) -> tuple[str, int]:
    scalar, channels = name.split("x")
    return scalar, int(channels)


def format_bytes(name: str) -> int:
    """The size of a texel, or of a compressed block."""
    if name in BC_FORMATS:
        return 8 if name in ("bc1", "bc4u", "bc4s") else 16
    scalar, channels = split_format(name)
    return dtype(scalar).itemsize * channels


def reads_integers(scalar: str, read_mode: str) -> bool:
    """Whether narrow integers stay integers. Under a view, CUDA decides this from the array's own scalar."""
    return scalar in FULL_SCALE and read_mode == "element_type"


def view_of(case: Case) -> Case | None:
    """CUDA ignores the view of a linear or pitch2D resource."""
    return case.get("view") if case["resource"]["type"].endswith("array") else None


def result_kind(case: Case) -> str:
    """`f`, `i` or `u`."""
    scalar, view = case["resource"]["scalar"], view_of(case)
    if view and view["format"] in BC_FORMATS:
        return "f"
    seen = view["format"].split("x")[0] if view else scalar
    return "f" if seen in FULL_SCALE and not reads_integers(scalar, case["texture"]["read_mode"]) else seen[0]


def result_channels(case: Case) -> int:
    view = view_of(case)
    if case["fetch"] == "tex2Dgather" or view and view["format"] in BC_FORMATS:
        return 4
    return case.get("result_channels", split_format(view["format"])[1] if view else case["resource"]["channels"])


def coordinate_count(fetch: str) -> int:
    return 3 if "Cubemap" in fetch else int(fetch[3])


def integer_argument(fetch: str) -> int | None:
    """The position of the index, the layer or the gather component."""
    if fetch == "tex1Dfetch":
        return 0
    return coordinate_count(fetch) if "Layered" in fetch or "gather" in fetch else None


def plain(value: Any) -> Any:
    """`value` in JSON's types. A float becomes the shortest decimal that reads back as the same f32."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, float | np.floating):
        return float(str(np.float32(value))) if math.isfinite(value) else str(float(value))
    return value.item() if isinstance(value, np.generic) else value


def read(lines: Iterable[str] = sys.stdin) -> Iterator[Case]:
    return map(json.loads, lines)


def write(cases: Iterable[Case]) -> None:
    for case in cases:
        print(json.dumps(plain(case), separators=(",", ":")), flush=True)
