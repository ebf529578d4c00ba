#!/usr/bin/env python3
"""Times `ops` beside the fastest of NPP, PyTorch and CuPy, or from host to host beside OpenCV, in one run.

Prints a Markdown table. The benchmarks named `ops/` need an NVIDIA GPU and nvcc, and those named `host-ops/` OpenCV.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from beside_cuda import ROOT, output_of, time_texfetch

HEADLINE = (
    r"^ops/((warp|enlarge|remap)-f32-\w+|warp-(u8|rgba8)-linear|enlarge-rgba8-\w+|shrink-f32-linear)-8192"
    r"|^ops/(warp|remap)-f32-linear-512x512x512"
)
DEGREES = 28.647
COS, SIN = math.cos(math.radians(DEGREES)), math.sin(math.radians(DEGREES))
CHANNELS = {"f32": 1, "u8": 1, "rgb8": 3, "rgba8": 4}


def microseconds(work: Callable[[], object], wait: Callable[[], object]) -> float:
    def one_round(repetitions: int) -> float:
        start = time.perf_counter()
        for _ in range(repetitions):
            work()
        wait()
        return (time.perf_counter() - start) / repetitions

    one_round(1)
    repetitions = 1 + int(0.02 / one_round(2))
    return 1e6 * statistics.median(one_round(repetitions) for _ in range(7))


class Case:
    """What `benches/speed/resampling.rs` means by a name. Shapes are NumPy's."""

    def __init__(self, name: str) -> None:
        self.operation, self.format, self.interpolation, size = name.split("/")[1].split("-")
        shape = [int(length) for length in reversed(size.split("x")) if length != "1"]
        self.input = [-(-length // 2) for length in shape] if self.operation == "enlarge" else shape
        self.output = [-(-length // 3) for length in shape] if self.operation == "shrink" else shape
        self.rank = len(shape)

    def matrix(self) -> np.ndarray:
        """In the order x, y, z."""
        if self.operation == "tumble":
            return np.array([[0.81, -0.41, 0.42], [0.51, 0.85, -0.15], [-0.29, 0.33, 0.9]])
        return np.array([[COS, -SIN, 0], [SIN, COS, 0], [0, 0, 1]])[: self.rank, : self.rank]

    def moved_bytes(self) -> int:
        pixel = 4 if self.format == "f32" else CHANNELS[self.format]
        field = 4 * self.rank if self.operation == "remap" else 0
        return math.prod(self.input) * pixel + math.prod(self.output) * (pixel + field)


def time_pytorch(case: Case) -> float | None:
    import torch
    from torch.nn import functional

    is_cubic = case.interpolation == "cubic"
    if case.format != "f32" or case.operation in ("warp", "tumble"):
        return None
    if case.rank == 3 and (is_cubic or case.operation == "shrink"):
        return None
    source, mode = torch.rand(1, 1, *case.input, device="cuda"), "bicubic" if is_cubic else "bilinear"
    if case.operation == "remap":
        matrix = torch.tensor(np.pad(case.matrix(), [(0, 0), (0, 1)])[None], dtype=torch.float32, device="cuda")
        grid = functional.affine_grid(matrix, source.shape, align_corners=False)
        return microseconds(lambda: functional.grid_sample(source, grid, mode, "zeros", False), torch.cuda.synchronize)
    options = {"mode": mode if case.rank == 2 else "trilinear", "antialias": case.operation == "shrink"}
    return microseconds(lambda: functional.interpolate(source, case.output, **options), torch.cuda.synchronize)


def time_cupy(case: Case) -> float | None:
    import cupy
    from cupyx.scipy import ndimage

    if (case.format, case.interpolation) != ("f32", "linear") or case.operation not in ("warp", "tumble"):
        return None
    source, target = cupy.random.random(case.input, "f4"), cupy.empty(case.output, "f4")
    matrix, centre = case.matrix()[::-1, ::-1], np.array(case.input) / 2
    offset, on_device = tuple((centre - matrix @ centre).tolist()), cupy.asarray(matrix, "f4")
    return microseconds(
        lambda: ndimage.affine_transform(source, on_device, offset, output=target, order=1, mode="nearest"),
        cupy.cuda.runtime.deviceSynchronize,
    )


def time_opencv(case: Case) -> float:
    import cv2

    shape = (*case.input, CHANNELS[case.format])
    source = np.random.default_rng(0).integers(0, 256, shape, "u1").astype("f4" if case.format == "f32" else "u1")
    target, size = np.zeros((*case.output, shape[2]), source.dtype), case.output[::-1]
    flags = cv2.INTER_CUBIC if case.interpolation == "cubic" else cv2.INTER_LINEAR
    if case.operation == "warp":
        matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), DEGREES, 1)
        return microseconds(lambda: cv2.warpAffine(source, matrix, size, target, flags), lambda: None)
    # Its other filters do not widen.
    flags = cv2.INTER_AREA if case.operation == "shrink" else flags
    return microseconds(lambda: cv2.resize(source, size, target, interpolation=flags), lambda: None)


def time_npp(names: list[str], folder: Path) -> dict[str, float]:
    if not names:
        return {}
    source, program = ROOT / "benches/speed/npp.cu", str(folder / "npp")
    subprocess.run(["nvcc", "-O3", "-arch=native", source, "-lnppig", "-lnppc", "-o", program], check=True)
    return {name: float(time) for name, time in map(str.split, output_of([program, *names]).splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("selection", nargs="?", default=HEADLINE, help="a regular expression for the benchmarks' names")
    parser.add_argument("--program", help="the benchmark, already built, in place of `cargo bench`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ours = time_texfetch(options.program, options.selection, Path(folder))
        npp = time_npp([name for name in ours if name.startswith("ops/")], Path(folder))
    print("| work | texfetch, µs | GB/s | peer | peer, µs | speed |\n| --- | ---: | ---: | --- | ---: | ---: |")
    speeds = []
    for name, own in ours.items():
        case = Case(name)
        if name.startswith("host-ops/"):
            peers: dict[str, float | None] = {"OpenCV": time_opencv(case)}
        else:
            peers = {"NPP": npp.get(name), "PyTorch": time_pytorch(case), "CuPy": time_cupy(case)}
        fastest = min(((time, peer) for peer, time in peers.items() if time), default=None)
        speeds += [fastest[0] / own] if fastest else []
        beside = f"{fastest[1]} | {fastest[0]:.1f} | {speeds[-1]:.2f}" if fastest else "none | |"
        print(f"| {name} | {own:.1f} | {case.moved_bytes() / own / 1000:.0f} | {beside} |", flush=True)
    if speeds:
        print(f"| **geometric mean** | | | | | **{statistics.geometric_mean(speeds):.2f}** |")


if __name__ == "__main__":
    main()
