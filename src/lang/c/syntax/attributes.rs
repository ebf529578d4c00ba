//! Reads attributes in all their spellings, and keeps the few that matter.

use super::Flags;
use super::keywords::{Flag, Word};
use super::scanner::enclosed;
use crate::lang::c::tokens::{At, Cursor};

#[derive(Clone, Copy, Default)]
pub(super) struct Attributes<'u> {
    pub alignment: Option<Cursor<'u>>,
    pub packed: Option<At<'u>>,
    /// One that makes another type of the declared one, and so must not be dropped.
    pub retyping: Option<(At<'u>, &'u str)>,
    group_size: Option<Cursor<'u>>,
}

impl<'u> Attributes<'u> {
    /// Steps over all the attributes at the cursor.
    pub fn read(&mut self, cursor: &mut Cursor<'u>, flags: &mut Flags, is_opencl: bool) {
        while Word::at(*cursor, is_opencl) == Word::Attribute {
            self.read_one(cursor, flags);
        }
    }

    pub fn read_one(&mut self, cursor: &mut Cursor<'u>, flags: &mut Flags) {
        let list = if let Some(mut outer) = enclosed(cursor, "[") {
            enclosed(&mut outer, "[")
        } else {
            match (cursor.advance(), enclosed(cursor, "(")) {
                ("__attribute__" | "__attribute", Some(mut outer)) => enclosed(&mut outer, "("),
                ("__declspec", list) => list,
                ("alignas" | "_Alignas" | "__align__" | "__builtin_align__", Some(alignment)) => {
                    self.alignment = Some(alignment);
                    return;
                }
                _ => return,
            }
        };
        if let Some(list) = list {
            self.read_list(list, flags);
        }
    }

    fn read_list(&mut self, mut list: Cursor<'u>, flags: &mut Flags) {
        while !list.is_empty() {
            let name = Cursor { end: list.at + 1, ..list };
            list.skip();
            let arguments = enclosed(&mut list, "(");
            match name.peek().trim_matches('_') {
                // The target's default alignment is not known. Its name stands in, and is reported if it is needed.
                "aligned" | "align" => self.alignment = arguments.or(Some(name)),
                "packed" => self.packed = Some(name.here()),
                "reqd_work_group_size" => self.group_size = arguments,
                text @ ("vector_size" | "ext_vector_type" | "mode") => self.retyping = Some((name.here(), text)),
                "global" => Flag::Kernel.set(flags),
                "device" | "managed" => Flag::Device.set(flags),
                "host" => Flag::Host.set(flags),
                "shared" => Flag::Shared.set(flags),
                "constant" => Flag::Constant.set(flags),
                _ => {}
            }
        }
    }
}

/// What the parentheses of a kernel's `reqd_work_group_size` attribute hold.
pub fn required_group_size(mut declaration: Cursor<'_>) -> Option<Cursor<'_>> {
    let mut attributes = Attributes::default();
    while !declaration.is_empty() {
        attributes.read(&mut declaration, &mut Flags::default(), true);
        declaration.skip();
    }
    attributes.group_size
}
