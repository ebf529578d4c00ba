//! Decides where each value is computed: as late as all its uses allow, but outside the loops that it does not vary in.

use rustc_hash::FxHashMap;

use crate::lang::ir::{Code, Op, Statement, Value};

/// Before a statement of a list. Lists are numbered in the order in which they start.
pub(super) type Point = (usize, usize);

struct Scope {
    /// The statement that it belongs to.
    parent: Point,
    depth: usize,
    is_loop: bool,
}

pub(super) struct Placement {
    scopes: Vec<Scope>,
    /// The last point that comes before all uses, and their number.
    uses: Vec<Option<(Point, u32)>>,
    /// The point after the effect that gives each result, and the number of the stretch of effects that it lies in.
    results: FxHashMap<Value, (Point, usize)>,
    /// For each point, the number of the stretch that ends there.
    stretches: FxHashMap<Point, usize>,
    /// The values of each point, operands first, and whether each has its one use there.
    pub values: FxHashMap<Point, Vec<(Value, bool)>>,
}

impl Placement {
    pub fn of(code: &Code) -> Self {
        let (scopes, results, stretches, values) = Default::default();
        let mut placement = Self { scopes, uses: vec![None; code.nodes.len()], results, stretches, values };
        placement.visit(&code.body, Scope { parent: (0, 0), depth: 0, is_loop: false });
        code.result.into_iter().for_each(|result| placement.add_use(result, (0, code.body.len())));
        for value in code.nodes.all().rev().filter(|&value| !matches!(code.nodes.op(value), Op::Result(_))) {
            let Some((late, count)) = placement.uses[value.index()] else { continue };
            let ready = code.nodes.latest(value).map(|result| placement.results[&result]);
            let earliest = ready.map_or(0, |(point, _)| point.0);
            let (mut point, mut outer) = (late, late);
            while outer.0 != earliest {
                let scope = &placement.scopes[outer.0];
                assert!(scope.depth > 0, "a result is in scope wherever it is used");
                outer = scope.parent;
                point = if scope.is_loop { outer } else { point };
            }
            // Among straight effects, using a load at once frees its register.
            if let Some((soonest, stretch)) = ready
                && soonest.0 == point.0
                && placement.stretches.get(&point) == Some(&stretch)
            {
                point = soonest;
            }
            placement.values.entry(point).or_default().push((value, count == 1 && point == late));
            code.nodes.node(value).operands().iter().for_each(|&operand| placement.add_use(operand, point));
        }
        placement.values.values_mut().for_each(|values| values.reverse());
        placement
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.uses[value.index()].is_some()
    }

    fn visit(&mut self, statements: &[Statement], scope: Scope) {
        let (number, depth) = (self.scopes.len(), scope.depth + 1);
        self.scopes.push(scope);
        let mut stretch = self.stretches.len();
        for (index, statement) in statements.iter().enumerate() {
            self.stretches.insert((number, index), stretch);
            statement.operands().iter().for_each(|&operand| self.add_use(operand, (number, index)));
            if let Statement::Effect(effect) = statement {
                self.results.extend(effect.results.iter().map(|&result| (result, ((number, index + 1), stretch))));
            }
            for children in statement.children() {
                self.visit(
                    children,
                    Scope { parent: (number, index), depth, is_loop: matches!(statement, Statement::Loop(..)) },
                );
                stretch = self.stretches.len() + 1;
            }
        }
    }

    fn add_use(&mut self, value: Value, mut point: Point) {
        let (mut other, count) = self.uses[value.index()].unwrap_or((point, 0));
        while point.0 != other.0 {
            let deeper = if self.scopes[point.0].depth > self.scopes[other.0].depth { &mut point } else { &mut other };
            *deeper = self.scopes[deeper.0].parent;
        }
        self.uses[value.index()] = Some((point.min(other), count + 1));
    }
}
