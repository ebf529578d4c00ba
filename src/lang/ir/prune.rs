//! Finds what given effects depend on, and drops all else.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Code, Effect, Label, ObjectId, Statement, Value};

/// A statement, by its place in the order of [`visit`](super::visit).
type Number = usize;

/// The statements and the values that some statements need.
pub(crate) struct Slice {
    statements: Vec<bool>,
    pub values: Vec<bool>,
}

#[derive(Default)]
struct Graph<'a> {
    /// With the statement that each lies in.
    statements: Vec<(&'a Statement, Option<Number>)>,
    sources: FxHashMap<Value, Number>,
    breaks: FxHashMap<Label, Vec<Number>>,
    /// By the object, and by the word if it is known. `None` is a store through an unknown pointer.
    writes: FxHashMap<Option<ObjectId>, Vec<(Option<u32>, Number)>>,
}

impl<'a> Graph<'a> {
    fn add(&mut self, code: &Code, statements: &'a [Statement], parent: Option<Number>) {
        for statement in statements {
            let number = self.statements.len();
            self.statements.push((statement, parent));
            match statement {
                Statement::Effect(effect) => {
                    self.sources.extend(effect.results.iter().map(|&result| (result, number)));
                    match effect.action {
                        Action::Set(cell) => {
                            self.writes.entry(Some(cell.object)).or_default().push((Some(cell.word), number))
                        }
                        action if action.writes_memory() => {
                            self.writes.entry(code.target(effect)).or_default().push((None, number))
                        }
                        _ => {}
                    }
                }
                Statement::Break(label) => self.breaks.entry(*label).or_default().push(number),
                _ => statement.children().for_each(|children| self.add(code, children, Some(number))),
            }
        }
    }

    /// Takes the writes that a read of an object, or of a word of it, may see.
    fn take_writes(&mut self, object: Option<ObjectId>, word: Option<u32>, pending: &mut Vec<Number>) {
        if let Some(writes) = self.writes.get_mut(&object) {
            let seen = writes.extract_if(.., |(written, _)| word.is_none() || written.is_none() || *written == word);
            pending.extend(seen.map(|(_, number)| number));
        }
    }
}

impl Slice {
    /// What the statements for which `is_root` holds need, through values, private memory and control flow.
    pub fn of(code: &Code, is_root: impl Fn(&Statement) -> bool) -> Self {
        let mut graph = Graph::default();
        graph.add(code, &code.body, None);
        let mut slice = Self { statements: vec![false; graph.statements.len()], values: vec![false; code.nodes.len()] };
        let mut pending: Vec<_> =
            (0..graph.statements.len()).filter(|&number| is_root(graph.statements[number].0)).collect();
        slice.need_values(code, &graph, code.result.as_slice(), &mut pending);
        let mut read = FxHashSet::default();
        while let Some(number) = pending.pop() {
            if std::mem::replace(&mut slice.statements[number], true) {
                continue;
            }
            let (statement, parent) = graph.statements[number];
            pending.extend(parent);
            slice.need_values(code, &graph, statement.operands(), &mut pending);
            let place = match statement {
                Statement::Block(label, _) | Statement::Loop(label, _) => {
                    pending.extend(graph.breaks.get(label).into_iter().flatten());
                    continue;
                }
                Statement::Effect(Effect { action: Action::Get(cell), .. }) => (Some(cell.object), Some(cell.word)),
                Statement::Effect(effect) if effect.action.has_object() && !effect.results.is_empty() => {
                    (code.target(effect), None)
                }
                _ => continue,
            };
            match place {
                _ if !read.insert(place) => {}
                (Some(object), word) => graph.take_writes(Some(object), word, &mut pending),
                (None, _) => (0..).map(ObjectId).zip(&code.objects).filter(|(_, object)| object.escapes).for_each(
                    |(object, _)| {
                        graph.take_writes(Some(object), None, &mut pending);
                    },
                ),
            }
        }
        slice
    }

    fn need_values(&mut self, code: &Code, graph: &Graph<'_>, values: &[Value], pending: &mut Vec<Number>) {
        code.nodes.walk(values.iter().copied(), |value| {
            let is_new = !std::mem::replace(&mut self.values[value.index()], true);
            if is_new && code.nodes.latest(value) == Some(value) {
                pending.extend(graph.sources.get(&value));
            }
            is_new
        });
    }

    fn retain(&self, statements: &mut Vec<Statement>, next: &mut Number) {
        statements.retain_mut(|statement| {
            let is_needed = self.statements[*next];
            *next += 1;
            statement.children_mut().for_each(|children| self.retain(children, next));
            is_needed
        });
    }
}

impl Code {
    /// Without the statements that nothing observable depends on. As in C++, that includes a loop with no effect.
    pub fn pruned(mut self) -> Self {
        let slice = Slice::of(&self, |statement| match statement {
            Statement::Effect(effect) => {
                effect.action.is_observable()
                    && self.target(effect).is_none_or(|object| !self.object(object).is_private())
            }
            _ => false,
        });
        slice.retain(&mut self.body, &mut 0);
        self
    }
}
