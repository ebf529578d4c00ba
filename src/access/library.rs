//! The files of `shaders/` as a library of items, each written out only where something uses it.
//!
//! An item named `$name` exists once for each kernel argument, and one named `tf_name` once for each program.
//! An item is a [template](crate::template), in which `args.name` is one of the argument's run-time `Numbers`.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::TileFormat;
use crate::template::{Variables, code_lines};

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
        let mut lines = code_lines(file);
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

impl Variables {
    /// The text of an item, if there is one of that name.
    pub(super) fn item(&self, item: &str) -> Option<String> {
        Some(self.expand(ITEMS.get(item)?))
    }

    /// The first line of a function, without its brace.
    pub(super) fn signature(&self, item: &str) -> String {
        self.expand(&ITEMS[item][..1]).trim_end().trim_end_matches('{').to_owned()
    }
}
