//! The linear form: bytes in a list of storage buffers, since one binding may end at 128 MiB.

use std::ops::Range;

use wgpu::BufferUsages;

use crate::Result;
use crate::device::{Reservation, Stream};

/// Every buffer can be bound as an array of the widest word.
const PADDING: u64 = 16;

pub(crate) struct Chunks {
    pub buffers: Vec<wgpu::Buffer>,
    /// The size of each buffer but the last.
    chunk_bytes: u64,
    reservation: Option<Reservation>,
}

impl Chunks {
    pub const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

    pub fn new(stream: &mut Stream<'_>, bytes: u64) -> Result<Self> {
        let chunk_bytes = stream.context.capabilities.hardware.chunk_bytes;
        let total = bytes.max(1).next_multiple_of(PADDING);
        if let Some((buffer, reservation)) = stream.reuse(total) {
            return Ok(Self { buffers: vec![buffer], chunk_bytes, reservation: Some(reservation) });
        }
        let sizes = (0..total.div_ceil(chunk_bytes)).map(|index| (total - index * chunk_bytes).min(chunk_bytes));
        let (buffers, reservation) = stream.allocate(total, sizes, |device, size| {
            // Users may draw with what `with_wgpu_buffers` lends them.
            let usage = Self::USAGE | BufferUsages::VERTEX | BufferUsages::INDEX;
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
        })?;
        Ok(Self { buffers, chunk_bytes, reservation: Some(reservation) })
    }

    /// A buffer that is not ours to count: staging, scratch, or the caller's.
    pub fn of(buffer: wgpu::Buffer) -> Self {
        Self { buffers: vec![buffer], chunk_bytes: u64::MAX, reservation: None }
    }

    /// The buffer that holds the byte at `offset`, the offset within it, and the bytes from there to its end.
    pub fn locate(&self, offset: u64) -> (&wgpu::Buffer, u64, u64) {
        let (buffer, within) = (&self.buffers[(offset / self.chunk_bytes) as usize], offset % self.chunk_bytes);
        (buffer, within, buffer.size() - within)
    }

    /// The parts of the buffers that hold `range`.
    pub fn slices(&self, mut range: Range<u64>) -> Vec<wgpu::BufferSlice<'_>> {
        let mut slices = Vec::new();
        while !range.is_empty() {
            let (buffer, start, room) = self.locate(range.start);
            let length = room.min(range.end - range.start);
            slices.push(buffer.slice(start..start + length));
            range.start += length;
        }
        slices
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        if let (Some(reservation), [only]) = (self.reservation.take(), &self.buffers[..]) {
            reservation.spare(only.clone());
        }
    }
}
