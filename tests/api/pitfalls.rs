//! What goes wrong for people who use texture APIs, each with its right result.

use texfetch::AddressMode::{Border, Clamp, Mirror, Wrap};
use texfetch::*;

use crate::{assert_near, assert_refused, devices, fetch, fetch_1d, fetch_2d, gpu};

const A: [f32; 4] = [10.0, 20.0, 40.0, 80.0];

fn texture_1d<T: Texel>(gpu: &Device, texels: &[T], desc: TextureDesc) -> Result<Texture> {
    gpu.texture(&gpu.upload_array([texels.len() as u32], texels)?, &desc)
}

fn image<T: Texel>(gpu: &Device, format: (ChannelOrder, ChannelType), desc: ImageDesc, texels: &[T]) -> Result<Image> {
    let image = gpu.image(ImageFormat { order: format.0, channel_type: format.1 }, &desc)?;
    image.write(bytemuck::cast_slice(texels)).map(|()| image)
}

/// Channel x of a 1D float image at each of `xs`, filtered linearly.
fn read_1d(gpu: &Device, texels: &[f32], addressing_mode: AddressingMode, xs: &[f32]) -> Result<Vec<f32>> {
    let desc = ImageDesc::new(ImageType::Image1D, [texels.len() as u32]);
    let (image, out) = (image(gpu, (ChannelOrder::R, ChannelType::Float), desc, texels)?, gpu.upload(xs)?);
    let sampler = Sampler { addressing_mode, filter_mode: FilterMode::Linear, ..Sampler::default() };
    gpu.map("read_imagef(image, how, load(xs, x)).x")
        .bind("image", &image)
        .bind("how", sampler)
        .bind("xs", &out)
        .run(&out)?;
    out.read()
}

#[test]
fn texel_centres_lie_at_halves_and_point_reads_floor() -> Result<()> {
    for gpu in devices() {
        let linear = texture_1d(gpu, &A, TextureDesc::default().linear())?;
        assert_eq!(fetch_1d(gpu, &linear, &[0.5, 1.0, 1.5, 2.25]), [10.0, 15.0, 20.0, 35.0]);
        assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &A, TextureDesc::default())?, &[1.0, 1.99]), [20.0, 20.0]);
    }
    Ok(())
}

#[test]
fn weights_have_eight_fraction_bits_unless_exact() -> Result<()> {
    for gpu in devices() {
        let at = |precision| -> Result<_> {
            let tex = texture_1d(gpu, &[0.0_f32, 256.0], TextureDesc::default().linear().precision(precision))?;
            Ok(fetch_1d(gpu, &tex, &[0.6, 0.8]))
        };
        assert_eq!(at(Precision::Cuda)?, [26.0, 77.0]);
        assert_near(&at(Precision::Exact)?, &[25.6, 76.8], 1e-4);
        assert_near(&at(Precision::Hardware)?, &[25.8, 76.9], 0.21);
        assert_near(&read_1d(gpu, &[0.0, 256.0], AddressingMode::ClampToEdge, &[0.6, 0.8])?, &[25.8, 76.9], 0.21);
    }
    Ok(())
}

#[test]
fn floats_are_filtered_in_full_without_the_feature() -> Result<()> {
    for gpu in devices() {
        let array = gpu.upload_array([2, 2], &[0.0_f32, 4.0, 100_000.0, 100_004.0])?;
        let tex = gpu.texture(&array, &TextureDesc::default().linear())?;
        assert_eq!(fetch_2d(gpu, &tex, &[[1.0, 1.0], [1.0, 1.5]]), [50_002.0, 100_002.0]);
    }
    assert!(!devices()[1].capabilities().features.contains(wgpu::Features::FLOAT32_FILTERABLE));
    Ok(())
}

#[test]
fn linear_filtering_needs_a_float_result() -> Result<()> {
    for gpu in devices() {
        let linear = TextureDesc::default().linear();
        assert_refused(texture_1d(gpu, &[0_u8, 255], linear), &["linear filtering needs a float result", "u8"]);
        assert_near(&fetch_1d(gpu, &texture_1d(gpu, &[0_u8, 255], linear.normalized_float())?, &[1.0]), &[0.5], 1e-4);
    }
    Ok(())
}

#[test]
fn linear_memory_ignores_filter_and_address_mode() -> Result<()> {
    for gpu in devices() {
        let tex = gpu.texture(&gpu.upload(&A)?, &TextureDesc::default().linear().address(Wrap))?;
        let points = [1.0, 3.0, 4.0, -1.0].map(|x| [x, 0.0]);
        assert_eq!(fetch(gpu, &tex, "tex1Dfetch(tex, p.x)", &points), [20.0, 80.0, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn wrap_and_mirror_need_normalized_coordinates() -> Result<()> {
    for gpu in devices() {
        for (mode, normalized) in [(Wrap, [80.0, 20.0]), (Mirror, [10.0, 40.0])] {
            let desc = TextureDesc::default().address(mode);
            assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &A, desc)?, &[-0.5, 5.5]), [10.0, 80.0]);
            assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &A, desc.normalized_coords())?, &[-0.125, 1.375]), normalized);
        }
    }
    Ok(())
}

#[test]
fn clamp_is_the_edge_in_cuda_and_the_border_in_opencl() -> Result<()> {
    let (xs, linear) = ([0.0, 4.0, -3.0], TextureDesc::default().linear());
    for gpu in devices() {
        assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &A, linear.address(Clamp))?, &xs), [10.0, 80.0, 10.0]);
        assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &A, linear.address(Border))?, &xs), [5.0, 40.0, 0.0]);
        assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &A, linear.border([6.0; 4]))?, &xs), [8.0, 43.0, 6.0]);
        assert_eq!(read_1d(gpu, &A, AddressingMode::ClampToEdge, &xs)?, [10.0, 80.0, 10.0]);
        assert_eq!(read_1d(gpu, &A, AddressingMode::Clamp, &xs)?, [5.0, 40.0, 0.0]);
    }
    Ok(())
}

#[test]
fn opencl_makes_up_an_alpha_of_one_in_the_border_too() -> Result<()> {
    let (desc, sampler) = (
        ImageDesc::new(ImageType::Image2D, [1, 1]),
        Sampler { addressing_mode: AddressingMode::Clamp, ..Sampler::default() },
    );
    let cases = [
        (ChannelOrder::R, 1, [[7.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]]),
        (ChannelOrder::Rgba, 4, [[7.0; 4], [0.0; 4]]),
    ];
    for gpu in devices() {
        for (order, channels, expected) in cases {
            let floats = image(gpu, (order, ChannelType::Float), desc, &[7.0_f32; 4][..channels])?;
            let bytes = image(gpu, (order, ChannelType::UnsignedInt8), desc, &[7_u8; 4][..channels])?;
            for (image, code) in
                [(floats, "read_imagef(image, how, vec2(-x, 0))"), (bytes, "read_imageui(image, how, vec2(-x, 0))")]
            {
                let out = gpu.alloc::<[f32; 4]>(2)?;
                gpu.map(code).bind("image", &image).bind("how", sampler).run(&out)?;
                assert_eq!(out.read()?, expected, "{code} of {order:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn nearest_reads_pick_the_exact_texel_under_either_sampler() -> Result<()> {
    let texels: Vec<f32> = (0..105).map(|i| (i % 7 + 10 * (i / 7 % 3) + 100 * (i / 21)) as f32).collect();
    for gpu in devices() {
        let image =
            image(gpu, (ChannelOrder::R, ChannelType::Float), ImageDesc::new(ImageType::Image3D, [7, 3, 5]), &texels)?;
        let read = |points: &[[f32; 3]], normalized_coords| -> Result<_> {
            let (out, sampler) = (gpu.alloc::<f32>(points.len())?, Sampler { normalized_coords, ..Sampler::default() });
            let map = gpu.map("read_imagef(image, how, load(points, x)).x").bind("image", &image).bind("how", sampler);
            map.bind("points", &gpu.upload(points)?).run(&out).and_then(|()| out.read())
        };
        assert_eq!(read(&[[6.0, 2.0, 4.0], [3.0, 1.0, 2.0], [2.999, 1.0, 2.0]], false)?, [426.0, 213.0, 212.0]);
        assert_eq!(read(&[[0.5; 3]], true)?, [213.0]);
    }
    Ok(())
}

#[test]
fn only_narrow_integers_are_normalized() -> Result<()> {
    let desc = TextureDesc::default().normalized_float();
    for gpu in devices() {
        assert_eq!(fetch_1d(gpu, &texture_1d(gpu, &[-128_i8, -127, 127], desc)?, &[0.0, 1.0, 2.0]), [-1.0, -1.0, 1.0]);
        assert_refused(texture_1d(gpu, &[1_u32], desc), &["only 8- and 16-bit integers can be normalized", "u32"]);
    }
    Ok(())
}

#[test]
fn a_texel_has_no_three_channels() {
    assert_refused(gpu().alloc_array::<[f32; 3]>([2, 2]), &["1, 2 or 4 channels, not 3"]);
    assert_refused(gpu().wgsl("\nvar tex: texture_object<vec3f>;"), &["1, 2 or 4 channels", "wgsl:2:10"]);
}

#[test]
fn a_pitched_texture_hides_its_padding_and_is_live() -> Result<()> {
    let points = [[0.5, 0.5], [1.5, 0.5], [2.5, 0.5], [0.5, 1.5], [1.5, 1.5], [2.5, 1.5], [3.5, 0.5]];
    for gpu in devices() {
        let bytes = gpu.upload(&[99_u8; 1024])?;
        let rows = bytes.pitched([3, 2], 512)?;
        rows.write(&[1, 2, 3, 4, 5, 6])?;
        let tex = gpu.texture(&rows, &TextureDesc::default())?;
        assert_eq!(fetch_2d(gpu, &tex, &points), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 3.0]);
        bytes.slice(..1)?.write(&[9])?;
        assert_eq!(fetch_2d(gpu, &tex, &points[..1]), [9.0]);
    }
    Ok(())
}

#[test]
fn tightly_packed_rows_are_a_valid_pitch() -> Result<()> {
    for gpu in devices() {
        assert_eq!(12 % gpu.limits().pitch_alignment(f32::FORMAT), 0);
        let memory = gpu.upload(&[1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0])?;
        let tex = gpu.texture(&memory.pitched([3, 2], 12)?, &TextureDesc::default())?;
        assert_eq!(fetch_2d(gpu, &tex, &[[0.5, 1.5]]), [4.0]);
        assert_refused(
            gpu.texture(&memory.pitched([3, 2], 13)?, &TextureDesc::default()),
            &["pitch is 13", "multiple of 4"],
        );
    }
    Ok(())
}

#[test]
fn copies_of_narrow_arrays_are_tightly_packed() -> Result<()> {
    let values: Vec<f32> = (0..15_u8).map(f32::from).collect();
    for gpu in devices() {
        let (array, buffer) = (gpu.upload_array([5, 3], &values)?, gpu.alloc::<f32>(15)?);
        buffer.copy_from(&array)?;
        assert_eq!((array.read()?, buffer.read()?), (values.clone(), values.clone()));
    }
    Ok(())
}

const SURFACES: &str = "
    var surface: surface_object<f32>;
    var tex: texture_object<f32>;
    var out: buffer<f32>;
    var<uniform> at: i32;
    var<uniform> mode: u32;
    var<uniform> value: f32;
    @compute @workgroup_size(1) fn put() { surf2Dwrite(value, surface, at, 0, mode); }
    @compute @workgroup_size(1) fn take() { store(out, 0, surf2Dread(surface, at, 0, mode)); }
    @compute @workgroup_size(2, 2) fn fill_layer(@builtin(local_invocation_id) id: vec3u) {
        surf2DLayeredwrite(5 + 10 * at, surface, 4 * id.x, id.y, at);
    }
    @compute @workgroup_size(2) fn double_layer(@builtin(local_invocation_index) x: u32) {
        surf2DLayeredwrite(2.0 * tex2DLayered(tex, x, 0, 0), surface, 4 * x, 0, 1);
    }";

#[test]
fn surfaces_count_bytes_and_have_three_boundary_modes() -> Result<()> {
    let (gpu, [zero, clamp, trap]) = (Device::new()?, [0, 1, 2]);
    let (module, array, out) = (gpu.wgsl(SURFACES)?, gpu.upload_array([4, 1], &A)?, gpu.upload(&[-1.0_f32])?);
    let surface = gpu.surface(&array)?;
    let [put, take] = ["put", "take"].map(|name| module.kernel(name).unwrap().bind("surface", &surface));
    put.clone().bind("value", 5).bind("at", 8).bind("mode", trap).launch([1])?;
    let read = |mode: i32| {
        take.clone().bind("out", &out).bind("at", 16).bind("mode", mode).launch([1]).and_then(|()| out.read())
    };
    assert_eq!((read(zero)?, read(clamp)?), (vec![0.0], vec![80.0]));
    assert_refused(read(trap), &["`take`", "out of range", "byte 16"]);
    put.bind("value", 9).bind("at", 16).bind("mode", zero).launch([1])?;
    assert_eq!(array.read()?, [10.0, 20.0, 5.0, 80.0]);
    Ok(())
}

#[test]
fn layers_written_one_by_one_all_stay() -> Result<()> {
    let expected = [[5.0; 4], [15.0; 4], [25.0; 4]].concat();
    for gpu in devices() {
        let array = gpu.alloc_array::<f32>(ArrayShape::layered([2, 2], 3))?;
        let (surface, tex, out) =
            (gpu.surface(&array)?, gpu.texture(&array, &TextureDesc::default())?, gpu.alloc::<f32>(12)?);
        let fill = gpu.wgsl(SURFACES)?.kernel("fill_layer")?;
        (0..3).try_for_each(|layer| fill.bind("surface", &surface).bind("at", layer).launch([1]))?;
        for code in ["surf2DLayeredread(surface, 4 * x, y, z)", "tex2DLayered(tex, x, y, z)"] {
            out.memset(0)?;
            gpu.map(code).bind("surface", &surface).bind("tex", &tex).run_3d(&out, 2, 2, 3)?;
            assert_eq!(out.read()?, expected, "{code}");
        }
        assert_eq!(array.read()?, expected);
    }
    Ok(())
}

#[test]
fn narrow_image_writes_convert_and_spare_their_neighbours() -> Result<()> {
    let source = "var image: image2d_t; var values: buffer<f32>;
        @compute @workgroup_size(3) fn put(@builtin(local_invocation_index) x: u32) {
            write_imagef(image, vec2(x, 0), vec4(load(values, x)));
        }";
    for gpu in devices() {
        let written = |channel_type, values: [f32; 3]| -> Result<_> {
            let image = gpu.image(
                ImageFormat { order: ChannelOrder::R, channel_type },
                &ImageDesc::new(ImageType::Image2D, [3, 1]),
            )?;
            gpu.wgsl(source)?.kernel("put")?.bind("image", &image).bind("values", &gpu.upload(&values)?).launch([1])?;
            image.read()
        };
        assert_eq!(written(ChannelType::HalfFloat, [1.5, -2.0, 0.25])?, [0x00, 0x3e, 0x00, 0xc0, 0x00, 0x34]);
        assert_eq!(written(ChannelType::UnormInt8, [0.0, 0.2, 1.0])?, [0, 51, 255]);
    }
    Ok(())
}

#[test]
fn one_launch_samples_an_array_and_writes_another_layer_of_it() -> Result<()> {
    for gpu in devices() {
        let array = gpu.upload_array(ArrayShape::layered([2, 1], 2), &[3.0_f32, 4.0, 0.0, 0.0])?;
        let launch = gpu.wgsl(SURFACES)?.kernel("double_layer")?.bind("surface", &gpu.surface(&array)?);
        launch.bind("tex", &gpu.texture(&array, &TextureDesc::default())?).launch([1])?;
        assert_eq!(array.read()?, [3.0, 4.0, 6.0, 8.0]);
    }
    Ok(())
}

#[test]
fn the_reported_limit_works_and_one_more_is_refused() -> Result<()> {
    let (gpu, most) = (gpu(), gpu().limits().extent_3d);
    assert_refused(gpu.alloc_array::<f32>([1, most + 1, 1]), &["height", &(most + 1).to_string(), &most.to_string()]);
    let array = gpu.alloc_array::<f32>([1, most, 1])?;
    array.sub_box([0, most - 1, 0], [1])?.write(&[7.0])?;
    let tex = gpu.texture(&array, &TextureDesc::default())?;
    assert_eq!(
        fetch(gpu, &tex, "tex3D(tex, 0, p.x, 0)", &[[most as f32 - 0.5, 0.0], [most as f32 - 1.5, 0.0]]),
        [7.0, 0.0]
    );
    Ok(())
}

#[test]
fn texture_objects_can_be_made_without_end() -> Result<()> {
    let gpu = Device::new()?;
    let buffer = gpu.upload(&(0..=255_u8).map(f32::from).collect::<Vec<_>>())?;
    let before = (gpu.memory_info(), gpu.statistics().pipelines_compiled);
    (0..100_000).try_for_each(|_| gpu.texture(&buffer, &TextureDesc::default()).map(drop))?;
    assert_eq!((gpu.memory_info(), gpu.statistics().pipelines_compiled), before);
    assert_eq!(
        fetch(&gpu, &gpu.texture(&buffer, &TextureDesc::default())?, "tex1Dfetch(tex, p.x)", &[[200.0, 0.0]]),
        [200.0]
    );
    Ok(())
}

#[test]
fn a_launch_keeps_the_binding_of_a_reference() -> Result<()> {
    let source = "var t: texture_reference<i32>; var out: buffer<i32>;
        @compute @workgroup_size(1) fn take() { store(out, 0, tex1Dfetch(t, 0)); }";
    let (gpu, module) = (gpu(), gpu().wgsl(source)?);
    let out = gpu.alloc::<i32>(2)?;
    for (index, value) in [1, 2].into_iter().enumerate() {
        module.texture_reference("t")?.bind(&gpu.upload(&[value])?)?;
        module.kernel("take")?.bind("out", &out.slice(index..)?).launch([1])?;
    }
    assert_eq!(out.read()?, [1, 2]);
    assert_refused(module.texture_reference("u"), &["`u`"]);
    assert_refused(gpu.wgsl(source)?.kernel("take")?.bind("out", &out).launch([1]), &["`t`", "not bound"]);
    Ok(())
}

#[test]
fn a_kernel_may_hold_fetches_of_two_ranks() -> Result<()> {
    let (gpu, out) = (gpu(), gpu().alloc::<f32>(1)?);
    let tex = gpu.texture(&gpu.upload_array([2, 2], &A)?, &TextureDesc::default())?;
    let run = |code| gpu.map(code).bind("tex", &tex).bind("flat", false).run(&out);
    run("if flat == 1 { return tex1D(tex, 1); } return tex2D(tex, 1, 1);")?;
    assert_eq!(out.read()?, [80.0]);
    assert_refused(
        run("if flat == 1 { return tex3D(tex, 1, 1, 1); } return tex2D(tex, 1, 1);"),
        &["`tex`", "tex3D", "tex2D"],
    );
    Ok(())
}
