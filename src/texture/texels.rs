//! The texels that a texture or an image reads, and where each form of their allocation has them.

use std::ops::Range;
use std::sync::Arc;

use crate::desc::Layout;
use crate::error::{aligned, at_most};
use crate::memory::{Allocation, ArrayMemory, Span, Window};
use crate::{Format, Limits, Result, Shape};

#[derive(Clone)]
pub(crate) struct Texels {
    pub allocation: Arc<Allocation>,
    /// The levels and layers that are read, in the linear form.
    pub layout: Arc<Layout>,
    /// What a tiled form holds, and the same levels and layers in that.
    pub whole: Arc<Layout>,
    pub window: Window,
    /// `whole` is the allocation's own layout, and so that of its home.
    pub is_array: bool,
}

impl Texels {
    /// `layers` is `None` for all of them.
    pub fn of_array(array: &ArrayMemory, levels: Range<u32>, layers: Option<Range<u32>>) -> Self {
        let mut window = Window::of_levels(&array.layout, levels);
        window.layers = layers.unwrap_or(window.layers);
        let layout = array.layout.select(window.levels.clone(), window.layers.clone()).into();
        Self { allocation: array.allocation.clone(), layout, whole: array.layout.clone(), window, is_array: true }
    }

    /// Checks that `sizes` texels with these pitches lie within `memory`, and returns their span too.
    pub fn of_linear(
        memory: &Span,
        shape: Shape,
        format: Format,
        sizes: [u32; 3],
        pitches: [u64; 2],
    ) -> Result<(Self, Span)> {
        let alignment = u64::from(Limits::ALL.pitch_alignment(format.as_texel()?));
        shape.check_sizes(sizes)?;
        aligned("the start of a texture's memory", memory.strides.offset, alignment)?;
        aligned("the pitch", pitches[0], alignment)?;
        aligned("the slice pitch", pitches[1], alignment)?;
        let size = [u64::from(sizes[0]) * u64::from(format.bytes()), sizes[1].into(), sizes[2].into()];
        let span = Span {
            element_bytes: format.bytes().into(),
            wide: None,
            format: Some(format),
            ..memory.strided(size, pitches[0], pitches[1])?
        };
        let layout = Arc::new(Layout::single(shape, format.bytes(), span.strides, sizes));
        let window = Window::of_levels(&layout, 0..1);
        Ok((
            Self { allocation: memory.allocation.clone(), whole: layout.clone(), layout, window, is_array: false },
            span,
        ))
    }

    /// The whole texels in the first `bytes` of `memory`.
    pub fn of_buffer(memory: &Span, format: Format, bytes: u64) -> Result<Self> {
        let count = at_most(
            "the number of texels of a linear resource",
            bytes / u64::from(format.bytes()),
            Limits::ALL.linear_texels,
        )?;
        let pitch = count * u64::from(format.bytes());
        Ok(Self::of_linear(memory, Shape::Linear, format, [count as u32, 1, 1], [pitch, 0])?.0)
    }
}
