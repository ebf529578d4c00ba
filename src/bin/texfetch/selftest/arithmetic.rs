//! Runs the kernels of `arithmetic.cu`, which lean on how the adapter rounds and on its subgroups.

use texfetch::{Device, Module, Result, Source};

const BLOCK: u32 = 64;
const BLOCKS: u32 = 64;

/// One outcome for each kernel.
pub(super) fn faults(gpu: &Device) -> Vec<Option<String>> {
    let module = match gpu.load(Source::text("arithmetic.cu", include_str!("arithmetic.cu"))) {
        Ok(module) => module,
        Err(error) => return vec![Some(error.to_string())],
    };
    let outcome = |name| fault(gpu, &module, name).unwrap_or_else(|error| Some(error.to_string()));
    module.kernel_names().map(|name| outcome(name).map(|fault| format!("{name}: {fault:.400}"))).collect()
}

fn fault(gpu: &Device, module: &Module, name: &str) -> Result<Option<String>> {
    // Each number from 1 to 4,095, with neighbours far apart.
    let numbers: Vec<_> = (0..BLOCK * BLOCKS).map(|index| (index * 1597 % 4095 + 1).cast_signed()).collect();
    let out = gpu.alloc::<i32>(numbers.len())?;
    module.kernel(name)?.launch([BLOCKS], [BLOCK], (&out, &gpu.upload(&numbers)?))?;
    let miss = out.read()?.into_iter().zip(numbers).find(|(got, expected)| got != expected);
    Ok(miss.map(|(got, expected)| format!("gave {got}, expected {expected}")))
}
