//! Takes the shaders that `TEXFETCH_DUMP` collected as far as they can go without their targets' hardware.
//!
//!     cargo run --example compile_shaders -- TARGET[,TARGET...] FOLDER
//!
//! `metal`, `dxc` and `fxc` translate to MSL and HLSL. Any other target is an AMD chip such as `navi21`, for which
//! Mesa's RADV compiles. A shader that needs more than a target has is counted and left out: texfetch makes it only
//! where those features are there.

#[path = "../../src/device/chains.rs"]
mod chains;
#[path = "../../src/device/profile.rs"]
mod profile;
#[cfg(target_os = "linux")]
mod radv;
mod shader;
mod translate;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;

use profile::Profile;
use rayon::prelude::*;
use shader::{Offer, Shader};
use translate::Translator;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const USAGE: &str = "usage: compile_shaders TARGET[,TARGET...] FOLDER";

trait Target: Sync {
    fn offer(&self) -> &Offer;

    /// `info` is from validation under the target's capabilities.
    fn compile(&self, shader: &Shader, info: naga::valid::ModuleInfo) -> Result<()>;
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Passed,
    /// It needs this, which the target lacks.
    LeftOut(String),
    Failed,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [names, folder] = &arguments[..] else { return Err(USAGE.into()) };
    let targets = names.split(',').map(|name| Ok((name, open(name)?))).collect::<Result<Vec<_>>>()?;
    // As the device does, since naga's writers recurse deeply.
    rayon::ThreadPoolBuilder::new().stack_size(256 << 20).build_global()?;
    let entries = std::fs::read_dir(folder).map_err(|cause| format!("{folder}: {cause}"))?;
    let paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<PathBuf>>>()?;

    let try_all = |path: &PathBuf| {
        let shader = Shader::read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let outcomes = targets.iter().map(|(name, target)| {
            let outcome = try_one(&shader, target.as_ref()).unwrap_or_else(|cause| {
                eprintln!("{name}: {}: {cause}", path.display());
                Outcome::Failed
            });
            (*name, outcome)
        });
        Ok(outcomes.collect::<Vec<_>>())
    };
    let mut counts = BTreeMap::<_, usize>::new();
    for outcome in paths.par_iter().map(try_all).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        *counts.entry(outcome).or_default() += 1;
    }
    for ((name, outcome), count) in &counts {
        match outcome {
            Outcome::Passed => println!("{name}: {count} passed"),
            Outcome::LeftOut(need) => println!("{name}: {count} left out, which need {need}"),
            Outcome::Failed => println!("{name}: {count} FAILED"),
        }
    }
    let has = |name, outcome| counts.contains_key(&(name, outcome));
    match targets.iter().find(|&&(name, _)| has(name, Outcome::Failed) || !has(name, Outcome::Passed)) {
        Some((name, _)) => Err(format!("on {name}, a shader failed or none passed").into()),
        None => Ok(()),
    }
}

fn open(name: &str) -> Result<Box<dyn Target>> {
    Ok(match name {
        "metal" => Box::new(Translator::new(Profile::Metal)),
        "dxc" => Box::new(Translator::new(Profile::Dxc)),
        "fxc" => Box::new(Translator::new(Profile::Fxc)),
        #[cfg(target_os = "linux")]
        chip => Box::new(radv::NullDevice::open(chip)?),
        #[cfg(not(target_os = "linux"))]
        chip => return Err(format!("compiling for {chip} needs Linux").into()),
    })
}

fn try_one(shader: &Shader, target: &dyn Target) -> Result<Outcome> {
    match shader.validate(target.offer()) {
        Ok(info) => target.compile(shader, info).map(|()| Outcome::Passed),
        Err(need) => Ok(Outcome::LeftOut(need)),
    }
}
