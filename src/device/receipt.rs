//! Notices work that Metal has aborted, which wgpu takes for finished.
//!
//! Each compute pass is a command buffer of its own there. So it ends with a dispatch that counts it in the buffer of
//! faults, and the host compares that count with its own.

use super::Stream;
use crate::Result;

pub(super) struct Receipt {
    pipeline: wgpu::ComputePipeline,
    counts: wgpu::BindGroup,
}

impl Stream<'_> {
    /// Comes before a compute pass.
    pub(super) fn prepare_receipt(&mut self) -> Result<()> {
        if self.context.capabilities.hides_aborts && self.state.receipt.is_none() {
            self.state.receipt = Some(self.new_receipt()?);
        }
        Ok(())
    }

    fn new_receipt(&mut self) -> Result<Receipt> {
        let (faults, device) = (self.fault_buffer()?, &self.context.device);
        self.context.catch("compiling a kernel", || {
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &device.create_shader_module(wgpu::include_wgsl!("../../shaders/kernels/receipt.wgsl")),
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let counts = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource: faults.as_entire_binding() }],
            });
            Receipt { pipeline, counts }
        })
    }

    pub(super) fn end_pass(&mut self) {
        let state = &mut *self.state;
        let pass = state.batch.as_mut().and_then(|batch| batch.pass.take());
        if let (Some((mut pass, _)), Some(Receipt { pipeline, counts })) = (pass, &state.receipt) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, counts, &[]);
            pass.dispatch_workgroups(1, 1, 1);
            state.faults.unasked_passes += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Device, Error, Result};

    #[test]
    fn a_pass_that_did_not_run_to_its_end_loses_the_device() -> Result<()> {
        let gpu = Device::new()?;
        let receipt = gpu.stream().new_receipt()?;
        gpu.stream().state.receipt = Some(receipt);
        let out = gpu.alloc::<u32>(2)?;
        for value in 1..4_u32 {
            gpu.map("value").bind("value", value).run(&out)?;
            gpu.record_event()?;
            assert_eq!(out.read()?, [value; 2]);
        }

        let mut stream = gpu.stream();
        stream.open_pass(None);
        stream.end_pass();
        stream.state.batch = None;
        drop(stream);
        assert!(matches!(out.read(), Err(Error::DeviceLost { reason }) if reason.contains("aborted")));
        Ok(())
    }
}
