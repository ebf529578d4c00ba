//! Atomic operations on a word, in buffers and in workgroup memory alike.

use crate::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Atomic {
    Add,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
}

impl Atomic {
    /// WGSL that applies it to `word`, an atomic of the type `scalar`, and declares `old` as what that held.
    pub fn statement(self, scalar: Scalar, word: &str, old: &str, expected: &str, operand: &str) -> String {
        let (order, ordered) = match self {
            Self::SignedMin => ("min", Scalar::I32),
            Self::SignedMax => ("max", Scalar::I32),
            Self::UnsignedMin => ("min", Scalar::U32),
            Self::UnsignedMax => ("max", Scalar::U32),
            // WGSL's exchange may fail for no reason, and C's may not. It fails for a reason once another succeeds.
            Self::CompareExchange => {
                return format!(
                    "var {old}: {scalar}; loop {{ let tried = atomicCompareExchangeWeak(&{word}, {expected}, {operand}); \
                     {old} = tried.old_value; if tried.exchanged || {old} != ({expected}) {{ break; }} }}"
                );
            }
            _ => return format!("let {old} = atomic{self:?}(&{word}, {operand});"),
        };
        if ordered == scalar {
            return format!("let {old} = atomic{}(&{word}, {operand});", if order == "min" { "Min" } else { "Max" });
        }
        // The word's own order is not the one that is wanted.
        format!(
            "var {old} = atomicLoad(&{word}); loop {{ \
             let wanted = {scalar}({order}({ordered}({old}), {ordered}({scalar}({operand})))); if wanted == {old} {{ break; }} \
             let tried = atomicCompareExchangeWeak(&{word}, {old}, wanted); if tried.exchanged {{ break; }} {old} = tried.old_value; }}"
        )
    }
}
