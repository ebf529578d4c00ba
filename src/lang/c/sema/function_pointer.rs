//! Pointers to functions. Each function whose address is taken is an empty object, and a call through a pointer
//! branches over those of its type. The branches fold away wherever the pointer is known.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::callee::{Callee, is_specialization};
use super::initialize::Init;
use super::lookup::Declared;
use super::operand::Operand;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{FunctionType, Segment};
use crate::lang::c::tokens::At;
use crate::lang::ir::{ObjectId, Op, Space};

const UNKNOWN_TARGET: &str = "function pointers that the kernel has not taken from a function's name";

/// A function whose address has been taken.
#[derive(Clone)]
pub(super) struct Target<'u> {
    pub object: ObjectId,
    pub callee: Rc<Callee<'u>>,
    pub ty: Type,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Signature {
    pub parameters: Vec<Type>,
    pub result: Type,
}

/// Each is kept once, so that a type stays cheap to compare however deeply function types are nested in it.
#[derive(Default)]
pub(super) struct Signatures {
    list: Vec<Rc<Signature>>,
    indexes: FxHashMap<Rc<Signature>, usize>,
}

impl Signatures {
    pub fn get(&self, index: usize) -> Rc<Signature> {
        self.list[index].clone()
    }

    fn index_of(&mut self, parameters: &[Type], result: Type) -> usize {
        let signature = Rc::new(Signature { parameters: parameters.iter().map(Type::unqualified).collect(), result });
        *self.indexes.entry(signature.clone()).or_insert_with(|| {
            self.list.push(signature);
            self.list.len() - 1
        })
    }
}

impl<'u> Sema<'u> {
    /// A type that names one of the host's can still be pointed to.
    pub fn function_type(&mut self, written: &FunctionType<'u>) -> Type {
        let signature = self.nested(self.at(self.b.site.0), |this| this.signature(written)).ok();
        Kind::Function(signature.and_then(|(parameters, result)| Some(self.signatures.index_of(&parameters, result?))))
            .into()
    }

    /// What the name of a function gives where it is not called.
    pub fn named_function(&mut self, functions: &[Declared<'u>], name: &Segment<'u>) -> Result<Operand> {
        let (at, callee) = (name.at, self.only_function(functions, name)?);
        let known = self.targets.iter().position(|target| target.callee.scope == callee.scope);
        let Target { object, ty, .. } = match (known, callee.result.clone()) {
            (Some(index), _) => self.targets[index].clone(),
            _ if callee.owner.is_some() => return Err(at.unsupported("pointers to members")),
            (None, None) => return Err(at.unsupported("pointers to functions that return `auto`")),
            (None, Some(result)) => {
                let object = self.b.add_object(Some(callee.name.into()), Space::Table([].into()), 0);
                let ty = Kind::Function(Some(self.signatures.index_of(&callee.parameters, result))).into();
                let target = Target { object, callee, ty };
                self.targets.push(target.clone());
                target
            }
        };
        Ok(self.at_start_of(object, ty))
    }

    fn only_function(&mut self, functions: &[Declared<'u>], name: &Segment<'u>) -> Result<Rc<Callee<'u>>> {
        let given = name.arguments.as_ref().map(|given| self.template_arguments(given, name.at)).transpose()?;
        let (mut callees, mut is_open) = (Vec::<Rc<Callee<'u>>>::new(), false);
        for &declared in functions.iter().filter(|&&declared| !is_specialization(declared)) {
            let header = self.header(declared)?;
            match self.deduced_callee(&header, given.as_deref(), std::iter::empty(), name.at)? {
                Some(callee) if callees.iter().any(|known| known.has_parameters_of(&callee)) => {}
                Some(callee) => callees.push(callee),
                None => is_open |= !header.parameters.is_empty(),
            }
        }
        match &callees[..] {
            [only] if !is_open => Ok(only.clone()),
            _ => Err(name.at.unsupported(format_args!(
                "a pointer to `{}`, which has overloads or lacks template arguments",
                name.text
            ))),
        }
    }

    /// The index of the target that a function, or a pointer to one, is known to be.
    pub fn known_target(&mut self, function: &Operand, at: At<'u>) -> Result<Option<usize>> {
        let pointer = self.load(function, at)?;
        let object = self.b.split_pointer(pointer).0;
        Ok(self.targets.iter().position(|target| Some(target.object) == self.b.nodes.object(object)))
    }

    /// `ty` is the type of `function`, or what that points to.
    pub fn call_through(&mut self, function: &Operand, ty: &Type, operands: &[Operand], at: At<'u>) -> Result<Operand> {
        let Kind::Function(Some(index)) = ty.kind else { return Err(at.unsupported(UNKNOWN_TARGET)) };
        let signature = self.signatures.get(index);
        if self.is_unevaluated {
            return Ok(self.placeholder(&signature.result));
        }
        if let Some(index) = self.known_target(function, at)? {
            return self.invoke(&self.targets[index].callee.clone(), None, operands, at);
        }
        // A function that is under way would make this a recursion, which is the less likely meaning.
        let is_possible = |target: &&Target<'u>| {
            target.ty.kind == ty.kind && self.frames.iter().all(|frame| frame.callee.scope != target.callee.scope)
        };
        let targets: Vec<_> = self.targets.iter().filter(is_possible).cloned().collect();
        if targets.is_empty() {
            return Err(at.unsupported(UNKNOWN_TARGET));
        }
        let result = (!signature.result.is_void()).then(|| self.allocate(None, &signature.result, at)).transpose()?;
        let pointer = self.load(function, at)?;
        let (object, open, end) = (self.b.split_pointer(pointer).0, self.b.open(), self.b.label());
        for target in targets {
            let number = self.b.object(target.object);
            let matches = self.b.binary(Op::Equal, object, number);
            if self.b.nodes.constant(matches) == Some(0) {
                continue;
            }
            let branch = self.b.begin_if(matches);
            let returned = self.invoke(&target.callee, None, operands, at)?;
            result.iter().try_for_each(|result| self.initialize(result, Init::Copy(&returned), at))?;
            self.b.break_to(end);
            self.b.end_if(branch);
        }
        self.fail(b"the kernel called through a pointer that is null, or that texfetch could not follow", at)?;
        self.b.end_block(open, end);
        match result {
            Some(result) if result.ty.referent().is_some() => self.through_reference(result, at),
            Some(result) => self.rvalue(&result, at),
            None => Ok(Operand::void()),
        }
    }
}
