//! Copies between the host and the device, in pieces, so that the host's threads and the GPU's copies overlap.

use std::collections::VecDeque;
use std::marker::PhantomData;

use bytemuck::Pod;
use wgpu::{COPY_BUFFER_ALIGNMENT, WriteOnly};

use super::box_copy::copy_box;
use super::chunks::Chunks;
use super::transfer::{Place, staged_pieces, transfer};
use super::{Intent, Span};
use crate::desc::Strides;
use crate::device::{SMALL_UPLOAD_BYTES, Staging, Stream, Ticket};
use crate::{Device, Error, Result};

const DOWNLOADS_IN_FLIGHT: usize = 4;

/// A piece of a download that has been submitted.
struct Piece {
    staging: Staging,
    ticket: Ticket,
    at: [u64; 3],
    size: [u64; 3],
    strides: Strides,
}

impl Span {
    /// Its pieces, each with its corner and its strides in staging memory.
    fn pieces(&self) -> impl Iterator<Item = (Self, [u64; 3], Strides)> {
        let chunk_bytes = self.device().capabilities().hardware.chunk_bytes;
        let pieces = staged_pieces(self.size, self.in_home().is_some(), chunk_bytes);
        pieces.map(|(at, size, strides)| (self.part(at, size), at, strides))
    }

    /// Staging memory cannot be bound, so what wgpu's copies cannot reach goes through scratch memory.
    fn needs_scratch(&self) -> bool {
        let range = self.range();
        let is_whole_words = (range.start | range.end).is_multiple_of(COPY_BUFFER_ALIGNMENT);
        self.in_home().is_none() && !(is_whole_words && self.strides.is_contiguous(self.size))
    }

    /// `data` holds the box at `host`.
    pub fn write(&self, data: &[u8], host: Strides) -> Result<()> {
        for (piece, at, strides) in self.pieces() {
            let bytes = strides.range(piece.size).end.next_multiple_of(COPY_BUFFER_ALIGNMENT);
            let fill = |room: WriteOnly<'_, [u8]>| copy_box(data, host.at(at), room, strides, piece.size);
            if bytes <= SMALL_UPLOAD_BYTES {
                piece.write_staged(&mut self.device().stream(), strides, bytes, |stream| {
                    stream.stash(bytes, |room| fill(room.into()))
                })?;
            } else {
                let staging = self.device().stream().begin_upload(bytes)?;
                staging.write(fill)?;
                let mut stream = self.device().stream();
                piece.write_staged(&mut stream, strides, bytes, |_| Ok((staging.buffer.clone(), 0)))?;
                stream.end_upload(staging)?;
            }
        }
        Ok(())
    }

    /// `stage` gives the buffer and the offset of the data. It runs after the target is refreshed, since that may end
    /// the batch that the arena belongs to, and may use the scratch memory.
    fn write_staged(
        &self,
        stream: &mut Stream<'_>,
        strides: Strides,
        bytes: u64,
        stage: impl FnOnce(&mut Stream<'_>) -> Result<(wgpu::Buffer, u64)>,
    ) -> Result<()> {
        self.with_place(stream, Intent::Write, |stream, to| {
            let (mut staged, mut offset) = stage(stream)?;
            if self.needs_scratch() {
                let scratch = stream.scratch(bytes)?;
                stream.encoder().copy_buffer_to_buffer(&staged, offset, &scratch, 0, bytes);
                (staged, offset) = (scratch, 0);
            }
            transfer(stream, Place::Linear(&Chunks::of(staged), Strides { offset, ..strides }), to, self.size)
        })
    }

    fn downloads(&self) -> impl Iterator<Item = Result<Piece>> {
        self.pieces().map(|(piece, at, strides)| {
            let (size, mut stream) = (piece.size, self.device().stream());
            let bytes = strides.range(size).end.next_multiple_of(COPY_BUFFER_ALIGNMENT);
            let staging = stream.download(bytes, |stream, staging| {
                piece.with_place(stream, Intent::Read, |stream, from| {
                    let target =
                        Chunks::of(if piece.needs_scratch() { stream.scratch(bytes)? } else { staging.clone() });
                    transfer(stream, from, Place::Linear(&target, strides), size)?;
                    if piece.needs_scratch() {
                        stream.encoder().copy_buffer_to_buffer(&target.buffers[0], 0, staging, 0, bytes);
                    }
                    Ok(())
                })
            })?;
            Ok(Piece { staging, ticket: stream.seal()?, at, size, strides })
        })
    }

    /// Waits, and fills the box at `host` in `data` unless a launch before it has failed.
    pub fn read(&self, data: &mut [u8], host: Strides) -> Result<()> {
        if self.bytes() == 0 {
            return self.device().synchronize();
        }
        self.each_download(|piece| {
            self.device().wait(&piece.ticket).and_then(|()| piece.finish(self.device(), data, host))
        })
    }

    /// A read of texfetch's own. It leaves a failure that has not reached these bytes for the caller's next wait.
    pub fn peek<T: Pod>(&self) -> Result<Vec<T>> {
        let (mut data, host) = (zeroed(self.size)?, Strides::packed(self.size, 1));
        self.each_download(|piece| piece.finish(self.device(), bytemuck::cast_slice_mut(&mut data), host))?;
        Ok(data)
    }

    fn each_download(&self, mut finish: impl FnMut(Piece) -> Result<()>) -> Result<()> {
        let mut in_flight = VecDeque::new();
        for piece in self.downloads() {
            in_flight.push_back(piece?);
            if in_flight.len() == DOWNLOADS_IN_FLIGHT {
                finish(in_flight.pop_front().expect("it is full"))?;
            }
        }
        in_flight.into_iter().try_for_each(finish)
    }

    pub fn read_later<T>(&self) -> Result<PendingRead<T>> {
        let pieces = self.downloads().collect::<Result<_>>()?;
        let ticket = self.device().stream().seal()?;
        Ok(PendingRead { device: self.device().clone(), pieces, ticket, size: self.size, element: PhantomData })
    }
}

impl Piece {
    fn finish(self, device: &Device, data: &mut [u8], host: Strides) -> Result<()> {
        device.finish_download(self.staging, &self.ticket, |staged| {
            copy_box(staged, self.strides, data.into(), host.at(self.at), self.size);
        })
    }
}

/// A read that has its place in the stream but has not been waited for, from
/// [`Region::read_later`](crate::Region::read_later). Later writes do not change what it gives.
pub struct PendingRead<T> {
    device: Device,
    pieces: Vec<Piece>,
    ticket: Ticket,
    size: [u64; 3],
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> PendingRead<T> {
    /// Whether [`wait`](Self::wait) would return without blocking.
    pub fn is_done(&self) -> Result<bool> {
        self.device.is_done(&self.ticket)
    }

    /// Waits for the data, and reports a launch before it that failed.
    pub fn wait(self) -> Result<Vec<T>> {
        let (mut data, row_pitch) = (zeroed(self.size)?, self.size[0] as usize);
        self.wait_into(&mut data, row_pitch, 0).map(|()| data)
    }

    /// As [`wait`](Self::wait), into the caller's slice, with the pitches of
    /// [`Region::write_pitched`](crate::Region::write_pitched).
    pub fn wait_into(self, data: &mut [T], row_pitch: usize, slice_pitch: usize) -> Result<()> {
        let host = host_strides(self.size, size_of_val(data), row_pitch, slice_pitch)?;
        for piece in self.pieces {
            self.device.wait(&piece.ticket)?;
            piece.finish(&self.device, bytemuck::cast_slice_mut(data), host)?;
        }
        self.device.wait(&self.ticket)
    }
}

impl<T> std::fmt::Debug for PendingRead<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PendingRead").field("size", &self.size).finish_non_exhaustive()
    }
}

/// The strides of a box of `size` in host data of `bytes`, if that holds it.
pub(super) fn host_strides(size: [u64; 3], bytes: usize, row_pitch: usize, slice_pitch: usize) -> Result<Strides> {
    let (strides, needed) = Strides::checked(size, row_pitch as u64, slice_pitch as u64)?;
    if bytes as u64 >= needed {
        Ok(strides)
    } else {
        Err(Error::HostSize { given: bytes as u64, needed: needed.into() })
    }
}

/// Room for a box of `size`, tightly packed.
pub(crate) fn zeroed<T: Pod>(size: [u64; 3]) -> Result<Vec<T>> {
    let bytes: u64 = size.iter().product();
    let room = usize::try_from(bytes).ok().and_then(|bytes| bytemuck::try_zeroed_vec(bytes / size_of::<T>()).ok());
    room.ok_or_else(|| Error::HostOutOfMemory { what: format!("{bytes} bytes") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_that_the_host_has_no_room_for_is_an_error() {
        assert!(matches!(zeroed::<u32>([1 << 20; 3]), Err(Error::HostOutOfMemory { .. })));
    }
}
