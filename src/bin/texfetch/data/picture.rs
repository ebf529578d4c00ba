//! Image files, converted to the channels and the scalar of the memory that they fill.

use std::io::{BufRead, Seek};

use anyhow::{Result, bail, ensure};
use texfetch::f16;
use texfetch::image::{DynamicImage, ImageDecoder, ImageReader};

use crate::job::{Memory, Scalar};

pub(super) fn read(file: impl BufRead + Seek, memory: &Memory, level: u32) -> Result<Vec<u8>> {
    let mut reader = ImageReader::new(file).with_guessed_format()?;
    ensure!(
        reader.format().is_some_and(|format| format.reading_enabled()),
        "it is neither a .npy file nor a PNG, JPEG, TIFF or OpenEXR image"
    );
    // The check of its size takes the place of the decoder's limit.
    reader.no_limits();
    let mut decoder = reader.into_decoder()?;
    let (orientation, stored) = (decoder.orientation()?, decoder.dimensions());
    let extent = memory.array_shape().level(level).extent;
    let misfit = |(width, height)| format!("the image is {width}×{height}, but the memory is {extent}");
    ensure!(u64::from(stored.0) * u64::from(stored.1) == extent.texels(), misfit(stored));

    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    ensure!([picture.width(), picture.height(), 1] == extent.sizes(), misfit((picture.width(), picture.height())));

    macro_rules! samples {
        ($grey:ident, $grey_alpha:ident, $colour:ident, $colour_alpha:ident) => {
            match memory.channels {
                1 => picture.$grey().into_raw(),
                2 => picture.$grey_alpha().into_raw(),
                3 => picture.$colour().into_raw(),
                _ => picture.$colour_alpha().into_raw(),
            }
            .into_iter()
        };
    }
    let floats = || samples!(to_luma32f, to_luma_alpha32f, to_rgb32f, to_rgba32f);
    Ok(match memory.scalar {
        Scalar::U8 => samples!(into_luma8, into_luma_alpha8, into_rgb8, into_rgba8).collect(),
        Scalar::U16 => {
            samples!(into_luma16, into_luma_alpha16, into_rgb16, into_rgba16).flat_map(u16::to_le_bytes).collect()
        }
        Scalar::F16 => floats().flat_map(|sample| f16::from_f32(sample).to_le_bytes()).collect(),
        Scalar::F32 => floats().flat_map(f32::to_le_bytes).collect(),
        Scalar::F64 => floats().flat_map(|sample| f64::from(sample).to_le_bytes()).collect(),
        other => bail!("an image fills memory of u8, u16 or floats, not of {other}"),
    })
}
