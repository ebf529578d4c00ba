"""Runs a case through the library built from fetch.cu and surface.cu."""

import ctypes

import numpy as np

import cases
import memory
from cases import Case

RESOURCES = ["array", "mipmapped_array", "linear", "pitch2d"]
FLAGS = {"layered": 1, "cubemap": 4, "gather": 8}
VIEW_FORMATS = ["none", *cases.PLAIN_FORMATS, *cases.BC_FORMATS]
KINDS = "iuf"  # in the order of cudaChannelFormatKind


class CudaError(Exception):
    pass


def words(values: list[int]) -> bytes:
    return np.array(values, "i4").tobytes()


def pack_resource(resource: Case) -> bytes:
    scalar, flags = resource["scalar"], sum(FLAGS[flag] for flag in resource["flags"])
    head = [RESOURCES.index(resource["type"]), int(scalar[1:]), resource["channels"], KINDS.index(scalar[0])]
    return words([*head, *resource["extent"], flags, resource["levels"]])


def pack_texture(texture: Case) -> bytes:
    head = [cases.ADDRESS_MODES.index(mode) for mode in texture["address_mode"]]
    head += [texture["filter_mode"] == "linear", texture["read_mode"] == "normalized_float", texture["srgb"]]
    head += [texture["normalized_coords"], texture["mipmap_filter_mode"] == "linear", texture["seamless_cubemap"]]
    floats = [*texture["border_color"], texture["mipmap_level_bias"], *texture["mipmap_level_clamp"]]
    return words([*head, texture.get("max_anisotropy", 0)]) + np.array(floats, "f4").tobytes()


def pack_view(view: Case | None) -> bytes:
    if view is None:
        return words([0] * 9)
    return words([1, VIEW_FORMATS.index(view["format"]), *view["extent"], *view["levels"], *view["layers"]])


def pack_args(case: Case) -> np.ndarray:
    given = np.array(case["args"], "f8")
    args = np.zeros((len(given), 10), "f4")
    args[:, : given.shape[1]] = given
    if (column := cases.integer_argument(case["fetch"])) is not None:
        args.view("i4")[:, column] = given[:, column]
    return args


class Device:
    def __init__(self, path: str) -> None:
        self.library = ctypes.CDLL(path)

    def faulted(self) -> bool:
        return bool(self.library.faulted())

    def call(self, name: str, head: bytes, *arrays: np.ndarray) -> None:
        function = self.library[name]
        function.restype = ctypes.c_char_p
        if error := function(head, *(ctypes.c_void_p(array.ctypes.data) for array in arrays)):
            raise CudaError(error.decode())

    def fetch(self, case: Case, kind: str) -> np.ndarray:
        """Four values of that kind for each sample."""
        args = pack_args(case)
        head = pack_resource(case["resource"]) + pack_texture(case["texture"]) + pack_view(case.get("view"))
        head += words([cases.FETCHES.index(case["fetch"]), KINDS.index(kind), len(args)])
        results = np.zeros((len(args), 4), f"{kind}4")
        self.call("run_fetch", head, memory.scalars(case["resource"]), args, results)
        return results

    def surface(self, case: Case) -> Case:
        """The fields that the recording adds to a surface case."""
        write = case["function"].endswith("write")
        shape = case["function"].removeprefix("surf").removesuffix("write" if write else "read")
        count, size = len(case["args"]), cases.format_bytes(case["access"])
        args = np.array([[*row, 0, 0, 0][:4] for row in case["args"]], "i4")
        values = np.full((count, size), 0xEE, "u1")
        if write:
            values[:] = [list(bytes.fromhex(value)) for value in case["values"]]
        tail = [cases.SHAPES.index(shape), write, cases.BOUNDARY_MODES.index(case["mode"])]
        tail += [cases.ACCESS_TYPES.index(case["access"]), size, count]
        texels = memory.scalars(case["resource"])
        self.call("run_surface", pack_resource(case["resource"]) + words(tail), texels, args, values)
        return {"final": texels.tobytes().hex()} if write else {"expect": [row.tobytes().hex() for row in values]}
