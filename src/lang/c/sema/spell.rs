//! Types as errors name them.

use super::Sema;
use super::operand::Operand;
use super::template::Argument;
use super::types::{HandleKind, Kind, Type};
use crate::lang::c::syntax::Basic;

/// A template's arguments can grow without bound, and nobody reads more than this.
const LONGEST: usize = 200;

impl Sema<'_> {
    pub fn spell(&self, ty: &Type) -> String {
        let name = match &ty.kind {
            Kind::Void => "void".into(),
            Kind::Null => "nullptr_t".into(),
            Kind::Basic(basic) => basic_name(*basic).into(),
            Kind::Vector(lane, count) => {
                format!(
                    "{}{count}",
                    Basic::LANES
                        .iter()
                        .find(|(_, known)| known.as_lane(self.is_opencl()) == *lane)
                        .map_or("bool", |known| known.0)
                )
            }
            Kind::Enum(index, _) => self.enums[*index].name.into(),
            Kind::Pointer(to) => {
                return format!("{}*{}", self.spell(to), if ty.qualifiers.is_const { " const" } else { "" });
            }
            Kind::Reference { to, is_rvalue } => format!("{}{}", self.spell(to), if *is_rvalue { "&&" } else { "&" }),
            Kind::Array(element, length) => {
                let (element, length) =
                    (self.spell(element), length.map(|length| length.to_string()).unwrap_or_default());
                let (base, inner) = element.split_at(element.find('[').unwrap_or(element.len()));
                format!("{base}[{length}]{inner}")
            }
            Kind::Record(record) => self.records[record.0].name.clone(),
            Kind::Handle(HandleKind::Texture) => format!("{}TextureObject_t", self.unit.api_prefix()),
            Kind::Handle(HandleKind::Surface) => format!("{}SurfaceObject_t", self.unit.api_prefix()),
            Kind::Handle(HandleKind::Sampler) => "sampler_t".into(),
            Kind::Handle(HandleKind::Image(image)) => image.name().into(),
            Kind::Function(_) => "function".into(),
            Kind::List => "{…}".into(),
        };
        let qualifiers = [(ty.qualifiers.is_const, "const "), (ty.qualifiers.is_volatile, "volatile ")];
        qualifiers.into_iter().filter(|&(has, _)| has).map(|(_, word)| word).chain([&*name]).collect()
    }

    pub fn spell_operands(&self, operands: &[Operand]) -> String {
        operands.iter().map(|operand| self.spell(&operand.ty.unqualified())).collect::<Vec<_>>().join(", ")
    }

    /// `name<arguments>`, or the name alone if there are none.
    pub fn spell_instance(&self, name: &str, arguments: &[Argument]) -> String {
        if arguments.is_empty() {
            return name.to_owned();
        }
        let mut list = self.spell_arguments(arguments);
        if list.len() > LONGEST {
            list = format!("{}…", &list[..list.floor_char_boundary(LONGEST)]);
        }
        format!("{name}<{list}>")
    }

    fn spell_arguments(&self, arguments: &[Argument]) -> String {
        let spelled = arguments.iter().map(|argument| match argument {
            Argument::Type(ty) => self.spell(ty),
            Argument::Integer(value) => value.to_string(),
            Argument::Template(template) => self.templates[*template][0].entry.name.to_string(),
            Argument::Function(target) => self.targets[*target].callee.name.into(),
            Argument::Pack(arguments) => self.spell_arguments(arguments),
        });
        spelled.collect::<Vec<_>>().join(", ")
    }
}

fn basic_name(basic: Basic) -> &'static str {
    match basic {
        Basic::Bool => "bool",
        Basic::Char => "char",
        Basic::SChar => "signed char",
        Basic::UChar => "unsigned char",
        Basic::Short => "short",
        Basic::UShort => "unsigned short",
        Basic::Int => "int",
        Basic::UInt => "unsigned int",
        Basic::Long => "long",
        Basic::ULong => "unsigned long",
        Basic::LongLong => "long long",
        Basic::ULongLong => "unsigned long long",
        Basic::Float => "float",
        Basic::Double => "double",
    }
}
