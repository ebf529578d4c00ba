//! The files of `shaders/` as a library of items, each written out only where something uses it.
//!
//! An item named `$name` exists once for each kernel argument, and one named `tf_name` once for each program.
//! Inside an item, `{{name}}` is a variable, and `args.name` one of the argument's run-time `Numbers`.
//! A line may be `#if a && !b`, `#else`, `#for i in count` or `#end`.

use std::fmt::Display;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::TileFormat;

macro_rules! shaders {
    ($($name:literal),*) => { &[$(include_str!(concat!("../../shaders/", $name, ".wgsl"))),*] };
}

const FILES: &[&str] = shaders![
    "address",
    "arithmetic",
    "buffer",
    "c",
    "cast",
    "convert",
    "cube",
    "cuda_filter",
    "double",
    "double_parts",
    "fault",
    "fetch",
    "filter",
    "image",
    "level",
    "long",
    "map",
    "memory",
    "srgb",
    "surface",
    "tap",
    "texel"
];

/// Each item's lines, by its name.
static ITEMS: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut items = FxHashMap::default();
    for file in FILES {
        let mut lines = file.lines().filter(|line| !line.trim_start().starts_with("//") && !line.is_empty());
        while let Some(first) = lines.next() {
            let name = words(first).find(|(_, word)| is_item(word)).expect("an item starts with its name").1;
            let mut item = vec![first];
            while !item.last().is_some_and(|last| !last.starts_with(' ') && last.ends_with(['}', ';'])) {
                item.push(lines.next().expect("an item ends in the first column"));
            }
            assert!(items.insert(name, item).is_none(), "{name} is defined twice");
        }
    }
    items
});

pub(super) fn is_item(word: &str) -> bool {
    word.starts_with('$') || word.starts_with("tf_")
}

/// The identifiers of `text`, with their offsets.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .filter(|word| !word.is_empty())
        .map(move |word| (word.as_ptr() as usize - text.as_ptr() as usize, word))
}

/// Whether generated code uses a built-in of this name, so that a user's declaration must not shadow it.
pub(crate) fn is_builtin_in_use(name: &str) -> bool {
    // These are written by Rust, or are never called.
    const OTHERS: &str = "array atomic atomicAnd atomicLoad atomicOr atomicStore bitcast bool immediate private read_write \
        sampler storage uniform write";
    static CALLED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let calls = |line: &'static str| words(line).filter(move |(at, word)| line[at + word.len()..].starts_with('('));
        ITEMS
            .values()
            .flatten()
            .flat_map(|line| calls(line))
            .map(|(_, word)| word)
            .chain(OTHERS.split_whitespace())
            .collect()
    });
    CALLED.contains(name)
        || name.starts_with("texture_")
        || name.starts_with('r') && TileFormat::all().any(|tile| tile.wgsl() == name)
}

/// The values of an argument's variables. A flag is a variable that is `true`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Variables(FxHashMap<&'static str, String>);

impl Variables {
    pub fn set(&mut self, name: &'static str, value: impl Display) -> &mut Self {
        self.0.insert(name, value.to_string());
        self
    }

    fn holds(&self, condition: &str) -> bool {
        condition.split("&&").map(str::trim).all(|term| {
            let flag = term.trim_start_matches('!');
            self.0.get(flag).is_some_and(|value| value == "true") == (flag == term)
        })
    }

    /// The text of an item, if there is one of that name.
    pub(super) fn expand(&self, item: &str) -> Option<String> {
        let mut text = String::new();
        self.expand_lines(ITEMS.get(item)?, &mut Vec::new(), &mut text);
        Some(text)
    }

    /// The first line of a function, without its brace.
    pub(super) fn signature(&self, item: &str) -> String {
        let mut text = String::new();
        self.expand_lines(&ITEMS[item][..1], &mut Vec::new(), &mut text);
        text.trim_end().trim_end_matches('{').to_owned()
    }

    fn expand_lines(&self, mut lines: &[&'static str], counters: &mut Vec<(&'static str, String)>, text: &mut String) {
        while let Some((line, rest)) = lines.split_first() {
            lines = rest;
            if let Some(condition) = line.strip_prefix("#if ") {
                let (then, otherwise) = take_block(&mut lines);
                self.expand_lines(if self.holds(condition) { then } else { otherwise }, counters, text);
            } else if let Some((counter, count)) = line.strip_prefix("#for ").and_then(|head| head.split_once(" in ")) {
                let (body, _) = take_block(&mut lines);
                let count: u32 = self.0.get(count).map_or(count, String::as_str).parse().expect("a count is a number");
                for turn in 0..count {
                    counters.push((counter, turn.to_string()));
                    self.expand_lines(body, counters, text);
                    counters.pop();
                }
            } else {
                self.substitute(line, counters, text);
            }
        }
    }

    fn substitute(&self, line: &str, counters: &[(&str, String)], text: &mut String) {
        let mut parts = line.split("{{");
        text.extend(parts.next());
        for part in parts {
            let (name, after) = part.split_once("}}").expect("a variable is closed");
            let counter = counters.iter().find(|(counter, _)| *counter == name).map(|(_, value)| value);
            *text += counter.or(self.0.get(name)).unwrap_or_else(|| panic!("`{name}` is not set for: {line}"));
            *text += after;
        }
        text.push('\n');
    }
}

/// Takes the lines up to the matching `#end`, split at their `#else`.
fn take_block<'a>(lines: &mut &'a [&'static str]) -> (&'a [&'static str], &'a [&'static str]) {
    let (all, mut depth, mut middle) = (*lines, 0, None);
    for (at, line) in all.iter().enumerate() {
        match *line {
            "#else" if depth == 0 => middle = Some(at),
            "#end" if depth == 0 => {
                *lines = &all[at + 1..];
                return middle.map_or((&all[..at], &[]), |middle| (&all[..middle], &all[middle + 1..at]));
            }
            "#end" => depth -= 1,
            _ if line.starts_with("#if ") || line.starts_with("#for ") => depth += 1,
            _ => {}
        }
    }
    panic!("a block has no #end");
}
