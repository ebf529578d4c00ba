//! The pure functions of the built-in headers that stay functions, and are not inlined.

use std::rc::Rc;

use super::callee::Callee;
use super::operand::Operand;
use super::types::Type;
use super::{Result, Sema};
use crate::lang::c::Function;
use crate::lang::c::tokens::At;
use crate::lang::ir::{Builder, Input, Op, Range, Value};

impl<'u> Sema<'u> {
    pub fn call_outlined(&mut self, callee: &Rc<Callee<'u>>, parameters: &[Operand], at: At<'u>) -> Result<Operand> {
        if parameters.iter().all(|parameter| self.is_constant(parameter, at)) {
            let runs_loops = std::mem::replace(&mut self.runs_loops, true);
            let result = self.inline(callee, callee.scope, None, parameters.to_vec(), at);
            self.runs_loops = runs_loops;
            return result;
        }
        let ty = callee.result.clone().expect("an outlined function spells its result");
        let index = match self.functions.iter().position(|function| function.token == callee.at.index) {
            Some(index) => index,
            None => {
                let (caller, runs_loops) =
                    (std::mem::replace(&mut self.b, Builder::new()), std::mem::take(&mut self.runs_loops));
                let result = self.outline(callee, at);
                let builder = std::mem::replace(&mut self.b, caller);
                self.runs_loops = runs_loops;
                let parameters = callee.parameters.iter().filter_map(Type::scalar).collect();
                self.functions.push(Function {
                    name: callee.name.into(),
                    token: callee.at.index,
                    parameters,
                    code: builder.finish(Some(result?)).pruned(),
                });
                self.functions.len() - 1
            }
        };
        let values = parameters.iter().map(|parameter| self.load(parameter, at)).collect::<Result<Vec<_>>>()?;
        let result =
            self.b.op(Op::Call(index as u16), ty.scalar().expect("an outlined function returns a scalar"), &values);
        Ok(Operand::value(ty, result))
    }

    fn outline(&mut self, callee: &Rc<Callee<'u>>, at: At<'u>) -> Result<Value> {
        let mut parameters = Vec::new();
        for (index, (ty, written)) in (0..).zip(callee.parameters.iter().zip(&callee.ty.parameters)) {
            let scalar = ty.scalar().expect("an outlined function takes scalars");
            let value = self.b.input(Input::Parameter(index), scalar, Range::all(scalar));
            parameters.push(self.pass(
                written.name.unwrap_or("argument"),
                &Operand::value(ty.unqualified(), value),
                ty,
                at,
            )?);
        }
        let result = self.inline(callee, callee.scope, None, parameters, at)?;
        self.load(&result, at)
    }
}
