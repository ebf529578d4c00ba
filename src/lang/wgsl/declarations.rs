//! Finds the parameters among a module's declarations, and the attributes that make a function an entry point.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::lexer::Tokens;
use super::module::{Edit, Replacement};
use crate::access::{Handle, is_builtin_in_use};
use crate::lang::{Diagnostic, Kind, Parameter};
use crate::{Format, ImageType, Scalar};

const MOST_PARAMETERS: usize = 1024;

#[derive(Default)]
pub(super) struct Declarations<'a> {
    pub parameters: Vec<Parameter>,
    /// Those that stay in the text.
    pub kept: Vec<Declaration<'a>>,
    /// Names that would shadow a built-in which generated code calls.
    pub shadowing: FxHashSet<&'a str>,
    /// Of those that are kept.
    pub names: FxHashSet<&'a str>,
}

pub(super) struct Declaration<'a> {
    pub keyword: &'a str,
    pub name: &'a str,
    /// From its keyword to its end.
    pub tokens: Range<usize>,
}

pub(super) fn scan<'a>(tokens: &Tokens<'a>, edits: &mut Vec<Edit>) -> Result<Declarations<'a>, Diagnostic> {
    let (mut found, mut index) = (Declarations::default(), 0);
    while index < tokens.len() {
        let start = index;
        index = after_attributes(tokens, index);
        let keyword = tokens.get(index);
        let has_body = matches!(keyword, "fn" | "struct");
        let end = if has_body { tokens.skip(tokens.find(index, "{")) } else { tokens.find(index, ";") + 1 };
        let name =
            if keyword == "var" && tokens.get(index + 1) == "<" { tokens.find(index, ">") + 1 } else { index + 1 };
        if end > tokens.len() {
            return Err(tokens.error(tokens.len() - 1, "the source ends inside this declaration"));
        }
        let mut stays = has_body || matches!(keyword, "const" | "override" | "alias");
        if keyword == "var" {
            stays = variable(tokens, start..end, index, name, &mut found.parameters, edits)?;
        } else if keyword == "override" {
            if tokens.find(index, "=") >= end {
                let message = "an `override` needs a value: declare arguments as `var<uniform>`";
                return Err(tokens.text.error(tokens.span(index..end), message));
            }
            // Nothing overrides it. As a constant it is checked now, with the user's line, and not by wgpu at a launch.
            edits.push(Edit::text(tokens.span(start..name), "const"));
        } else if keyword == "fn" && (start..index).any(|at| tokens.get(at) == "compute") {
            strip_entry_attributes(tokens, start..index, edits);
        }
        if stays {
            found.kept.push(Declaration { keyword, name: tokens.get(name), tokens: index..end });
            found.names.insert(tokens.get(name));
            found.shadowing.extend(Some(tokens.get(name)).filter(|name| is_builtin_in_use(name)));
        }
        index = end;
    }
    Ok(found)
}

fn after_attributes(tokens: &Tokens<'_>, mut index: usize) -> usize {
    while tokens.get(index) == "@" {
        index += 2;
        if tokens.get(index) == "(" {
            index = tokens.skip(index);
        }
    }
    index
}

/// The generated entry point calls the user's as a plain function.
fn strip_entry_attributes(tokens: &Tokens<'_>, attributes: Range<usize>, edits: &mut Vec<Edit>) {
    let open = attributes.end + 2;
    let parameters = if tokens.get(open) == "(" { tokens.split(open, ",") } else { Vec::new() };
    let of_parameters =
        parameters.into_iter().map(|parameter| parameter.start..after_attributes(tokens, parameter.start));
    for attributes in [attributes].into_iter().chain(of_parameters).filter(|attributes| !attributes.is_empty()) {
        edits.push(Edit { span: tokens.span(attributes), with: Replacement::NothingOnceChecked });
    }
}

/// Records a variable if it is a parameter, and returns whether its declaration stays in the text.
fn variable(
    tokens: &Tokens<'_>,
    whole: Range<usize>,
    keyword: usize,
    name: usize,
    parameters: &mut Vec<Parameter>,
    edits: &mut Vec<Edit>,
) -> Result<bool, Diagnostic> {
    let space = if name > keyword + 1 { tokens.get(keyword + 2) } else { "" };
    let kind = match space {
        "" => handle_kind(tokens, name + 2..whole.end - 1)?,
        "uniform" => Kind::Uniform { bytes: 0 },
        "storage" => Kind::Storage { writable: tokens.get(keyword + 4) == "read_write", bytes: 0 },
        "immediate" => return Err(tokens.error(keyword + 2, "declare arguments as `var<uniform>`")),
        _ => return Ok(true),
    };
    if parameters.iter().any(|parameter| parameter.name == tokens.get(name)) {
        return Err(tokens.error(name, format!("`{}` is declared twice", tokens.get(name))));
    }
    if parameters.len() == MOST_PARAMETERS {
        return Err(tokens.error(name, format!("a module has at most {MOST_PARAMETERS} parameters")));
    }
    edits.push(match space {
        "" => Edit::text(tokens.span(whole), ""),
        _ => Edit { span: tokens.span(whole.start..name), with: Replacement::Declaration(parameters.len()) },
    });
    parameters.push(Parameter { name: tokens.get(name).to_owned(), kind });
    Ok(!space.is_empty())
}

fn handle_kind(tokens: &Tokens<'_>, of_type: Range<usize>) -> Result<Kind, Diagnostic> {
    let words: Vec<_> = of_type.clone().map(|index| tokens.get(index)).collect();
    let error = |message: &str| tokens.text.error(tokens.span(of_type.clone()), message);
    let (name, element) = match words[..] {
        _ if tokens.before(of_type.start) != ":" => ("", None),
        ["sampler_t"] => return Ok(Kind::Sampler),
        [name] => (name, None),
        [name, "<", ref element @ .., ">"] => (name, element_format(element)),
        _ => ("", None),
    };
    if let Some(image) = ImageType::ALL.into_iter().find(|image| image.name() == name && words.len() == 1) {
        return Ok(Kind::Handle(Handle::Image(image)));
    }
    let kind: fn(Format) -> Kind = match name {
        "buffer" => |format| Kind::Handle(Handle::Buffer(format)),
        "texture_object" => |format| Kind::Handle(Handle::Texture(format)),
        "surface_object" => |format| Kind::Handle(Handle::Surface(format)),
        "texture_reference" => Kind::Reference,
        _ => {
            return Err(error("a `var` without an address space must be a handle").with_note(
                "handles are `buffer<T>`, `texture_object<T>`, `texture_reference<T>`, `surface_object<T>`, \
                 `image2d_t` and its kin, and `sampler_t`; numbers are `var<uniform>`",
            ));
        }
    };
    let format = element.ok_or_else(|| {
        error("expected an element type").with_note("it is u8, i8, u16, i16, u32, i32, f16 or f32, or a vector of one")
    })?;
    if name != "buffer" {
        format.as_texel().map_err(|refusal| error(&refusal.to_string()))?;
    }
    Ok(kind(format))
}

fn element_format(words: &[&str]) -> Option<Format> {
    let (vector, scalar) = match *words {
        [word] if word.starts_with("vec") => {
            let (vector, suffix) = word.split_at_checked(4)?;
            (vector, [("f", "f32"), ("i", "i32"), ("u", "u32"), ("h", "f16")].iter().find(|pair| pair.0 == suffix)?.1)
        }
        [scalar] => return Some(Format { scalar: Scalar::from_name(scalar)?, channels: 1 }),
        [vector, "<", scalar, ">"] => (vector, scalar),
        _ => return None,
    };
    let channels = ["vec2", "vec3", "vec4"].iter().position(|&name| name == vector)? as u32 + 2;
    Some(Format { scalar: Scalar::from_name(scalar)?, channels })
}
