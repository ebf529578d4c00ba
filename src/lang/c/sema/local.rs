//! Declarations inside a function.

use super::initialize::Init;
use super::lookup::{Entity, Want, merged};
use super::operand::{Form, Operand};
use super::type_expr::has_auto;
use super::types::Type;
use super::{Result, Sema, expect_end};
use crate::lang::c::syntax::{Declarator, Initializer, Specifiers, TypeExpr};
use crate::lang::c::tokens::{At, Cursor};
use crate::lang::ir::Space;

impl<'u> Sema<'u> {
    /// A declaration or an expression. Gives the expression, or the last variable.
    pub fn simple_statement(&mut self, mut tokens: Cursor<'u>, is_last: bool) -> Result<Operand> {
        match tokens.peek() {
            "" => Ok(Operand::void()),
            "static_assert" | "_Static_assert" => self.static_assertion(tokens).map(|()| Operand::void()),
            "using" | "namespace" if !self.is_opencl() || tokens.here().is_built_in() => {
                self.using(tokens).map(|()| Operand::void())
            }
            _ if self.parse(&mut tokens, |parser| Ok(parser.starts_declaration()))? => self.local_declaration(tokens),
            _ => {
                let expression = self.parse_all(tokens, |parser| parser.expression())?;
                if is_last
                    && self.frames.last().is_some_and(|frame| frame.callee.result.as_ref().is_some_and(Type::is_void))
                {
                    self.note_tail_calls(&expression);
                }
                self.expression(&expression)
            }
        }
    }

    fn static_assertion(&mut self, mut tokens: Cursor<'u>) -> Result<()> {
        tokens.advance();
        let mut inside = tokens.brackets("(")?;
        let condition = self.parse(&mut inside, |parser| parser.assignment())?;
        match (self.constant_integer(&condition)?, inside.eat(",")) {
            (0, true) => {
                Err(condition.at.error(format!("static assertion failed: {}", inside.peek().trim_matches('"'))))
            }
            (0, false) => Err(condition.at.error("static assertion failed")),
            _ => Ok(()),
        }
    }

    fn using(&mut self, mut tokens: Cursor<'u>) -> Result<()> {
        if tokens.advance() == "using" && tokens.eat("namespace") {
            return self.use_namespace(tokens);
        }
        if tokens.peek_ahead(1) == "=" {
            let (name, _) = (tokens.advance(), tokens.advance());
            let entity = match self.parse_all(tokens, |parser| parser.type_id())? {
                TypeExpr::Named(target) => self.entity(&target, Want::Type)?,
                ty => Entity::Type(self.resolve_type(&ty)?),
            };
            self.bind(name, entity);
            return Ok(());
        }
        let name = self.parse_all(tokens, |parser| parser.name())?;
        let (text, entity) = (name.last().text, self.entity(&name, Want::Anything)?);
        let before = self.scope_mut(self.scope).bindings.remove(text);
        self.bind(text, merged(before, entity));
        Ok(())
    }

    fn local_declaration(&mut self, mut tokens: Cursor<'u>) -> Result<Operand> {
        let (at, specifiers) = (tokens.here(), self.parse(&mut tokens, |parser| parser.specifiers())?);
        if let Some(definition) = definition_in(&specifiers.ty) {
            let ty = self.type_of_definition(definition)?;
            if tokens.is_empty() && ty.record().is_some_and(|record| self.records[record.0].name.is_empty()) {
                self.anonymous_union(&ty, at)?;
            }
        }
        let mut last = Operand::void();
        while !tokens.is_empty() {
            let declarator = self.parse(&mut tokens, |parser| parser.declarator(&specifiers))?;
            self.check_name_is_new(&specifiers, &declarator)?;
            let initializer = self.parse(&mut tokens, |parser| parser.initializer())?;
            let operands = initializer.as_ref().map(|initializer| self.initializer_operands(initializer)).transpose();
            // A variable's own size may be asked for in its initializer, and nothing else of it.
            let operands = operands
                .or_else(|error| self.operands_with_own_type(&declarator, initializer.as_ref()).ok_or(error))?;
            last =
                self.declare(&specifiers, &declarator, Init::of(initializer.as_ref(), &operands.unwrap_or_default()))?;
            if !tokens.eat(",") {
                break;
            }
        }
        expect_end(tokens).map(|()| last)
    }

    fn check_name_is_new(&self, specifiers: &Specifiers<'u>, declarator: &Declarator<'u>) -> Result<()> {
        let names = declarator.name.iter().map(|name| name.segments[0].text).chain(declarator.bindings.iter().copied());
        let is_variable = |name: &&str| self.scope_at(self.scope).bindings.get(name).is_some_and(Entity::is_value);
        match names
            .filter(|_| !specifiers.flags.is_extern && !matches!(declarator.ty, TypeExpr::Function(_)))
            .find(is_variable)
        {
            Some(name) => Err(declarator.at.error(format!("`{name}` is declared twice in this scope"))),
            None => Ok(()),
        }
    }

    fn operands_with_own_type(
        &mut self,
        declarator: &Declarator<'u>,
        initializer: Option<&Initializer<'u>>,
    ) -> Option<Option<Vec<Operand>>> {
        let (name, ty) = (declarator.name.as_ref()?.segments[0].text, self.resolve_type(&declarator.ty).ok()?);
        let own = self.placeholder(&ty.reference(false));
        self.bind(name, Entity::Local(own, false));
        self.apart(false, |this| this.initializer_operands(initializer?).ok())
            .filter(|operands| operands.iter().all(|operand| self.known_bits(operand).is_some()))
            .map(Some)
    }

    fn anonymous_union(&mut self, ty: &Type, at: At<'u>) -> Result<()> {
        let (union, layout) = (self.allocate(Some("union"), ty, at)?, self.inner_layout(ty, at)?);
        for (field, part) in layout.iter().flat_map(|layout| &layout.fields).zip(self.parts(&union, at)?) {
            self.bind(field.name, Entity::Local(part, false));
        }
        Ok(())
    }

    /// The declared type, with `auto` and an array's length filled in.
    pub fn declared_type_of(
        &mut self,
        specifiers: &Specifiers<'u>,
        declarator: &Declarator<'u>,
        init: Init<'_>,
    ) -> Result<Type> {
        let ty = match init {
            _ if !has_auto(&declarator.ty) => self.resolve_type(&declarator.ty)?,
            Init::Copy(Operand { form: Form::List(items), .. }) if items.len() == 1 => {
                self.deduce_auto(&declarator.ty, &items[0].1, declarator.at)?
            }
            Init::Copy(operand) | Init::Direct([operand]) => {
                self.deduce_auto(&declarator.ty, operand, declarator.at)?
            }
            _ => return Err(declarator.at.error("`auto` needs one value")),
        };
        let ty = self.with_length(ty, init, declarator.at)?;
        Ok(if specifiers.flags.is_constexpr { ty.constant() } else { ty })
    }

    pub fn declare(
        &mut self,
        specifiers: &Specifiers<'u>,
        declarator: &Declarator<'u>,
        init: Init<'_>,
    ) -> Result<Operand> {
        let (at, flags) = (declarator.at, specifiers.flags);
        if let (false, Init::Copy(whole) | Init::Direct([whole])) = (declarator.bindings.is_empty(), init) {
            return self.bind_parts(declarator, whole).map(|()| Operand::void());
        }
        let name = declarator.name.as_ref().map(|name| &name.segments[0]).ok_or_else(|| at.error("expected a name"))?;
        let entity = match &declarator.ty {
            _ if flags.is_typedef => Entity::Type(self.typedef(specifiers, declarator)?),
            // It is found further out.
            TypeExpr::Function(_) => return Ok(Operand::void()),
            _ => {
                let ty = self.declared_type_of(specifiers, declarator, init)?;
                match ty.referent() {
                    _ if flags.is_shared || ty.qualifiers.is_local => {
                        self.shared_variable(name.text, &ty, flags.is_extern, at)?
                    }
                    _ if flags.is_extern => return Ok(Operand::void()),
                    None if flags.is_static && !ty.qualifiers.is_const => {
                        self.static_variable(name.text, ty, flags, init, at)?
                    }
                    Some(referent) => match init {
                        Init::Copy(operand) | Init::Direct([operand]) => {
                            Entity::Local(self.bind_reference(operand, referent, at)?, true)
                        }
                        _ => return Err(at.error("a reference needs an object")),
                    },
                    None => self.local_variable(name.text, &ty, init, at)?,
                }
            }
        };
        self.bind(name.text, entity.clone());
        if flags.is_typedef { Ok(Operand::void()) } else { self.operand_of(entity, name) }
    }

    fn local_variable(&mut self, name: &'u str, ty: &Type, init: Init<'_>, at: At<'u>) -> Result<Entity<'u>> {
        let variable = self.allocate(Some(name), ty, at)?;
        let is_fixed = ty.qualifiers.is_const && !ty.qualifiers.is_volatile && !matches!(init, Init::Default);
        // A loop over the elements of a table would hide their values.
        let is_table = is_fixed && matches!(init, Init::Copy(Operand { form: Form::List(_), .. }));
        let runs_loops = self.runs_loops;
        self.runs_loops |= is_table && ty.element().is_some();
        let initialized = self.initialize(&variable, init, at);
        self.runs_loops = runs_loops;
        initialized?;
        let known = if is_fixed { self.as_constant(name, &variable, at)? } else { None };
        Ok(known.unwrap_or(Entity::Local(variable, false)))
    }

    /// One object for each instance of a function, however often that is inlined.
    pub fn shared_variable(&mut self, name: &str, ty: &Type, is_extern: bool, at: At<'u>) -> Result<Entity<'u>> {
        let key = (
            self.frames
                .last()
                .filter(|_| self.scope_at(self.scope).outline.is_none())
                .map_or(self.scope, |frame| frame.callee.scope),
            at.index,
        );
        let object = match self.statics.get(&key) {
            _ if is_extern => *self
                .dynamic_shared
                .get_or_insert_with(|| self.b.add_object(Some(name.into()), Space::DynamicShared, 0)),
            Some(&object) => object,
            None => {
                let bytes = self.size_of(ty, at)?.bytes;
                *self.statics.entry(key).or_insert(self.b.add_object(Some(name.into()), Space::Shared, bytes))
            }
        };
        Ok(Entity::Global(ty.clone(), object))
    }

    /// `auto [a, b] = whole`
    fn bind_parts(&mut self, declarator: &Declarator<'u>, whole: &Operand) -> Result<()> {
        let (at, is_reference) = (declarator.at, matches!(declarator.ty, TypeExpr::Reference { .. }));
        let whole =
            if is_reference { whole.clone() } else { self.construct(&whole.ty.unqualified(), Init::Copy(whole), at)? };
        if self.part_count(&whole.ty, at)? as usize != declarator.bindings.len() {
            return Err(self.error_about(
                at,
                "",
                &whole.ty,
                &format!(" does not have {} parts", declarator.bindings.len()),
            ));
        }
        for (name, part) in declarator.bindings.iter().zip(self.parts(&whole.with_category(false), at)?) {
            let part = self.through_reference(part, at)?;
            self.bind(name, Entity::Local(part, false));
        }
        Ok(())
    }
}

fn definition_in<'u>(ty: &TypeExpr<'u>) -> Option<Cursor<'u>> {
    match ty {
        TypeExpr::Definition(tokens) => Some(*tokens),
        TypeExpr::Qualified(_, inner) => definition_in(inner),
        _ => None,
    }
}
