//! OpenEXR files. `image`'s codec is called directly, since through `image` it has neither grey nor `f16`.

use std::fs::File;
use std::io::{BufReader, Seek, Write};

use anyhow::{Error, Result, ensure};
use exr::block::UncompressedBlock;
use exr::block::reader::{ChunksReader, Reader};
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::attribute::{ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::{Compression, Vec2};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::file::{cut_short, damaged, unsupported};
use super::{Alpha, Description, FileFormat, Source, convert, zeroed};
use crate::job::Scalar;

/// For 1 to 4 channels. A file has them in the order of the alphabet, which is the reverse of a texel's.
const NAMES: [&[&str]; 4] = [&["Y"], &["A", "Y"], &["B", "G", "R"], &["A", "B", "G", "R"]];
/// How many blocks are compressed side by side before they are written.
const BLOCKS_IN_A_BATCH: usize = 64;

pub(super) fn open(file: BufReader<File>) -> Result<Source> {
    let refusal = |cause: String| unsupported(FileFormat::Exr, cause);
    let reader = exr::block::read(file, false).map_err(explain)?;
    let [header] = reader.headers() else { return Err(refusal(format!("it has {} parts", reader.headers().len()))) };
    let channels = &header.channels.list;
    let names: Vec<_> = channels.iter().map(|channel| channel.name.to_string()).collect();
    ensure!(
        names.len() == 1 || NAMES.iter().any(|known| names == *known),
        refusal(format!("its channels are {}, but RGB, RGBA, YA or a single one is needed", names.join(", ")))
    );
    let types = || channels.iter().map(|channel| scalar_of(channel.sample_type));
    let scalar = types().reduce(|a, b| if a == b { a } else { Scalar::F32 }).unwrap_or(Scalar::F32);
    let Vec2(width, height) = header.shared_attributes.display_window.size;
    let mut description =
        Description::picture(FileFormat::Exr, scalar, names.len() as u32, [width as u32, height as u32]);
    ensure!(width > 0 && height > 0, damaged("its display window is empty"));
    if description.alpha == Alpha::Straight {
        description.alpha = Alpha::Premultiplied;
    }
    let size = description.bytes();
    Ok(Source::new(description, move || decode(reader, scalar, zeroed(size)?)))
}

/// Fills the display window, which is zero outside the data window.
fn decode(reader: Reader<BufReader<File>>, scalar: Scalar, bytes: Vec<u8>) -> Result<Vec<u8>> {
    let chunks = reader.filter_chunks(false, |_, _, block| block.level == Vec2(0, 0)).map_err(explain)?;
    let (meta, bytes) = (chunks.meta_data().clone(), Mutex::new(bytes));
    let header = &meta.headers[0];
    let (window, channels) = (header.shared_attributes.display_window, &header.channels.list);
    let shift = |data: i32, display: i32| i64::from(data) - i64::from(display);
    let (origin, [width, height]) =
        (header.own_attributes.layer_position, [window.size.0 as i64, window.size.1 as i64]);
    chunks.par_bridge().try_for_each(|chunk| {
        let block =
            chunk.and_then(|chunk| UncompressedBlock::decompress_chunk(chunk, &meta, false)).map_err(explain)?;
        let mut bytes = bytes.lock();
        for line in block.lines(&header.channels) {
            let (at, channel) = (line.location.position, line.location.channel);
            let x = at.0 as i64 + shift(origin.0, window.position.0);
            let y = at.1 as i64 + shift(origin.1, window.position.1);
            let (first, end) = (x.max(0), width.min(x + line.location.sample_count as i64));
            if first < end && (0..height).contains(&y) {
                let samples = convert(line.value.to_vec(), scalar_of(channels[channel].sample_type), scalar, None)?;
                let samples = &samples[(first - x) as usize * scalar.bytes()..(end - x) as usize * scalar.bytes()];
                let start = ((y * width + first) as usize + 1) * channels.len() - 1 - channel;
                copy_samples(samples, 1, &mut bytes[start * scalar.bytes()..], channels.len(), scalar);
            }
        }
        anyhow::Ok(())
    })?;
    Ok(bytes.into_inner())
}

/// Copies samples that are `from_step` apart to places that are `to_step` apart, until either side ends.
fn copy_samples(from: &[u8], from_step: usize, to: &mut [u8], to_step: usize, scalar: Scalar) {
    fn copy<const N: usize>(from: &[u8], from_step: usize, to: &mut [u8], to_step: usize) {
        let samples = from.as_chunks::<N>().0.iter().step_by(from_step);
        to.as_chunks_mut().0.iter_mut().step_by(to_step).zip(samples).for_each(|(place, sample)| *place = *sample);
    }
    (if scalar == Scalar::F16 { copy::<2> } else { copy::<4> })(from, from_step, to, to_step);
}

fn scalar_of(sample: SampleType) -> Scalar {
    match sample {
        SampleType::U32 => Scalar::U32,
        SampleType::F16 => Scalar::F16,
        SampleType::F32 => Scalar::F32,
    }
}

fn explain(error: exr::error::Error) -> Error {
    match error {
        exr::error::Error::Invalid(cause) if cause.contains("missing bytes") => cut_short(),
        exr::error::Error::NotSupported(cause) => unsupported(FileFormat::Exr, cause),
        exr::error::Error::Io(error) => error.into(),
        other => damaged(other),
    }
}

pub(super) fn write(file: impl Write + Seek, description: &Description, bytes: &[u8]) -> Result<()> {
    let (scalar, channels) = (description.scalar, description.channels as usize);
    let [width, height, _] = description.extent.sizes().map(|size| size as usize);
    let types = [SampleType::U32, SampleType::F16, SampleType::F32];
    let sample = types.into_iter().find(|&sample| scalar_of(sample) == scalar).expect("the format holds the scalar");
    let list = NAMES[channels - 1].iter().map(|&name| ChannelDescription::named(name, sample)).collect();
    let mut header = Header::new("picture".into(), (width, height), list).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    Ok(exr::block::write(file, [header].into_iter().collect(), true, |meta, writer| {
        let compressed = |&(number, index)| {
            let block = UncompressedBlock::from_lines(&meta.headers[0].channels, index, |line| {
                let start = (line.location.position.1 * width + 1) * channels - 1 - line.location.channel;
                copy_samples(&bytes[start * scalar.bytes()..], channels, line.value, 1, scalar);
            });
            Ok((number, block.compress_to_chunk(&meta.headers)?))
        };
        let blocks: Vec<_> = meta.enumerate_ordered_header_block_indices().collect();
        for batch in blocks.chunks(BLOCKS_IN_A_BATCH) {
            let chunks: exr::error::Result<Vec<_>> = batch.par_iter().map(compressed).collect();
            chunks?.into_iter().try_for_each(|(number, chunk)| writer.write_chunk(number, chunk))?;
        }
        Ok(())
    })?)
}
