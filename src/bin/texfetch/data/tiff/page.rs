//! One page of a TIFF file, and how its samples become grey or RGB texels.

use anyhow::{Context, Result, ensure};
use tiff::decoder::ChunkType;
use tiff::tags::{PhotometricInterpretation as Colours, Tag};

use super::raw::{Decoder, reopen_as_grey};
use crate::data::file::{damaged, unsupported};
use crate::data::rearrange::{Axis, rearranged};
use crate::data::{Alpha, FileFormat, zeroed};
use crate::job::Scalar;

const IMAGE_DEPTH: Tag = Tag::Unknown(32997);

pub(super) struct Page {
    pub size: [u32; 2],
    pub alpha: Alpha,
    pub orientation: Option<u8>,
    colours: Colours,
    /// For each pixel, as stored.
    samples: usize,
    bits: usize,
    /// `u8` holds samples of fewer bits.
    pub scalar: Scalar,
    /// All reds, all greens and all blues, in 16 bits.
    palette: Vec<u16>,
}

impl Page {
    pub fn read(decoder: &mut Decoder) -> Result<Self> {
        let refusal = |cause: &str| unsupported(FileFormat::Tiff, cause);
        let mut first =
            |tag| anyhow::Ok(decoder.find_tag_unsigned_vec::<u16>(tag)?.and_then(|all| all.first().copied()));
        let colours =
            first(Tag::PhotometricInterpretation)?.and_then(Colours::from_u16).context("it has no colours")?;
        let [samples, bits] = [first(Tag::SamplesPerPixel)?, first(Tag::BitsPerSample)?].map(|n| n.unwrap_or(1).into());
        let letter = match first(Tag::SampleFormat)? {
            None | Some(1) => "u",
            Some(2) => "i",
            Some(3) => "f",
            Some(_) => return Err(refusal("its samples are neither integers nor floats")),
        };
        let bytes = if matches!(bits, 1 | 2 | 4) && letter == "u" {
            1
        } else if bits % 8 == 0 {
            bits / 8
        } else {
            0
        };
        let scalar = Scalar::from_numpy(letter, bytes as u64);
        let scalar = scalar.ok_or_else(|| refusal(&format!("its samples have {bits} bits")))?;
        ensure!(first(IMAGE_DEPTH)?.unwrap_or(1) == 1, refusal("a single page holds a volume"));
        ensure!(first(Tag::FillOrder)? != Some(2), refusal("its bits are in reverse order"));

        let is_unsigned = matches!(scalar, Scalar::U8 | Scalar::U16);
        let is_known = match colours {
            Colours::BlackIsZero => samples <= 4,
            Colours::WhiteIsZero => samples == 1,
            Colours::RGB => matches!(samples, 3 | 4),
            Colours::RGBPalette => is_unsigned && samples <= 2,
            Colours::CMYK => is_unsigned && matches!(samples, 4 | 5),
            Colours::YCbCr => scalar == Scalar::U8 && samples == 3,
            _ => false,
        };
        let plural = if samples == 1 { "" } else { "s" };
        ensure!(is_known, refusal(&format!("its pixels are {colours:?}, with {samples} sample{plural} of {scalar}")));
        let has_alpha_place = match colours {
            Colours::CMYK => samples == 5,
            Colours::RGB => samples == 4,
            _ => samples == 2,
        };
        let alpha = match first(Tag::ExtraSamples)?.filter(|_| has_alpha_place) {
            Some(1) => Alpha::Premultiplied,
            Some(2) => Alpha::Straight,
            // OpenCV does not mark its alpha.
            None if has_alpha_place && colours == Colours::RGB => Alpha::Straight,
            _ => Alpha::None,
        };
        let orientation = first(Tag::Orientation)?.and_then(|value| value.try_into().ok());
        let mut palette = Vec::new();
        if colours == Colours::RGBPalette {
            palette = decoder.get_tag_u16_vec(Tag::ColorMap)?;
            ensure!(palette.len() == 3 << bits, damaged("its palette has the wrong length"));
        }
        Ok(Self { size: decoder.dimensions()?.into(), alpha, orientation, colours, samples, bits, scalar, palette })
    }

    pub fn channels(&self) -> u32 {
        match self.colours {
            Colours::RGBPalette => self.samples as u32 + 2,
            Colours::CMYK => self.samples as u32 - 1,
            _ => self.samples as u32,
        }
    }

    pub fn is_cmyk(&self) -> bool {
        self.colours == Colours::CMYK
    }

    /// Whether both decode to texels of the same kind and number.
    pub fn matches(&self, other: &Self) -> bool {
        let kind = |page: &Self| (page.size, page.scalar, page.channels(), page.alpha, page.orientation.unwrap_or(1));
        kind(self) == kind(other)
    }

    pub fn decode(&self, decoder: &mut Decoder, index: usize, texels: &mut [u8]) -> Result<()> {
        decoder.seek_to_image(index)?;
        if matches!(self.colours, Colours::RGBPalette | Colours::RGB) {
            reopen_as_grey(decoder, index)?;
        }
        let layout = decoder.image_buffer_layout()?;
        let is_direct = matches!(self.colours, Colours::BlackIsZero | Colours::WhiteIsZero | Colours::RGB);
        if is_direct && self.bits >= 8 && layout.planes == 1 {
            return Ok(decoder.read_image_bytes(texels)?);
        }
        let mut samples = zeroed(layout.complete_len)?;
        if layout.planes > 1 && decoder.get_chunk_type() == ChunkType::Tile {
            self.read_tiled_planes(decoder, &mut samples)?;
        } else {
            decoder.read_image_bytes(&mut samples)?;
        }
        if self.bits < 8 {
            samples = self.unpacked(&samples, self.samples / layout.planes)?;
        }
        let pixels = self.size[0] as usize * self.size[1] as usize;
        ensure!(samples.len() == pixels * self.samples * self.scalar.bytes(), damaged("its samples are miscounted"));
        if layout.planes > 1 {
            let axes = [Axis { size: pixels, step: 1 }, Axis { size: self.samples, step: pixels as isize }];
            samples = rearranged(&samples, &axes, self.scalar.bytes())?;
        }
        match self.scalar {
            _ if is_direct && self.bits >= 8 => texels.copy_from_slice(&samples),
            Scalar::U8 => self.colour::<1>(&samples, texels),
            _ => self.colour::<2>(&samples, texels),
        }
        Ok(())
    }

    /// The decoder crops the lowest tiles of the first plane only, and overruns its buffer with the others.
    fn read_tiled_planes(&self, decoder: &mut Decoder, samples: &mut [u8]) -> Result<()> {
        let ([width, height], (tile_width, tile_height)) = (self.size, decoder.chunk_dimensions());
        let (across, down) = (width.div_ceil(tile_width), height.div_ceil(tile_height));
        let bytes = |pixels: u32| (pixels as usize * self.bits).div_ceil(8);
        let planes = samples.chunks_exact_mut(bytes(width) * height as usize);
        let bands = planes.flat_map(|plane| plane.chunks_mut(bytes(width) * tile_height as usize));
        ensure!(
            decoder.tile_count()? as usize == self.samples * (across * down) as usize,
            damaged("tiles are missing")
        );
        let mut tile = zeroed(bytes(tile_width) * tile_height as usize)?;
        for (number, band) in (0..).zip(bands) {
            for column in 0..across {
                decoder.read_chunk_bytes(number * across + column, &mut tile)?;
                let (left, length) = (bytes(column * tile_width), bytes(tile_width.min(width - column * tile_width)));
                for (row, stored) in band.chunks_exact_mut(bytes(width)).zip(tile.chunks_exact(length)) {
                    row[left..left + length].copy_from_slice(stored);
                }
            }
        }
        Ok(())
    }

    /// Gives each sample a byte. Rows start on whole bytes.
    fn unpacked(&self, packed: &[u8], samples_in_a_plane: usize) -> Result<Vec<u8>> {
        let (bits, in_a_row) = (self.bits, self.size[0] as usize * samples_in_a_plane);
        let rows = packed.chunks_exact((in_a_row * bits).div_ceil(8));
        let mut samples = zeroed(rows.len() * in_a_row)?;
        for (packed, row) in rows.zip(samples.chunks_exact_mut(in_a_row)) {
            for (index, sample) in row.iter_mut().enumerate() {
                *sample = packed[index * bits / 8] << (index * bits % 8) >> (8 - bits);
            }
        }
        Ok(samples)
    }

    /// Turns unsigned samples of `N` bytes into texels that use the whole range of as many.
    fn colour<const N: usize>(&self, samples: &[u8], texels: &mut [u8]) {
        let (white, greatest) = (((1_u32 << (8 * N)) - 1) as f32, ((1_u32 << self.bits) - 1) as f32);
        let pixels = samples.as_chunks::<N>().0.chunks_exact(self.samples);
        for (pixel, texel) in pixels.zip(texels.as_chunks_mut::<N>().0.chunks_exact_mut(self.channels() as usize)) {
            let stored = |index: usize| pixel[index].iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte));
            let unit = |index| stored(index) as f32 / greatest;
            for (channel, place) in texel.iter_mut().enumerate() {
                let value = match self.colours {
                    _ if channel == 3 => unit(self.samples - 1),
                    Colours::RGBPalette => {
                        // Some writers fill only the high byte of an entry.
                        let entry = self.palette[(channel << self.bits) + stored(0)];
                        f32::from(entry >> (16 - 8 * N)) / white
                    }
                    Colours::CMYK => (1.0 - unit(channel)) * (1.0 - unit(3)),
                    Colours::YCbCr => {
                        let [blue, red] = [[0.0, 1.402], [-0.344_136, -0.714_136], [1.772, 0.0]][channel];
                        unit(0) + blue * (unit(1) - 128.0 / white) + red * (unit(2) - 128.0 / white)
                    }
                    _ => unit(channel),
                };
                place.copy_from_slice(&((value.clamp(0.0, 1.0) * white + 0.5) as u16).to_le_bytes()[..N]);
            }
        }
    }
}
