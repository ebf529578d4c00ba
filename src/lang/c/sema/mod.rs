//! Gives the code that a kernel reaches its meaning: names, types, templates and overloads, straight into the IR.
//!
//! A function is typed where it is called, with its template arguments known, and inlined there. A constant expression
//! is whatever the IR's builder folds to a constant. So no type is ever dependent, and there is no second evaluator.

mod absent;
mod access;
mod address;
mod aggregate;
mod arithmetic;
mod assembly;
mod basic;
mod call;
mod callee;
mod constructor;
mod control;
mod convert;
mod declare;
mod deduce;
mod definition;
mod describe;
mod expression;
mod formula;
mod function_pointer;
mod global;
mod goto;
mod initialize;
mod inline;
mod intrinsic;
mod invoke;
mod kernel;
mod lambda;
mod lanewise;
mod layout;
mod local;
mod lookup;
mod loops;
mod member;
mod opencl;
mod operand;
mod operator;
mod outlined;
mod overload;
mod print;
mod rank;
mod record;
mod redefinition;
mod spell;
mod switch;
mod template;
mod type_expr;
mod types;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use self::callee::{Callee, Header};
use self::inline::Frame;
use self::lookup::{Declared, Entity, Key, Scope, ScopeId};
use self::record::Record;
use self::template::{Argument, Packs};
use self::types::{HandleKind, Type};
use super::syntax::{Expr, Outline, Parser};
use super::tokens::{At, Cursor, TokenKind, TokenRange};
use super::{Function, Unit, Variable};
use crate::access::Message;
use crate::lang::Diagnostic;
use crate::lang::ir::{Builder, ObjectId, Site};

pub(super) use self::global::describe_variable;
pub(super) use self::kernel::{Request, lower_kernel};

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How deep expressions, statements, calls and templates may nest, all together.
const DEEPEST: u32 = 6000;
/// The most expressions and statements of one kernel, counted at each place that they are inlined.
const MOST_WORK: u32 = 2_000_000;
const MOST_VALUES: usize = 4_000_000;
/// A pointer has 20 bits for the number of its object.
const MOST_OBJECTS: usize = 900_000;

struct Sema<'u> {
    unit: &'u Unit,
    outlines: &'u Arena<Outline>,
    b: Builder,

    scopes: Vec<Scope<'u>>,
    scope: ScopeId,
    /// The calls that are being inlined.
    frames: Vec<Frame<'u>>,
    packs: Packs,
    /// Only the type of the expression is wanted, so calls are not inlined.
    is_unevaluated: bool,
    /// A constant is wanted, so loops are run.
    runs_loops: bool,
    depth: u32,
    work: u32,

    records: Vec<Record<'u>>,
    enums: Vec<declare::Enum<'u>>,
    /// Each class, alias or variable template, with its specialisations.
    templates: Vec<Rc<[Declared<'u>]>>,
    /// Classes, enums and instances of templates, by their declaration and arguments.
    instances: FxHashMap<(Key, Vec<Argument>), Entity<'u>>,
    headers: FxHashMap<Key, Result<Rc<Header<'u>>>>,
    callees: FxHashMap<(Key, Vec<Argument>), Rc<Callee<'u>>>,
    definitions: FxHashMap<ScopeId, Rc<Callee<'u>>>,
    /// By the callee's scope: what a built-in function returns, if that is all it does.
    formulas: FxHashMap<ScopeId, Option<Rc<Expr<'u>>>>,
    /// How often each of the user's functions has been inlined, by its name's token.
    inlinings: FxHashMap<u32, u32>,
    /// Whether a function has a `goto`, by the first token of its body.
    has_goto: FxHashMap<u32, bool>,
    /// Local variables that outlive a call, by the function's scope and their name's token.
    statics: FxHashMap<Key, ObjectId>,
    dynamic_shared: Option<ObjectId>,
    targets: Vec<function_pointer::Target<'u>>,
    signatures: function_pointer::Signatures,
    addresses: address::Addresses,

    lessons: Lessons,
    messages: Vec<Message>,
    functions: Vec<Function>,
    variables: Vec<Arc<Variable>>,
}

/// What one attempt at a kernel found out too late, and the next starts with.
#[derive(Clone, Default, PartialEq, Eq)]
struct Lessons {
    /// Functions that call themselves last, by their name's token.
    tail_recursive: FxHashSet<u32>,
    /// Struct parameters of the kernel that it writes, and so needs a copy of.
    written_parameters: FxHashSet<usize>,
    /// Integer parameters of the kernel that it uses as a handle, or else as a pointer.
    address_parameters: FxHashMap<usize, Option<HandleKind>>,
}

impl<'u> Sema<'u> {
    fn new(unit: &'u Unit, outlines: &'u Arena<Outline>, lessons: Lessons) -> Self {
        Self {
            unit,
            outlines,
            b: Builder::new(),
            scopes: vec![Scope::global(&unit.outline)],
            scope: ScopeId::GLOBAL,
            frames: Vec::new(),
            packs: Packs::default(),
            is_unevaluated: false,
            runs_loops: false,
            depth: 0,
            work: 0,
            records: Vec::new(),
            enums: Vec::new(),
            templates: Vec::new(),
            instances: FxHashMap::default(),
            headers: FxHashMap::default(),
            callees: FxHashMap::default(),
            definitions: FxHashMap::default(),
            formulas: FxHashMap::default(),
            inlinings: FxHashMap::default(),
            has_goto: FxHashMap::default(),
            statics: FxHashMap::default(),
            dynamic_shared: None,
            targets: Vec::new(),
            signatures: function_pointer::Signatures::default(),
            addresses: address::Addresses::default(),
            lessons,
            messages: Vec::new(),
            functions: Vec::new(),
            variables: Vec::new(),
        }
    }

    fn is_opencl(&self) -> bool {
        self.unit.is_opencl()
    }

    fn cursor(&self, range: &TokenRange) -> Cursor<'u> {
        self.unit.tokens().cursor(range.clone())
    }

    fn at(&self, index: u32) -> At<'u> {
        At { tokens: self.unit.tokens(), index }
    }

    /// Parses from `cursor`, in the current scope, and moves it on.
    fn parse<T>(&mut self, cursor: &mut Cursor<'u>, rule: impl FnOnce(&mut Parser<'u, '_>) -> Result<T>) -> Result<T> {
        let is_opencl = self.is_opencl();
        let mut parser = Parser::new(*cursor, self, is_opencl);
        let parsed = rule(&mut parser)?;
        *cursor = parser.cursor;
        Ok(parsed)
    }

    /// Parses all of `cursor`.
    fn parse_all<T>(
        &mut self,
        mut cursor: Cursor<'u>,
        rule: impl FnOnce(&mut Parser<'u, '_>) -> Result<T>,
    ) -> Result<T> {
        let parsed = self.parse(&mut cursor, rule)?;
        expect_end(cursor).map(|()| parsed)
    }

    fn within<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    fn in_new_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(self.scope);
        self.within(scope, work)
    }

    /// Everything that recurses or repeats goes through here, so that no input can do so without end.
    fn nested<T>(&mut self, at: At<'u>, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.work += 1;
        if self.work > MOST_WORK || self.b.nodes.len() > MOST_VALUES || self.b.objects.len() > MOST_OBJECTS {
            return Err(at.error(format!("the kernel is too large: inlined, it has over {MOST_WORK} expressions")));
        }
        if self.depth == DEEPEST {
            // Whoever tries something else after this error must not get as far again.
            self.work = self.work.saturating_add(MOST_WORK / 16);
            return Err(at.error(format!("expressions, calls and templates are nested over {DEEPEST} deep")));
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Does `work` for what it returns, and drops the code that it builds.
    fn apart<T>(&mut self, is_unevaluated: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let (open, site, modes) = (self.b.open_apart(), self.b.site, (self.is_unevaluated, self.runs_loops));
        (self.is_unevaluated, self.runs_loops) = (is_unevaluated, !is_unevaluated);
        let result = work(self);
        (self.b.site, self.is_unevaluated, self.runs_loops) = (site, modes.0, modes.1);
        self.b.discard(open);
        result
    }

    /// Effects from here on are said to come from `at`, unless that is in one of texfetch's own headers.
    fn arrive(&mut self, at: At<'u>) {
        if self.frames.last().is_some_and(|frame| !frame.is_built_in) {
            self.b.site = Site(at.index);
        }
    }

    fn error_about(&self, at: At<'u>, before: &str, ty: &Type, after: &str) -> Diagnostic {
        at.error(format!("{before}`{}`{after}", self.spell(ty)))
    }
}

fn expect_end(cursor: Cursor<'_>) -> Result<()> {
    let may_start_statement = cursor.kind() == TokenKind::Identifier || matches!(cursor.peek(), "{" | "++" | "--");
    let question = if may_start_statement { ": is a `;` missing?" } else { "" };
    if cursor.is_empty() {
        Ok(())
    } else {
        Err(cursor.here().error(format!("unexpected `{}`{question}", cursor.peek())))
    }
}
