//! The WGSL of each pure value. Every 32-bit integer is an `i32`, and 64 bits are a `vec2u`.

use super::{Writer, identifier};
use crate::lang::ir::{Bits, Fast, Input, Op, Range, Real, Sign, Ty, Value};

impl Writer<'_, '_> {
    pub(super) fn spelled(&self, value: Value) -> String {
        self.spellings[value.index()].as_ref().expect("a value is computed before it is used").0.clone()
    }

    /// As the operand of an operator.
    pub(super) fn operand(&self, value: Value) -> String {
        let is_compound = self.spellings[value.index()].as_ref().is_some_and(|spelling| spelling.1);
        if is_compound { format!("({})", self.spelled(value)) } else { self.spelled(value) }
    }

    pub(super) fn unsigned(&self, value: Value) -> String {
        self.code
            .nodes
            .constant(value)
            .map_or_else(|| format!("u32({})", self.spelled(value)), |bits| format!("{}u", bits as u32))
    }

    /// An `Int` as the float that has its bits.
    pub(super) fn as_float(&self, word: Value) -> String {
        match (self.floats.get(&word), self.code.nodes.constant(word)) {
            (Some(float), _) => float.clone(),
            (_, Some(bits)) => float_literal(bits as u32),
            _ => format!("bitcast<f32>({})", self.spelled(word)),
        }
    }

    /// Writes a `let`, and returns its name.
    pub(super) fn define(&mut self, value: Value, expression: &str) -> String {
        let holder = self.code.nodes.holder(value).and_then(|holder| self.code.object(holder).name.as_deref());
        let name =
            holder.map_or_else(|| format!("t{}", value.0), |holder| format!("{}_{}", identifier(holder), value.0));
        self.line(format_args!("let {name} = {expression};"));
        name
    }

    fn call(&self, function: &str, operands: &[Value]) -> (String, bool) {
        (
            format!(
                "{function}({})",
                operands.iter().map(|&operand| self.spelled(operand)).collect::<Vec<_>>().join(", ")
            ),
            false,
        )
    }

    fn infix(&self, a: Value, operator: &str, b: Value) -> (String, bool) {
        (format!("{} {operator} {}", self.operand(a), self.operand(b)), true)
    }

    /// The text, and whether it needs parentheses as an operand.
    pub(super) fn expression(&mut self, value: Value) -> (String, bool) {
        let (node, (op, [a, b, c])) = (self.code.nodes.node(value), self.code.nodes.parts(value));
        let (operands, from) =
            (node.operands(), node.operands().first().map_or(node.ty, |&first| self.code.nodes.ty(first)));
        let atom = |text: String| (text, false);
        let scalar = |ty, sign, is_real: bool| match (is_real, sign, ty == Ty::Wide) {
            (true, _, is_wide) => ["f32", "f64"][usize::from(is_wide)],
            (_, Sign::Signed, is_wide) => ["i32", "i64"][usize::from(is_wide)],
            (_, Sign::Unsigned, is_wide) => ["u32", "u64"][usize::from(is_wide)],
        };
        match op {
            Op::Constant(bits) => literal(bits, node.ty),
            Op::Object(object) => atom(object.0.to_string()),
            Op::Input(input) => atom(self.input(input)),
            Op::Select => self.call("select", &[c, b, a]),
            Op::Not => match self.code.nodes.parts(a) {
                _ if self.spellings[a.index()].as_ref().is_some_and(|spelling| !spelling.1) => {
                    (format!("!{}", self.spelled(a)), true)
                }
                (Op::Equal, [first, second, _]) if self.code.nodes.ty(first) != Ty::Wide => {
                    self.infix(first, "!=", second)
                }
                (Op::Less(Sign::Signed), [first, second, _]) if self.code.nodes.ty(first) == Ty::Int => {
                    self.infix(first, ">=", second)
                }
                _ => (format!("!{}", self.operand(a)), true),
            },
            Op::And => self.infix(a, "&", b),
            Op::Or => self.infix(a, "|", b),
            Op::Xor => self.infix(a, if from == Ty::Bool { "!=" } else { "^" }, b),
            Op::Real(real) if self.tempts_the_driver(real, a, b) => {
                let hidden = |value| {
                    format!("tf_opaque{}({})", if from == Ty::Wide { "_double" } else { "" }, self.spelled(value))
                };
                let hides_first = real == Real::Divide && self.code.nodes.real(b) != Some(0.0);
                let (a, b) = if hides_first { (hidden(a), self.operand(b)) } else { (self.operand(a), hidden(b)) };
                match real {
                    _ if from == Ty::Wide => atom(format!("tf_double_{}({a}, {b})", double_function(real))),
                    Real::Divide => atom(format!("tf_divide({a}, {b})")),
                    Real::Add => (format!("{a} + {b}"), true),
                    Real::Subtract => (format!("{a} - {b}"), true),
                    _ => (format!("{a} * {b}"), true),
                }
            }
            Op::Fast(Fast::Divide) if self.code.nodes.real(b) == Some(0.0) => {
                (format!("{} / tf_opaque({})", self.operand(a), self.spelled(b)), true)
            }
            Op::Real(real) if from == Ty::Wide => {
                let operands: Vec<_> = operands.iter().map(|&operand| self.double(operand)).collect();
                atom(format!("tf_double_{}({})", double_function(real), operands.join(", ")))
            }
            Op::Real(real) => self.real(real, operands),
            Op::Fast(Fast::Divide) => self.infix(a, "/", b),
            Op::Fast(fast) => self.call(fast_function(fast), operands),
            Op::ToReal(Sign::Signed) if (from, node.ty) == (Ty::Int, Ty::Float) => self.call("f32", operands),
            Op::ToReal(Sign::Unsigned) if (from, node.ty) == (Ty::Int, Ty::Float) => {
                atom(format!("f32({})", self.unsigned(a)))
            }
            Op::ToReal(sign) => {
                self.call(&format!("tf_{}_to_{}", scalar(from, sign, false), scalar(node.ty, sign, true)), operands)
            }
            Op::ToInteger(_) if (from, node.ty) == (Ty::Float, Ty::Int) && self.is_small_natural(a) => {
                self.call("tf_small_f32_to_i32", operands)
            }
            Op::ToInteger(sign) => {
                self.call(&format!("tf_{}_to_{}", scalar(from, sign, true), scalar(node.ty, sign, false)), operands)
            }
            Op::Resize => self.call(if from == Ty::Wide { "tf_f64_to_f32" } else { "tf_f32_to_f64" }, operands),
            Op::Reinterpret if from == Ty::Int => atom(self.as_float(a)),
            Op::Reinterpret => {
                self.floats.insert(value, self.operand(a));
                self.call("bitcast<i32>", operands)
            }
            Op::FromHalf => atom(format!("tf_from_f16(vec4u({})).x", self.unsigned(a))),
            Op::ToHalf => atom(format!("i32(tf_to_f16(vec4f({})).x)", self.spelled(a))),
            Op::Extend(Sign::Signed) if !self.code.nodes.range(a).is_natural() => self.call("tf_sign_extend", operands),
            Op::Extend(_) => atom(format!("vec2u({}, 0)", self.unsigned(a))),
            Op::Pair => atom(format!("vec2u({}, {})", self.unsigned(a), self.unsigned(b))),
            Op::Low => atom(format!("i32({}.x)", self.operand(a))),
            Op::High => atom(format!("i32({}.y)", self.operand(a))),
            Op::Pointer => self.call("tf_pointer", operands),
            Op::ObjectOf => self.call("tf_object_of", operands),
            Op::OffsetOf => self.call("tf_offset_of", operands),
            Op::Call(index) => self.call(&self.context.variant.function_name(index.into()), operands),
            Op::Result(_) | Op::AddressOf => {
                unreachable!("results are named by their statements, and addresses resolved")
            }
            Op::Equal if from == Ty::Wide => atom(format!("all({})", self.infix(a, "==", b).0)),
            _ if from == Ty::Wide => self.call(&format!("tf_long_{}", long_function(op)), operands),
            _ => self.integer(op, a, b),
        }
    }

    /// A driver may fold extreme constants together, into an infinity or a zero.
    fn double(&self, value: Value) -> String {
        let is_extreme = |real: f64| real != 0.0 && !(1e-75..1e75).contains(&real.abs());
        let text = self.spelled(value);
        if self.code.nodes.real(value).is_some_and(is_extreme) { format!("tf_double({text})") } else { text }
    }

    fn is_small_natural(&self, float: Value) -> bool {
        self.code.nodes.bounds(float, 6).is_some_and(|[low, high]| 0.0 <= low && high <= 8e6)
    }

    /// Drivers take `a - a`, `a * 0`, `0 / a`, `a / 0` and `a / a` for constants, which they are not for an infinity or
    /// a NaN, and `a + 0` for `a`, which it is not for -0.
    fn tempts_the_driver(&self, real: Real, a: Value, b: Value) -> bool {
        let is_zero = |value| self.code.nodes.real(value) == Some(0.0);
        match real {
            Real::Subtract => a == b,
            Real::Add | Real::Multiply => is_zero(b),
            Real::Divide => a == b || is_zero(a) || is_zero(b),
            _ => false,
        }
    }

    fn input(&self, input: Input) -> String {
        match input {
            Input::Local(axis) => format!("local.{}", &"xyz"[axis.into()..][..1]),
            Input::Group(axis) => format!("group.{}", &"xyz"[axis.into()..][..1]),
            Input::Uniform(uniform) => self.context.uniforms[&uniform].clone(),
            Input::Parameter(index) => format!("argument{index}"),
            Input::Thread(_) | Input::Block(_) | Input::BlockSize(_) | Input::Global(_) => {
                unreachable!("a schedule has placed the threads")
            }
        }
    }

    fn integer(&self, op: Op, a: Value, b: Value) -> (String, bool) {
        let unsigned = |operator: &str| format!("{} {operator} {}", self.unsigned(a), self.unsigned(b));
        let count = || match self.code.nodes.range(b).is_within(Range::below(32)) {
            true => self.unsigned(b),
            false => format!("({} & 31u)", self.unsigned(b)),
        };
        // A literal by itself has no type, which a shift needs.
        let shifted =
            || self.code.nodes.constant(a).map_or_else(|| self.operand(a), |_| format!("i32({})", self.spelled(a)));
        let text = match op {
            Op::Add if let Some(constant @ -0x7fff_ffff..0) = self.code.nodes.constant(b) => {
                return (format!("{} - {}", self.operand(a), -constant), true);
            }
            Op::Add => return self.infix(a, "+", b),
            Op::Subtract => return self.infix(a, "-", b),
            Op::Multiply => return self.infix(a, "*", b),
            Op::Divide(Sign::Signed) => return self.infix(a, "/", b),
            Op::Remainder(Sign::Signed) => return self.infix(a, "%", b),
            Op::Equal => return self.infix(a, "==", b),
            Op::Less(Sign::Signed) => return self.infix(a, "<", b),
            Op::Less(Sign::Unsigned) => return (unsigned("<"), true),
            Op::ShiftLeft => return (format!("{} << {}", shifted(), count()), true),
            Op::ShiftRight(Sign::Signed) => return (format!("{} >> {}", shifted(), count()), true),
            Op::Abs => return self.call("abs", &[a]),
            Op::Min(Sign::Signed) => return self.call("min", &[a, b]),
            Op::Max(Sign::Signed) => return self.call("max", &[a, b]),
            Op::Divide(Sign::Unsigned) => unsigned("/"),
            Op::Remainder(Sign::Unsigned) => unsigned("%"),
            Op::ShiftRight(Sign::Unsigned) => format!("{} >> {}", self.unsigned(a), count()),
            Op::Min(Sign::Unsigned) => format!("min({})", unsigned(",")),
            Op::Max(Sign::Unsigned) => format!("max({})", unsigned(",")),
            Op::LeadingZeros => format!("countLeadingZeros({})", self.unsigned(a)),
            Op::CountOnes => format!("countOneBits({})", self.unsigned(a)),
            Op::ReverseBits => format!("reverseBits({})", self.unsigned(a)),
            Op::Extract(Bits { offset: 0, count }, Sign::Unsigned) => {
                return (format!("{} & {:#x}", self.operand(a), (1 << count) - 1), true);
            }
            Op::Extract(Bits { offset, count }, Sign::Signed) => {
                return (format!("extractBits({}, {offset}, {count})", self.spelled(a)), false);
            }
            Op::Extract(Bits { offset, count }, Sign::Unsigned) => {
                format!("extractBits({}, {offset}, {count})", self.unsigned(a))
            }
            Op::Insert(Bits { offset, count }) => {
                format!("insertBits({}, {}, {offset}, {count})", self.unsigned(a), self.unsigned(b))
            }
            _ => unreachable!("{op:?} is no operation on 32-bit integers"),
        };
        (format!("i32({text})"), false)
    }

    fn real(&self, real: Real, operands: &[Value]) -> (String, bool) {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        match real {
            Real::Add => self.infix(a, "+", b),
            Real::Subtract => self.infix(a, "-", b),
            Real::Multiply => self.infix(a, "*", b),
            Real::Equal => self.infix(a, "==", b),
            Real::Less => self.infix(a, "<", b),
            Real::LessEqual => self.infix(a, "<=", b),
            Real::Negate => (format!("-{}", self.operand(a)), true),
            Real::Divide => self.call("tf_divide", operands),
            Real::Sqrt => self.call("tf_root", operands),
            Real::MultiplyAdd => self.call("tf_fma", operands),
            Real::Rint => self.call("round", operands),
            _ => self.call(double_function(real), operands),
        }
    }
}

fn literal(bits: i64, ty: Ty) -> (String, bool) {
    let text = match ty {
        Ty::Bool => (bits == 1).to_string(),
        Ty::Int if bits == i32::MIN.into() => format!("i32({bits})"),
        Ty::Int => bits.to_string(),
        Ty::Float => float_literal(bits as u32),
        Ty::Wide => format!("vec2u({:#x}, {:#x})", bits as u32, (bits >> 32) as u32),
    };
    let is_negative = text.starts_with('-');
    (text, is_negative)
}

/// WGSL has no literal that is not finite. A driver may flush a denormal one, and fold a huge one into an infinity.
fn float_literal(bits: u32) -> String {
    let value = f32::from_bits(bits);
    if value.is_normal() && value.abs() < 2f32.powi(64) || bits == 0 {
        format!("{value:?}f")
    } else {
        format!("tf_float({bits:#x}u)")
    }
}

fn double_function(real: Real) -> &'static str {
    match real {
        Real::Add => "add",
        Real::Subtract => "sub",
        Real::Multiply => "mul",
        Real::Divide => "div",
        Real::MultiplyAdd => "fma",
        Real::Negate => "neg",
        Real::Abs => "abs",
        Real::Min => "min",
        Real::Max => "max",
        Real::Sqrt => "sqrt",
        Real::Floor => "floor",
        Real::Ceil => "ceil",
        Real::Trunc => "trunc",
        Real::Rint => "rint",
        Real::Equal => "equal",
        Real::Less => "less",
        Real::LessEqual => "less_equal",
    }
}

fn fast_function(fast: Fast) -> &'static str {
    match fast {
        Fast::Sqrt => "sqrt",
        Fast::InverseSqrt => "inverseSqrt",
        Fast::Exp2 => "exp2",
        Fast::Log2 => "log2",
        Fast::Sin => "sin",
        Fast::Cos => "cos",
        Fast::Opaque => "tf_opaque",
        Fast::Divide => unreachable!("it is an operator"),
    }
}

fn long_function(op: Op) -> String {
    let (name, sign) = match op {
        Op::Add => return "add".into(),
        Op::Subtract => return "sub".into(),
        Op::Multiply => return "mul".into(),
        Op::ShiftLeft => return "shl".into(),
        Op::Divide(sign) => ("div", sign),
        Op::Remainder(sign) => ("rem", sign),
        Op::ShiftRight(sign) => ("shr", sign),
        Op::Less(sign) => ("less", sign),
        _ => unreachable!("{op:?} is no operation on 64-bit integers"),
    };
    format!("{name}_{}", if sign == Sign::Signed { "s" } else { "u" })
}
