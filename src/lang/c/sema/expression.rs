//! Evaluates an expression, by its kind.

use std::rc::Rc;

use super::initialize::Init;
use super::lookup::{Entity, Want};
use super::operand::{Designation, Form, Operand};
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{
    Basic, BinaryOperator, CastKind, Designator, Expr, ExprKind, Initializer, Measure, Segment, TypeExpr, UnaryOperator,
};
use crate::lang::c::tokens::At;
use crate::lang::ir::{Input, ObjectId, Space, Uniform};

impl<'u> Sema<'u> {
    pub fn expression(&mut self, expression: &Expr<'u>) -> Result<Operand> {
        let operand = self.nested(expression.at, |this| this.evaluate(expression, false))?;
        self.gathered(operand, expression.at)
    }

    /// An expression that may be written to, or be bound to a reference.
    pub fn target(&mut self, expression: &Expr<'u>) -> Result<Operand> {
        self.nested(expression.at, |this| this.evaluate(expression, true))
    }

    /// Arguments, with packs expanded.
    pub fn operands(&mut self, expressions: &[Expr<'u>]) -> Result<Vec<Operand>> {
        let mut operands = Vec::with_capacity(expressions.len());
        for expression in expressions {
            let argument = |this: &mut Self, expression: &Expr<'u>| {
                this.target(expression).and_then(|operand| this.gathered(operand, expression.at))
            };
            match &expression.kind {
                ExprKind::Expansion(pattern) if self.is_empty_pack(pattern)? => {}
                ExprKind::Expansion(pattern) => {
                    operands.extend(self.expand(expression.at, |this| argument(this, pattern))?)
                }
                _ => operands.push(argument(self, expression)?),
            }
        }
        Ok(operands)
    }

    /// Found out apart, since a pattern that meets an empty pack is given up halfway.
    fn is_empty_pack(&mut self, pattern: &Expr<'u>) -> Result<bool> {
        Ok(self.apart(true, |this| this.expand(pattern.at, |this| this.expression(pattern)))?.is_empty())
    }

    fn evaluate(&mut self, Expr { at, kind }: &Expr<'u>, is_target: bool) -> Result<Operand> {
        let at = *at;
        self.arrive(at);
        match kind {
            &ExprKind::Integer(value, basic) => Ok(self.integer(basic, value.cast_signed())),
            &ExprKind::Real(value, basic) => {
                let basic =
                    if self.unit.has_float_literals() && self.frames.last().is_none_or(|frame| !frame.is_built_in) {
                        Basic::Float
                    } else {
                        basic
                    };
                Ok(Operand::value(basic, self.b.real(basic.ty(), value)))
            }
            ExprKind::String(bytes) => Ok(self.string(bytes)),
            ExprKind::Null => Ok(Operand::value(Kind::Null, self.b.pointer_to(ObjectId::NULL))),
            ExprKind::This => {
                let this = self.this(at)?;
                Ok(Operand::value(this.ty.pointer(), self.address(&this, at)?))
            }
            ExprKind::Name(name)
                if matches!(name.segments[0].text, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") =>
            {
                Ok(self.string(self.frames.last().map_or("", |frame| frame.callee.name).as_bytes()))
            }
            ExprKind::Name(name) => {
                let entity = self.entity(name, Want::Anything)?;
                self.operand_of(entity, name.last())
            }
            ExprKind::Unary(operator, inner) => self.target(inner).and_then(|inner| self.unary(*operator, &inner, at)),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, at),
            ExprKind::Assign(operator, left, right) => self.assignment(*operator, left, right, at),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional([condition, then, otherwise], is_target, at)
            }
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, at),
            ExprKind::Index(base, index) => self.index(base, index, at),
            ExprKind::Member(object, name) => match (&object.kind, &name.segments[..]) {
                (ExprKind::Name(vector), [lane])
                    if let Some(axis) = ["x", "y", "z"].iter().position(|&axis| axis == lane.text)
                        && let Some(Entity::Abstract(_)) = self.find_name(vector, Want::Anything)? =>
                {
                    self.position(&vector.segments[0], axis as u8)
                }
                _ => {
                    let object = if is_target { self.target(object) } else { self.expression(object) }?;
                    self.member(&object, name)
                }
            },
            ExprKind::Cast(kind, written, inner) => {
                let (operand, ty) = (self.expression(inner)?, self.resolve_type(written)?);
                let ty = self.with_length(ty, Init::Copy(&operand), at)?;
                self.cast(&operand, &ty, *kind, at)
            }
            ExprKind::Construct(ty, initializer) => self.construction(ty, initializer, at),
            ExprKind::List(items) => self.list(items),
            ExprKind::Measure(measure, ty) => {
                let ty = self.resolve_type(ty)?;
                let size = self.size_of(ty.without_reference(), at)?;
                Ok(match measure {
                    Measure::Size => self.integer(Basic::ULong, size.bytes.into()),
                    Measure::Alignment => self.integer(Basic::ULong, size.alignment.into()),
                    Measure::Lanes => self.integer(
                        Basic::Int,
                        ty.without_reference().vector().map_or(1, |(_, count)| count.next_power_of_two()).into(),
                    ),
                })
            }
            ExprKind::PackLength(name) => match self.find(name, Want::Anything)? {
                Some(Entity::Pack(elements, _)) => Ok(self.integer(Basic::ULong, elements.len() as i64)),
                _ => Err(at.error(format!("`{name}` is no pack"))),
            },
            ExprKind::Expansion(_) => Err(at.error("unexpected `...`")),
            ExprKind::Fold(operator, left, right) => self.fold(*operator, left.as_deref(), right.as_deref(), at),
            ExprKind::Lambda(lambda) => self.lambda(lambda, at),
            ExprKind::Statements(statements) => self.statement_expression(*statements),
        }
    }

    fn string(&mut self, bytes: &[u8]) -> Operand {
        let (length, bytes) = (bytes.len() as u32 + 1, bytes.iter().copied().chain([0]).collect());
        let object = self.b.add_object(Some("text".into()), Space::Table(bytes), length);
        self.at_start_of(object, Type::from(Basic::Char).constant().array(Some(length)))
    }

    pub fn this(&self, at: At<'u>) -> Result<Operand> {
        self.frames.last().and_then(|frame| frame.this.clone()).ok_or_else(|| at.error("there is no `this` here"))
    }

    pub fn operand_of(&mut self, entity: Entity<'u>, name: &Segment<'u>) -> Result<Operand> {
        let at = name.at;
        match entity {
            Entity::Local(operand, _) => Ok(operand),
            Entity::Global(ty, object) => Ok(self.at_start_of(object, ty)),
            Entity::Constant(ty, bits) => {
                let value = self.b.constant(ty.scalar().expect("a constant is a scalar"), bits);
                Ok(Operand::value(ty, value))
            }
            Entity::Handle(ty, object) => Ok(Operand::value(ty.unqualified(), self.b.pointer_to(object))),
            Entity::Field(owner) => {
                let this = self.this(at).or_else(|error| {
                    self.is_unevaluated
                        .then(|| self.placeholder(&Type::from(Kind::Record(owner)).reference(false)))
                        .ok_or(error)
                })?;
                self.field_of(&this, owner, name.text, at)
            }
            Entity::Functions(functions) => self.named_function(&functions, name),
            Entity::Abstract(_) => {
                let lanes = (0..3).map(|axis| self.position(name, axis)).collect::<Result<Vec<_>>>()?;
                self.vector_of(&Kind::Vector(Basic::UInt, 3).into(), &lanes, at)
            }
            _ => Err(at.error(format!("`{}` is no value", name.text))),
        }
    }

    fn position(&mut self, name: &Segment<'u>, axis: u8) -> Result<Operand> {
        let input = match name.text {
            "threadIdx" => Input::Thread(axis),
            "blockIdx" => Input::Block(axis),
            "blockDim" => Input::BlockSize(axis),
            "gridDim" => Input::Uniform(Uniform::GridSize(axis)),
            other => return Err(name.at.error(format!("`{other}` has no value here"))),
        };
        Ok(Operand::value(Basic::UInt, self.b.position(input)))
    }

    fn construction(&mut self, ty: &TypeExpr<'u>, initializer: &Initializer<'u>, at: At<'u>) -> Result<Operand> {
        let (ty, operands) = (self.resolve_type(ty)?, self.initializer_operands(initializer)?);
        match (Init::of(Some(initializer), &operands), &operands[..]) {
            (Init::Direct(_), []) if ty.is_void() => Ok(Operand::void()),
            (Init::Direct(_), [only]) if ty.vector().is_none() => self.cast(only, &ty, CastKind::Plain, at),
            (init, _) => self.construct(&ty.unqualified(), init, at),
        }
    }

    pub fn initializer_operands(&mut self, initializer: &Initializer<'u>) -> Result<Vec<Operand>> {
        match initializer {
            Initializer::Copy(value) | Initializer::Braces(value) => self.operands(std::slice::from_ref(value)),
            Initializer::Parentheses(values) => self.operands(values),
        }
    }

    fn list(&mut self, written: &[(Vec<Designator<'u>>, Expr<'u>)]) -> Result<Operand> {
        let mut items = Vec::with_capacity(written.len());
        let last_writer = written.iter().rposition(|(_, value)| writes(value)).unwrap_or(0);
        for (index, (designators, value)) in written.iter().enumerate() {
            let path = designators.iter().map(|designator| match designator {
                Designator::Field(name) => Ok(Designation::Field((*name).into())),
                Designator::Index(index) => self
                    .constant_integer(index)
                    .map(|index| Designation::Index(u32::try_from(index).unwrap_or(u32::MAX))),
            });
            let path = path.collect::<Result<Vec<_>>>()?;
            for operand in self.operands(std::slice::from_ref(value))? {
                // The items are evaluated in order, so a scalar is read before a later one changes it.
                let is_read = index < last_writer && operand.ty.scalar().is_some();
                items.push((path.clone(), if is_read { self.rvalue(&operand, value.at)? } else { operand }));
            }
        }
        Ok(Operand { ty: Kind::List.into(), form: Form::List(Rc::from(items)) })
    }

    fn fold(
        &mut self,
        operator: BinaryOperator,
        left: Option<&Expr<'u>>,
        right: Option<&Expr<'u>>,
        at: At<'u>,
    ) -> Result<Operand> {
        let mut lengths = [left, right].map(|side| {
            side.map(|side| self.apart(true, |this| this.expand(at, |this| this.expression(side)).map(|all| all.len())))
        });
        let is_from_right = matches!(lengths[0], Some(Ok(_)));
        let (pattern, initial) = if is_from_right { (left, right) } else { (right, left) };
        let (Some(pattern), Some(length)) = (pattern, lengths[usize::from(!is_from_right)].take()) else {
            return Err(at.error("a fold needs a pack"));
        };
        let mut terms: Vec<_> = (0..length?).map(|index| (pattern, Some(index))).collect();
        terms.splice(
            if is_from_right { terms.len()..terms.len() } else { 0..0 },
            initial.map(|initial| (initial, None)),
        );
        match operator {
            _ if !terms.is_empty() => self.folded(operator, &terms, is_from_right, at),
            BinaryOperator::And | BinaryOperator::Or => {
                Ok(self.integer(Basic::Bool, (operator == BinaryOperator::And).into()))
            }
            BinaryOperator::Comma => Ok(Operand::void()),
            _ => Err(at.error("this fold has no value for an empty pack")),
        }
    }

    fn folded(
        &mut self,
        operator: BinaryOperator,
        terms: &[(&Expr<'u>, Option<usize>)],
        is_from_right: bool,
        at: At<'u>,
    ) -> Result<Operand> {
        if let &[(term, index)] = terms {
            return self.at_element(index, |this| this.expression(term));
        }
        let (first, rest) = terms.split_at(if is_from_right { 1 } else { terms.len() - 1 });
        let first = self.nested(at, |this| this.folded(operator, first, is_from_right, at))?;
        self.binary_with(
            operator,
            first,
            |this| this.nested(at, |this| this.folded(operator, rest, is_from_right, at)),
            at,
        )
    }
}

/// Whether it plainly assigns, increments or decrements.
fn writes(expression: &Expr<'_>) -> bool {
    use UnaryOperator::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
    match &expression.kind {
        ExprKind::Assign(..) | ExprKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement, _) => true,
        ExprKind::Unary(_, inner) | ExprKind::Cast(_, _, inner) | ExprKind::Member(inner, _) => writes(inner),
        ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => writes(left) || writes(right),
        ExprKind::Call(_, arguments) => arguments.iter().any(writes),
        ExprKind::List(items) => items.iter().any(|(_, item)| writes(item)),
        _ => false,
    }
}
