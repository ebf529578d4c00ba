//! Algebra on integers, conditions and pointers. Each rule gives the same bits for all operands.

use super::{Bits, Builder, Node, ObjectId, Op, Range, Sign, Ty, Value};

impl Builder {
    /// Something simpler that equals `node`, whose constant operand, if it is commutative, is the second.
    pub(super) fn simplified(&mut self, node: Node) -> Option<Value> {
        let a = *node.operands().first()?;
        let b = node.operands().get(1).copied().unwrap_or(a);
        match node.op {
            Op::Select => self.simplified_select(a, b, node.operands()[2]),
            Op::Real(_) | Op::Fast(_) | Op::Resize | Op::ToReal(_) | Op::ToInteger(_) => self.simplified_real(node),
            Op::Extract(bits, sign) => self.simplified_extract(a, bits, sign),
            Op::Insert(bits) => self.simplified_insert(a, b, bits),
            op if node.operands().len() == 1 => self.simplified_unary(op, a),
            Op::Pair => self.simplified_pair(a, b),
            Op::Pointer => match (self.nodes.parts(a), self.nodes.parts(b)) {
                ((Op::ObjectOf, [pointer, ..]), (Op::OffsetOf, [same, ..])) if pointer == same => Some(pointer),
                _ => None,
            },
            Op::Call(_) => None,
            op => {
                self.with_identity(op, a, b).or_else(|| self.narrowed(op, a, b)).or_else(|| self.reassociated(op, a, b))
            }
        }
    }

    fn with_identity(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (ty, left, right) = (self.nodes.ty(a), self.nodes.range(a), self.nodes.range(b));
        let (all_ones, are_natural) = (if ty == Ty::Bool { 1 } else { -1 }, left.is_natural() && right.is_natural());
        let width = if ty == Ty::Wide { 64 } else { 32 };
        Some(match (op, self.nodes.constant(b)) {
            (Op::Add | Op::Or | Op::Xor | Op::ShiftRight(_), Some(0)) | (Op::Multiply | Op::Divide(_), Some(1)) => a,
            (Op::And, Some(mask)) if mask == all_ones => a,
            (Op::And, Some(mask)) if mask & mask.wrapping_add(1) == 0 && left.is_within(Range::new(0, mask)) => a,
            (Op::Or, Some(mask)) if mask == all_ones => b,
            (Op::Multiply | Op::And, Some(0)) => b,
            (Op::Xor, Some(1)) if ty == Ty::Bool => self.not(a),
            (Op::Subtract, Some(constant)) => self.with_constant(Op::Add, a, constant.wrapping_neg()),
            (Op::ShiftLeft, Some(count)) => self.with_constant(Op::Multiply, a, 1 << (count & (width - 1))),
            (Op::ShiftRight(_), Some(count)) if count & (width - 1) != count => {
                let count = self.int(count & (width - 1));
                self.binary(op, a, count)
            }
            (Op::ShiftRight(sign), Some(count @ 32..)) if left.low >> 32 != left.high >> 32 => {
                let high = self.high(a);
                let shifted = self.with_constant(op, high, count - 32);
                self.extend(shifted, sign)
            }
            (Op::Divide(_), Some(0)) => a,
            (Op::Remainder(_), Some(0)) | (Op::Remainder(Sign::Signed), Some(-1)) => self.constant(ty, 0),
            (Op::Divide(Sign::Signed), Some(-1)) => self.with_constant(Op::Multiply, a, -1),
            (Op::Divide(_), Some(divisor)) if let Some([quotient, _]) = self.divided_by_terms(a, divisor) => quotient,
            (Op::Remainder(_), Some(divisor)) if let Some([_, rest]) = self.divided_by_terms(a, divisor) => rest,
            (Op::And, Some(mask @ 1..256))
                if mask & (mask + 1) == 0
                    && let Some([_, rest]) = self.divided_by_terms(a, mask + 1) =>
            {
                rest
            }
            (Op::Divide(Sign::Signed), _) if are_natural => self.binary(Op::Divide(Sign::Unsigned), a, b),
            (Op::Remainder(Sign::Signed), _) if are_natural => self.binary(Op::Remainder(Sign::Unsigned), a, b),
            (Op::Remainder(_), _) if are_natural && left.high < right.low => a,
            (Op::Divide(Sign::Unsigned), Some(divisor)) if ty == Ty::Wide && divisor.count_ones() == 1 => {
                let count = self.int(divisor.trailing_zeros().into());
                self.binary(Op::ShiftRight(Sign::Unsigned), a, count)
            }
            (Op::Remainder(Sign::Unsigned), Some(divisor)) if ty == Ty::Wide && divisor.count_ones() == 1 => {
                self.with_constant(Op::And, a, divisor.wrapping_sub(1))
            }
            (Op::And | Op::Or | Op::Min(_) | Op::Max(_), _) if a == b => a,
            (Op::Subtract | Op::Xor, _) if a == b => self.constant(ty, 0),
            (Op::Equal | Op::Less(_), _) if a == b => self.boolean(op == Op::Equal),
            (Op::Equal, _)
                if [a, b]
                    .iter()
                    .all(|&side| self.nodes.object(side).is_some_and(|id| !self.objects[id.index()].may_be_null)) =>
            {
                self.boolean(false)
            }
            (Op::Equal, Some(constant @ (0 | 1))) if let Some(condition) = self.as_condition(a) => {
                if constant == 1 {
                    condition
                } else {
                    self.not(condition)
                }
            }
            (Op::Less(Sign::Unsigned), _) if are_natural => self.binary(Op::Less(Sign::Signed), a, b),
            (Op::Min(sign) | Op::Max(sign), _) if sign == Sign::Signed || are_natural => {
                let (lower, higher) = match () {
                    () if left.high <= right.low => (a, b),
                    () if right.high <= left.low => (b, a),
                    () => return None,
                };
                if matches!(op, Op::Min(_)) { lower } else { higher }
            }
            _ => return None,
        })
    }

    /// The same in 32 bits, where the operands and the result fit.
    fn narrowed(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let (left, right, int) = (self.nodes.range(a), self.nodes.range(b), Range::all(Ty::Int));
        let are_within = |range| left.is_within(range) && right.is_within(range);
        let (op, sign) = match op {
            _ if self.nodes.ty(a) != Ty::Wide => return None,
            Op::Add | Op::Subtract | Op::Multiply => {
                Range::exact(op, Ty::Int, left, right).map(|_| (op, Sign::Signed))?
            }
            Op::ShiftRight(_) if left.is_within(Range::NATURAL) && right.is_within(Range::below(32)) => {
                (op, Sign::Signed)
            }
            Op::And if right.is_within(Range::NATURAL) => (op, Sign::Signed),
            Op::And | Op::Or | Op::Xor | Op::Equal | Op::Less(_) if are_within(int) => (op, Sign::Signed),
            Op::Divide(Sign::Signed) | Op::Remainder(Sign::Signed) if are_within(int) && right.is_natural() => {
                (op, Sign::Signed)
            }
            _ if !are_within(Range::of_bits(32, Sign::Unsigned)) => return None,
            Op::And | Op::Or | Op::Xor | Op::Equal | Op::Divide(Sign::Unsigned) | Op::Remainder(Sign::Unsigned) => {
                (op, Sign::Unsigned)
            }
            Op::Less(_) => (Op::Less(Sign::Unsigned), Sign::Unsigned),
            _ => return None,
        };
        let (a, b) = (self.low(a), if self.nodes.ty(b) == Ty::Wide { self.low(b) } else { b });
        let result = self.binary(op, a, b);
        Some(if self.nodes.ty(result) == Ty::Bool { result } else { self.extend(result, sign) })
    }

    /// Constants move outwards and merge, so that neighbouring indexes share all the rest.
    fn reassociated(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let offset = |this: &Self, value| match this.nodes.parts(value) {
            (Op::Add, [base, constant, _]) => this.nodes.constant(constant).map(|constant| (base, constant)),
            _ => None,
        };
        let (inner, [base, factor, _]) = self.nodes.parts(a);
        match (op, self.nodes.constant(b)) {
            (Op::Add | Op::Multiply | Op::And | Op::Or | Op::Xor, Some(_))
                if inner == op && self.nodes.constant(factor).is_some() =>
            {
                let merged = self.binary(op, factor, b);
                Some(self.binary(op, base, merged))
            }
            (Op::Multiply, Some(by)) => {
                let (base, constant) = offset(self, a)?;
                let product = self.binary(op, base, b);
                Some(self.with_constant(Op::Add, product, constant.wrapping_mul(by)))
            }
            (Op::Less(Sign::Signed), None) => {
                let [(first, low), (second, high)] = [a, b].map(|side| offset(self, side).unwrap_or((side, 0)));
                let is_exact = |added| {
                    Range::exact(Op::Add, self.nodes.ty(a), self.nodes.range(first), Range::new(added, added)).is_some()
                };
                (first == second && is_exact(low) && is_exact(high)).then(|| self.boolean(low < high))
            }
            (Op::Add | Op::Subtract, None) => {
                let sign = if op == Op::Add { 1 } else { -1 };
                let (left, right) = (offset(self, a), offset(self, b));
                if left.is_none() && right.is_none() {
                    return self.cancelled(a, b, sign);
                }
                let ((a, first), (b, second)) = (left.unwrap_or((a, 0)), right.unwrap_or((b, 0)));
                let rest = self.binary(op, a, b);
                Some(self.with_constant(Op::Add, rest, first.wrapping_add(second.wrapping_mul(sign))))
            }
            _ => None,
        }
    }

    fn simplified_unary(&mut self, op: Op, a: Value) -> Option<Value> {
        let (inner, [first, second, third]) = self.nodes.parts(a);
        Some(match (op, inner) {
            (Op::Not, Op::Not) | (Op::Reinterpret, Op::Reinterpret) => first,
            (Op::Low, Op::Pair | Op::Extend(_)) | (Op::ObjectOf, Op::Pointer) => first,
            (Op::High, Op::Pair) | (Op::OffsetOf, Op::Pointer) => second,
            (Op::Low, Op::Pointer) => self.low(second),
            // The depth is bounded by only looking through one operation.
            (Op::Low, Op::Add | Op::Subtract | Op::Multiply | Op::And | Op::Or | Op::Xor) => {
                let (first, second) = (self.shallow_low(first), self.shallow_low(second));
                self.binary(inner, first, second)
            }
            (Op::Extend(Sign::Unsigned), _) if self.nodes.range(a).is_natural() => self.extend(a, Sign::Signed),
            (Op::ObjectOf, Op::Constant(bits)) if bits >> 43 == 0 => self.object(ObjectId::NULL),
            (Op::OffsetOf, Op::Constant(bits)) if bits >> 43 == 0 => a,
            (Op::ObjectOf | Op::OffsetOf, Op::Select) if self.nodes.op(second) == Op::Pointer => {
                let ty = if op == Op::ObjectOf { Ty::Int } else { Ty::Wide };
                let (then, otherwise) = (self.op(op, ty, &[second]), self.op(op, ty, &[third]));
                self.select(first, then, otherwise)
            }
            (Op::AddressOf, Op::Object(object)) => self.address_of(object),
            _ => return None,
        })
    }

    fn simplified_pair(&mut self, low: Value, high: Value) -> Option<Value> {
        match self.nodes.parts(high) {
            (Op::High, [whole, ..]) if self.low(whole) == low => Some(whole),
            (Op::Constant(0), _) => Some(self.extend(low, Sign::Unsigned)),
            _ => None,
        }
    }

    /// The condition of which an integer is the 0 or 1.
    fn as_condition(&mut self, value: Value) -> Option<Value> {
        match self.nodes.parts(value) {
            _ if self.nodes.ty(value) != Ty::Int => None,
            (Op::Constant(constant @ (0 | 1)), _) => Some(self.boolean(constant == 1)),
            (Op::Select, [condition, then, otherwise]) => {
                ([then, otherwise].map(|arm| self.nodes.constant(arm)) == [Some(1), Some(0)]).then_some(condition)
            }
            _ => None,
        }
    }

    fn simplified_select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        let (ty, constants) = (self.nodes.ty(then), [then, otherwise].map(|arm| self.nodes.constant(arm)));
        let holds_float = |arm| self.nodes.op(arm) == Op::Reinterpret;
        Some(match self.nodes.parts(condition) {
            _ if then == otherwise => then,
            (Op::Constant(holds), _) => [otherwise, then][holds as usize],
            (Op::Not, [inverse, ..]) => self.select(inverse, otherwise, then),
            (Op::Less(Sign::Signed), [a, zero, _])
                if ty == Ty::Int
                    && a == otherwise
                    && self.nodes.constant(zero) == Some(0)
                    && matches!(self.nodes.parts(then), (Op::Subtract, [from, taken, _]) if (from, taken) == (zero, a)) =>
            {
                self.op(Op::Abs, ty, &[a])
            }
            _ if ty == Ty::Bool => {
                let inverse = self.not(condition);
                match constants {
                    [Some(1), _] => self.binary(Op::Or, condition, otherwise),
                    [Some(_), _] => self.binary(Op::And, inverse, otherwise),
                    [_, Some(1)] => self.binary(Op::Or, inverse, then),
                    [_, Some(_)] => self.binary(Op::And, condition, then),
                    _ => return None,
                }
            }
            _ if ty == Ty::Int && (holds_float(then) || holds_float(otherwise)) => {
                let (then, otherwise) = (self.reinterpret(then), self.reinterpret(otherwise));
                let chosen = self.intern(Node::new(Op::Select, Ty::Float, &[condition, then, otherwise]));
                self.reinterpret(chosen)
            }
            _ if constants == [Some(1), Some(0)] => return None,
            _ => {
                let (then, otherwise) = (self.as_condition(then)?, self.as_condition(otherwise)?);
                let (chosen, one, zero) = (self.select(condition, then, otherwise), self.int(1), self.int(0));
                match self.nodes.constant(chosen) {
                    Some(holds) => self.int(holds),
                    None => self.intern(Node::new(Op::Select, Ty::Int, &[chosen, one, zero])),
                }
            }
        })
    }

    fn simplified_extract(&mut self, word: Value, bits: Bits, sign: Sign) -> Option<Value> {
        let end = bits.offset + bits.count;
        let (from, offset) = match self.nodes.parts(word) {
            _ if bits.offset == 0 && self.nodes.range(word).is_within(Range::of_bits(bits.count, sign)) => {
                return Some(word);
            }
            (Op::Insert(put), [_, value, _]) if put.offset <= bits.offset && end <= put.offset + put.count => {
                (value, bits.offset - put.offset)
            }
            (Op::Insert(put), [base, ..]) if end <= put.offset || put.offset + put.count <= bits.offset => {
                (base, bits.offset)
            }
            (Op::Extract(taken, _), [whole, ..]) if end <= taken.count => (whole, taken.offset + bits.offset),
            _ => return None,
        };
        Some(self.extract(from, Bits { offset, ..bits }, sign))
    }

    fn simplified_insert(&mut self, word: Value, value: Value, bits: Bits) -> Option<Value> {
        match (self.nodes.parts(word), self.nodes.parts(value)) {
            (_, (Op::Extract(taken, _), [whole, ..])) if whole == word && taken == bits => Some(word),
            (_, (Op::Extract(taken, _), [whole, ..])) if taken.offset == 0 && taken.count >= bits.count => {
                Some(self.insert(word, whole, bits))
            }
            ((Op::Insert(put), [base, ..]), _) if put == bits => Some(self.insert(base, value, bits)),
            _ => None,
        }
    }
}
