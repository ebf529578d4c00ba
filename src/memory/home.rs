//! Chooses an array's home: the tiled form that uploads go to, and from which its bytes can be recovered.
//!
//! A home that the sampler can filter saves a second copy, but it must keep every bit. Normalized signed formats merge
//! -128 and -127, and a half changes its NaN on the way through a shader, so those arrays stay in the linear form.

use super::{ArrayMemory, Untyped};
use crate::access::{Encoding, TileFormat};
use crate::desc::Layout;
use crate::device::Cache;
use crate::{ArrayShape, Device, Format, Result, Scalar};

/// Whether a scalar's filterable format kept its bits.
#[derive(Default)]
struct Verdicts(Cache<Scalar, bool>);

pub(super) fn home_format(device: &Device, format: Format, layout: &Layout) -> Result<Option<TileFormat>> {
    let hardware = &device.capabilities().hardware;
    if !hardware.can_tile(layout, TileFormat::plain(Encoding::Uint, format)) {
        return Ok(None);
    }
    let probed = |encoding| -> Result<_> {
        let verdicts = device.context().local::<Verdicts>();
        let is_exact = hardware.has(TileFormat::plain(encoding, format))
            && verdicts.0.get_or_make(format.scalar, |&scalar| keeps_bits(device, encoding, scalar))?;
        Ok(if is_exact { encoding } else { Encoding::Uint })
    };
    let encoding = match format.scalar {
        Scalar::I8 | Scalar::I16 | Scalar::F16 => return Ok(None),
        Scalar::U32 | Scalar::I32 => Encoding::Uint,
        Scalar::U8 => Encoding::Unorm,
        Scalar::U16 => probed(Encoding::Unorm)?,
        Scalar::F32 => probed(Encoding::Float)?,
    };
    Ok(Some(TileFormat::plain(encoding, format)))
}

/// Sends awkward values through an upload, a kernel's loads, a kernel's stores and a download.
fn keeps_bits(device: &Device, encoding: Encoding, scalar: Scalar) -> Result<bool> {
    // Rows of an odd length are beyond wgpu's copies, so kernels move them.
    let (shape, format) = (ArrayShape::from([63, 17]), Format { scalar, channels: 1 });
    let awkward_floats = [1, 0x007f_ffff, 0x8000_0000, 0x7f80_0001, 0xffc1_2345, 0x7f80_0000_u32];
    let spread = (0..).map(|index: u32| index.wrapping_mul(0x9e37_79b9));
    let bytes: Vec<u8> = (awkward_floats.into_iter().chain(spread).flat_map(u32::to_le_bytes))
        .take(shape.extent.texels() as usize * format.bytes() as usize)
        .collect();
    let (layout, home) = (Layout::of_array(shape, format.bytes(), 1)?, TileFormat::plain(encoding, format));
    let array = ArrayMemory::with_home(device, format, shape, layout, Some(home))?.level::<Untyped>(0);
    let buffer = device.alloc::<u8>(bytes.len())?;
    array.write(&bytes)?;
    buffer.copy_from(&array)?;
    array.copy_from(&buffer)?;
    Ok(array.span.peek::<u8>()? == bytes)
}
