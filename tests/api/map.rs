//! `map`, above all its merged stores at every alignment.

use texfetch::*;

use crate::{assert_refused, devices, gpu};

/// Fills windows of a buffer of known bytes, and checks the elements and every byte around them.
fn check_windows<S: Texel, const N: usize>(gpu: &Device, convert: fn(u32) -> S) -> Result<()>
where
    [S; N]: Texel,
{
    let (bytes, lanes) =
        (size_of::<[S; N]>(), ["n", "vec2(n, n + 1)", "vec3(n, n + 1, n + 2)", "vec4(n, n + 1, n + 2, n + 3)"][N - 1]);
    let (value, code) = ("fn value(n: i32) -> i32 { return n % 97; }", lanes.replace('n', "value(x + 7 * y + 31 * z)"));
    // The offset and the padding are in scalars, then in bytes.
    for (offset, padding, [width, height, depth]) in
        [(0, 0, [72, 35, 1]), (1, 0, [37, 9, 2]), (3, 1, [8, 3, 1]), (2, 0, [1, 1, 1]), (0, 2, [600, 1, 1])]
    {
        for unit in [size_of::<S>(), 1].into_iter().take(if width == 37 { 2 } else { 1 }) {
            let (start, pitch) = (offset * unit, width as usize * bytes + padding * unit);
            let (rows, length) =
                (height as usize * depth as usize, (pitch * (height * depth) as usize).next_multiple_of(bytes));
            let mut expected = vec![0xee_u8; start + length + 5];
            let buffer = gpu.upload(&expected)?;
            let window =
                buffer.slice(start..start + length)?.cast::<[S; N]>()?.pitched([width, height, depth], pitch)?;
            gpu.map(&code).with_helpers(value).run(&window)?;
            for (x, row) in (0..rows).flat_map(|row| (0..width).map(move |x| (x, row))) {
                let first = (x + 7 * (row as u32 % height) + 31 * (row as u32 / height)) % 97;
                let element: [S; N] = std::array::from_fn(|lane| convert(first + lane as u32));
                expected[start + row * pitch + x as usize * bytes..][..bytes]
                    .copy_from_slice(bytemuck::bytes_of(&element));
            }
            assert!(buffer.read()? == expected, "{} at {start} with a pitch of {pitch}", <[S; N]>::FORMAT);
        }
    }
    Ok(())
}

#[test]
fn narrow_elements_are_stored_at_any_offset_and_pitch() -> Result<()> {
    for gpu in devices() {
        check_windows::<u8, 1>(gpu, |n| n as u8)?;
        check_windows::<i8, 2>(gpu, |n| n as i8)?;
        check_windows::<u8, 3>(gpu, |n| n as u8)?;
        check_windows::<f16, 1>(gpu, |n| f16::from_f32(n as f32))?;
        check_windows::<i16, 3>(gpu, |n| n as i16)?;
    }
    Ok(())
}

#[test]
fn wide_elements_are_stored_at_any_offset_and_pitch() -> Result<()> {
    for gpu in devices() {
        check_windows::<u8, 4>(gpu, |n| n as u8)?;
        check_windows::<f32, 1>(gpu, |n| n as f32)?;
        check_windows::<u16, 4>(gpu, |n| n as u16)?;
        check_windows::<i32, 3>(gpu, |n| n as i32)?;
    }
    check_windows::<f32, 4>(gpu(), |n| n as f32)
}

#[test]
fn values_convert_as_in_c() -> Result<()> {
    let (bytes, halves) = (gpu().alloc::<i8>(3)?, gpu().alloc::<f16>(6)?);
    gpu().map("f32(x) * 100.9 - 1.5").run(&bytes)?;
    assert_eq!(bytes.read()?, [-1, 99, -56]);
    let floats = [2049.0, 2051.0, 65520.0, 3.0 * 2.0_f32.powi(-25), -0.0, 0.1];
    gpu().map("load(floats, x)").bind("floats", &gpu().upload(&floats)?).run(&halves)?;
    assert_eq!(halves.cast::<u16>()?.read()?, floats.map(|value| f16::from_f32(value).to_bits()));
    Ok(())
}

#[test]
fn a_map_may_replace_its_input_and_fill_an_array() -> Result<()> {
    for gpu in devices() {
        let values = gpu.upload(&[1_u8, 2, 3, 4, 5, 6, 7])?;
        gpu.map("load(old, x) * factor").bind("old", &values).bind("factor", 3_u32).run(&values)?;
        let array = gpu.alloc_array::<u8>([7, 2])?;
        gpu.map("load(row, width - 1 - x) + u32(y)").bind("row", &values).run(&array)?;
        gpu.map("0").run(&array.sub_box([5, 1, 0], [2])?)?;
        assert_eq!(array.read()?, [21, 18, 15, 12, 9, 6, 3, 22, 19, 16, 13, 10, 0, 0]);
    }
    Ok(())
}

#[test]
fn bound_names_may_shadow_sizes_and_built_ins() -> Result<()> {
    let out = gpu().alloc::<[f32; 2]>(2)?;
    gpu().map("min * f32(width + x) // a remark").bind("min", [1.0, 2.0]).bind("width", 10).run(&out)?;
    assert_eq!(out.read()?, [[10.0, 20.0], [11.0, 22.0]]);
    Ok(())
}

#[test]
fn users_text_stays_text() -> Result<()> {
    let out = gpu().alloc::<f32>(1)?;
    assert_refused(gpu().map("1.0); } fn other() -> f32 { return (2.0").run(&out), &["unexpected `)`", "map:1:4"]);
    assert_refused(gpu().map("1.0").with_helpers("/* open").run(&out), &["never closed", "helpers:1:1"]);
    assert_refused(gpu().map(" ").run(&out), &["expected an expression"]);
    for name in ["a: f32; var b", "", "filter", "x", "tf_args", "2nd"] {
        assert_refused(gpu().map("1.0").bind(name, 1.0).run(&out), &["cannot name an argument"]);
    }
    assert_refused(
        gpu().map("store(other, 0, 1); return 1.0;").bind("other", &out).run(&out),
        &["also writes `other`"],
    );
    Ok(())
}

#[test]
fn each_element_has_private_variables_of_its_own() -> Result<()> {
    let (out, helpers) =
        (gpu().alloc::<u8>(600)?, "var<private> calls: u32; fn next() -> u32 { calls++; return calls; }");
    gpu().map("next()").with_helpers(helpers).run(&out)?;
    assert_eq!(out.read()?, [1; 600]);
    Ok(())
}

#[test]
fn a_chain_of_operators_is_computed_or_refused() -> Result<()> {
    let (out, sum) = (gpu().alloc::<f32>(2)?, |terms| vec!["f32(x) * 0.5"; terms].join(" + "));
    gpu().map(&sum(240)).run(&out)?;
    assert_eq!(out.read()?, [0.0, 120.0]);
    // Written out for Metal as one expression, this would be nested too deep.
    gpu().map(&vec!["f32(x)"; 490].join(" + ")).run(&out)?;
    assert_eq!(out.read()?, [0.0, 490.0]);
    assert_refused(gpu().map(&sum(5000)).run(&out), &["more than 500 operators"]);
    assert_refused(
        gpu().map(&(0..50).fold(sum(1), |inner, _| format!("({inner}) + {}", sum(100)))).run(&out),
        &["more than 500 operators"],
    );
    Ok(())
}

#[test]
fn private_variables_do_not_make_pitched_memory_worth_a_copy() -> Result<()> {
    let gpu = Device::new()?;
    let (rows, out) = (gpu.alloc_pitched::<f16>(8, 8)?, gpu.alloc::<f32>(2)?);
    rows.fill(f16::ONE)?;
    let (tex, used) = (gpu.texture(&rows, &TextureDesc::default().linear())?, gpu.memory_info().used);
    let map = gpu.map("total += tex2D(tex, 1.0, 1.0); return total;").with_helpers("var<private> total: f32;");
    map.bind("tex", &tex).run(&out)?;
    assert_eq!((out.read()?, gpu.memory_info().used), (vec![1.0; 2], used));
    Ok(())
}
