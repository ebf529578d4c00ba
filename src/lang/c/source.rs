//! What to compile: files or text, with their language and the preprocessor's settings.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The language of a kernel's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Language {
    /// WGSL with texfetch's handles and functions.
    Wgsl,
    /// CUDA C++. HIP's names are there too.
    Cuda,
    /// HIP C++: the same, with HIP's predefined macros added.
    Hip,
    /// OpenCL C 1.2.
    OpenCl,
}

/// The source of a module, for [`Device::load`](crate::Device::load). A path converts to it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    pub(crate) language: Language,
    /// Read in order, as one translation unit: the preludes, then the sources.
    pub(crate) preludes: Vec<Input>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) definitions: Vec<(String, String)>,
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) float_literals: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Input {
    File(PathBuf),
    Text { name: String, text: String },
}

impl Source {
    /// A file. `.wgsl` is WGSL, `.cl` OpenCL C, `.cu` and `.cuh` CUDA, and any other HIP.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(language_of(&path), Input::File(path))
    }

    /// Text from memory. Errors call it `name`, whose extension tells the language as a file's does.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        Self::new(language_of(name.as_ref()), Input::Text { name: name.to_owned(), text: text.into() })
    }

    fn new(language: Language, input: Input) -> Self {
        Self {
            language,
            preludes: Vec::new(),
            inputs: vec![input],
            definitions: Vec::new(),
            include_dirs: Vec::new(),
            headers: Vec::new(),
            float_literals: false,
        }
    }

    /// WGSL has no preprocessor.
    pub(crate) fn only_input(&self) -> Result<&Input> {
        let is_plain = self.preludes.is_empty() && self.definitions.is_empty() && self.headers.is_empty();
        match &self.inputs[..] {
            [only] if is_plain => Ok(only),
            _ => Err(Error::WgslPreprocessed),
        }
    }

    /// Sets the language, whatever the extension.
    pub fn language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// Adds a file, which is read after the others as if they included it.
    pub fn and_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::File(path.into()));
        self
    }

    /// Defines a macro, as `-D NAME=VALUE` does.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.definitions.push((name.to_owned(), value.to_string()));
        self
    }

    /// Adds a folder to search for includes, as `-I` does.
    pub fn include_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(path.into());
        self
    }

    /// Adds text that is read before the sources.
    pub fn prelude(mut self, text: impl Into<String>) -> Self {
        self.preludes.push(Input::Text { name: "prelude".into(), text: text.into() });
        self
    }

    /// Adds a file that is read before the sources, as `--include` does.
    pub fn prelude_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.preludes.push(Input::File(path.into()));
        self
    }

    /// Supplies what `#include` finds under `name`, ahead of any file.
    pub fn header(mut self, name: &str, text: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), text.into()));
        self
    }

    /// Reads `0.1` as `0.1f`, so that a stray literal does not make float code double. Results can change in their
    /// last bits.
    #[doc(alias = "-cl-single-precision-constant")]
    pub fn float_literals(self) -> Self {
        Self { float_literals: true, ..self }
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::file(path.as_ref())
    }
}

fn language_of(path: &Path) -> Language {
    match path.extension().and_then(|extension| extension.to_str()).map(str::to_ascii_lowercase).as_deref() {
        Some("wgsl") => Language::Wgsl,
        Some("cl") => Language::OpenCl,
        Some("cu" | "cuh") => Language::Cuda,
        _ => Language::Hip,
    }
}
