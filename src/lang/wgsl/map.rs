//! Wraps the expression of a `map` in a module of the dialect.

use super::lexer::{Tokens, is_word};
use super::module::{Module, Target, check_reserved_names};
use crate::lang::{Kind, Text};
use crate::{Error, Format, Result};

/// The function that holds the user's code.
pub(super) const ELEMENT: &str = "tf_element";
const POSITION: [&str; 3] = ["x", "y", "z"];
const SIZE: [&str; 3] = ["width", "height", "depth"];

/// All that decides the module of a `map`.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct MapSource {
    pub code: String,
    pub helpers: String,
    pub parameters: Vec<(String, Kind)>,
    pub output: Format,
}

impl MapSource {
    pub fn parse(&self, target: Target<'_>) -> Result<Module> {
        self.parameters.iter().try_for_each(|(name, _)| check_name(name))?;
        let (helpers, code) = (Text::of_source("helpers", &self.helpers), Text::of_source("map", &self.code));
        // Each is checked alone, so that neither can close a bracket or open a comment around generated text.
        check_reserved_names(&Tokens::new(&helpers)?)?;
        let tokens = Tokens::new(&code)?;
        check_reserved_names(&tokens)?;
        let is_body = (0..tokens.len()).any(|index| tokens.get(index) == "return");
        if tokens.len() == 0 {
            return Err(tokens.error(0, "expected an expression").into());
        }

        let mut text = helpers.clone();
        text.push_generated("\n");
        for (name, kind) in &self.parameters {
            text.push_generated(&match kind {
                Kind::Handle(handle) => format!("var {name}: {handle};\n"),
                Kind::Sampler => format!("var {name}: sampler_t;\n"),
                Kind::Value(format) => format!("var<uniform> {name}: {format};\n"),
                _ => unreachable!("a map's arguments are handles and values"),
            });
        }
        // A bound name takes the place of the output's size.
        let size = SIZE.map(|name| {
            if self.parameters.iter().any(|bound| bound.0 == name) { format!("tf_{name}") } else { name.into() }
        });
        let inputs: Vec<_> =
            POSITION.into_iter().chain(size.iter().map(String::as_str)).map(|name| format!("{name}: i32")).collect();
        let value = Format { scalar: self.output.scalar.widened(), ..self.output };
        text.push_generated(&format!("fn {ELEMENT}({}) -> {value} {{\n", inputs.join(", ")));
        if is_body {
            text.push_text(&code);
        } else {
            text.push_generated(&format!("return {value}("));
            text.push_text(&code);
            text.push_generated("\n);");
        }
        // This stands for the real entry point, so its arguments must not pass for constants.
        text.push_generated(&format!(
            "\n}}\n@compute @workgroup_size(1) fn tf_map() {{ var n = 0; _ = {ELEMENT}(n, n, n, n, n, n); }}\n"
        ));
        let mut module = Module::parse_trusted(text, target)?;
        module.entries.retain(|entry| &*entry.name == "tf_map");
        module.entries[0].name = "map".into();
        Ok(module)
    }
}

/// Refuses a name that would not stay one identifier in the generated module.
fn check_name(name: &str) -> Result<()> {
    let rule = if !name.chars().all(is_word) || name.starts_with(|c: char| c.is_ascii_digit()) || name.is_empty() {
        "it is not an identifier"
    } else if name.starts_with("tf_") || name.starts_with("__") || name == "_" {
        "names that start with `tf_` or `__` are reserved"
    } else if naga::keywords::wgsl::RESERVED.contains(&name) {
        "WGSL reserves it"
    } else if POSITION.contains(&name) {
        "it is the position of the element"
    } else {
        return Ok(());
    };
    Err(Error::BadName { name: name.to_owned(), rule })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Texel;
    use crate::access::Hardware;

    #[test]
    fn a_position_is_no_bounded_index() {
        let hardware = Hardware::new(wgpu::Features::empty(), &wgpu::Limits::default(), false);
        let target = Target { hardware: &hardware, capabilities: naga::valid::Capabilities::all(), loop_limit: 9 };
        for (index, is_unchecked) in
            POSITION.into_iter().chain(SIZE).map(|name| (name, true)).chain([("u32(x) & 7u", false)])
        {
            let (code, helpers) = (format!("table[{index}]"), "var<private> table: array<f32, 8>;".into());
            let module =
                MapSource { code, helpers, parameters: Vec::new(), output: f32::FORMAT }.parse(target).unwrap();
            assert_eq!(module.has_unchecked_indexes, is_unchecked, "{index}");
        }
    }
}
