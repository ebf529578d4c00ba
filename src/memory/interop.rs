//! Scoped access to wgpu's own buffers and textures, in both directions.
//!
//! Each call brings the form up to date, submits the stream, and afterwards counts the form as written. None waits, so
//! each refuses only what a failure is already known to have reached.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::chunks::Chunks;
use super::tile::Tile;
use super::transfer::{Place, transfer};
use super::{Allocation, Array, Buffer, Intent, Region, Span};
use crate::access::{Encoding, TileFormat};
use crate::desc::Layout;
use crate::device::Stream;
use crate::{ArrayShape, Device, Error, Format, Result, Scalar};

impl<T> Region<T> {
    /// Lends the wgpu buffers that hold the bytes from the first element to the last: several where the memory is
    /// larger than one binding. What `work` submits to [`Device::wgpu_queue`] takes its place in the stream.
    pub fn with_wgpu_buffers<R>(&self, work: impl FnOnce(&[wgpu::BufferSlice<'_>]) -> R) -> Result<R> {
        let (allocation, range) = (&self.span.allocation, self.span.range());
        let chunks = self.span.lend(|stream| allocation.linear(stream, range.clone(), Intent::Write))?;
        let result = work(&chunks.slices(range.clone()));
        // `work` may have made texfetch refresh another form before it wrote this one.
        allocation.linear(&mut self.device().stream(), range, Intent::Write)?;
        Ok(result)
    }
}

impl Span {
    /// Hands a form over to the caller's own commands.
    fn lend<F>(&self, form: impl FnOnce(&mut Stream<'_>) -> Result<F>) -> Result<F> {
        written_and_flushed(self.device(), |stream| stream.check_settled(&self.footprint()).and_then(|()| form(stream)))
    }
}

fn written_and_flushed<F>(device: &Device, form: impl FnOnce(&mut Stream<'_>) -> Result<F>) -> Result<F> {
    let mut stream = device.stream();
    let form = form(&mut stream)?;
    stream.flush().map(|_| form)
}

impl<T> Array<T> {
    /// Lends a wgpu texture that holds the array, and the mip level at which it does. What `work` submits to
    /// [`Device::wgpu_queue`] takes its place in the stream.
    ///
    /// The texture's format keeps the bits: ask it for its `format()`. It can be sampled and copied, and stored to
    /// where the adapter allows. Arrays of `i8`, `i16` and `f16` are copied into it and back.
    pub fn with_wgpu_texture<R>(&self, work: impl FnOnce(&wgpu::Texture, u32) -> R) -> Result<R> {
        let (device, span) = (self.device(), &self.span);
        if span.in_home().is_some() {
            let tile = span.lend(|stream| span.allocation.home(stream, span.range(), Intent::Write))?;
            let result = work(&tile.texture, self.level);
            span.allocation.home(&mut device.stream(), span.range(), Intent::Write)?;
            return Ok(result);
        }
        let (format, layout) = (self.format(), Layout::of_array(self.shape(), self.format().bytes(), 1)?);
        let tile_format =
            TileFormat::plain(if format.scalar.is_float() { Encoding::Float } else { Encoding::Uint }, format);
        if !device.capabilities().hardware.can_tile(&layout, tile_format) {
            return Err(Error::NoWgpuTexture { format, extent: self.shape().extent });
        }
        let mut tile = Tile::new(&mut device.stream(), layout.into(), tile_format)?;
        tile.for_kernels = false;
        copy_to_tile(span, &tile)?;
        let result = work(&tile.texture, 0);
        copy_from_tile(span, &tile).map(|()| result)
    }
}

fn copy_to_tile(span: &Span, tile: &Tile) -> Result<()> {
    let to = Place::Tiled(tile, 0, [0; 3]);
    span.lend(|stream| span.with_place(stream, Intent::Read, |stream, from| transfer(stream, from, to, span.size)))
}

fn copy_from_tile(span: &Span, tile: &Tile) -> Result<()> {
    let from = Place::Tiled(tile, 0, [0; 3]);
    written_and_flushed(span.device(), |stream| {
        span.with_place(stream, Intent::Write, |stream, to| transfer(stream, from, to, span.size))
    })
}

/// The buffers that are lent now. Two allocations over one would not know that they alias.
#[derive(Default)]
struct Loans(Mutex<Vec<(wgpu::Buffer, Weak<Allocation>)>>);

impl Loans {
    fn start(&self, buffer: &wgpu::Buffer, allocation: &Arc<Allocation>) -> bool {
        let mut loans = self.0.lock();
        // A loan that ended in a panic has lost its allocation.
        loans.retain(|(_, allocation)| allocation.strong_count() > 0);
        let is_free = loans.iter().all(|(lent, _)| lent != buffer);
        loans.extend(is_free.then(|| (buffer.clone(), Arc::downgrade(allocation))));
        is_free
    }
}

impl Device {
    /// Lets `work` use the caller's buffer as texfetch memory, without a copy, and then submits the stream.
    /// A handle that outlives the call goes on with a copy of its own.
    ///
    /// The buffer is of this device, unmapped, within one binding's size, and a multiple of 16 bytes long. Its usage
    /// includes `STORAGE`, `COPY_SRC` and `COPY_DST`.
    pub fn with_lent_buffer<R>(&self, buffer: &wgpu::Buffer, work: impl FnOnce(&Buffer<u8>) -> R) -> Result<R> {
        let most = self.capabilities().hardware.chunk_bytes;
        let refuse = |requirement| Err(Error::WgpuResource { what: "buffer", requirement });
        if !buffer.usage().contains(Chunks::USAGE) {
            return refuse(format!("have the usage {:?}, not only {:?}", Chunks::USAGE, buffer.usage()));
        }
        if !(1..=most).contains(&buffer.size()) || !buffer.size().is_multiple_of(16) {
            return refuse(format!("be a multiple of 16 bytes long and at most {most}, not {}", buffer.size()));
        }
        self.check_usable("buffer", |encoder, scratch| encoder.copy_buffer_to_buffer(buffer, 0, scratch, 0, 4))?;
        let allocation = Allocation::over(self, buffer.clone());
        if !self.context().local::<Loans>().start(buffer, &allocation) {
            return refuse("be lent only once at a time: bind the same `Buffer` twice instead".into());
        }
        let result = work(&Buffer::of(Span::whole(allocation.clone()))?);
        self.context().local::<Loans>().0.lock().retain(|(lent, _)| lent != buffer);
        let is_kept = Arc::strong_count(&allocation) > 1;
        written_and_flushed(self, |stream| if is_kept { allocation.detach(stream) } else { Ok(()) }).map(|()| result)
    }

    /// Lets `work` use level 0 of the caller's texture as an array. It is copied in before and back afterwards, on the
    /// GPU. Normalized and sRGB formats become their integers, and a 2D texture with several layers a layered array.
    ///
    /// The texture is of this device, and its usage includes `COPY_SRC` and `COPY_DST`.
    pub fn with_lent_texture<R>(&self, texture: &wgpu::Texture, work: impl FnOnce(&Array) -> R) -> Result<R> {
        let refuse = |requirement| Err(Error::WgpuResource { what: "texture", requirement });
        let usage = wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST;
        if !texture.usage().contains(usage) || texture.sample_count() > 1 {
            return refuse(format!("have one sample and the usage {usage:?}"));
        }
        let Some(tile_format @ TileFormat::Plain { encoding, .. }) =
            TileFormat::all().find(|tile| tile.wgpu() == texture.format())
        else {
            return refuse(format!(
                "have an R, RG or RGBA format that is unsigned, normalized or float, not {:?}",
                texture.format()
            ));
        };
        self.check_usable("texture", |encoder, buffer| {
            let target = wgpu::TexelCopyBufferInfo { buffer, layout: Default::default() };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, Default::default());
        })?;
        let bits = tile_format.bits();
        let scalar = match (encoding, bits.scalar) {
            (Encoding::Float, Scalar::U16) => Scalar::F16,
            (Encoding::Float, _) => Scalar::F32,
            (Encoding::Snorm, Scalar::U8) => Scalar::I8,
            (Encoding::Snorm, _) => Scalar::I16,
            (_, unsigned) => unsigned,
        };
        let wgpu::Extent3d { width, height, depth_or_array_layers: depth } = texture.size();
        let shape = match texture.dimension() {
            wgpu::TextureDimension::D1 => [width].into(),
            wgpu::TextureDimension::D2 if depth == 1 => [width, height].into(),
            wgpu::TextureDimension::D2 => ArrayShape::layered([width, height], depth),
            wgpu::TextureDimension::D3 => [width, height, depth].into(),
        };
        let array = self.alloc_array_untyped(Format { scalar, ..bits }, shape)?;
        let tile = Tile::of(texture.clone(), array.memory.layout.clone(), tile_format);
        copy_from_tile(&array.span, &tile)?;
        let result = work(&array);
        copy_to_tile(&array.span, &tile).map(|()| result)
    }

    /// In the stream, a resource that wgpu refuses would take its whole batch with it. So `read` tries it first, with a
    /// copy into scratch memory.
    fn check_usable(
        &self,
        what: &'static str,
        read: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<()> {
        let mut stream = self.stream();
        let scratch = stream.scratch(16)?;
        stream.context.try_out("trying a resource", |encoder| read(encoder, &scratch)).map_err(|error| match error {
            Error::Driver { .. } => {
                Error::WgpuResource { what, requirement: "be of this device, and neither mapped nor destroyed".into() }
            }
            other => other,
        })
    }
}
