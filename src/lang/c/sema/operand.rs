//! What an expression gives, and the loads, stores and copies of it.

use std::rc::Rc;

use smallvec::smallvec;

use super::layout::Size;
use super::types::{Kind, Type};
use super::{Result, Sema};
use crate::lang::c::syntax::Basic;
use crate::lang::c::tokens::At;
use crate::lang::ir::{Bits, Cell, ObjectId, Op, Sign, Transfer, Ty, Value};

/// More transfers than this are made in a loop.
const UNROLLED_TRANSFERS: u32 = 256;

#[derive(Clone)]
pub(super) struct Operand {
    /// Never a reference.
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone)]
pub(super) enum Form {
    /// A scalar.
    Value(Value),
    Place(Place),
    /// Lanes of the vector at a place, four bits for each.
    Swizzle(Place, u64),
    List(Rc<[(Vec<Designation>, Operand)]>),
    Nothing,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub object: Value,
    pub offset: Value,
    pub is_temporary: bool,
    /// A temporary that was an object already, as after `std::move`, or is a part of one.
    pub is_expiring: bool,
}

#[derive(Clone)]
pub(super) enum Designation {
    Field(Box<str>),
    Index(u32),
}

impl Operand {
    pub fn value(ty: impl Into<Type>, value: Value) -> Self {
        Self { ty: ty.into(), form: Form::Value(value) }
    }

    pub fn void() -> Self {
        Self { ty: Kind::Void.into(), form: Form::Nothing }
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self { ty: Kind::List.into(), form: Form::List(items.into_iter().map(|item| (Vec::new(), item)).collect()) }
    }

    pub fn is_lvalue(&self) -> bool {
        matches!(self.form, Form::Place(place) | Form::Swizzle(place, _) if !place.is_temporary)
    }

    /// The same place, as a named variable or as a temporary.
    pub fn with_category(mut self, is_temporary: bool) -> Self {
        if let Form::Place(place) = &mut self.form {
            (place.is_temporary, place.is_expiring) = (is_temporary, false);
        }
        self
    }

    /// The same place, as a reference gives it.
    pub fn referred(mut self, is_rvalue: bool) -> Self {
        if let Form::Place(place) = &mut self.form {
            (place.is_temporary, place.is_expiring) = (is_rvalue, is_rvalue);
        }
        self
    }

    /// Whether it was made by its expression, and so can become the object that it initializes.
    pub fn is_new(&self) -> bool {
        matches!(self.form, Form::Place(place) if place.is_temporary && !place.is_expiring)
    }
}

/// The items of a list, without their designators.
pub(super) fn operands_of(items: &[(Vec<Designation>, Operand)]) -> Vec<Operand> {
    items.iter().map(|(_, item)| item.clone()).collect()
}

impl<'u> Sema<'u> {
    pub fn integer(&mut self, basic: Basic, value: i64) -> Operand {
        Operand::value(basic, self.b.constant(basic.ty(), value))
    }

    pub fn at_start_of(&mut self, object: ObjectId, ty: Type) -> Operand {
        Operand {
            ty,
            form: Form::Place(Place {
                object: self.b.object(object),
                offset: self.b.wide(0),
                is_temporary: false,
                is_expiring: false,
            }),
        }
    }

    /// New private memory. Without a name, it is a temporary.
    pub fn allocate(&mut self, name: Option<&str>, ty: &Type, at: At<'u>) -> Result<Operand> {
        let size = self.size_of(ty, at)?;
        let object = self.b.private(name.map(Into::into), size.bytes);
        self.b.leave_unset(object);
        Ok(self.at_start_of(object, ty.clone()).with_category(name.is_none()))
    }

    /// Something of a type, where only types matter.
    pub fn placeholder(&mut self, ty: &Type) -> Operand {
        let is_temporary = !matches!(ty.kind, Kind::Reference { is_rvalue: false, .. });
        if ty.is_void() {
            Operand::void()
        } else {
            self.at_start_of(ObjectId::NULL, ty.without_reference().clone()).with_category(is_temporary)
        }
    }

    /// Where the operand is. A value is put in a temporary.
    pub fn place(&mut self, operand: &Operand, at: At<'u>) -> Result<Place> {
        match operand.form {
            Form::Place(place) => Ok(place),
            Form::Value(value) => {
                let temporary = self.allocate(None, &operand.ty, at)?;
                self.store(&temporary, value, at)?;
                self.place(&temporary, at)
            }
            _ => Err(self.error_about(at, "", &operand.ty, " is no object")),
        }
    }

    /// A field or an element.
    pub fn part(&mut self, whole: Place, offset: u32, ty: Type) -> Operand {
        let offset = self.b.with_constant(Op::Add, whole.offset, offset.into());
        Operand { ty, form: Form::Place(Place { offset, is_expiring: whole.is_temporary, ..whole }) }
    }

    pub fn address(&mut self, operand: &Operand, at: At<'u>) -> Result<Value> {
        let place = self.place(operand, at)?;
        Ok(self.b.pointer(place.object, place.offset))
    }

    pub fn at_pointer(&mut self, pointer: Value, ty: Type) -> Operand {
        let (object, offset) = self.b.split_pointer(pointer);
        Operand { ty, form: Form::Place(Place { object, offset, is_temporary: false, is_expiring: false }) }
    }

    /// What a reference that is kept in memory refers to. Anything else is left as it is.
    pub fn through_reference(&mut self, operand: Operand, at: At<'u>) -> Result<Operand> {
        let Some(referent) = operand.ty.referent() else { return Ok(operand) };
        let pointer = self.load(&operand, at)?;
        Ok(self.at_pointer(pointer, referent.clone()))
    }

    fn transfer(ty: &Type) -> Transfer {
        let bytes = ty.number().map_or(8, Basic::bytes) as u8;
        Transfer { is_volatile: ty.qualifiers.is_volatile, is_pointer: ty.is_address(), ..Transfer::of(bytes) }
    }

    /// A scalar's value, or the pointer to an array or a function.
    pub fn load(&mut self, operand: &Operand, at: At<'u>) -> Result<Value> {
        match (&operand.form, operand.ty.scalar()) {
            (Form::Value(value), _) => Ok(*value),
            (Form::Place(place), Some(ty)) => {
                let transfer = Self::transfer(&operand.ty);
                let mut words = self.b.load(place.object, place.offset, transfer);
                if let Some(basic) = operand.ty.number().filter(|basic| basic.bytes() < 4) {
                    words[0] = self.b.extract(words[0], Bits { offset: 0, count: 8 * transfer.bytes }, basic.sign());
                }
                let value = self.b.of_words(&words, ty);
                self.note_load(*place, &operand.ty, value);
                Ok(value)
            }
            (Form::Place(_), _) if matches!(operand.ty.kind, Kind::Array(..) | Kind::Function(_)) => {
                self.address(operand, at)
            }
            _ => Err(self.error_about(at, "expected a number or a pointer, not ", &operand.ty, "")),
        }
    }

    pub fn store(&mut self, target: &Operand, value: Value, at: At<'u>) -> Result<()> {
        let (place, words) = (self.place(target, at)?, self.b.words(value));
        self.b.store(place.object, place.offset, Self::transfer(&target.ty), &words);
        self.note_store(place, &target.ty, value, at)
    }

    /// A scalar as its value now, and an array as a pointer.
    pub fn rvalue(&mut self, operand: &Operand, at: At<'u>) -> Result<Operand> {
        let ty = operand.ty.decayed();
        Ok(if ty.scalar().is_some() { Operand::value(ty, self.load(operand, at)?) } else { operand.clone() })
    }

    pub fn known_bits(&self, operand: &Operand) -> Option<i64> {
        if let Form::Value(value) = operand.form { self.b.nodes.constant(value) } else { None }
    }

    /// Copies the bytes of `ty`, in the widest pieces that its alignment allows.
    pub fn copy(&mut self, to: Place, from: Place, ty: &Type, at: At<'u>) -> Result<()> {
        if !self.has_addresses(ty, at)? {
            return self.move_bytes(to, Some(from), ty, at);
        }
        if ty.is_address() {
            let words = self.b.load(from.object, from.offset, Self::transfer(ty));
            self.b.store(to.object, to.offset, Self::transfer(ty), &words);
        }
        // Pointers are moved one by one, so that it stays known where they point.
        for index in 0..if self.size_of(ty, at)?.bytes > 0 { self.part_count(ty, at)? } else { 0 } {
            let (offset, part) = match &ty.kind {
                Kind::Array(element, _) => (index * self.size_of(element, at)?.bytes, (**element).clone()),
                _ => {
                    let layout = self.inner_layout(ty, at)?.expect("only arrays and classes hold pointers");
                    (layout.fields[index as usize].offset, layout.fields[index as usize].ty.clone())
                }
            };
            let [to, from] = [to, from]
                .map(|place| Place { offset: self.b.with_constant(Op::Add, place.offset, offset.into()), ..place });
            if self.inner_layout(&part, at)?.is_none_or(|layout| !layout.is_empty) {
                self.nested(at, |this| this.copy(to, from, &part, at))?;
            }
        }
        Ok(())
    }

    pub fn zero(&mut self, target: &Operand, at: At<'u>) -> Result<()> {
        let (place, bytes) = (self.place(target, at)?, self.size_of(&target.ty, at)?.bytes);
        let is_whole = |object: &ObjectId| {
            let object = &self.b.objects[object.index()];
            object.is_private() && object.bytes == bytes
        };
        let Some(object) = self.b.nodes.object(place.object).filter(is_whole) else {
            return self.move_bytes(place, None, &target.ty, at);
        };
        // Storing a part of a word would read the rest of it, which is not known yet.
        if !bytes.is_multiple_of(4) {
            let zero = self.b.int(0);
            self.b.set(Cell { object, word: bytes / 4 }, zero);
        }
        self.move_bytes(place, None, &Type::from(Basic::UInt).array(Some(bytes / 4)), at)
    }

    fn move_bytes(&mut self, to: Place, from: Option<Place>, ty: &Type, at: At<'u>) -> Result<()> {
        if ty.record().is_some() && self.inner_layout(ty, at)?.is_some_and(|layout| layout.is_empty) {
            return Ok(());
        }
        let mut size = self.size_of(ty, at)?;
        if let Some(bytes) = ty.record().and_then(|record| self.records[record.0].bytes_as_base) {
            size = Size { bytes, alignment: size.alignment.min(1 << bytes.trailing_zeros()) };
        }
        let transfer =
            Transfer { is_volatile: ty.qualifiers.is_volatile, ..Transfer::of(size.alignment.min(16) as u8) };
        let (count, zero) = (size.bytes / u32::from(transfer.bytes), self.b.int(0));
        let move_piece = |this: &mut Self, index: Value| {
            let offset = this.b.with_constant(Op::Multiply, index, transfer.bytes.into());
            let words = from.map_or(smallvec![zero; transfer.words()], |from| {
                let offset = this.b.binary(Op::Add, from.offset, offset);
                this.b.load(from.object, offset, transfer)
            });
            let offset = this.b.binary(Op::Add, to.offset, offset);
            this.b.store(to.object, offset, transfer, &words);
            Ok(())
        };
        self.repeat(count, at, move_piece)
    }

    /// Builds `body` for each `Wide` index below `count`.
    pub fn repeat(
        &mut self,
        count: u32,
        at: At<'u>,
        mut body: impl FnMut(&mut Self, Value) -> Result<()>,
    ) -> Result<()> {
        if count <= UNROLLED_TRANSFERS || self.runs_loops {
            return (0..count).try_for_each(|index| {
                let index = self.b.wide(index.into());
                self.nested(at, |this| body(this, index))
            });
        }
        let (counter, zero) = (self.b.new_cell("index"), self.b.constant(Ty::Int, 0));
        self.b.set(counter, zero);
        let (open, end) = (self.b.open_unknown_loop(), self.b.label());
        let index = self.b.get(counter);
        let is_inside = self.b.with_constant(Op::Less(Sign::Signed), index, count.into());
        let (is_done, wide) = (self.b.not(is_inside), self.b.extend(index, Sign::Signed));
        self.b.break_if(is_done, end);
        body(self, wide)?;
        let next = self.b.with_constant(Op::Add, index, 1);
        self.b.set(counter, next);
        self.b.end_loop(open, end);
        Ok(())
    }
}
