//! NumPy's `.npy` files, in either order and either endianness.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use texfetch::Extent;

use super::file::damaged;
use super::rearrange::{Axis, rearranged};
use super::{Alpha, Description, FileFormat, Source, zeroed};
use crate::job::{Scalar, numpy_shape};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// The header of a plain array has two.
const MOST_BRACKETS: usize = 6;

/// A file whose header has been read.
pub struct Array {
    pub scalar: Scalar,
    pub shape: Vec<u64>,
    pub is_boolean: bool,
    is_big_endian: bool,
    is_fortran: bool,
    file: BufReader<File>,
    /// How much follows the header.
    data_bytes: u64,
}

impl Array {
    pub(super) fn open(mut file: BufReader<File>, length: u64) -> Result<Self> {
        check_header(file.fill_buf()?)?;
        let header = NpyHeader::from_reader(&mut file).context("the header is damaged")?;
        let DType::Plain(dtype) = header.dtype() else { bail!("it holds records, not plain numbers") };
        let (letter, size) = (dtype.type_char().to_str(), dtype.size_field());
        let is_boolean = letter == "b";
        let scalar = if is_boolean { Some(Scalar::U8) } else { Scalar::from_numpy(letter, size) };
        let scalar = scalar.with_context(|| match letter {
            "c" => "it holds complex numbers: put their two parts on a last axis".to_owned(),
            _ => format!("it holds `{dtype}`, not booleans, integers or floats of up to 64 bits"),
        })?;
        Ok(Self {
            scalar,
            shape: header.shape().to_vec(),
            is_boolean,
            is_big_endian: dtype.endianness() == Endianness::Big,
            is_fortran: header.order() == Order::Fortran,
            data_bytes: length.saturating_sub(file.stream_position()?),
            file,
        })
    }

    pub fn read(mut self) -> Result<Vec<u8>> {
        let mut bytes = zeroed(self.checked_bytes()?)?;
        self.file.read_exact(&mut bytes)?;
        match self.scalar.bytes() {
            2 if self.is_big_endian => reverse_each::<2>(&mut bytes),
            4 if self.is_big_endian => reverse_each::<4>(&mut bytes),
            8 if self.is_big_endian => reverse_each::<8>(&mut bytes),
            _ => {}
        }
        let mut stride = 1_usize;
        let long_axes = self.shape.iter().filter(|&&size| size != 1).map(|&size| {
            let axis = Axis { size: size as usize, step: stride as isize };
            stride = stride.saturating_mul(axis.size);
            axis
        });
        let axes: Vec<_> = long_axes.collect();
        if self.is_fortran && axes.len() > 1 { rearranged(&bytes, &axes, self.scalar.bytes()) } else { Ok(bytes) }
    }

    fn checked_bytes(&self) -> Result<usize> {
        let bytes = self.shape.iter().fold(self.scalar.bytes() as u64, |bytes, &size| bytes.saturating_mul(size));
        ensure!(bytes <= self.data_bytes, "it is cut short of its {bytes} bytes of data");
        Ok(bytes.try_into()?)
    }

    /// The first `rank` axes, of which the last is x.
    pub fn extent(&self, rank: usize) -> Result<Extent> {
        ensure!(!self.shape.contains(&0), "its shape is {:?}, so it is empty", self.shape);
        self.checked_bytes()?;
        let mut sizes = [0; 3];
        for (size, &length) in sizes.iter_mut().zip(self.shape[..rank].iter().rev()) {
            *size = length.try_into().ok().with_context(|| format!("an axis of {length} is too long"))?;
        }
        Ok(sizes.into())
    }

    /// As an image or a volume. `is_volume` decides which, if there are three axes.
    pub fn into_source(self, is_volume: bool) -> Result<Source> {
        let shape = &self.shape;
        let (rank, channels) = match shape[..] {
            [_, _] => (2, None),
            [_, _, _] if is_volume => (3, None),
            [_, _, channels @ ..=4] | [_, _, _, channels @ ..=4] => (shape.len() - 1, Some(channels as u32)),
            [_, _, _] => {
                bail!("its shape is {shape:?}, and an image has at most 4 channels: for a volume, give --volume")
            }
            [_, _, _, _] => bail!("its shape is {shape:?}, and a volume has at most 4 channels, on its last axis"),
            _ => bail!("its shape is {shape:?}, but an image has 2 or 3 axes, and a volume has 3 or 4"),
        };
        let description = Description {
            alpha: Alpha::None,
            is_boolean: self.is_boolean,
            has_channel_axis: channels.is_some(),
            ..Description::picture(FileFormat::Npy, self.scalar, channels.unwrap_or(1), self.extent(rank)?)
        };
        Ok(Source::new(description, || self.read()))
    }
}

/// `npyz` trusts a header: it allocates its length, recurses into its brackets, and multiplies its sizes.
fn check_header(start: &[u8]) -> Result<()> {
    let header = match start[MAGIC.len()..] {
        [1, _, a, b, ref rest @ ..] => rest.get(..u16::from_le_bytes([a, b]).into()),
        [_, _, a, b, c, d, ref rest @ ..] => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    };
    let header = String::from_utf8_lossy(header.ok_or_else(|| damaged("the header does not end"))?);
    ensure!(header.matches(['(', '[', '{']).count() <= MOST_BRACKETS, "the header is damaged, or describes records");
    let mut numbers = header.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u64>().ok());
    let product = numbers.try_fold(1_u64, |product, number| product.checked_mul(number.max(1)));
    product.map(drop).context("the header is damaged: its shape is too large")
}

fn reverse_each<const N: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|scalar| scalar.reverse());
}

pub(super) fn write_described(file: impl Write, description: &Description, bytes: &[u8]) -> Result<()> {
    let shape = numpy_shape(description.extent, description.channels, description.has_channel_axis);
    let code = if description.is_boolean { "b1".to_owned() } else { code(description.scalar) };
    write(file, &code, &shape, bytes)
}

/// `code` is NumPy's, such as `f4`.
pub(super) fn write(file: impl Write, code: &str, shape: &[u64], bytes: &[u8]) -> Result<()> {
    let order = if code.ends_with('1') { '|' } else { '<' };
    let dtype = DType::new_scalar(format!("{order}{code}").parse()?);
    Ok(WriteOptions::new_header_only().dtype(dtype).shape(shape).writer(file).write_header_only()?.write_all(bytes)?)
}

pub(super) fn code(scalar: Scalar) -> String {
    format!("{}{}", scalar.letter(), scalar.bytes())
}
