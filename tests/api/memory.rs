//! Allocations, copies and fills, also where they are split among bindings.

use texfetch::*;

use crate::{CHUNK_BYTES, assert_refused, cramped, devices, gpu, noise};

fn formats() -> impl Iterator<Item = Format> {
    Scalar::ALL.into_iter().flat_map(|scalar| [1, 2, 4].map(|channels| Format::new(scalar, channels).unwrap()))
}

/// Copies a box between two tightly packed host volumes. Sizes along x are in bytes.
fn copy_box(
    from: &[u8],
    from_size: [usize; 2],
    first: [usize; 3],
    to: &mut [u8],
    to_size: [usize; 2],
    second: [usize; 3],
    size: [usize; 3],
) {
    for (y, z) in (0..size[2]).flat_map(|z| (0..size[1]).map(move |y| (y, z))) {
        let start = |[row, rows]: [usize; 2], at: [usize; 3]| ((at[2] + z) * rows + at[1] + y) * row + at[0];
        to[start(to_size, second)..][..size[0]].copy_from_slice(&from[start(from_size, first)..][..size[0]]);
    }
}

#[test]
fn every_bit_of_every_format_survives_each_kind_of_array() -> Result<()> {
    let shapes = [
        [67].into(),
        [37, 5].into(),
        [70, 3].into(),
        [5, 4, 3].into(),
        ArrayShape::layered([9], 3),
        ArrayShape::cubemap(3),
    ];
    for gpu in devices() {
        for (format, shape) in formats().flat_map(|format| shapes.map(|shape| (format, shape))) {
            let mut bytes = noise(shape.extent.texels() as usize * format.bytes() as usize, 1);
            // -128, a signalling NaN of either width, and a denormal.
            bytes[..12].copy_from_slice(&[0x80, 0x00, 0x00, 0x80, 0x01, 0x7c, 0x80, 0x7f, 0x01, 0x00, 0x00, 0x00]);
            let [first, second] = [(); 2].map(|()| gpu.alloc_array_untyped(format, shape).unwrap());
            assert!(first.read()?.iter().all(|&byte| byte == 0), "new {format} of {shape:?}");
            let buffer = gpu.alloc::<u8>(bytes.len())?;
            first.write(&bytes)?;
            buffer.copy_from(&first)?;
            second.copy_from(&buffer)?;
            assert_eq!((buffer.read()?, second.read()?), (bytes.clone(), bytes), "{format} of {shape:?}");
        }
    }
    Ok(())
}

#[test]
fn a_sub_box_goes_between_any_two_kinds_of_memory() -> Result<()> {
    fn check<T: Texel>(gpu: &Device) -> Result<()> {
        let (extent, bytes) = ([15, 13, 11], size_of::<T>());
        let kinds = || -> Result<[Region<T>; 4]> {
            let tight = gpu.alloc::<T>(15 * 13 * 11 + 1)?.slice(1..)?.pitched(extent, 15 * bytes)?;
            Ok([
                (*gpu.alloc_array(extent)?).clone(),
                (*gpu.alloc_pitched_3d(15, 13, 11)?).clone(),
                (*tight).clone(),
                (*gpu.alloc_array(ArrayShape::layered([15, 13], 11))?).clone(),
            ])
        };
        let [source, target] = [1, 2].map(|seed| noise(15 * 13 * 11 * bytes, seed));
        let mut expected = target.clone();
        copy_box(
            &source,
            [15 * bytes, 13],
            [3 * bytes, 1, 2],
            &mut expected,
            [15 * bytes, 13],
            [bytes, 4, 1],
            [11 * bytes, 9, 8],
        );
        for (from, to) in (0..4).flat_map(|from| (0..4).map(move |to| (from, to))) {
            let (from, to) = (&kinds()?[from], &kinds()?[to]);
            from.write(&bytemuck::pod_collect_to_vec(&source))?;
            to.write(&bytemuck::pod_collect_to_vec(&target))?;
            to.sub_box([1, 4, 1], [11, 9, 8])?.copy_from(&from.sub_box([3, 1, 2], [11, 9, 8])?)?;
            assert!(bytemuck::cast_slice::<T, u8>(&to.read()?) == expected, "{from:?} to {to:?}");
        }
        Ok(())
    }
    devices()
        .iter()
        .try_for_each(|gpu| check::<u8>(gpu).and(check::<i16>(gpu)).and(check::<f32>(gpu)).and(check::<[u16; 4]>(gpu)))
}

#[test]
fn a_texel_may_straddle_two_bindings() -> Result<()> {
    let (gpu, bytes) = (cramped(), noise(3 * CHUNK_BYTES, 3));
    let (buffer, array) = (gpu.upload(&bytes)?, gpu.alloc_array::<[f32; 4]>([40, 10])?);
    array.copy_from(&buffer.slice(1001..7401)?)?;
    buffer.slice(3..6403)?.copy_from(&array)?;
    assert_eq!(buffer.read()?, [&bytes[..3], &bytes[1001..7401], &bytes[6403..]].concat());
    Ok(())
}

#[test]
fn overlapping_copies_move_the_old_bytes() -> Result<()> {
    for gpu in devices() {
        let mut bytes = noise(10_000, 4);
        let buffer = gpu.upload(&bytes)?;
        buffer.slice(7..9007)?.copy_from(&buffer.slice(..9000)?)?;
        bytes.copy_within(..9000, 7);
        assert_eq!(buffer.read()?, bytes);
    }
    Ok(())
}

#[test]
fn fills_leave_padding_and_neighbours_alone() -> Result<()> {
    for gpu in devices() {
        let buffer = gpu.upload(&[9_u8; 9000])?;
        buffer.slice(1..8998)?.cast::<[u8; 3]>()?.fill([1, 2, 3])?;
        assert_eq!(buffer.read()?, [&[9][..], &[1, 2, 3].repeat(2999), &[9, 9]].concat());
        buffer.slice(4..8996)?.memset(0)?;
        assert_eq!(buffer.read()?, [&[9, 1, 2, 3][..], &[0; 8992], &[2, 3, 9, 9]].concat());

        let rows = gpu.alloc_pitched::<u16>(3, 2)?;
        rows.memset(0xab)?;
        assert_eq!(rows.bytes()?.read()?, [&[0xab; 6][..], &[0; 250]].concat().repeat(2));

        let array = gpu.alloc_array::<[f32; 2]>([3, 2])?;
        array.sub_box([1, 0, 0], [2, 2])?.fill([1.5, -2.0])?;
        assert_eq!(array.read()?, [[0.0; 2], [1.5, -2.0], [1.5, -2.0]].repeat(2));

        let structs = gpu.alloc::<[u64; 37]>(40)?;
        structs.fill(std::array::from_fn(|index| index as u64))?;
        assert!(structs.read()?.iter().all(|value| value.iter().copied().eq(0..37)));
    }
    Ok(())
}

#[test]
fn host_data_may_have_pitches_of_its_own() -> Result<()> {
    let array = gpu().alloc_array::<u8>([2, 2, 2])?;
    array.write_pitched(&[1, 2, 0, 3, 4, 0, 0, 5, 6, 0, 7, 8], 3, 7)?;
    assert_eq!(array.read()?, [1, 2, 3, 4, 5, 6, 7, 8]);
    let mut host = [9; 14];
    array.read_pitched(&mut host, 4, 0)?;
    assert_eq!(host, [1, 2, 9, 9, 3, 4, 9, 9, 5, 6, 9, 9, 7, 8]);
    Ok(())
}

#[test]
fn transfers_larger_than_staging_memory_arrive_whole() -> Result<()> {
    let (gpu, [width, height]) = (gpu(), [4099, 4507]);
    let bytes = noise(width as usize * height as usize, 5);
    for memory in
        [&*gpu.alloc::<u8>(bytes.len())?, &*gpu.alloc_pitched(width, height)?, &*gpu.alloc_array([width, height])?]
    {
        memory.write(&bytes)?;
        assert!(memory.read()? == bytes, "{memory:?}");
    }
    Ok(())
}

#[test]
fn each_mip_level_is_an_array_of_its_own() -> Result<()> {
    for gpu in devices() {
        let shape = ArrayShape::layered([13, 6], 2);
        let array = gpu.alloc_mipmapped::<u16>(shape, shape.full_levels())?;
        (0..4).try_for_each(|level| array.level(level)?.fill(level as u16 + 1))?;
        let levels = (0..4).map(|level| array.level(level)?.read()).collect::<Result<Vec<_>>>()?;
        assert_eq!(levels, [vec![1; 156], vec![2; 36], vec![3; 6], vec![4; 2]]);
    }
    Ok(())
}

#[test]
fn an_array_made_after_another_was_freed_is_zeroed() -> Result<()> {
    let gpu = Device::new()?;
    gpu.alloc_array::<f32>([8, 2])?.fill(7.0)?;
    let array = gpu.alloc_array::<f32>([8, 2])?;
    array.sub_box([7, 1, 0], [1])?.write(&[1.0])?;
    assert_eq!(array.read()?, [&[0.0; 15][..], &[1.0]].concat());
    assert_eq!(gpu.memory_info().used, 64);
    Ok(())
}

#[test]
fn empty_memory_can_be_copied_and_filled() -> Result<()> {
    let (empty, rows) = (gpu().alloc::<f32>(0)?, gpu().alloc_pitched::<f32>(0, 3)?);
    empty.write(&[])?;
    empty.fill(1.0)?;
    rows.copy_from(&empty)?;
    assert_eq!((empty.read()?, rows.read_later()?.wait()?, rows.bytes()?.len()), (vec![], vec![], 0));
    Ok(())
}

#[test]
fn memory_is_counted_and_derived_forms_make_way() -> Result<()> {
    const MIB: u64 = 1 << 20;
    let gpu = Device::with_options(DeviceOptions { memory_budget: Some(5 * MIB), ..DeviceOptions::default() })?;
    let (array, out) = (gpu.upload_array([1024, 512], &vec![3_u32; 1 << 19])?, gpu.alloc::<u32>(1)?);
    gpu.map("load(array_bytes, 5)").bind("array_bytes", &array).run(&out)?;
    let info = gpu.memory_info();
    assert_eq!((info.used, info.free, info.total, info.is_estimate), (4 * MIB + 16, MIB - 16, 5 * MIB, false));

    let other = gpu.alloc::<u8>(2 * MIB as usize)?;
    assert_refused(gpu.alloc::<u8>(MIB as usize), &["1048576 more bytes", "budget of 5242880", "4194320"]);
    assert_eq!((out.read()?, array.read()?), (vec![3], vec![3; 1 << 19]));
    drop((array, out, other));
    assert_eq!(gpu.memory_info().used, 0);
    assert!(crate::gpu().memory_info().is_estimate);
    Ok(())
}

#[test]
fn images_of_the_image_crate_go_in_and_come_out() -> Result<()> {
    let rgb = image::RgbImage::from_raw(5, 3, noise(45, 6)).unwrap();
    let array = gpu().upload_image(&rgb.clone().into())?;
    assert_eq!(array.format(), <[u8; 4]>::FORMAT);
    assert_eq!(array.read_image::<image::Rgb<u8>>()?, rgb);
    assert_eq!(array.read_image::<image::Rgba<u8>>()?, image::DynamicImage::from(rgb.clone()).to_rgba8());
    assert_refused(array.read_image::<image::Luma<u16>>(), &["vec4<u8>", "u16"]);
    assert_refused(gpu().alloc_pitched::<[u8; 3]>(3, 5)?.write_image(&rgb), &["5×3", "3×5"]);
    Ok(())
}

#[test]
fn a_count_of_levels_is_clamped_as_in_cuda() -> Result<()> {
    for (asked, made) in [(0, 1), (4, 4), (5, 4), (u32::MAX, 4)] {
        assert_eq!(gpu().alloc_mipmapped::<u8>([8, 3], asked)?.levels(), made);
    }
    Ok(())
}

#[test]
fn a_freed_buffer_serves_queued_work_and_comes_back_zeroed() {
    const COUNT: usize = 300_000;
    let gpu = texfetch::Device::new().unwrap();
    let (first, kept) = (gpu.alloc::<u32>(COUNT).unwrap(), gpu.alloc::<u32>(COUNT).unwrap());
    first.fill(7).unwrap();
    kept.copy_from(&first).unwrap();
    drop(first);
    assert_eq!(gpu.memory_info().used, 4 * COUNT as u64);
    let second = gpu.alloc::<u32>(COUNT).unwrap();
    second.slice(..4).unwrap().write(&[1; 4]).unwrap();
    assert_eq!(gpu.memory_info().used, 8 * COUNT as u64);
    assert_eq!([&second, &kept].map(|buffer| buffer.read().unwrap().iter().sum::<u32>()), [4, 7 * COUNT as u32]);
}
