//! The saved files. Each is written under a passing name, and takes its own only once all of them are whole.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::npy;
use crate::job::Memory;

/// Dropping it removes what has not been published.
pub struct Outputs<'a> {
    folder: &'a Path,
    written: Vec<(TempPath, PathBuf)>,
}

impl<'a> Outputs<'a> {
    pub fn new(folder: &'a Path) -> Result<Self> {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        Ok(Self { folder, written: Vec::new() })
    }

    pub fn add(&mut self, name: &str, memory: &Memory, level: u32, bytes: &[u8]) -> Result<()> {
        let path = self.folder.join(if level == 0 { format!("{name}.npy") } else { format!("{name}.{level}.npy") });
        let write = || {
            ensure!(!path.is_dir(), "it is a folder");
            // tempfile's own files can be read by their owner only.
            let file = tempfile::Builder::new().make_in(self.folder, |path| File::create_new(path))?;
            npy::write(file.as_file(), memory.scalar, &memory.shape(level), bytes)?;
            Ok(file.into_temp_path())
        };
        self.written.push((write().with_context(|| cannot_write(&path))?, path));
        Ok(())
    }

    pub fn publish(self) -> Result<()> {
        for (written, path) in self.written {
            written.persist(&path).map_err(|failure| failure.error).with_context(|| cannot_write(&path))?;
        }
        Ok(())
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
