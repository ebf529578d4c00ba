//! OpenCL's functions whose names spell a type, a count or a rounding. Each family is one template in `include/`.

use super::lookup::{Entity, ScopeId, Want};
use super::operand::Operand;
use super::overload::Call;
use super::template::Argument;
use super::types::type_of_name;
use super::{Result, Sema};

impl<'u> Sema<'u> {
    /// `None` if the name is of no family.
    pub fn opencl_family(&mut self, name: &str, call: Call<'_, 'u>) -> Result<Option<Operand>> {
        let rounding = ["_rte", "_rtz", "_rtp", "_rtn"].iter().position(|suffix| name.ends_with(suffix));
        let (name, rounding) = (
            &name[..name.len() - rounding.map_or(0, |_| 4)],
            Argument::Integer(rounding.map_or(0, |at| at as i64 + 1)),
        );
        let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let count = digits.parse().unwrap_or(1);
        let counts = [count, if count == 3 && stem.contains("a_") { 4 } else { count }].map(Argument::Integer);
        let (function, arguments) = match (name.split_once('_'), stem, call.operands) {
            (Some(("as", ty)), _, [operand]) if let Some(ty) = type_of_name(ty, true) => {
                return self.bit_cast(operand, &ty, call.at).map(Some);
            }
            (Some(("convert", rest)), _, [operand])
                if let Some(ty) = type_of_name(rest.trim_end_matches("_sat"), true) =>
            {
                if ty.vector().map(|vector| vector.1) != operand.ty.vector().map(|vector| vector.1) {
                    return Err(self.cannot_convert(operand, &ty, call.at));
                }
                (
                    "__tf_convert",
                    vec![
                        Argument::Type(ty.element().unwrap_or(ty)),
                        Argument::Integer(rest.ends_with("_sat").into()),
                        rounding,
                    ],
                )
            }
            _ if !matches!(digits, "" | "2" | "3" | "4" | "8" | "16") => return Ok(None),
            (_, "vload", _) => ("__tf_vload", counts[..1].to_vec()),
            (_, "vstore", _) => ("__tf_vstore", counts[..1].to_vec()),
            (_, "vload_half" | "vloada_half", _) => ("__tf_vload_half", counts.to_vec()),
            (_, "vstore_half" | "vstorea_half", _) => {
                ("__tf_vstore_half", counts.into_iter().chain([rounding]).collect())
            }
            _ => return Ok(None),
        };
        let Some(Entity::Functions(functions)) = self.find_in(ScopeId::GLOBAL, function, Want::Anything)? else {
            return Ok(None);
        };
        let call = Call { template_arguments: Some(&arguments), ..call };
        match function {
            "__tf_convert" if call.operands[0].ty.vector().is_some() => self.call_lanewise(&functions, call),
            _ => self.call_best(&functions, call).map(Some),
        }
    }
}
