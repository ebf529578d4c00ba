//! Launches that fail while they run, a lack of memory, and a lost device.

use texfetch::*;

use crate::{assert_refused, caller_device, limits_of_cramped, noise};

const STALE: &str = "comes from work that failed";

/// Each adds one to its input, and fails if asked to.
const KERNELS: &str = "
    var source: buffer<u32>;
    var out: buffer<u32>;
    var<uniform> fails: u32;
    fn work(i: u32) {
        while fails == 1u {}
        store(out, i, load(source, i) + 1);
    }
    @compute @workgroup_size(8) fn first(@builtin(local_invocation_index) i: u32) { work(i); }
    @compute @workgroup_size(8) fn second(@builtin(local_invocation_index) i: u32) { work(i); }";

struct Bench {
    gpu: Device,
    module: Module,
}

impl Bench {
    /// The adapter as it is, and one that has records for few launches.
    fn all() -> Result<Vec<Self>> {
        let bench = |limits| {
            let gpu = Device::with_options(DeviceOptions { loop_limit: 10, limits, ..DeviceOptions::default() })?;
            Ok(Self { module: gpu.wgsl(KERNELS)?, gpu })
        };
        [None, Some(limits_of_cramped())].into_iter().map(bench).collect()
    }

    fn launch(&self, name: &str, source: impl Into<Argument>, out: impl Into<Argument>, fails: bool) -> Result<()> {
        self.module.kernel(name)?.bind("source", source).bind("out", out).bind("fails", fails).launch([1])
    }

    fn fail(&self, out: impl Into<Argument>) -> Result<()> {
        self.launch("first", Argument::NULL, out, true)
    }

    fn buffers<const N: usize>(&self) -> [Buffer<u32>; N] {
        std::array::from_fn(|_| self.gpu.upload(&[5; 8]).unwrap())
    }
}

#[test]
fn what_a_failed_launch_wrote_stays_failed_until_it_is_replaced() -> Result<()> {
    for bench in Bench::all()? {
        let [out, sound] = bench.buffers();
        let remedies: [&dyn Fn() -> Result<()>; 6] = [
            &|| out.write(&[5; 8]),
            &|| out.fill(5),
            &|| out.copy_from(&sound),
            &|| bench.gpu.map("5").run(&out),
            &|| ops::resize(&sound, &out, ops::Interpolation::Nearest),
            &|| out.memset(0).and_then(|()| bench.launch("first", &bench.gpu.upload(&[4_u32; 8])?, &out, false)),
        ];
        for remedy in remedies {
            bench.fail(&out)?;
            assert!(matches!(out.read(), Err(Error::LoopLimit { .. })));
            bench.gpu.synchronize()?;
            assert_refused(out.read(), &[STALE, "`first`", "10 iterations"]);
            // A kernel need not write all of its argument.
            bench.launch("first", &sound, &out, false)?;
            assert_refused(out.slice(7..)?.read(), &[STALE]);
            assert_refused(out.with_wgpu_buffers(|_| ()), &[STALE]);
            remedy()?;
            assert_eq!(out.read()?, [5; 8]);
        }
    }
    Ok(())
}

#[test]
fn a_failure_reaches_what_is_made_from_it_and_nothing_else() -> Result<()> {
    for (bench, waits_first) in Bench::all()?.iter().flat_map(|bench| [(bench, false), (bench, true)]) {
        let (gpu, [source, out, before, after, mapped, launched, beside]) = (&bench.gpu, bench.buffers());
        let array = gpu.alloc_array::<u32>([4, 2])?;
        before.copy_from(&out)?;
        let earlier = out.read_later()?;
        bench.launch("first", &source, &out, true)?;
        if waits_first {
            assert_refused(gpu.synchronize(), &["`first`"]);
        }
        array.copy_from(&out)?;
        let tex = gpu.texture(&array, &TextureDesc::default())?;
        gpu.map("tex2D(tex, 0, 0)").bind("tex", &tex).run(&mapped)?;
        drop((tex, array));
        bench.launch("second", &mapped, &launched, false)?;
        bench.launch("second", &source, &beside, false)?;
        let later = out.read_later()?;
        out.fill(9)?;
        after.copy_from(&out)?;

        assert_eq!(earlier.wait()?, [5; 8]);
        assert_eq!(gpu.synchronize().is_ok(), waits_first);
        for failed in [later.wait(), mapped.read(), launched.read()] {
            assert_refused(failed, &[STALE, "`first`"]);
        }
        assert_eq!([source.read()?, before.read()?, beside.read()?, after.read()?], [[5; 8], [5; 8], [6; 8], [9; 8]]);
    }
    Ok(())
}

#[test]
fn a_failure_is_kept_by_rows() -> Result<()> {
    for bench in Bench::all()? {
        let rows = bench.gpu.alloc_pitched::<u32>(6, 4)?;
        let (left, right) = (rows.window([0, 1, 0], [3, 2])?, rows.window([3, 0, 0], [3, 4])?);
        let [out] = bench.buffers();
        bench.fail(&out)?;
        left.copy_from(&out.slice(..6)?)?;
        assert_refused(bench.gpu.synchronize(), &["`first`"]);
        assert_eq!((right.read()?, rows.window([0, 0, 0], [6, 1])?.read()?), (vec![0; 12], vec![0; 6]));
        left.sub_box([0, 0, 0], [3, 1])?.fill(1)?;
        assert_refused(rows.read(), &[STALE]);
        left.sub_box([0, 1, 0], [3, 1])?.fill(1)?;
        assert_eq!(rows.read()?.iter().sum::<u32>(), 6);

        // A kernel's single index reaches what lies between the rows.
        bench.fail(&left)?;
        assert_refused(bench.gpu.synchronize(), &["`first`"]);
        assert_refused(right.read(), &[STALE]);

        // Replacing the elements is enough, though the launch could reach the padding.
        bench.fail(&rows.bytes()?.cast::<u32>()?)?;
        rows.memset(0)?;
        assert_refused(bench.gpu.synchronize(), &["`first`"]);
        assert_eq!(rows.bytes()?.cast::<u32>()?.read()?[64..70], [0; 6]);
    }
    Ok(())
}

#[test]
fn each_of_many_launches_without_a_wait_has_its_own_outcome() -> Result<()> {
    for bench in Bench::all()? {
        let out = bench.gpu.alloc::<u32>(3000)?;
        let failing = |index: usize| {
            [(index % 409 == 49, "first"), (index % 409 == 50, "second")].into_iter().find(|case| case.0)
        };
        for index in 0..out.len() {
            let (fails, name) = failing(index).unwrap_or((false, "first"));
            bench.launch(name, Argument::NULL, &out.slice(index..=index)?, fails)?;
        }
        assert_refused(bench.gpu.synchronize(), &["`first`"]);
        let mut start = 0;
        for (index, (_, name)) in (0..out.len()).filter_map(|index| Some((index, failing(index)?))) {
            assert_eq!(out.slice(start..index)?.read()?, vec![1; index - start]);
            assert_refused(out.slice(index..=index)?.read(), &[STALE, name]);
            start = index + 1;
        }
    }
    Ok(())
}

#[test]
fn each_event_reports_the_failures_before_it() -> Result<()> {
    let bench = Bench::all()?.remove(0);
    let [out] = bench.buffers();
    let fail = |name| bench.launch(name, Argument::NULL, &out, true).and_then(|()| bench.gpu.record_event());
    let (first, second) = (fail("first")?, fail("second")?);
    while !second.is_done()? {}
    // This takes both outcomes at once.
    bench.gpu.record_event()?;
    assert_refused(first.wait(), &["`first`"]);
    assert_refused(second.wait(), &["`second`"]);
    bench.gpu.synchronize()
}

#[test]
fn a_colour_replaces_a_whole_failed_image() -> Result<()> {
    let bench = Bench::all()?.remove(0);
    let [out] = bench.buffers();
    let format = ImageFormat { order: ChannelOrder::R, channel_type: ChannelType::UnsignedInt32 };
    let image = bench.gpu.image_over(&out, format, &ImageDesc::new(ImageType::Image1DBuffer, [8]))?;
    bench.fail(&out)?;
    assert_refused(bench.gpu.synchronize(), &["`first`"]);
    image.fill_color([0; 3], [4], [7_u32; 4])?;
    assert_refused(out.read(), &[STALE]);
    image.fill_color([0; 3], [8], [7_u32; 4])?;
    assert_eq!(out.read()?, [7; 8]);
    Ok(())
}

#[test]
fn a_read_leaves_another_threads_failure_to_that_thread() -> Result<()> {
    fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
        std::thread::scope(|scope| scope.spawn(work).join().unwrap())
    }
    let bench = Bench::all()?.remove(0);
    let [out, sound] = bench.buffers();
    bench.fail(&out)?;
    assert_eq!(elsewhere(|| sound.read())?, [5; 8]);
    assert_refused(sound.read(), &["`first`"]);

    elsewhere(|| bench.fail(&out))?;
    assert_refused(bench.gpu.synchronize(), &["`first`"]);
    out.fill(0)?;
    elsewhere(|| bench.fail(&out))?;
    assert_refused(out.read(), &[STALE, "`first`"]);
    bench.gpu.synchronize()
}

#[test]
fn a_failed_c_kernel_fails_its_variables_and_surfaces() -> Result<()> {
    let text = "__device__ int total;
        __global__ void k(cudaSurfaceObject_t surface, int x) { total++; surf1Dwrite(1u, surface, 4 * x); }";
    let gpu = Device::new()?;
    let (module, levels) = (gpu.load(Source::text("test.cu", text))?, gpu.alloc_mipmapped::<u32>([4], 2)?);
    module.kernel("k")?.launch([1], [1], (gpu.surface(&levels.level(1)?)?, 2))?;
    assert_refused(gpu.synchronize(), &["trapped"]);
    assert_refused(module.read_symbol::<i32>("total"), &[STALE, "trapped"]);
    assert_refused(levels.level(1)?.read(), &[STALE]);
    assert_refused(levels.level(1)?.with_wgpu_texture(|_, _| ()), &[STALE]);
    assert_eq!(levels.level(0)?.read()?, [0; 4]);
    module.set("total", 3)?;
    assert_eq!(module.read_symbol::<i32>("total")?, [3]);
    Ok(())
}

#[test]
fn a_launch_without_room_for_copies_uses_loads() -> Result<()> {
    const BYTES: u64 = 4 << 20;
    let texels: Vec<u8> = [200, 100, 50, 255].repeat(BYTES as usize / 4);
    let sample = |budget: u64| -> Result<_> {
        let gpu = Device::with_options(DeviceOptions { memory_budget: Some(budget), ..DeviceOptions::default() })?;
        let (out, array) = (gpu.alloc::<f32>(1)?, gpu.alloc_array_untyped(<[u16; 2]>::FORMAT, [1024, 1024])?);
        array.write(&texels)?;
        let desc = TextureDesc::default().linear().normalized_float();
        let tex = gpu.texture_view(&array, &desc, &array.view(<[f16; 2]>::FORMAT))?;
        // `other` takes room for its linear form once the plan is made.
        let other = gpu.alloc_array::<u32>([1024, 1024])?;
        gpu.map("tex2D(tex, 5.0, 5.0).x + f32(load(other, 0))").bind("tex", &tex).bind("other", &other).run(&out)?;
        out.read()
    };
    for forms in 3..=5 {
        assert_eq!(sample(forms * BYTES + BYTES / 2)?, [f16::from_le_bytes([200, 100]).to_f32()], "{forms}");
    }
    assert_refused(sample(2 * BYTES + BYTES / 2), &["4194304 more bytes", "budget"]);
    Ok(())
}

#[test]
fn memory_that_does_not_fit_is_an_error_and_loses_nothing() -> Result<()> {
    let gpu = Device::with_options(DeviceOptions { memory_budget: Some(10 << 20), ..DeviceOptions::default() })?;
    let data = noise(1 << 20, 1);
    for _ in 0..2 {
        let held: Vec<_> = std::iter::from_fn(|| gpu.upload(&data).ok()).collect();
        assert_eq!(held.len(), 10);
        assert!(matches!(gpu.alloc_array::<u8>([64, 64]), Err(Error::OverBudget { .. })));
        // An overlapping copy needs room of its own.
        assert!(matches!(
            held[0].slice(1..)?.copy_from(&held[0].slice(..(1 << 20) - 1)?),
            Err(Error::OverBudget { .. })
        ));
        assert!(held[0].read()? == data);
    }
    Ok(())
}

#[track_caller]
fn assert_lost<T: std::fmt::Debug>(result: Result<T>) {
    assert!(matches!(result, Err(Error::DeviceLost { .. })), "{result:?}");
}

#[test]
fn a_lost_device_fails_every_wait_and_a_new_one_works() -> Result<()> {
    type Call = fn(&Device, &Buffer<u32>) -> Result<()>;
    let calls: [Call; 6] = [
        |_, buffer| buffer.read().map(drop),
        |_, buffer| buffer.read_later()?.wait().map(drop),
        |gpu, buffer| buffer.write(&vec![2; 1 << 16]).and_then(|()| gpu.synchronize()),
        |gpu, buffer| gpu.map("x + 1").run(buffer).and_then(|()| gpu.synchronize()),
        |gpu, _| gpu.upload_array([3, 3], &[0.5_f32; 9])?.read().map(drop),
        |gpu, buffer| buffer.memset(0).and_then(|()| gpu.record_event()?.wait()),
    ];
    for (call, is_ours) in calls.into_iter().flat_map(|call| [(call, true), (call, false)]) {
        let gpu = if is_ours { Device::new()? } else { caller_device()? };
        let buffer = gpu.upload(&vec![1; 1 << 16])?;
        assert_eq!(buffer.read()?[9], 1);
        gpu.wgpu_device().destroy();
        assert_lost(call(&gpu, &buffer));
        assert_lost(buffer.read());
        assert_lost(gpu.synchronize());
    }
    Ok(())
}

#[test]
fn a_batch_that_wgpu_refuses_leaves_no_old_data_to_read() -> Result<()> {
    let gpu = Device::new()?;
    let (broken, other) = (gpu.alloc::<u32>(4)?, gpu.upload(&[1_u32; 4])?);
    broken.with_wgpu_buffers(|slices| slices[0].buffer().destroy())?;
    assert_lost(other.copy_from(&broken).and_then(|()| other.read()));
    assert_lost(other.read());
    assert_eq!(Device::new()?.upload(&[3])?.read()?, [3]);
    Ok(())
}

#[test]
fn a_lent_resource_that_wgpu_refuses_loses_nothing() -> Result<()> {
    let gpu = Device::new()?;
    let (kept, usage) = (gpu.upload(&[7])?, wgpu::BufferUsages::STORAGE);
    let usage = usage | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    for (owner, mapped_at_creation) in [(gpu.clone(), true), (Device::new()?, false)] {
        let descriptor = wgpu::BufferDescriptor { label: None, size: 16, usage, mapped_at_creation };
        let buffer = owner.wgpu_device().create_buffer(&descriptor);
        assert_refused(gpu.with_lent_buffer(&buffer, |lent| lent.memset(1)), &["of this device", "mapped"]);
    }
    let foreign = Device::new()?.alloc_array::<u8>([4, 4])?;
    assert_refused(
        foreign.with_wgpu_texture(|texture, _| gpu.with_lent_texture(texture, |_| ()))?,
        &["of this device"],
    );
    assert_eq!(kept.read()?, [7]);
    Ok(())
}
