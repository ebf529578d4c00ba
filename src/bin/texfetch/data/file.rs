//! The formats of files. One that is read is known by its first bytes, and one that is written by its extension.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::{Error, Result, anyhow, bail, ensure};
use texfetch::Extent;
use texfetch::image::{ImageFormat, guess_format};

use super::{Array, Description, Source, exr, jpeg, npy, png, tiff};

/// Large enough that system calls cost little.
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum FileFormat {
    Npy,
    Png,
    Jpeg,
    Tiff,
    Exr,
}

pub enum Content {
    Array(Array),
    Picture(Source),
}

/// Reads a file's header.
pub fn open(path: &Path) -> Result<Content> {
    let metadata = path.metadata()?;
    ensure!(!metadata.is_dir(), "it is a folder");
    ensure!(metadata.is_file(), "it is not an ordinary file");
    let (mut file, length) = (BufReader::with_capacity(BUFFER_BYTES, File::open(path)?), metadata.len());
    let start = file.fill_buf()?;
    ensure!(!start.is_empty(), "it is empty");
    if start.starts_with(npy::MAGIC) {
        return Array::open(file, length).map(Content::Array);
    }
    let picture = match guess_format(start).ok() {
        Some(ImageFormat::Png) => png::open(file, length),
        Some(ImageFormat::Jpeg) => jpeg::open(file, length),
        Some(ImageFormat::OpenExr) => exr::open(file),
        _ if tiff::MAGICS.iter().any(|magic| start.starts_with(*magic)) => tiff::open(file),
        _ if start.starts_with(b"PK\x03\x04") => {
            bail!("it is an archive, such as a .npz: save one array with `np.save`")
        }
        _ => bail!("it is neither a .npy file nor a PNG, JPEG, TIFF or OpenEXR image"),
    };
    picture.map(Content::Picture)
}

impl FileFormat {
    pub fn of_name(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_lowercase().as_str() {
            "npy" => Self::Npy,
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "tif" | "tiff" => Self::Tiff,
            "exr" => Self::Exr,
            _ => return None,
        })
    }
}

impl Display for FileFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Npy => ".npy",
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::Tiff => "TIFF",
            Self::Exr => "OpenEXR",
        })
    }
}

impl Description {
    /// The format must be able to hold what is described.
    pub fn write(&self, file: &File, bytes: &[u8]) -> Result<()> {
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
        match self.format {
            FileFormat::Npy => npy::write_described(&mut file, self, bytes),
            FileFormat::Png => png::write(&mut file, self, bytes),
            FileFormat::Jpeg => jpeg::write(&mut file, self, bytes),
            FileFormat::Tiff => tiff::write(&mut file, self, bytes),
            FileFormat::Exr => exr::write(&mut file, self, bytes),
        }
        // An encoder's error repeats its cause.
        .map_err(|error| anyhow!("{error}"))?;
        Ok(file.flush()?)
    }
}

/// Refuses a header that claims more pixels than the format's best compression could pack into the file.
pub(super) fn check_claim(extent: Extent, length: u64, most_pixels_in_a_byte: u64) -> Result<()> {
    ensure!(
        extent.texels() / most_pixels_in_a_byte <= length,
        "it is cut short or damaged: {length} bytes cannot hold the {extent} pixels that its header claims"
    );
    Ok(())
}

pub(super) fn cut_short() -> Error {
    anyhow!("it is cut short")
}

/// Decoders cannot always tell missing bytes from wrong ones.
pub(super) fn damaged(cause: impl Display) -> Error {
    anyhow!("it is cut short or damaged: {}", cause.to_string().trim())
}

pub(super) fn unsupported(format: FileFormat, cause: impl Display) -> Error {
    anyhow!("this kind of {format} file is not supported: {cause}")
}
