//! Moves a short 1D texture that a loop filters into workgroup memory, which leaves the texture unit to the others.

use super::Launch;
use super::tiling::Tiling;
use crate::access::{Accessor, Handle};
use crate::lang::ir::{Action, Code, Effect, Extent, Op, Statement, rewritten, visit};
use crate::{AddressMode, Precision, Shape};

/// Filling a table is worth it for this many at most, and must leave room for several workgroups at once.
const MOST_TABLES: usize = 1;

pub(super) fn stage_tables(mut code: Code, tiling: &Tiling, launch: Launch<'_>) -> Code {
    let mut tables = Vec::new();
    visit(&code.body, &mut |statement| {
        if let Statement::Loop(..) = statement {
            statement.has_effect(|effect| {
                tables.extend(
                    table_of(&code, effect, launch)
                        .filter(|table| !tables.contains(table) && tables.len() < MOST_TABLES),
                );
                false
            });
        }
    });
    if tables.is_empty() || launch.is_for_a_cpu() {
        return code;
    }
    let mut body = std::mem::take(&mut code.body);
    redirect(&code, &mut body, &tables, launch);
    code.body = body;

    let mut builder = code.builder();
    let (local, workgroup) = (tiling.local(&mut builder), tiling.dispatch().workgroup);
    let lane = (0..3).rev().fold(builder.int(0), |lane, axis| {
        let rows = builder.with_constant(Op::Multiply, lane, workgroup[axis].into());
        builder.binary(Op::Add, rows, local[axis])
    });
    for (object, handle) in tables {
        let operands = [builder.object(object), lane, builder.int(tiling.invocations().into())];
        builder.effect(Action::Access(handle, Accessor::FILL_TABLE), &operands, &[]);
    }
    builder.effect(Action::Barrier(Extent::Block), &[], &[]);
    rewritten(&code, builder, ())
}

type Table = (crate::lang::ir::ObjectId, Handle);

fn table_of(code: &Code, effect: &Effect, launch: Launch<'_>) -> Option<Table> {
    let (Action::Access(handle @ Handle::Texture(_), accessor), object) = (effect.action, code.target(effect)?) else {
        return None;
    };
    let texels = launch.texels(code, object, None)?;
    let sampling = texels.sampling;
    let is_table = texels.is_short
        && sampling.shape == Shape::D1
        && sampling.linear
        && !sampling.mipmapped
        && sampling.precision == Precision::Hardware;
    (is_table && accessor.name == "tex1D" && !accessor.is_tap() && sampling.address[0] == AddressMode::Clamp)
        .then_some((object, handle))
}

fn redirect(code: &Code, statements: &mut [Statement], tables: &[Table], launch: Launch<'_>) {
    for statement in statements {
        statement.children_mut().for_each(|children| redirect(code, children, tables, launch));
        if let Statement::Effect(effect) = statement
            && let Some((_, handle)) = table_of(code, effect, launch).filter(|table| tables.contains(table))
        {
            effect.action = Action::Access(handle, Accessor::FROM_TABLE);
        }
    }
}
