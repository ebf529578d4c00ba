//! Picks a kernel among its overloads and instances, and builds all of it.

use std::rc::Rc;

use typed_arena::Arena;

use super::callee::{Callee, is_specialization};
use super::lookup::{Declared, Entity, Want};
use super::operand::{Form, Operand};
use super::types::{HandleKind, Kind, Type};
use super::{Lessons, Result, Sema};
use crate::lang::c::syntax::{self, Basic, CastKind, Entry, EntryKind};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::c::{Hint, Kernel, Parameter, Unit};
use crate::lang::ir::{Builder, Origin, Space, written_objects};

/// What names a kernel: its entry, the path of its namespace, and what its `<…>` holds.
pub(in crate::lang::c) struct Request<'u> {
    pub path: Vec<&'u str>,
    pub entry: &'u Entry,
    pub template_arguments: Option<Cursor<'u>>,
    /// The types of a launch's arguments.
    pub hints: Option<&'u [Hint]>,
}

/// `None` if only the arguments of a launch can tell which is meant.
pub(in crate::lang::c) fn lower_kernel(unit: &Unit, request: &Request<'_>) -> Result<Option<Kernel>> {
    let (mut lessons, mut work) = (Lessons::default(), 0);
    loop {
        let outlines = Arena::new();
        let mut sema = Sema { work, ..Sema::new(unit, &outlines, lessons.clone()) };
        let Some(callee) = sema.requested(request)? else { return Ok(None) };
        let kernel = sema.kernel(&callee);
        if sema.lessons == lessons {
            return kernel.map(Some);
        }
        (lessons, work) = (sema.lessons, sema.work);
    }
}

impl<'u> Sema<'u> {
    fn requested(&mut self, request: &Request<'u>) -> Result<Option<Rc<Callee<'u>>>> {
        let (scope, at) = (self.namespace(&request.path)?, self.at(request.entry.at));
        self.scope = scope;
        let written = request
            .template_arguments
            .map(|tokens| self.parse_all(tokens, |parser| parser.template_arguments()))
            .transpose()?;
        let given = written.map(|written| self.template_arguments(&written, at)).transpose()?;
        let operands: Vec<_> = request.hints.unwrap_or_default().iter().map(|hint| self.hinted(hint)).collect();
        let is_kernel = |declared: &Declared<'u>| {
            declared.entry.flags.is_kernel
                && matches!(declared.entry.kind, EntryKind::Function { .. })
                && !is_specialization(*declared)
        };
        let (mut callees, mut is_open, mut failure) = (Vec::<Rc<Callee<'u>>>::new(), false, None);
        for declared in self.entries(scope, &request.entry.name).filter(is_kernel).collect::<Vec<_>>() {
            let found = self.header(declared).and_then(|header| {
                let callee = self.deduced_callee(&header, given.as_deref(), operands.iter().map(Option::as_ref), at)?;
                is_open |= callee.is_none() && !header.parameters.is_empty();
                Ok(callee)
            });
            match found {
                Ok(Some(callee)) if callees.iter().all(|known| !known.has_parameters_of(&callee)) => {
                    callees.push(callee)
                }
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        // A prototype that has fallen behind its definition is no rival to it.
        if callees.iter().any(|callee| self.definition(callee, at).is_ok()) {
            callees.retain(|callee| self.definition(callee, at).is_ok());
        }
        match (&callees[..], request.hints, failure) {
            ([], _, Some(error)) => Err(error),
            ([only], ..) if !is_open || request.hints.is_some() => Ok(Some(only.clone())),
            (_, None, _) if is_open || callees.len() > 1 => Ok(None),
            _ => {
                let fitting = callees.iter().filter_map(|callee| {
                    Some((self.misfit(callee, &operands, at)?, callee.specificity.is_some(), callee))
                });
                let best = fitting
                    .min_by_key(|&(misfit, is_template, _)| (misfit, is_template))
                    .map(|(.., callee)| callee.clone());
                let name = self.spell_instance(&request.entry.name, given.as_deref().unwrap_or_default());
                best.map(Some).ok_or_else(|| {
                    at.error(format!(
                        "no kernel `{name}` fits: give all its template arguments, and as many arguments as it takes"
                    ))
                })
            }
        }
    }

    fn hinted(&mut self, hint: &Hint) -> Option<Operand> {
        let is_opencl = self.is_opencl();
        let lanes = |lane: Basic, count| match count {
            1 => Type::from(lane),
            _ => Kind::Vector(lane.as_lane(is_opencl), count).into(),
        };
        let ty = match *hint {
            Hint::Number(lane, count) => lanes(lane, count),
            Hint::Memory(Some((lane, count))) => lanes(lane, count).pointer(),
            Hint::Halves(count) => {
                let name = *["__half", "__half2"].get(usize::from(count) - 1)?;
                let Ok(Some(Entity::Type(half))) = self.find(name, Want::Type) else { return None };
                half.pointer()
            }
            Hint::Texture => Kind::Handle(HandleKind::Texture).into(),
            Hint::Surface => Kind::Handle(HandleKind::Surface).into(),
            Hint::Memory(None) | Hint::Other => return None,
        };
        Some(Operand { ty, form: Form::Nothing })
    }

    /// How badly the arguments suit an overload. `None` if they cannot be meant for it.
    fn misfit(&mut self, callee: &Callee<'u>, operands: &[Option<Operand>], at: At<'u>) -> Option<u32> {
        const REINTERPRETED: u32 = 1000;
        let ranks = operands.iter().zip(&callee.parameters).map(|(operand, to)| match operand {
            None => Some(u32::from(to.number().is_some()) * REINTERPRETED),
            Some(operand) if operand.ty.pointee().is_some() => {
                to.pointee().map(|_| self.rank(operand, to, false, at).unwrap_or(REINTERPRETED))
            }
            Some(operand) if operand.ty.vector().is_some() => {
                to.scalar().is_none().then(|| u32::from(operand.ty.kind != to.kind))
            }
            Some(operand) => self.rank(operand, to, true, at),
        });
        ranks.sum::<Option<u32>>().filter(|_| callee.takes(operands.len()))
    }

    fn kernel(&mut self, declared: &Rc<Callee<'u>>) -> Result<Kernel> {
        let callee = self.definition(declared, declared.at)?;
        let (name, at) = (self.spell_instance(callee.name, &callee.arguments), callee.at);
        let (mut parameters, mut operands, mut in_place) = (Vec::new(), Vec::new(), Vec::new());
        for (index, ty) in callee.parameters.iter().enumerate() {
            let written = &callee.ty.parameters[index.min(callee.ty.parameters.len() - 1)];
            let name = written.name.map_or_else(|| format!("#{}", index + 1), str::to_owned);
            let given_as = match self.lessons.address_parameters.get(&index) {
                Some(&Some(handle)) => Kind::Handle(handle).into(),
                Some(None) => Type::from(Kind::Void).pointer(),
                None => ty.clone(),
            };
            let data = self.describe(&given_as, written.at)?;
            let object =
                self.b.add_object(Some((&*name).into()), Space::Constant(Origin::Parameter(index)), data.bytes);
            self.add_handles(object, &data, written.at)?;
            let mut given = self.at_start_of(object, given_as);
            if given.ty != *ty {
                given = self.cast(&given, ty, CastKind::Plain, at)?;
            } else if let Kind::Basic(basic @ (Basic::ULong | Basic::ULongLong)) = ty.kind {
                let value = self.load(&given, at)?;
                self.addresses.parameters.insert(value, (index, basic == Basic::ULongLong));
                given = Operand::value(basic, value);
            }
            operands.push(if ty.scalar().is_none() && !self.lessons.written_parameters.contains(&index) {
                in_place.push((index, object));
                given
            } else {
                let given = self.through_reference(given, at)?;
                self.pass(&name, &given.with_category(ty.referent().is_none()), ty, at)?
            });
            let default = declared.ty.parameters.get(index).and_then(|parameter| parameter.default.as_ref());
            let default = default.map(|value| self.default_bytes(value, ty, declared)).transpose()?.flatten();
            parameters.push(Parameter { name, ty: data, default });
        }
        self.inline(&callee, callee.scope, None, operands, at).map_err(|error| match callee.arguments.is_empty() {
            true => error,
            false => error.with_mark(at.mark(format!("in `{name}`"))),
        })?;
        let block = self.required_block(&callee)?;
        let code = std::mem::replace(&mut self.b, Builder::new()).finish(None).pruned();
        if !in_place.is_empty() {
            let written = written_objects(&code);
            self.lessons
                .written_parameters
                .extend(in_place.into_iter().filter(|(_, object)| written.contains(object)).map(|(index, _)| index));
        }
        let (functions, messages, variables) = (
            std::mem::take(&mut self.functions),
            std::mem::take(&mut self.messages),
            std::mem::take(&mut self.variables),
        );
        Ok(Kernel { name: name.into(), parameters, code, functions, messages, variables, block })
    }

    fn default_bytes(&mut self, value: &syntax::Expr<'u>, ty: &Type, declared: &Callee<'u>) -> Result<Option<Vec<u8>>> {
        self.within(declared.scope, |this| {
            this.apart(false, |this| {
                let operand = this.expression(value)?;
                let parameter = this.pass("default", &operand, &ty.unqualified(), value.at)?;
                this.known_bytes(&parameter, value.at)
            })
        })
    }

    /// OpenCL's `reqd_work_group_size`.
    fn required_block(&mut self, callee: &Callee<'u>) -> Result<Option<[u32; 3]>> {
        let Some(tokens) =
            callee.declared.and_then(|declared| syntax::required_group_size(self.cursor(&declared.entry.declaration)))
        else {
            return Ok(None);
        };
        let sizes = self.parse_all(tokens, |parser| parser.expressions())?;
        let sizes = sizes
            .iter()
            .map(|size| self.constant_integer(size).map(|size| size.clamp(0, u32::MAX.into()) as u32))
            .collect::<Result<Vec<_>>>()?;
        let (block, most): ([u32; 3], _) =
            (sizes.try_into().map_err(|_| tokens.expected("three sizes"))?, Kernel::MOST_THREADS);
        if !(1..=most).contains(&block.into_iter().fold(1, u32::saturating_mul)) {
            return Err(tokens
                .here()
                .error(format!("a work-group has 1 to {most} threads, and so cannot be {block:?}")));
        }
        Ok(Some(block))
    }
}
