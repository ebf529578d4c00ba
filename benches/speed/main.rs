//! The benchmarks behind `docs/performance.md`. `peer.cu` does the same work on CUDA under the same names, and
//! `scripts/beside_cuda.py` runs both and checks that their outputs agree.

mod compile;
mod fetches;
mod harness;
mod main_job;
mod resampling;

use harness::Harness;

fn main() -> texfetch::Result<()> {
    let mut harness = Harness::new()?;
    main_job::kernels(&mut harness);
    main_job::transfers(&mut harness);
    main_job::small_work(&mut harness);
    fetches::families(&mut harness);
    fetches::surfaces(&mut harness);
    resampling::operations(&mut harness);
    compile::front_end(&mut harness);
    Ok(())
}
