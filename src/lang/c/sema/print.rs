//! `printf` and failed assertions. Their texts stay on the host, and the shader passes a number.

use super::operand::Operand;
use super::types::Type;
use super::{Result, Sema};
use crate::access::{Message, Printed};
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;
use crate::lang::ir::{Action, Op, Value};

/// Each `?:` between strings in one call doubles them.
const MOST_MESSAGES: usize = 1024;

impl<'u> Sema<'u> {
    fn message(&mut self, message: Message, at: At<'u>) -> Result<u32> {
        let index = self.messages.iter().position(|known| *known == message).unwrap_or_else(|| {
            self.messages.push(message);
            self.messages.len() - 1
        });
        if index >= MOST_MESSAGES {
            return Err(at.error(format!("`printf` and `assert` have over {MOST_MESSAGES} different texts")));
        }
        Ok(index as u32)
    }

    /// The parts of a string that is `condition ? first : second`.
    fn chosen_text(&mut self, operand: &Operand, at: At<'u>) -> Result<Option<(Value, [Operand; 2])>> {
        if operand.ty.pointee().and_then(Type::number) != Some(Basic::Char) {
            return Ok(None);
        }
        let pointer = self.load(operand, at)?;
        let (object, offset) = self.b.split_pointer(pointer);
        let (Op::Select, [holds, first, second]) = self.b.nodes.parts(object) else { return Ok(None) };
        let texts = [first, second].map(|object| Operand::value(operand.ty.clone(), self.b.pointer(object, offset)));
        Ok(Some((holds, texts)))
    }

    pub fn print(&mut self, operands: &[Operand], at: At<'u>) -> Result<Operand> {
        for (index, operand) in operands.iter().enumerate() {
            if let Some((holds, texts)) = self.chosen_text(operand, at)? {
                let [first, second] = texts.map(|text| [&operands[..index], &[text], &operands[index + 1..]].concat());
                let mut branch = self.b.begin_if(holds);
                self.nested(at, |this| this.print(&first, at))?;
                self.b.begin_else(&mut branch);
                let result = self.nested(at, |this| this.print(&second, at))?;
                self.b.end_if(branch);
                return Ok(result);
            }
        }
        let (format, rest) = operands.split_first().ok_or_else(|| at.error("`printf` needs a format"))?;
        let format = self.rvalue(format, at).and_then(|format| self.text(&format, at))?;
        let (mut arguments, mut words) = (Vec::new(), Vec::new());
        for operand in rest {
            for lane in self.lanes(operand, at)? {
                let lane = self.without_class(&lane, at).and_then(|lane| self.rvalue(&lane, at))?;
                if let Ok(text) = self.text(&lane, at) {
                    arguments.push(Printed::Text(text));
                    continue;
                }
                let value = self.load(&lane, at)?;
                let value = if lane.ty.is_address() { self.numeric_address(value) } else { value };
                words.extend(self.b.words(value));
                arguments.push(match lane.ty.number().map(Basic::plain) {
                    Some(Basic::Float) => Printed::Float,
                    Some(Basic::Double) => Printed::Double,
                    Some(Basic::Long | Basic::ULong) | None => Printed::Long,
                    Some(_) => Printed::Int,
                });
            }
        }
        let message = self.message(Message::Print { format, arguments }, at)?;
        self.b.effect(Action::Print(message), &words, &[]);
        Ok(self.integer(Basic::Int, if self.is_opencl() { 0 } else { rest.len() as i64 }))
    }

    /// Fails the launch, and ends the thread.
    pub fn fail(&mut self, text: &[u8], at: At<'u>) -> Result<Operand> {
        let (text, place) = (String::from_utf8_lossy(text).into_owned(), self.unit.line_of(self.b.site));
        let (message, offset) = (self.message(Message::Failure { text, place }, at)?, self.b.wide(0));
        self.b.report(message, offset);
        if let Some(kernel) = self.frames.first() {
            self.b.break_to(kernel.exit);
        }
        Ok(Operand::void())
    }
}
