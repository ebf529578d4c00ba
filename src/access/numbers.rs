//! The run-time values of one kernel argument. They never change its code, so new ones compile nothing.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};

use crate::desc::Strides;

/// A program's argument block holds those of these fields that its accessors name as `args.field`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Numbers {
    /// Elements along x, y and z.
    pub size: [u32; 3],
    pub inverse_size: [f32; 3],
    /// In the linear form: the address of the first element, in units from the start of the first bound buffer.
    pub offset: u32,
    /// In the linear form: the units from one row, and from one layer, to the next.
    pub pitch: [u32; 2],
    /// The elements that a single index reaches.
    pub length: u32,
    /// In a tiled form: the first texel of a copy.
    pub origin: [u32; 3],
    /// The bits of each channel.
    pub border: [u32; 4],
    /// The bias, and the lowest and the highest level.
    pub levels: [f32; 3],
    pub anisotropy: f32,
    /// What turns a gradient into texels of the first level.
    pub gradient_scale: [f32; 3],
    /// The bits of a scalar or vector argument.
    pub value: [u32; 4],
}

/// Where a field lies in [`Numbers`], in words, and its scalar type in WGSL.
pub(super) struct Field {
    pub first: usize,
    pub count: usize,
    pub scalar: &'static str,
}

impl Numbers {
    pub fn sized(size: [u32; 3]) -> Self {
        Self { size, inverse_size: size.map(|size| 1.0 / size as f32), ..Self::default() }
    }

    /// For `size` elements at `strides`, when the first bound buffer starts at the byte `base`.
    /// A pitch that does not fit belongs to an axis of one element, and is only ever multiplied by 0.
    pub fn linear(size: [u32; 3], strides: Strides, base: u64, unit: u32) -> Self {
        let [offset, row, layer] =
            [strides.offset - base, strides.row, strides.layer].map(|bytes| (bytes >> unit.ilog2()) as u32);
        Self { offset, pitch: [row, layer], ..Self::sized(size) }
    }

    pub(super) fn field(name: &str) -> Field {
        let (offset, count, scalar) = match name {
            "size" => (offset_of!(Self, size), 3, "u32"),
            "inverse_size" => (offset_of!(Self, inverse_size), 3, "f32"),
            "offset" => (offset_of!(Self, offset), 1, "u32"),
            "pitch" => (offset_of!(Self, pitch), 2, "u32"),
            "length" => (offset_of!(Self, length), 1, "u32"),
            "origin" => (offset_of!(Self, origin), 3, "u32"),
            "border" => (offset_of!(Self, border), 4, "u32"),
            "levels" => (offset_of!(Self, levels), 3, "f32"),
            "anisotropy" => (offset_of!(Self, anisotropy), 1, "f32"),
            "gradient_scale" => (offset_of!(Self, gradient_scale), 3, "f32"),
            "value" => (offset_of!(Self, value), 4, "u32"),
            _ => panic!("a shader names args.{name}, which does not exist"),
        };
        Field { first: offset / 4, count, scalar }
    }

    pub(super) fn word(&self, index: usize) -> u32 {
        bytemuck::cast_slice::<Self, u32>(std::slice::from_ref(self))[index]
    }
}
