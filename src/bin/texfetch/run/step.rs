//! A job's launches with their kernels and arguments looked up, so that repeating one costs only the launch.

use anyhow::{Context, Result};
use texfetch::Module;

use super::resources::Resources;
use crate::job::{Count, Geometry, Job, Launch, Value};

type Action = Box<dyn Fn() -> texfetch::Result<()>>;

/// One launch, with the constants that are set just before it.
pub struct Step {
    title: String,
    constants: Vec<(String, Action)>,
    launch: Action,
}

/// Sets the job's own constants, and returns its launches.
pub fn prepare(job: &Job, module: &Module, resources: &Resources<'_>) -> Result<Vec<Step>> {
    for (name, value) in &job.constants {
        setter(module, resources, name, value).and_then(|set| Ok(set()?)).with_context(|| constant_title(name))?;
    }
    let step = |(index, launch): (usize, &Launch)| {
        Step::new(launch.title(index), launch, module, resources).with_context(|| launch.title(index))
    };
    job.launches.iter().enumerate().map(step).collect()
}

impl Step {
    fn new(title: String, launch: &Launch, module: &Module, resources: &Resources<'_>) -> Result<Self> {
        let constants = launch.constants.iter().map(|(name, value)| {
            Ok((constant_title(name), setter(module, resources, name, value).with_context(|| constant_title(name))?))
        });
        let arguments = (1..)
            .zip(&launch.args)
            .map(|(number, value)| resources.argument(value).with_context(|| format!("argument {number}")));
        let mut bound = module.kernel(&launch.kernel)?.with(arguments.collect::<Result<Vec<_>>>()?);
        let Geometry { count, block, offset } = launch.geometry()?;
        if let Some(block) = block {
            bound = bound.block(block);
        }
        if let Some(offset) = offset {
            bound = bound.offset(offset);
        }
        if let Some(bytes) = launch.shared {
            bound = bound.shared_bytes(bytes);
        }
        let launch = Box::new(move || match count {
            Count::Blocks(grid) => bound.launch(grid),
            Count::Threads([x, _, _], 1) => bound.launch_threads([x]),
            Count::Threads([x, y, _], 2) => bound.launch_threads([x, y]),
            Count::Threads(global, _) => bound.launch_threads(global),
        });
        Ok(Self { title, constants: constants.collect::<Result<_>>()?, launch })
    }

    pub fn launch(&self) -> Result<()> {
        let set = self.constants.iter().try_for_each(|(title, set)| set().with_context(|| title.clone()));
        set.and_then(|()| Ok((self.launch)()?)).with_context(|| self.title.clone())
    }
}

/// Sets a variable, or binds a texture reference.
fn setter(module: &Module, resources: &Resources<'_>, name: &str, value: &Value) -> Result<Action> {
    let (module, name, argument) = (module.clone(), name.to_owned(), resources.argument(value)?);
    Ok(Box::new(move || module.set(&name, argument.clone())))
}

fn constant_title(name: &str) -> String {
    format!("constant `{name}`")
}
