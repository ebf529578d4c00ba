//! The bounded device memory through which pixels pass that a launch cannot reach where they are.

use crate::{Buffer, Device, Format, Region, Result, Untyped};

pub(super) struct Scratch {
    device: Device,
    memory: Option<Buffer<u8>>,
}

impl Scratch {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), memory: None }
    }

    /// The most bytes to ask for: `wanted`, unless one binding or a share of the caller's budget holds fewer.
    pub fn limit(device: &Device, wanted: u64) -> u64 {
        let memory = device.memory_info();
        let share = if memory.is_estimate { memory.total } else { memory.free } / 8;
        wanted.min(device.capabilities().buffer_bytes()).min(share)
    }

    /// Room whose rows start on words. The stream's order makes it safe to fill while earlier launches are queued.
    pub fn room(&mut self, format: Format, [width, height, depth]: [u32; 3]) -> Result<Region<Untyped>> {
        let row = width * format.bytes();
        let pitch = row.next_multiple_of(4) as usize;
        let bytes = pitch * height as usize * depth as usize;
        let memory = match self.memory.take().filter(|memory| memory.len() >= bytes) {
            Some(memory) => memory,
            None => self.device.alloc(bytes)?,
        };
        self.memory.insert(memory).pitched([row, height, depth], pitch)?.with_format(format)
    }
}
