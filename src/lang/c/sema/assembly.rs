//! The inline PTX that libraries use for what C++ lacks: one instruction, as a call of a built-in function.

use super::lookup::ScopeId;
use super::operand::Operand;
use super::overload::Call;
use super::template::Argument;
use super::{Result, Sema};
use crate::lang::c::syntax::{Basic, CastKind, ExprKind};
use crate::lang::c::tokens::{At, Cursor, TokenKind};

const FEATURE: &str = "inline assembly, other than one `cvt`, `mov` or `vabsdiff4` of PTX";

/// In the order of `__tf::ptx_rounding`.
const ROUNDINGS: [&str; 5] = ["", "rni", "rzi", "rmi", "rpi"];

/// `"constraint"(expression)`
struct Binding<'u> {
    constraint: String,
    expression: Cursor<'u>,
}

impl<'u> Sema<'u> {
    /// `tokens` are those after `asm`.
    pub fn assembly(&mut self, mut tokens: Cursor<'u>, at: At<'u>) -> Result<()> {
        tokens.until("(");
        let mut inside = tokens.brackets("(")?;
        let text = self.literal_text(inside.until_any(&[":", "::"]))?;
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '{' | '}' | ';')).replace("%%", "%");
        // Such a statement only holds the compiler back.
        if text.is_empty() {
            return Ok(());
        }
        let (outputs, inputs) = (self.bindings(&mut inside)?, self.bindings(&mut inside)?);
        let words: Vec<_> = text.split(|c: char| c.is_whitespace() || c == ',').filter(|it| !it.is_empty()).collect();
        let result = match (&words[..], &outputs[..], &inputs[..]) {
            _ if self.is_opencl() => None,
            (["mov.u32" | "mov.b32" | "mov.s32", "%0", register], [_], []) => self.special_register(register, at)?,
            ([opcode, "%0", "%1"], [_], [input]) => self.instruction(opcode, input, at)?,
            (["vabsdiff4.u32.u32.u32.add", "%0", "%1", "%2", "%3"], [_], [_, _, _]) => {
                let operands = inputs.iter().map(|input| self.bound_operand(input)).collect::<Result<Vec<_>>>()?;
                self.call_built_in("__tf_ptx_vabsdiff4_add", Call::new(at, &operands))?
            }
            _ => None,
        };
        let register = outputs.first().and_then(|output| register_type(output.constraint.strip_prefix(['=', '+'])?));
        let (result, register) = result.zip(register).ok_or_else(|| at.unsupported(FEATURE))?;
        let target = self.bound_operand(&outputs[0])?;
        let result = self.reread(&result, register, at)?;
        let result = self.reread(&result, target.ty.number().ok_or_else(|| at.unsupported(FEATURE))?, at)?;
        self.assign(&target, &result, at).map(drop)
    }

    fn literal_text(&mut self, tokens: Cursor<'u>) -> Result<String> {
        match self.parse_all(tokens, |parser| parser.assignment())?.kind {
            ExprKind::String(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            _ => Err(tokens.expected("a string")),
        }
    }

    /// The list after the next `:`.
    fn bindings(&mut self, tokens: &mut Cursor<'u>) -> Result<Vec<Binding<'u>>> {
        let (mut bindings, mut has_more) = (Vec::new(), tokens.eat(":"));
        while has_more && tokens.kind() == TokenKind::String {
            let constraint = self.literal_text(tokens.until("("))?;
            bindings.push(Binding { constraint, expression: tokens.brackets("(")? });
            has_more = tokens.eat(",");
        }
        Ok(bindings)
    }

    fn bound_operand(&mut self, binding: &Binding<'u>) -> Result<Operand> {
        self.parse_all(binding.expression, |parser| parser.expression()).and_then(|written| self.target(&written))
    }

    fn special_register(&mut self, register: &str, at: At<'u>) -> Result<Option<Operand>> {
        let function = match register {
            "%laneid" => "__lane_id",
            "%lanemask_eq" => "__lanemask_eq",
            "%lanemask_lt" => "__lanemask_lt",
            "%lanemask_le" => "__lanemask_le",
            "%lanemask_gt" => "__lanemask_gt",
            "%lanemask_ge" => "__lanemask_ge",
            _ => return Ok(None),
        };
        self.call_built_in(function, Call::new(at, &[]))
    }

    fn instruction(&mut self, opcode: &str, input: &Binding<'u>, at: At<'u>) -> Result<Option<Operand>> {
        let parts: Vec<_> = opcode.split('.').collect();
        let (modifiers, to, from) = match &parts[..] {
            ["mov", ty] => (&[][..], ty, ty),
            ["cvt", modifiers @ .., to, from] => (modifiers, to, from),
            _ => return Ok(None),
        };
        let (Some(to), Some(from), Some(register)) = (ptx_type(to), ptx_type(from), register_type(&input.constraint))
        else {
            return Ok(None);
        };
        let (mut rounding, mut saturates) = (0, false);
        for &modifier in modifiers {
            match (modifier, ROUNDINGS.iter().position(|&known| known == modifier)) {
                ("sat", _) => saturates = true,
                ("rn", _) if to.is_real() => {}
                (_, Some(index)) if from.is_real() => rounding = index as i64,
                _ => return Ok(None),
            }
        }
        let operand = self.bound_operand(input)?;
        if operand.ty.number().is_none() {
            return Ok(None);
        }
        let operand = self.reread(&operand, register, at)?;
        let operands = [self.reread(&operand, from, at)?];
        let arguments = [Argument::Type(to.into()), Argument::Integer(rounding), Argument::Integer(saturates.into())];
        self.call_built_in("__tf_ptx_cvt", Call { template_arguments: Some(&arguments), ..Call::new(at, &operands) })
    }

    /// Not a function of the user's that has the same name, and may well hold this very statement.
    fn call_built_in(&mut self, name: &'u str, call: Call<'_, 'u>) -> Result<Option<Operand>> {
        let entries = self.entries(ScopeId::GLOBAL, name);
        let functions: Vec<_> = entries.filter(|declared| self.at(declared.entry.at).is_built_in()).collect();
        self.call_best(&functions, call).map(Some)
    }

    /// A register has bits and no type: integers are cut or extended, and floats are not converted to or from them.
    fn reread(&mut self, operand: &Operand, to: Basic, at: At<'u>) -> Result<Operand> {
        match operand.ty.number().is_some_and(Basic::is_real) || to.is_real() {
            true => self.bit_cast(operand, &to.into(), at),
            false => self.cast(operand, &to.into(), CastKind::Plain, at),
        }
    }
}

fn register_type(constraint: &str) -> Option<Basic> {
    Some(match constraint {
        "h" => Basic::UShort,
        "r" => Basic::UInt,
        "l" => Basic::ULong,
        "f" => Basic::Float,
        "d" => Basic::Double,
        _ => return None,
    })
}

fn ptx_type(name: &str) -> Option<Basic> {
    Some(match name {
        "s8" => Basic::SChar,
        "u8" => Basic::UChar,
        "s16" => Basic::Short,
        "u16" | "b16" => Basic::UShort,
        "s32" => Basic::Int,
        "u32" | "b32" => Basic::UInt,
        "s64" => Basic::Long,
        "u64" | "b64" => Basic::ULong,
        "f32" => Basic::Float,
        "f64" => Basic::Double,
        _ => return None,
    })
}
