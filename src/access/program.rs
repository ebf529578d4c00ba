//! Puts a whole shader together: bindings, the argument block, and the items of `shaders/` that it reaches.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::library::{is_item, words};
use super::{Access, Binding, Form, Hardware, Message, Numbers, Variables};

/// Why a kernel failed. `shaders/fault.wgsl` has the same numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    LoopCutShort = 1,
    LoopLimit = 2,
    SurfaceOutOfRange = 3,
    SurfaceMisaligned = 4,
    /// One of the program's messages says why.
    Reported = 5,
}

impl Fault {
    pub const ALL: [Self; 5] =
        [Self::LoopCutShort, Self::LoopLimit, Self::SurfaceOutOfRange, Self::SurfaceMisaligned, Self::Reported];
}

/// A complete WGSL shader, and what a dispatch must give it.
pub(crate) struct Program {
    pub source: String,
    pub bindings: Vec<Binding>,
    /// After its head, each word of the argument block is a word of an argument's numbers, or else of the kernel's own.
    fields: Vec<(Option<usize>, usize)>,
    pub block_words: u32,
    /// The block is passed as immediates. Otherwise it is the last binding.
    pub immediate: bool,
    pub has_loops: bool,
    /// Some index is not an accessor's, and so needs naga's checks.
    pub has_unchecked_indexes: bool,
    /// What the numbers given to `tf_report` and `tf_print_start` stand for.
    pub messages: Arc<[Message]>,
}

impl Program {
    pub const ENTRY: &str = "tf_main";
    /// The head of the block: where a slice starts, and the number by which a fault names the kernel.
    pub const FIRST_GROUP: Range<usize> = 0..3;
    pub const KERNEL_NUMBER: usize = 3;
    /// The most mip levels, and so the length of a level table.
    pub const LEVELS: usize = 18;
    const HEAD: [&str; 4] = ["first_group_x", "first_group_y", "first_group_z", "kernel"];

    pub fn block(&self, numbers: &[Numbers], own_words: &[u32]) -> SmallVec<[u32; 32]> {
        let mut block = SmallVec::from_elem(0, self.block_words as usize);
        for (word, &(argument, index)) in block[Self::HEAD.len()..].iter_mut().zip(&self.fields) {
            *word = argument.map_or_else(|| own_words[index], |argument| numbers[argument].word(index));
        }
        block
    }
}

/// An argument whose items can be written out.
pub(crate) struct Instance {
    index: usize,
    prefix: String,
    pub variables: Variables,
}

pub(crate) struct ProgramBuilder<'a> {
    hardware: &'a Hardware,
    bindings: Vec<Binding>,
    items: String,
    /// Whether the user's code or an item so far has a loop.
    pub has_loops: bool,
    written: FxHashSet<String>,
    /// The name, the argument and the word of its numbers.
    fields: Vec<(String, Option<usize>, usize)>,
}

impl<'a> ProgramBuilder<'a> {
    pub fn new(hardware: &'a Hardware, bindings: &[Binding]) -> Self {
        Self {
            hardware,
            bindings: bindings.into(),
            items: String::new(),
            has_loops: false,
            written: FxHashSet::default(),
            fields: Vec::new(),
        }
    }

    /// What the names of an argument's items start with.
    pub fn prefix(number: usize, name: &str) -> String {
        format!("tf_{number}_{name}_")
    }

    /// The argument whose numbers a launch gives at `index`. `number` and `name` make its prefix.
    pub fn instance(
        &mut self,
        index: usize,
        number: usize,
        name: &str,
        mut variables: Variables,
        access: Option<&Access>,
    ) -> Instance {
        if let Some(access) = access {
            access.describe(&self.bindings, self.hardware.chunk_bytes, &mut variables);
            if let Some(Form::Linear { levels: Some(slot), .. }) = access.form {
                let table = format!("array<vec4u, {}>", Program::LEVELS);
                _ = writeln!(self.items, "@group(0) @binding({slot}) var<uniform> tf_b{slot}: {table};\n");
            }
        }
        Instance { index, prefix: Self::prefix(number, name), variables }
    }

    /// Writes out an item and all that it uses, and returns its name in the program.
    pub fn item(&mut self, instance: &Instance, item: &str) -> String {
        let name = item.replacen('$', &instance.prefix, 1);
        if !self.written.contains(&name)
            && let Some(text) = instance.variables.item(item)
        {
            self.written.insert(name.clone());
            self.has_loops |= text.contains(" for (") || text.contains(" loop {");
            let text = self.link(instance, &text);
            _ = writeln!(self.items, "{text}");
        }
        name
    }

    /// Writes a function with an accessor's signature that does nothing: for a null handle, or one not reached.
    pub fn stub(&mut self, instance: &Instance, item: &str) {
        // Another accessor may have needed the real one.
        if self.written.contains(&item.replacen('$', &instance.prefix, 1)) {
            return;
        }
        let signature = instance.variables.signature(item).replacen('$', &instance.prefix, 1);
        let body = signature.split_once("-> ").map(|(_, result)| format!("return {}();", result.trim()));
        _ = writeln!(self.items, "{signature}{{ {} }}\n", body.unwrap_or_default());
    }

    /// Whether an item so far can fail the launch.
    pub fn may_fault(&self) -> bool {
        self.written.contains("tf_fault")
    }

    /// The items and stubs so far.
    pub fn items(&self) -> &str {
        &self.items
    }

    /// Resolves the items and the numbers that `text` names.
    pub fn link(&mut self, instance: &Instance, text: &str) -> String {
        let (mut linked, mut copied) = (String::with_capacity(text.len() * 2), 0);
        let mut words = words(text);
        while let Some((at, word)) = words.next() {
            let (replacement, end) = if is_item(word) {
                (self.item(instance, word), at + word.len())
            } else if word == "args" && text[at..].starts_with("args.") {
                let (field_at, field) = words.next().expect("`args` is followed by a field");
                (self.numbers(instance, field, None), field_at + field.len())
            } else {
                continue;
            };
            linked.extend([&text[copied..at], &replacement]);
            copied = end;
        }
        linked + &text[copied..]
    }

    /// An expression for a field of an argument's numbers, or for its first `count` words.
    pub fn numbers(&mut self, instance: &Instance, name: &str, count: Option<usize>) -> String {
        let field = Numbers::field(name);
        let count = count.unwrap_or(field.count);
        let words: Vec<_> = (0..count)
            .map(|lane| {
                let member = format!("{}{name}_{}", &instance.prefix["tf".len()..], &"xyzw"[lane..=lane]);
                if !self.fields.iter().any(|(known, ..)| *known == member) {
                    self.fields.push((member.clone(), Some(instance.index), field.first + lane));
                }
                format!("tf_args.{member}")
            })
            .collect();
        let (words, scalar) = (words.join(", "), field.scalar);
        match (count, scalar) {
            (1, "u32") => words,
            (1, _) => format!("bitcast<{scalar}>({words})"),
            (_, "u32") => format!("vec{count}u({words})"),
            _ => format!("bitcast<vec{count}<{scalar}>>(vec{count}u({words}))"),
        }
    }

    /// An `i32` expression for one of the kernel's own words.
    pub fn word(&mut self, name: &str, index: usize) -> String {
        self.fields.push((name.to_owned(), None, index));
        format!("i32(tf_args.{name})")
    }

    /// Appends the items and the declarations to `source`.
    pub fn finish(mut self, mut source: String, has_unchecked_indexes: bool) -> Program {
        if self.bindings.iter().any(|binding| matches!(binding, Binding::Words { bytes: 2, .. })) {
            source.insert_str(0, "enable wgpu_int16;\n");
        }
        if words(&self.items).any(|(_, word)| word == "f64") {
            source.insert_str(0, "enable wgpu_f64;\n");
        }
        source += "\n";
        source += &self.items;
        if self.may_fault() || self.written.contains("tf_print_start") {
            self.bindings.push(Binding::Faults);
        }
        if self.written.contains("tf_table") {
            self.bindings.push(Binding::Tables);
        }
        for (slot, binding) in self.bindings.iter().enumerate() {
            if let Some(declaration) = binding.declaration(&format!("tf_b{slot}")) {
                _ = writeln!(source, "@group(0) @binding({slot}) var{declaration};");
            }
        }
        source += "\nstruct tf_Args {\n";
        for member in Program::HEAD.into_iter().chain(self.fields.iter().map(|(member, ..)| member.as_str())) {
            _ = writeln!(source, "    {member}: u32,");
        }
        let block_words = (Program::HEAD.len() + self.fields.len()).next_multiple_of(4) as u32;
        let immediate = block_words * 4 <= self.hardware.immediate_bytes;
        if immediate {
            source += "}\nvar<immediate> tf_args: tf_Args;\n";
        } else {
            _ = writeln!(source, "}}\n@group(0) @binding({}) var<uniform> tf_args: tf_Args;", self.bindings.len());
            self.bindings.push(Binding::Uniform { bytes: block_words * 4 });
        }
        let fields = self.fields.into_iter().map(|(_, argument, word)| (argument, word)).collect();
        Program {
            source,
            bindings: self.bindings,
            fields,
            block_words,
            immediate,
            has_loops: self.has_loops,
            has_unchecked_indexes,
            messages: Arc::default(),
        }
    }
}
