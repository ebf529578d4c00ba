//! `texfetch check` and `texfetch translate`: compile kernels without running them.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use texfetch::{Device, Language, Module, Source};

use crate::console::{report, say, warn};

#[derive(Args)]
pub struct CheckOptions {
    #[command(flatten)]
    source: SourceOptions,
    /// A kernel to check in place of all, with any template arguments: 'blur<float, 3>'. May be repeated
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
}

#[derive(Args)]
pub struct TranslateOptions {
    #[command(flatten)]
    source: SourceOptions,
    /// The kernel, with any template arguments: 'blur<float, 3>'. Not needed if the file has only one
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
}

#[derive(Args)]
struct SourceOptions {
    /// The kernel file: .cu and .cuh are CUDA, .cl is OpenCL C, .wgsl is WGSL, and any other is HIP
    file: PathBuf,
    /// A folder to search for includes
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// A macro to define; the value is 1 unless it is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    definitions: Vec<String>,
    /// A file to read ahead of the kernel file
    #[arg(long = "include", value_name = "FILE")]
    preludes: Vec<PathBuf>,
    /// The language, whatever the extension
    #[arg(long)]
    language: Option<Dialect>,
    /// Reads 0.1 as 0.1f, so that a stray literal does not make float code double
    #[arg(long)]
    float_literals: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Dialect {
    Cuda,
    Hip,
    Opencl,
    Wgsl,
}

pub fn check(options: &CheckOptions) -> Result<ExitCode> {
    let module = options.source.load()?;
    let names = if options.kernels.is_empty() { kernel_names(&module) } else { options.kernels.clone() };
    if names.is_empty() {
        warn(format_args!("{} has no kernels", options.source.file.display()));
    }
    let mut status = ExitCode::SUCCESS;
    for name in names {
        match compile(&module, &name)? {
            Outcome::Wgsl(_) => say(format_args!("ok {name}"))?,
            Outcome::Template => say(format_args!("template {name}"))?,
            Outcome::Failed(error) => {
                say(format_args!("error {name}"))?;
                report(&error.into());
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

pub fn translate(options: &TranslateOptions) -> Result<()> {
    let (module, file) = (options.source.load()?, options.source.file.display());
    let names = kernel_names(&module);
    let name = match (&options.kernel, &names[..]) {
        (Some(name), _) | (None, [name]) => name,
        (None, []) => bail!("{file} has no kernels"),
        (None, _) => bail!("{file} has the kernels `{}`: choose one with --kernel", names.join("`, `")),
    };
    match compile(&module, name)? {
        Outcome::Wgsl(text) => say(text.trim_end()),
        Outcome::Template => bail!("`{name}` is a template: give its arguments, as in --kernel '{name}<...>'"),
        Outcome::Failed(error) => Err(error.into()),
    }
}

enum Outcome {
    Wgsl(String),
    /// It needs template arguments.
    Template,
    Failed(texfetch::Error),
}

/// Fails only if no other kernel could be compiled either.
fn compile(module: &Module, name: &str) -> Result<Outcome> {
    // A template whose parameters all have defaults needs no arguments.
    Ok(match module.kernel(name).and_then(|kernel| kernel.check()) {
        Ok(text) => Outcome::Wgsl(text),
        Err(error @ texfetch::Error::DeviceLost { .. }) => return Err(error.into()),
        Err(_) if !name.contains('<') && module.is_template(name) => Outcome::Template,
        Err(error) => Outcome::Failed(error),
    })
}

fn kernel_names(module: &Module) -> Vec<String> {
    module.kernel_names().map(str::to_owned).collect()
}

impl SourceOptions {
    fn load(&self) -> Result<Module> {
        let mut source = self.include_dirs.iter().fold(Source::file(&self.file), Source::include_dir);
        source = self.preludes.iter().fold(source, Source::prelude_file);
        for definition in &self.definitions {
            let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
            source = source.define(name, value);
        }
        if let Some(dialect) = self.language {
            source = source.language(match dialect {
                Dialect::Cuda => Language::Cuda,
                Dialect::Hip => Language::Hip,
                Dialect::Opencl => Language::OpenCl,
                Dialect::Wgsl => Language::Wgsl,
            });
        }
        let module = Device::new()?.load(if self.float_literals { source.float_literals() } else { source })?;
        if !module.missing_includes().is_empty() {
            warn(format_args!("includes that were not found (see -I): {}", module.missing_includes().join(", ")));
        }
        if !module.undefined_macros().is_empty() {
            warn(format_args!("macros that are not defined (see -D): {}", module.undefined_macros().join(", ")));
        }
        Ok(module)
    }
}
