"""Runs an image case on an OpenCL device."""

import numpy as np
import pyopencl as cl  # type: ignore[import-not-found, unused-ignore]

from cases import Case
from opencl_model import Image, suffix

TYPES = {"f": ("float", "f4"), "i": ("int", "i4"), "ui": ("uint", "u4")}
ORDER_CODES = {"R": 0x10B0, "A": 0x10B1, "RG": 0x10B2, "RGBA": 0x10B5, "BGRA": 0x10B6, "ARGB": 0x10B7}


def source(case: Case) -> str:
    image, function = case["image"], case["function"]
    place = "args[i]" + ["", ".x", ".xy", ""][np.count_nonzero(image["extent"])]
    access, body = "read_only", f"values[i] = {function}(image, {'sampler, ' * bool(case.get('sampler'))}{place})"
    if function.startswith("write"):
        access, body = "write_only", f"{function}(image, {place}, values[i])"
    return f"""
        #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        kernel void run({access} image{image["type"]}_t image, sampler_t sampler,
                        global {case.get("coordinates", "int")}4* args,
                        global {TYPES[suffix(image["channel_type"])][0]}4* values) {{
            int i = get_global_id(0);
            {body};
        }}"""


class Device:
    def __init__(self) -> None:
        self.context = cl.create_some_context(interactive=False)
        self.queue = cl.CommandQueue(self.context)
        self.kernels: dict[str, cl.Kernel] = {}

    def buffer(self, data: np.ndarray) -> cl.Buffer:
        return cl.Buffer(self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=data)

    def image(self, given: Case, texels: np.ndarray) -> cl.Image:
        desc = cl.ImageDescriptor()
        desc.image_type = getattr(cl.mem_object_type, f"IMAGE{given['type'].upper()}")
        desc.shape, desc.pitches = tuple(size for size in given["extent"] if size), (0, 0)
        desc.array_size = given["extent"][2] if given["type"].endswith("array") else 0
        form = cl.ImageFormat(ORDER_CODES[given["order"]], getattr(cl.channel_type, given["channel_type"]))
        if given["type"] == "1d_buffer":
            self.backing = self.buffer(texels)
            desc.buffer = self.backing
            return cl.Image(self.context, cl.mem_flags.READ_WRITE, form, desc=desc)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Image(self.context, flags, form, desc=desc, hostbuf=texels)

    def launch(self, case: Case, image: cl.Image, kind: str) -> np.ndarray:
        if (text := source(case)) not in self.kernels:
            self.kernels[text] = cl.Kernel(cl.Program(self.context, text).build(), "run")
        given = case.get("sampler") or {"normalized_coords": False, "addressing_mode": "none", "filter_mode": "nearest"}
        mode = getattr(cl.addressing_mode, given["addressing_mode"].upper())
        filter_mode = getattr(cl.filter_mode, given["filter_mode"].upper())
        sampler = cl.Sampler(self.context, given["normalized_coords"], mode, filter_mode)
        args = np.array(
            [[*row, 0, 0, 0][:4] for row in case["args"]], "f4" if case.get("coordinates") == "float" else "i4"
        )
        values = np.array(case.get("values", np.zeros_like(args)), kind)
        places, results = self.buffer(args), self.buffer(values)
        self.kernels[text](self.queue, (len(args),), (1,), image, sampler, places, results)
        cl.enqueue_copy(self.queue, values, results)
        return values

    def run(self, case: Case) -> Case:
        """The fields that the recording adds."""
        model, kind = Image(case["image"]), TYPES[suffix(case["image"]["channel_type"])][1]
        image = self.image(case["image"], model.texels)
        if case["function"].startswith("read"):
            return {"expect": self.launch(case, image, kind)}
        if case["function"] == "fill":
            cl.enqueue_fill_image(
                self.queue, image, np.array(case["color"], kind), tuple(case["origin"]), tuple(case["region"])
            )
        else:
            self.launch(case, image, kind)
        # enqueue_copy takes only 2D and 3D images.
        cl._cl._enqueue_read_image(self.queue, image, (0, 0, 0), tuple(model.sizes), model.texels)
        return {"final": model.texels.tobytes().hex()}
