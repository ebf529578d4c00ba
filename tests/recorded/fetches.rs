//! Texture fetches on an H100, in each precision.

use texfetch::{Device, DeviceOptions, Precision};

use crate::case::{Case, Number};
use crate::check_all;

/// With `bit_for_bit`, every sample must equal its recording, whatever its tolerance.
fn replay(set: &str, precision: Precision, bit_for_bit: bool) {
    let gpu = Device::with_options(DeviceOptions { precision, ..DeviceOptions::default() }).unwrap();
    check_all(set, |case: Case| {
        let result = case.run(&gpu);
        let unequal = || result.as_ref().ok()?.first_miss(&case.expect, &vec![Number(0.0); case.expect.len()]);
        let fault = case.fault(&result).or_else(|| bit_for_bit.then(unequal).flatten())?;
        Some(format!("{}: {fault}", case.name))
    });
}

macro_rules! sets {
    ($($set:ident: $bit_for_bit:literal),*) => {$(
        mod $set {
            use super::*;

            #[test]
            fn hardware() {
                replay(stringify!($set), Precision::Hardware, false);
            }

            #[test]
            fn exact() {
                replay(stringify!($set), Precision::Exact, false);
            }

            #[test]
            fn cuda() {
                replay(stringify!($set), Precision::Cuda, $bit_for_bit);
            }
        }
    )*};
}

// Block decoders and anisotropic filters are the vendor's own, so those two sets have only their stated tolerances.
sets!(oracle: true, edges: true, wide: true, mismatch: true, views: true, bc: false, anisotropy: false);
