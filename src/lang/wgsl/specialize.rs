//! Makes the program of one kernel for the plans of its arguments.

use std::fmt::Write;

use super::calls::BOUNDARY_MODES;
use super::map::ELEMENT;
use super::module::{Entry, Module, safe_name};
use crate::access::{Access, Accessor, Binding, Handle, Hardware, Program, ProgramBuilder, Variables};
use crate::lang::entry::entry_point;
use crate::lang::{Kind, Planned, Schedule, Use};

/// What the workgroups of a launch stand for. Its numbers come after those of the uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grid {
    /// The user's own workgroups.
    Workgroups,
    /// The elements of a map's output.
    Elements(Access, Schedule),
}

impl Module {
    /// `planned` follows the entry's uses.
    pub fn specialize(
        &self,
        entry: &Entry,
        planned: &[Planned],
        grid: &Grid,
        bindings: &[Binding],
        hardware: &Hardware,
    ) -> Program {
        let mut builder = ProgramBuilder::new(hardware, bindings);
        builder.has_loops = self.has_loops;
        let mut prologue = String::new();
        for (index, (usage, plan)) in entry.uses.iter().zip(planned).enumerate() {
            let kind = self.parameters[usage.parameter].kind;
            if let (Some(handle), Planned::Access(access)) = (kind.handle(), plan) {
                let instance = builder.instance(index, usage.number, &usage.name, handle.variables(), Some(access));
                usage.accessors.iter().for_each(|accessor| drop(builder.item(&instance, accessor.item)));
            } else if let Kind::Value(format) = kind {
                let instance = builder.instance(index, usage.number, &usage.name, Variables::default(), None);
                let bits = builder.numbers(&instance, "value", Some(format.channels as usize));
                _ = write!(prologue, "{} = bitcast<{format}>({bits});\n    ", safe_name(&usage.name));
            }
        }
        let plan_of = |wanted: &dyn Fn(&Use) -> bool| entry.uses.iter().zip(planned).find(|(usage, _)| wanted(usage));
        self.write_stubs(&mut builder, |of, accessor| {
            let reached = plan_of(&|usage| usage.number == of.number && usage.accessors.contains(&accessor));
            !matches!(reached, Some((_, Planned::Access(_))))
        });
        let text = self.render(true, |parameter| match plan_of(&|usage| usage.parameter == parameter) {
            Some((_, &Planned::Variable(slot))) => Some(slot),
            _ => None,
        });

        let number = self.uses.len() + self.parameters.len();
        let shared = builder.instance(planned.len(), number, "grid", Variables::default(), None);
        for item in BOUNDARY_MODES.map(safe_name).iter().map(String::as_str).chain(["tf_stop_loop"]) {
            if text.as_str().contains(item) {
                builder.item(&shared, item);
            }
        }
        let main = match grid {
            Grid::Workgroups => {
                let builtins = entry.builtins.iter().map(|name| format!(", @builtin({name}) tf_{name}: u32"));
                let builtins: String = builtins.collect();
                entry_point(&mut builder, hardware, &shared, entry.workgroup_size, &builtins, &(prologue + &entry.call))
            }
            Grid::Elements(access, schedule) => {
                let variables = Handle::Buffer(access.format).variables();
                let mut output = builder.instance(planned.len(), number, "output", variables, Some(access));
                output.variables.set("function", ELEMENT).set("stays_inside", builder.may_fault());
                let element = builder.item(&output, "$mapped");
                schedule.entry_point(&mut builder, hardware, output, access.format, &prologue, &element)
            }
        };
        builder.finish(format!("{}\n{main}", text.as_str()), self.has_unchecked_indexes)
    }

    pub(super) fn write_stubs(&self, builder: &mut ProgramBuilder<'_>, is_stub: impl Fn(&Use, Accessor) -> bool) {
        for usage in &self.uses {
            let variables = self.parameters[usage.parameter].kind.handle().map(Handle::variables).unwrap_or_default();
            let instance = builder.instance(0, usage.number, &usage.name, variables, None);
            for &accessor in usage.accessors.iter().filter(|&&accessor| is_stub(usage, accessor)) {
                builder.stub(&instance, accessor.item);
            }
        }
    }
}
