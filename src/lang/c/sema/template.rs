//! Template arguments, packs, and the instances of class, alias and variable templates.

use std::rc::Rc;

use super::deduce::{Deduction, specificity};
use super::function_pointer::Target;
use super::lookup::{Declared, Entity, ScopeId, Want};
use super::type_expr::has_auto;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::{
    Basic, EntryKind, ExprKind, NameKind, Segment, TemplateArgument, TemplateParameter, TemplateParameterKind,
};
use crate::lang::c::tokens::{At, TokenRange};

const LONGEST_PACK: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Argument {
    Type(Type),
    Integer(i64),
    Template(usize),
    /// An index into the functions whose addresses have been taken.
    Function(usize),
    Pack(Vec<Argument>),
}

/// The expansion of a pattern that is under way.
#[derive(Clone, Copy, Default)]
pub(super) struct Packs {
    index: Option<usize>,
    /// Of the packs that the pattern has turned out to name.
    length: Option<usize>,
}

impl<'u> Sema<'u> {
    /// What `pattern` gives for each element of the packs that it names.
    pub fn expand<T>(&mut self, at: At<'u>, mut pattern: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (outer, mut results) = (self.packs, Vec::new());
        let outcome = loop {
            self.packs = Packs { index: Some(results.len()), length: None };
            match (pattern(self), self.packs.length) {
                (_, Some(0)) => break Ok(()),
                (Err(error), _) => break Err(error),
                (_, None) => break Err(at.error("`...` follows no pack")),
                (_, Some(LONGEST_PACK..)) => break Err(at.error(format!("a pack has over {LONGEST_PACK} elements"))),
                (Ok(result), Some(length)) => {
                    results.push(result);
                    if results.len() >= length {
                        break Ok(());
                    }
                }
            }
        };
        self.packs = outer;
        outcome.map(|()| results)
    }

    /// Does `work` with packs standing for their element of this index.
    pub fn at_element<T>(&mut self, index: Option<usize>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.packs, Packs { index, length: None });
        let result = work(self);
        self.packs = outer;
        result
    }

    /// An entity with the template arguments of the segment that names it, or the current element of a pack.
    pub fn applied(&mut self, entity: Entity<'u>, segment: &Segment<'u>) -> Result<Entity<'u>> {
        let (at, name) = (segment.at, segment.text);
        let (template, given) = match (entity, &segment.arguments) {
            (Entity::Pack(elements, _), _) => {
                self.packs.length = Some(elements.len());
                let element = self.packs.index.and_then(|index| elements.get(index)).cloned();
                return element.ok_or_else(|| at.error(format!("the pack `{name}` needs a `...`")));
            }
            (entity, None) | (entity @ Entity::Functions(_), _) => return Ok(entity),
            (Entity::Abstract(_), Some(given)) if name == "__tf_vector" => {
                return match &self.template_arguments(given, at)?[..] {
                    [Argument::Type(lane), Argument::Integer(count @ 1..=16)] if let Kind::Basic(lane) = lane.kind => {
                        Ok(Entity::Type(Kind::Vector(lane.as_lane(self.is_opencl()), *count as u8).into()))
                    }
                    _ => Err(at.error("a vector has 1 to 16 numbers")),
                };
            }
            (Entity::Template(template), Some(given)) => (template, given),
            // Inside a class template, its own name is both.
            (Entity::Type(Type { kind: Kind::Record(record), .. }), Some(given))
                if let Some((template, _)) = self.records[record.0].instance =>
            {
                (template, given)
            }
            _ => return Err(at.error(format!("`{name}` is not a template"))),
        };
        let arguments = self.template_arguments(given, at)?;
        self.instance(template, arguments, at)
    }

    pub fn template_arguments(&mut self, given: &[TemplateArgument<'u>], at: At<'u>) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for argument in given {
            match argument {
                TemplateArgument::Expansion(pattern) => {
                    arguments.extend(self.expand(at, |this| this.template_argument(pattern, at))?)
                }
                _ => arguments.push(self.template_argument(argument, at)?),
            }
        }
        Ok(arguments)
    }

    fn template_argument(&mut self, argument: &TemplateArgument<'u>, at: At<'u>) -> Result<Argument> {
        match argument {
            TemplateArgument::Type(ty) => self.resolve_type(ty).map(Argument::Type),
            TemplateArgument::Value(value) => {
                if let ExprKind::Name(name) = &value.kind {
                    match self.entity(name, Want::Anything)? {
                        Entity::Template(template) => return Ok(Argument::Template(template)),
                        // The parser could not know, while the template's own parameters were open.
                        Entity::Type(ty) => return Ok(Argument::Type(ty)),
                        _ => {}
                    }
                }
                self.apart(false, |this| {
                    let operand = this.expression(value)?;
                    if operand.ty.function().is_some()
                        && let Some(target) = this.known_target(&operand, value.at)?
                    {
                        return Ok(Argument::Function(target));
                    }
                    this.known_integer(&operand, value.at).map(Argument::Integer)
                })
            }
            TemplateArgument::Expansion(_) => Err(at.error("unexpected `...`")),
        }
    }

    pub fn is_variable_template(&self, template: usize) -> bool {
        matches!(self.templates[template][0].entry.kind, EntryKind::Variable { .. })
    }

    /// A template's parameters, and a scope inside `scope` that knows what kind of thing each is.
    pub fn template_parameters(
        &mut self,
        scope: ScopeId,
        tokens: &TokenRange,
    ) -> Result<(Rc<[TemplateParameter<'u>]>, ScopeId)> {
        let open = self.new_scope(scope);
        let parameters =
            self.within(scope, |this| this.parse_all(this.cursor(tokens), |parser| parser.template_parameters()))?;
        let named =
            parameters.iter().filter_map(|parameter| Some((parameter.name?, Entity::Abstract(name_kind(parameter)))));
        self.scope_mut(open).bindings.extend(named);
        Ok((parameters.into(), open))
    }

    /// Binds each parameter in a new scope inside `scope`. One without an argument takes its default.
    pub fn bind_parameters(
        &mut self,
        scope: ScopeId,
        parameters: &[TemplateParameter<'u>],
        given: Vec<Option<Argument>>,
        at: At<'u>,
    ) -> Result<(ScopeId, Vec<Argument>)> {
        let bound = self.new_scope(scope);
        let arguments = parameters.iter().zip(given).map(|(parameter, given)| {
            self.within(bound, |this| {
                let argument = match (given, &parameter.default) {
                    (Some(argument), _) => argument,
                    (None, _) if parameter.is_pack => Argument::Pack(Vec::new()),
                    (None, Some(default)) => this.template_argument(default, at)?,
                    (None, None) => {
                        return Err(at
                            .error(format!(
                                "the template parameter `{}` has no argument",
                                parameter.name.unwrap_or("?")
                            ))
                            .with_mark(parameter.at.mark("declared here")));
                    }
                };
                let entity = this.entity_of_argument(parameter, &argument, at)?;
                parameter.name.into_iter().for_each(|name| this.bind(name, entity.clone()));
                Ok(if let Entity::Constant(_, value) = entity { Argument::Integer(value) } else { argument })
            })
        });
        Ok((bound, arguments.collect::<Result<_>>()?))
    }

    fn entity_of_argument(
        &mut self,
        parameter: &TemplateParameter<'u>,
        argument: &Argument,
        at: At<'u>,
    ) -> Result<Entity<'u>> {
        Ok(match (&parameter.kind, argument) {
            (_, Argument::Pack(elements)) => {
                let elements = elements.iter().map(|element| self.entity_of_argument(parameter, element, at));
                Entity::Pack(elements.collect::<Result<_>>()?, name_kind(parameter))
            }
            (TemplateParameterKind::Type, Argument::Type(ty)) => Entity::Type(ty.clone()),
            (TemplateParameterKind::Template, Argument::Template(template)) => Entity::Template(*template),
            (TemplateParameterKind::Value(ty), &Argument::Function(target)) => {
                let Target { object, ty: given, .. } = self.targets[target].clone();
                let wanted = if has_auto(ty) { given.clone() } else { self.resolve_type(ty)? };
                if wanted.without_reference().function().is_none_or(|wanted| wanted.kind != given.kind) {
                    let name = parameter.name.unwrap_or("?");
                    return Err(
                        at.error(format!("this function is not of the type of the template parameter `{name}`"))
                    );
                }
                Entity::Handle(given.pointer(), object)
            }
            (TemplateParameterKind::Value(ty), &Argument::Integer(value)) => {
                let ty = match has_auto(ty) {
                    true => if i32::try_from(value).is_ok() { Basic::Int } else { Basic::Long }.into(),
                    false => self.resolve_type(ty)?.unqualified(),
                };
                if ty.scalar().is_none() || ty.referent().is_some() {
                    return Err(parameter
                        .at
                        .unsupported(format_args!("template parameters of type `{}`", self.spell(&ty))));
                }
                let value = self.b.wide(value);
                let value = self.convert_number(value, Basic::Long, ty.number().unwrap_or(Basic::Long));
                let bits = self.b.nodes.constant(value).expect("a constant converts to one");
                Entity::Constant(
                    ty.clone(),
                    if ty.number() == Some(Basic::UInt) { i64::from(bits as u32) } else { bits },
                )
            }
            (kind, _) => {
                let wanted = if matches!(kind, TemplateParameterKind::Value(_)) { "a constant" } else { "a type" };
                return Err(
                    at.error(format!("the template parameter `{}` takes {wanted}", parameter.name.unwrap_or("?")))
                );
            }
        })
    }

    fn instance(&mut self, template: usize, given: Vec<Argument>, at: At<'u>) -> Result<Entity<'u>> {
        let declarations = self.templates[template].clone();
        let (primary, key) = (declarations[0], (declarations[0].key(), given));
        if let Some(known) = self.instances.get(&key) {
            return Ok(known.clone());
        }
        let (scope, arguments) = self.bind_primary(primary, key.1.clone(), at)?;
        let entity = match &primary.entry.kind {
            // Packs are told apart from their elements, so that this is not the key of a spelling.
            EntryKind::Record(_) => match self.instances.get(&(primary.key(), vec![Argument::Pack(arguments.clone())]))
            {
                Some(known) => known.clone(),
                None => {
                    let record = Entity::Type(
                        Kind::Record(self.add_record(primary, Some((template, arguments.clone())))).into(),
                    );
                    self.instances.insert((primary.key(), vec![Argument::Pack(arguments)]), record.clone());
                    record
                }
            },
            _ if declarations.len() > 1 => return Err(at.unsupported("specialisations of variable templates")),
            _ => self.nested(at, |this| this.within(scope, |this| this.alias_or_variable(primary)))?,
        };
        self.instances.insert(key, entity.clone());
        Ok(entity)
    }

    fn bind_primary(
        &mut self,
        primary: Declared<'u>,
        given: Vec<Argument>,
        at: At<'u>,
    ) -> Result<(ScopeId, Vec<Argument>)> {
        let tokens = primary.entry.templates.last().ok_or_else(|| at.error("expected a template"))?;
        let (parameters, _) = self.template_parameters(primary.scope, tokens)?;
        let given = distribute(&parameters, given)
            .ok_or_else(|| at.error(format!("`{}` has too many template arguments", primary.entry.name)))?;
        self.bind_parameters(primary.scope, &parameters, given, at)
    }

    /// The definition that suits a class template's arguments best, in a scope that has them.
    pub fn specialization(&mut self, template: usize, arguments: &[Argument], at: At<'u>) -> Result<Declared<'u>> {
        let (declarations, flat) = (self.templates[template].clone(), flattened(arguments));
        let (mut best, mut best_order) = (declarations[0], (0, false));
        for &declared in declarations.iter() {
            let EntryKind::Record(definition) = &declared.entry.kind else { continue };
            let matched = match &definition.specialization {
                None => Some((self.bind_primary(declared, flat.clone(), at)?.0, 1)),
                Some(patterns) => {
                    self.nested(at, |this| this.matching(template, declared, patterns, arguments, at)).ok().flatten()
                }
            };
            if let Some((scope, score)) =
                matched.filter(|&(_, score)| (score, definition.members.is_some()) > best_order)
            {
                (best, best_order) = (Declared { scope, ..declared }, (score, definition.members.is_some()));
            }
        }
        Ok(best)
    }

    /// The scope in which a specialisation has these arguments, and how special it is.
    fn matching(
        &mut self,
        template: usize,
        declared: Declared<'u>,
        patterns: &TokenRange,
        arguments: &[Argument],
        at: At<'u>,
    ) -> Result<Option<(ScopeId, usize)>> {
        let tokens = declared.entry.templates.last().ok_or_else(|| at.error("expected `template`"))?;
        let (parameters, open) = self.template_parameters(declared.scope, tokens)?;
        let patterns =
            self.within(open, |this| this.parse_all(this.cursor(patterns), |parser| parser.template_arguments()))?;
        let mut deduction = Deduction::new(&parameters, vec![None; parameters.len()]);
        if !self.within(open, |this| this.deduce_arguments(&mut deduction, &patterns, &flattened(arguments))) {
            return Ok(None);
        }
        let (scope, _) = self.bind_parameters(declared.scope, &parameters, deduction.found, at)?;
        let spelled = self.within(scope, |this| this.template_arguments(&patterns, at))?;
        let (_, spelled) = self.bind_primary(self.templates[template][0], spelled, at)?;
        let score = patterns.iter().map(|pattern| specificity(pattern, &parameters)).sum::<usize>();
        Ok((spelled == arguments).then(|| (scope, (score + 1) * LONGEST_PACK - parameters.len())))
    }
}

fn name_kind(parameter: &TemplateParameter<'_>) -> NameKind {
    match parameter.kind {
        TemplateParameterKind::Type => NameKind::Type,
        TemplateParameterKind::Value(_) => NameKind::Value,
        TemplateParameterKind::Template => NameKind::TypeTemplate,
    }
}

/// Deals arguments out to parameters, unless there are too many.
pub(super) fn distribute(parameters: &[TemplateParameter<'_>], given: Vec<Argument>) -> Option<Vec<Option<Argument>>> {
    let mut given = given.into_iter().peekable();
    let dealt = parameters.iter().map(|parameter| match parameter.is_pack {
        true => given.peek().is_some().then(|| Argument::Pack(given.by_ref().collect())),
        false => given.next(),
    });
    Some(dealt.collect()).filter(|_| given.next().is_none())
}

pub(super) fn flattened(arguments: &[Argument]) -> Vec<Argument> {
    let elements = |argument: &Argument| {
        if let Argument::Pack(elements) = argument { elements.clone() } else { vec![argument.clone()] }
    };
    arguments.iter().flat_map(elements).collect()
}
