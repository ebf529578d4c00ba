//! NumPy's `.npy` files.

use std::io::{BufRead, ErrorKind, Write};

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};

use super::zeroed;
use crate::job::Scalar;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// The header of a plain array has two.
const MOST_BRACKETS: usize = 6;

/// Takes either order and either endianness. Axes of length 1 do not count.
pub(super) fn read(mut file: impl BufRead, scalar: Scalar, shape: &[u64]) -> Result<Vec<u8>> {
    check_header(file.fill_buf()?)?;
    let header = NpyHeader::from_reader(&mut file).context("the header is damaged")?;
    let DType::Plain(found) = header.dtype() else { bail!("it holds records, but the memory holds {scalar}") };
    let (letter, size) = (found.type_char().to_str(), found.size_field());
    if !letter.starts_with(scalar.letter()) || size != scalar.bytes() as u64 {
        let name = if "uif".contains(letter) { format!("{letter}{}", size * 8) } else { format!("`{found}`") };
        bail!("it holds {name}, but the memory holds {scalar}: convert it with `astype('{}')`", code(scalar));
    }
    let long_axes = |shape: &[u64]| shape.iter().filter(|&&size| size != 1).map(|&size| size as usize).collect();
    let sizes: Vec<_> = long_axes(shape);
    ensure!(
        sizes == long_axes(header.shape()),
        "its shape is {:?}, but the memory's is {shape:?} (depth, height, width, channels)",
        header.shape()
    );

    let mut bytes = zeroed(sizes.iter().product::<usize>() * scalar.bytes())?;
    match file.read_exact(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            bail!("it is cut short of its {} bytes of data", bytes.len())
        }
        other => other?,
    }
    if found.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(scalar.bytes()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::Fortran { transposed(&bytes, &sizes, scalar.bytes()) } else { Ok(bytes) }
}

/// `npyz` trusts a header: it allocates its length, recurses into its brackets, and multiplies its sizes.
fn check_header(start: &[u8]) -> Result<()> {
    let header = match start[MAGIC.len()..] {
        [1, _, a, b, ref rest @ ..] => rest.get(..u16::from_le_bytes([a, b]).into()),
        [_, _, a, b, c, d, ref rest @ ..] => rest.get(..u32::from_le_bytes([a, b, c, d]) as usize),
        _ => None,
    };
    let header = String::from_utf8_lossy(header.context("the header is damaged: it is cut short, or too long")?);
    ensure!(header.matches(['(', '[', '{']).count() <= MOST_BRACKETS, "the header is damaged, or describes records");
    let mut numbers = header.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u64>().ok());
    let product = numbers.try_fold(1_u64, |product, number| product.checked_mul(number.max(1)));
    product.map(drop).context("the header is damaged: its shape is too large")
}

/// Turns data whose first axis is the fastest into data whose last one is.
fn transposed(bytes: &[u8], sizes: &[usize], scalar_bytes: usize) -> Result<Vec<u8>> {
    let mut result = zeroed(bytes.len())?;
    for (index, place) in result.chunks_exact_mut(scalar_bytes).enumerate() {
        let (_, source) =
            sizes.iter().rev().fold((index, 0), |(rest, source), size| (rest / size, source * size + rest % size));
        place.copy_from_slice(&bytes[source * scalar_bytes..][..scalar_bytes]);
    }
    Ok(result)
}

pub(super) fn write(file: impl Write, scalar: Scalar, shape: &[u64], bytes: &[u8]) -> Result<()> {
    let order = if scalar.bytes() == 1 { '|' } else { '<' };
    let dtype = DType::new_scalar(format!("{order}{}", code(scalar)).parse()?);
    Ok(WriteOptions::new_header_only().dtype(dtype).shape(shape).writer(file).write_header_only()?.write_all(bytes)?)
}

fn code(scalar: Scalar) -> String {
    format!("{}{}", scalar.letter(), scalar.bytes())
}
