"""Has Pillow, OpenCV, NumPy, tifffile, OpenEXR and ImageMagick write tiny files, for tests/cli/files.rs.

Usage: python3 record_files.py ../../tests/cli/files

expected.jsonl gets the pixels that went into each file. For a lossy or turned one, they are Pillow's reading of it.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import OpenEXR
import tifffile
from PIL import Image, ImageOps

# A file's name, its pixels, and how far another decoder may land from them.
Case = tuple[str, np.ndarray, float]

HEIGHT, WIDTH = 3, 5
ORIENTATION_TAG = 274
JPEG_TOLERANCE = 4


def noise(dtype: Any, *channels: int, depth: tuple[int, ...] = ()) -> np.ndarray:
    values = np.random.default_rng(7).integers(1, 256, (*depth, HEIGHT, WIDTH, *channels))
    kind = np.dtype(dtype)
    if kind.kind == "f":
        return ((values - 20) / 64).astype(dtype)
    return (values * (251 if kind.itemsize > 1 else 1) - (32000 if kind.kind == "i" else 0)).astype(dtype)


def by_pillow(folder: Path) -> Iterator[Case]:
    def saved(name: str, picture: Image.Image, mode: str | None = None, **options: Any) -> Case:
        picture.save(folder / name, **options)
        return name, np.asarray(picture.convert(mode) if mode else picture), 0

    def read_back(name: str, picture: Image.Image, tolerance: float, **options: Any) -> Case:
        picture.save(folder / name, **options)
        with Image.open(folder / name) as written:
            upright = ImageOps.exif_transpose(written)
            return name, np.asarray(upright if upright.mode == "L" else upright.convert("RGB")), tolerance

    colour, grey = Image.fromarray(noise("u1", 3)), Image.fromarray(noise("u1"))
    for end in ["png", "tif"]:
        yield saved(f"pillow-1-bit.{end}", Image.fromarray(noise("u1") > 128), "L")
        yield saved(f"pillow-16-bit.{end}", Image.fromarray(noise("u2")))
        yield saved(f"pillow-grey-alpha.{end}", Image.fromarray(noise("u1", 2)))
        yield saved(f"pillow-palette.{end}", colour.quantize(4), "RGB")
    palette = colour.quantize(4)
    with_alpha = palette.convert("PA")
    with_alpha.putalpha(grey)
    yield saved("pillow-palette-alpha.tif", with_alpha, "RGBA")
    palette.info["transparency"] = bytes([255, 128, 7, 255])
    yield saved("pillow-palette-alpha.png", palette, "RGBA")
    yield saved("pillow-float.tif", Image.fromarray(noise("f4")), compression="tiff_adobe_deflate")
    yield saved("pillow-int32.tif", Image.fromarray(noise("i4")))
    yield saved("pillow-fax.tif", Image.fromarray(noise("u1") > 128), "L", compression="group4")
    slices = noise("u1", depth=(3,))
    first, *others = map(Image.fromarray, slices)
    first.save(folder / "pillow-pages.tif", save_all=True, append_images=others)
    yield "pillow-pages.tif", slices, 0
    cmyk = Image.frombytes("CMYK", (WIDTH, HEIGHT), noise("u1", 4).tobytes())
    yield read_back("pillow-cmyk.tif", cmyk, 1)
    yield read_back("pillow-cmyk.jpg", cmyk, JPEG_TOLERANCE)
    yield read_back("pillow-jpeg.tif", colour.convert("YCbCr"), JPEG_TOLERANCE, compression="jpeg")
    yield read_back("pillow-progressive.jpg", colour, JPEG_TOLERANCE, progressive=True, subsampling=0)
    for orientation in range(2, 9):
        exif = Image.Exif()
        exif[ORIENTATION_TAG] = orientation
        yield read_back(f"pillow-turned-{orientation}.png", colour, 0, exif=exif)
        if orientation == 6:
            yield read_back("pillow-turned.jpg", grey, JPEG_TOLERANCE, exif=exif)
            grey.save(folder / "pillow-turned.tif", exif=exif)
            yield "pillow-turned.tif", np.rot90(np.asarray(grey), -1), 0


def by_opencv(folder: Path) -> Iterator[Case]:
    for name, pixels in [("16-bit.png", noise("u2", 4)), ("alpha.tif", noise("u1", 4)), ("float.tif", noise("f4", 3))]:
        cv2.imwrite(str(folder / f"opencv-{name}"), pixels[..., [2, 1, 0, 3][: pixels.shape[2]]])
        yield f"opencv-{name}", pixels, 0


def by_numpy(folder: Path) -> Iterator[Case]:
    arrays = {
        "float64": noise("f8", 1),
        "fortran-big-endian": np.asfortranarray(noise(">f4", 3, depth=(2,))),
        "bool": noise("u1") > 128,
        "int64": noise("i8"),
    }
    for name, pixels in arrays.items():
        np.save(folder / f"numpy-{name}.npy", pixels)
        yield f"numpy-{name}.npy", pixels, 0


def by_tifffile(folder: Path) -> Iterator[Case]:
    signed, colour, bands = noise("i2", depth=(2,)), noise("u2", 3), noise("f2", 4)
    tifffile.imwrite(folder / "tifffile-big.tif", signed, photometric="minisblack", bigtiff=True, byteorder=">")
    yield "tifffile-big.tif", signed, 0
    planes = np.moveaxis(colour, 2, 0)
    options: dict[str, Any] = {"photometric": "rgb", "tile": (16, 16), "compression": "zlib"}
    tifffile.imwrite(folder / "tifffile-planes.tif", planes, planarconfig="separate", **options)
    yield "tifffile-planes.tif", colour, 0
    tifffile.imwrite(folder / "tifffile-bands.tif", bands, extrasamples=["unspecified"], bigtiff=True, **options)
    yield "tifffile-bands.tif", bands, 0


def by_openexr(folder: Path) -> Iterator[Case]:
    def write(name: str, channels: dict[str, np.ndarray], **header: Any) -> None:
        packed = {name: np.ascontiguousarray(values) for name, values in channels.items()}
        OpenEXR.File({"type": OpenEXR.scanlineimage, **header}, packed).write(str(folder / name))

    grey, colour = noise("f4"), noise("f2", 4)
    write("openexr-grey.exr", {"Y": grey})
    yield "openexr-grey.exr", grey, 0
    write("openexr-mixed.exr", {"RGB": colour[..., :3], "A": grey}, compression=OpenEXR.PIZ_COMPRESSION)
    yield "openexr-mixed.exr", np.dstack([colour[..., :3], grey]), 0
    data, display = np.array([[[2, -1], [WIDTH + 1, HEIGHT - 2]], [[1, 0], [WIDTH, HEIGHT - 1]]], np.int32)
    write("openexr-windows.exr", {"RGBA": colour}, dataWindow=tuple(data), displayWindow=tuple(display))
    yield "openexr-windows.exr", np.pad(colour[1:, :-1], [(0, 1), (1, 0), (0, 0)]), 0


def by_imagemagick(folder: Path) -> Iterator[Case]:
    levels = noise("u1") // 64 * 85
    cases = [
        ("2-bit-interlaced.png", levels, "-interlace PNG"),
        ("grey-alpha-16-bit.png", noise("u1", 2).astype("u2") * 257, "-define png:bit-depth=16"),
        ("palette.tif", noise("u1", 3), "-type Palette -define tiff:endian=msb"),
        ("4-bit.tif", noise("u1", 3) // 16 * 17, "-type TrueColor -depth 4"),
        ("16-bit.tif", noise("u1", 4).astype("u2") * 257, "-depth 16 -compress LZW"),
    ]
    for name, pixels, options in cases:
        with tempfile.NamedTemporaryFile(suffix=".png") as source:
            Image.fromarray(pixels.astype("u1")).save(source.name)
            subprocess.run(["convert", source.name, "-strip", *options.split(), folder / f"magick-{name}"], check=True)
        yield f"magick-{name}", pixels, 0


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    with open(folder / "expected.jsonl", "w") as expected:
        for writer in [by_pillow, by_opencv, by_numpy, by_tifffile, by_openexr, by_imagemagick]:
            for name, pixels, tolerance in writer(folder):
                values = (pixels.astype("u1") if pixels.dtype == bool else pixels).ravel().tolist()
                dtype = pixels.dtype.str[1:]
                case = {"name": name, "dtype": dtype, "shape": pixels.shape, "tolerance": tolerance, "values": values}
                print(json.dumps(case, separators=(",", ":")), file=expected)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
