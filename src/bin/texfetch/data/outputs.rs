//! Saved files. Each is written under a passing name, and takes its own only once it is whole.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::npy;
use crate::job::Memory;

/// A file that has been written. Dropping it removes it.
pub struct Pending {
    written: TempPath,
    path: PathBuf,
}

impl Pending {
    /// A file that exists passes on its permissions, and a link is followed.
    pub fn write(path: &Path, contents: impl FnOnce(&File) -> Result<()>) -> Result<Self> {
        let write = || {
            let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let existing = path.metadata().ok();
            if let Some(existing) = &existing {
                ensure!(!existing.is_dir(), "it is a folder");
                ensure!(existing.is_file(), "it is not an ordinary file");
                ensure!(!existing.permissions().readonly(), "it is read-only");
            }
            // tempfile's own files can be read by their owner only.
            let file =
                tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |path| File::create_new(path))?;
            if let Some(existing) = existing {
                // A file system without permissions refuses this, and has none to keep.
                _ = file.as_file().set_permissions(existing.permissions());
            }
            contents(file.as_file())?;
            Ok(Self { written: file.into_temp_path(), path })
        };
        write().with_context(|| cannot_write(path))
    }

    /// Fails now if writing there would.
    pub fn check(path: &Path) -> Result<()> {
        Self::write(path, |_| Ok(())).map(drop)
    }

    pub fn publish(self) -> Result<()> {
        self.written.persist(&self.path).map_err(|failure| failure.error).with_context(|| cannot_write(&self.path))
    }
}

/// The files of a job, which appear together.
pub struct Outputs<'a> {
    folder: &'a Path,
    written: Vec<Pending>,
}

impl<'a> Outputs<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        make_folder(folder)?;
        Ok(Self { folder, written: Vec::new() })
    }

    pub fn add(&mut self, name: &str, memory: &Memory, level: u32, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(if level == 0 { format!("{name}.npy") } else { format!("{name}.{level}.npy") });
        let (code, shape) = (npy::code(memory.scalar), memory.shape(level));
        self.written.push(Pending::write(&path, |file| npy::write(file, &code, &shape, bytes))?);
        Ok(())
    }

    pub fn publish(self) -> Result<()> {
        self.written.into_iter().try_for_each(Pending::publish)
    }
}

pub fn make_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
