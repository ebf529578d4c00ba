//! The IR to WGSL that a person can read: values keep their variables' names, and accessors are those of `shaders/`.

mod effect;
mod expression;
mod place;
mod statement;

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use self::place::Placement;
use super::Planned;
use super::entry::entry_point;
use super::ir::{Action, Cell, Code, Label, ObjectId, Op, Ty, Uniform, visit_effects};
use super::variant::{Target, Variant};
use crate::access::{Binding, Instance, Program, ProgramBuilder, Variables};

/// What the functions of one program share.
struct Context<'a> {
    variant: &'a Variant,
    target: Target<'a>,
    builder: ProgramBuilder<'a>,
    /// For each use, unless its handle is null.
    instances: Vec<Option<Instance>>,
    uniforms: FxHashMap<Uniform, String>,
}

/// Writes one function.
struct Writer<'a, 'b> {
    context: &'b mut Context<'a>,
    code: &'a Code,
    placement: Placement,
    text: String,
    indent: usize,
    /// How each value that has been computed is spelled, and whether that needs parentheses as an operand.
    spellings: Vec<Option<(String, bool)>>,
    /// The objects that are arrays, and those of them that are atomic.
    arrays: FxHashSet<ObjectId>,
    atomics: FxHashSet<ObjectId>,
    /// The other variables that hold floats, and the results that are a float's bits.
    float_cells: FxHashSet<Cell>,
    floats: FxHashMap<super::ir::Value, String>,
    /// The loops and blocks around the current statement, and whether a break has to pass through each.
    constructs: Vec<(Label, bool)>,
    next_scope: usize,
    uses_exit: bool,
}

impl Variant {
    /// `planned` follows the uses, and then the constants.
    pub fn program(&self, planned: &[Planned], bindings: &[Binding], target: Target<'_>) -> Program {
        let (mut builder, needs) = (ProgramBuilder::new(target.hardware, bindings), &self.needs);
        let instances = needs.uses.iter().zip(planned).enumerate().map(|(index, (usage, plan))| {
            let (Planned::Access(access), Some(handle)) = (plan, needs.parameters[usage.parameter].kind.handle())
            else {
                return None;
            };
            Some(builder.instance(index, index, &identifier(&usage.name), handle.variables(), Some(access)))
        });
        let instances = instances.collect();
        let uniforms = needs
            .words
            .iter()
            .enumerate()
            .map(|(index, &uniform)| (uniform, builder.word(&self.uniform_name(uniform), index)))
            .collect();
        let mut context = Context { variant: self, target, builder, instances, uniforms };

        let mut source = String::new();
        for (index, (constants, plan)) in needs.constants.iter().zip(&planned[needs.uses.len()..]).enumerate() {
            let Planned::Variable(slot) = plan else { unreachable!("constants have a binding") };
            _ = writeln!(
                source,
                "@group(0) @binding({slot}) var<uniform> constants_{index}: array<vec4i, {}>;",
                constants.bytes / 16
            );
        }
        let name = format!("{}_kernel", identifier(self.name.split('<').next().unwrap_or_default()));
        source += &Writer::function(&mut context, &self.code, &format!("fn {name}(group: vec3i, local: vec3i)"));
        for (index, function) in
            self.functions.iter().enumerate().filter_map(|(index, function)| Some((index, function.as_ref()?)))
        {
            let parameters: Vec<_> = function
                .parameters
                .iter()
                .enumerate()
                .map(|(index, &ty)| format!("argument{index}: {}", type_name(ty)))
                .collect();
            let result = function.code.result.map_or("", |result| type_name(function.code.nodes.ty(result)));
            let head = format!("fn {}({}) -> {result}", self.function_name(index), parameters.join(", "));
            source += &Writer::function(&mut context, &function.code, &head);
        }

        let (mut builder, mut variables, hardware) = (context.builder, Variables::default(), target.hardware);
        variables
            .set("native_long", hardware.has_longs)
            .set("native_double", hardware.has_doubles)
            // Metal and DXC may turn a comparison round as if no NaN could reach it. Only Vulkan has doubles.
            .set("fast_math", !hardware.has_doubles)
            .set("software", hardware.software);
        let shared = builder.instance(0, planned.len(), "kernel", variables, None);
        let source = builder.link(&shared, &source);
        let main = entry_point(
            &mut builder,
            hardware,
            &shared,
            self.dispatch.workgroup,
            "",
            &format!("{name}(vec3i(tf_group), vec3i(tf_local));"),
        );
        let mut program = builder.finish(source + &main, false);
        program.messages = self.messages.clone();
        program
    }

    fn function_name(&self, index: usize) -> String {
        format!("{}_function{index}", identifier(self.functions[index].as_ref().map_or("", |function| &function.name)))
    }

    fn uniform_name(&self, uniform: Uniform) -> String {
        let axis = |axis: u8| &"xyz"[axis.into()..][..1];
        match uniform {
            Uniform::GridSize(along) => format!("grid_{}", axis(along)),
            Uniform::Offset(along) => format!("offset_{}", axis(along)),
            Uniform::Dimensions => "dimensions".into(),
            Uniform::Word(object, word) => cell_name(&self.code, Cell { object, word }),
            Uniform::Address(object, half) => format!("{}_address{half}", object_name(&self.code, object)),
            Uniform::Length(object, half) => format!("{}_length{half}", object_name(&self.code, object)),
        }
    }
}

impl<'a, 'b> Writer<'a, 'b> {
    fn function(context: &'b mut Context<'a>, code: &'a Code, head: &str) -> String {
        let (arrays, mut atomics, mut float_cells, mut cells) =
            (code.indexed_objects(), FxHashSet::default(), FxHashSet::default(), Vec::new());
        visit_effects(&code.body, |effect| match effect.action {
            Action::Update(_) => atomics.extend(code.target(effect)),
            Action::Get(cell) | Action::Set(cell) if arrays.binary_search(&cell.object).is_err() => {
                cells.push(cell);
                float_cells
                    .extend(effect.operands.iter().any(|&word| code.nodes.op(word) == Op::Reinterpret).then_some(cell));
            }
            _ => {}
        });
        cells.sort_unstable();
        cells.dedup();
        let (mut globals, mut locals) = (String::new(), String::new());
        for (&id, object) in arrays.iter().map(|id| (id, code.object(*id))) {
            let (name, word) = (object_name(code, id), if atomics.contains(&id) { "atomic<i32>" } else { "i32" });
            match () {
                () if object.is_shared() => {
                    _ = writeln!(globals, "var<workgroup> {name}: array<{word}, {}>;", object.words())
                }
                () if object.is_private() => _ = writeln!(locals, "    var {name}: array<i32, {}>;", object.words()),
                () => {}
            }
        }
        for cell in cells {
            _ = writeln!(
                locals,
                "    var {}: {};",
                cell_name(code, cell),
                if float_cells.contains(&cell) { "f32" } else { "i32" }
            );
        }
        let (text, floats, constructs) = Default::default();
        let mut writer = Self {
            context,
            code,
            placement: Placement::of(code),
            text,
            indent: 1,
            spellings: vec![None; code.nodes.len()],
            arrays: arrays.into_iter().collect(),
            atomics,
            float_cells,
            floats,
            constructs,
            next_scope: 0,
            uses_exit: false,
        };
        writer.body();
        let exit = if writer.uses_exit { "    var exit_to = 0;\n" } else { "" };
        format!("{globals}\n{head} {{\n{locals}{exit}{}}}\n\n", writer.text)
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        _ = writeln!(self.text, "{:width$}{line}", "", width = 4 * self.indent);
    }
}

/// The ASCII letters and digits of a user's name. With a number after them, they are no word of WGSL's or of ours.
fn identifier(name: &str) -> String {
    let words: Vec<_> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !matches!(*word, "" | "tf")).take(4).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name[..name.len().min(40)].into() } else { "value".into() }
}

fn object_name(code: &Code, object: ObjectId) -> String {
    format!("{}_o{}", identifier(code.object(object).name.as_deref().unwrap_or_default()), object.0)
}

fn cell_name(code: &Code, cell: Cell) -> String {
    let name = object_name(code, cell.object);
    if code.object(cell.object).words() == 1 { name } else { format!("{name}w{}", cell.word) }
}

fn type_name(ty: Ty) -> &'static str {
    match ty {
        Ty::Bool => "bool",
        Ty::Int => "i32",
        Ty::Float => "f32",
        Ty::Wide => "vec2u",
    }
}
