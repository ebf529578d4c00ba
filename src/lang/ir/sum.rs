//! An integer as a sum of multiples of other values, which shows what cancels and what lies next to what.

use smallvec::SmallVec;

use super::{Builder, Nodes, Op, Range, Sign, Ty, Value};

/// How deep a sum is taken apart. Real indexes are far shallower.
const DEPTH: u32 = 6;

/// Its arithmetic wraps around, as that of its type does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Sum {
    /// Sorted, and none with a factor of zero.
    pub terms: SmallVec<[(Value, i64); 4]>,
    pub constant: i64,
}

impl Sum {
    pub fn of(value: Value, nodes: &Nodes) -> Self {
        let mut sum = Self::default();
        sum.collect(value, 1, nodes, DEPTH);
        sum
    }

    /// Of an offset, right in its low word only: integers that were extended to 64 bits are taken apart too.
    pub fn of_low_word(offset: Value, nodes: &Nodes) -> Self {
        let whole = Self::of(offset, nodes);
        let mut sum = Self { constant: whole.constant, ..Self::default() };
        for (term, factor) in whole.terms {
            match nodes.parts(term) {
                (Op::Extend(_), [inner, ..]) => _ = sum.collect(inner, factor, nodes, DEPTH),
                _ => sum.add_term(term, factor),
            }
        }
        sum
    }

    /// Adds a multiple of `value`, and returns how many terms that was.
    pub fn collect(&mut self, value: Value, factor: i64, nodes: &Nodes, depth: u32) -> usize {
        match nodes.parts(value) {
            (Op::Constant(constant), _) => {
                self.constant = self.constant.wrapping_add(constant.wrapping_mul(factor));
                0
            }
            (op @ (Op::Add | Op::Subtract), [a, b, _]) if depth > 0 => {
                let second = if op == Op::Add { factor } else { factor.wrapping_neg() };
                self.collect(a, factor, nodes, depth - 1) + self.collect(b, second, nodes, depth - 1)
            }
            (Op::Multiply, [a, b, _])
                if depth > 0
                    && let Some(constant) = nodes.constant(b) =>
            {
                self.collect(a, factor.wrapping_mul(constant), nodes, depth - 1)
            }
            _ => {
                self.add_term(value, factor);
                1
            }
        }
    }

    pub fn add_term(&mut self, value: Value, factor: i64) {
        match self.terms.binary_search_by_key(&value, |term| term.0) {
            Ok(at) if self.terms[at].1.wrapping_add(factor) == 0 => _ = self.terms.remove(at),
            Ok(at) => self.terms[at].1 = self.terms[at].1.wrapping_add(factor),
            Err(at) => self.terms.insert(at, (value, factor)),
        }
    }

    /// Whether its factors allow it to be `value`, as long as it does not wrap around.
    pub fn can_be(&self, value: i64) -> bool {
        let divisor = |mut a: u64, mut b: u64| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        value
            .abs_diff(self.constant)
            .is_multiple_of(self.terms.iter().map(|term| term.1.unsigned_abs()).fold(0, divisor))
    }

    /// A quotient and a remainder that add up to their dividend: this is how `blockIdx * blockDim + threadIdx` gives
    /// back the position that both were made from. Returns their places, and the dividend.
    fn split_dividend(&self, nodes: &Nodes) -> Option<(usize, usize, Value)> {
        self.terms.iter().enumerate().find_map(|(remainder_at, &(remainder, factor))| {
            let (Op::Remainder(sign), operands @ [dividend, divisor, _]) = nodes.parts(remainder) else { return None };
            let wanted = factor.wrapping_mul(nodes.constant(divisor)?);
            let is_quotient =
                |&(term, factor): &(Value, i64)| factor == wanted && nodes.parts(term) == (Op::Divide(sign), operands);
            Some((self.terms.iter().position(is_quotient)?, remainder_at, dividend))
        })
    }
}

impl Builder {
    /// `a + factor × b` with fewer terms than the two have, if some cancel.
    pub(super) fn cancelled(&mut self, a: Value, b: Value, factor: i64) -> Option<Value> {
        let mut sum = Sum::default();
        let count = sum.collect(a, 1, &self.nodes, DEPTH) + sum.collect(b, factor, &self.nodes, DEPTH);
        let mut is_shorter = sum.terms.len() + 2 <= count;
        if let Some((quotient, remainder, dividend)) = sum.split_dividend(&self.nodes) {
            let factor = sum.terms[remainder].1;
            sum.terms.remove(quotient.max(remainder));
            sum.terms.remove(quotient.min(remainder));
            sum.add_term(dividend, factor);
            is_shorter = true;
        }
        is_shorter.then(|| self.total(&sum, self.nodes.ty(a)))
    }

    /// The quotient and the remainder by a constant, where some terms are its multiples and the others stay below it.
    /// That gives back the workgroup and the place in it that a position was made from.
    pub(super) fn divided_by_terms(&mut self, value: Value, divisor: i64) -> Option<[Value; 2]> {
        let range = self.nodes.range(value);
        if self.nodes.ty(value) != Ty::Int || !range.is_natural() || divisor < 2 {
            return None;
        }
        let Sum { terms, constant } = Sum::of(value, &self.nodes);
        let (mut whole, rest): (SmallVec<[(Value, i64); 4]>, SmallVec<_>) =
            terms.into_iter().partition(|term| term.1 % divisor == 0);
        let highest = rest.iter().try_fold(constant.rem_euclid(divisor), |highest, &(term, factor)| {
            let range = Some(self.nodes.range(term)).filter(|range| range.is_natural() && factor > 0)?;
            highest.checked_add(range.high.checked_mul(factor)?)
        })?;
        (highest < divisor && !whole.is_empty()).then(|| {
            whole.iter_mut().for_each(|term| term.1 /= divisor);
            [(whole, constant.div_euclid(divisor)), (rest, constant.rem_euclid(divisor))]
                .map(|(terms, constant)| self.total(&Sum { terms, constant }, Ty::Int))
        })
    }

    pub fn total(&mut self, sum: &Sum, ty: Ty) -> Value {
        let mut total = self.constant(ty, sum.constant);
        for &(term, factor) in &sum.terms {
            let product = self.with_constant(Op::Multiply, term, factor.wrapping_abs());
            total = self.binary(if factor < 0 { Op::Subtract } else { Op::Add }, total, product);
        }
        total
    }

    /// A `Wide` offset in units of `bytes`, a power of two, rounded down.
    pub fn in_units(&mut self, offset: Value, bytes: u32) -> Value {
        self.divided_exactly(offset, bytes.into(), DEPTH).unwrap_or_else(|| {
            let count = self.int(bytes.ilog2().into());
            self.binary(Op::ShiftRight(Sign::Signed), offset, count)
        })
    }

    fn divided_exactly(&mut self, value: Value, divisor: i64, depth: u32) -> Option<Value> {
        let ((op, [a, b, _]), ty) = (self.nodes.parts(value), self.nodes.ty(value));
        // An offset that wraps around in 64 bits is out of range either way.
        let is_exact =
            |this: &Self| ty == Ty::Wide || Range::exact(op, ty, this.nodes.range(a), this.nodes.range(b)).is_some();
        match op {
            _ if divisor == 1 => Some(value),
            Op::Constant(constant) => (constant % divisor == 0).then(|| self.constant(ty, constant / divisor)),
            Op::Extend(Sign::Signed) => self.divided_exactly(a, divisor, depth).map(|a| self.extend(a, Sign::Signed)),
            Op::Add | Op::Subtract if depth > 0 && is_exact(self) => {
                let (a, b) =
                    (self.divided_exactly(a, divisor, depth - 1)?, self.divided_exactly(b, divisor, depth - 1)?);
                Some(self.binary(op, a, b))
            }
            Op::Multiply if depth > 0 && is_exact(self) => [(b, a), (a, b)].into_iter().find_map(|(part, rest)| {
                let part = self.divided_exactly(part, divisor, depth - 1)?;
                Some(self.binary(op, part, rest))
            }),
            _ => None,
        }
    }
}
