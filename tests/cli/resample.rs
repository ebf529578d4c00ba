//! The arguments of `warp`, `resize` and `remap`, and where their outputs go.

use std::fmt::Write;

use texfetch::f16;
use texfetch::image::{self, GrayImage, RgbaImage};

use crate::{Folder, assert_mentions};

/// With `image.npy` of 3×2 and `volume.npy` of 2×1×2.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write_npy("image.npy", "|u1", false, "(2, 3)", &[10, 20, 30, 40, 50, 60]);
    folder.write_npy("volume.npy", "<f8", false, "(2, 1, 2)", bytemuck::cast_slice(&[1.0, 2.0, 5.0, 8.0]));
    folder
}

#[track_caller]
fn check(folder: &Folder, line: &str, shape: &[u64], values: &[f64]) {
    folder.line(line).success();
    let (_, found_shape, found) = folder.array("o.npy");
    assert_eq!((&found_shape[..], &found[..]), (shape, values), "{line}");
}

#[test]
fn warp_takes_an_angle_or_a_matrix() {
    let folder = folder();
    let cases: [(&str, &[u64], &[f64]); 9] = [
        ("--rotate 90 --size 2x3", &[3, 2], &[30., 60., 20., 50., 10., 40.]),
        ("--rotate -90 --size 2x3", &[3, 2], &[40., 10., 50., 20., 60., 30.]),
        ("--matrix -1,0,2,0,1,0", &[2, 3], &[30., 20., 10., 60., 50., 40.]),
        ("--matrix 1,0,0,0,1,0,0,0,2 --size 3x1", &[1, 3], &[10., 15., 20.]),
        ("--matrix 1,0,-2,0,1,0 --size 3x1", &[1, 3], &[0., 0., 10.]),
        ("--matrix 1,0,-2,0,1,0 --size 3x1 --address clamp", &[1, 3], &[10., 10., 10.]),
        ("--matrix 1,0,-2,0,1,0 --size 3x1 --address wrap", &[1, 3], &[20., 30., 10.]),
        ("--matrix 1,0,-2,0,1,0 --size 3x1 --address mirror", &[1, 3], &[20., 10., 10.]),
        ("--matrix 1,0,1.5,0,1,0 --size 1x1 --interpolation cubic", &[1, 1], &[28.]),
    ];
    for (options, shape, values) in cases {
        check(&folder, &format!("warp image.npy o.npy {options}"), shape, values);
    }
    check(&folder, "warp volume.npy o.npy --volume --matrix 1,0,0,0,0,1,0,0,0,0,1,0.5", &[2, 1, 2], &[3., 5., 2.5, 4.]);
    check(&folder, "warp volume.npy o.npy --volume --rotate 180", &[2, 1, 2], &[2., 1., 8., 5.]);
}

#[test]
fn three_axes_are_channels_unless_they_are_called_a_volume() {
    let folder = folder();
    check(&folder, "resize volume.npy o.npy --size 1x1", &[1, 1, 2], &[3., 5.]);
    check(&folder, "resize volume.npy --volume o.npy --size 1x1", &[2, 1, 1], &[1.5, 6.5]);
    check(&folder, "resize --size 1x1x1 --volume volume.npy o.npy", &[1, 1, 1], &[4.]);
    assert_eq!(folder.array("o.npy").0, "f8");
}

#[test]
fn remap_takes_any_numbers_and_gives_the_shape_of_the_map() {
    let (folder, points) = (folder(), [2_i16, 0, 0, 1]);
    let maps = [
        ("<i2", points.map(i16::to_le_bytes).concat()),
        (">i8", points.map(|point| i64::from(point).to_be_bytes()).concat()),
        ("<f2", points.map(|point| f16::from_f32(point.into()).to_le_bytes()).concat()),
        ("<f4", points.map(|point| f32::from(point).to_le_bytes()).concat()),
    ];
    for (dtype, bytes) in maps {
        folder.write_npy("map.npy", dtype, false, "(2, 1, 2)", &bytes);
        check(&folder, "remap image.npy map.npy o.npy", &[2, 1], &[30., 40.]);
    }
    let write = |shape, points: &[f64]| folder.write_npy("map.npy", "<f8", false, shape, bytemuck::cast_slice(points));
    // An f32 would lose the half.
    write("(1, 2)", &[9_000_000.5, 0.0]);
    check(&folder, "remap image.npy map.npy o.npy --address wrap", &[1], &[15.]);
    write("(1, 1, 3)", &[0.5, 0.0, 0.5]);
    check(&folder, "remap volume.npy map.npy o.npy --volume", &[1, 1], &[4.]);
    write("(1, 1, 2)", &[0.5, 0.0]);
    check(&folder, "remap volume.npy map.npy o.npy --volume", &[2, 1, 1], &[1.5, 6.5]);
}

#[test]
fn wide_integers_are_blended_and_rounded() {
    let folder = Folder::new();
    folder.write_npy("a.npy", "<i4", false, "(1, 2)", bytemuck::cast_slice(&[-1_000_000_i32, 1]));
    check(&folder, "warp a.npy o.npy --matrix 0.5,0,0.25,0,1,0", &[1, 2], &[-750_000., -249_999.]);
    assert_eq!(folder.array("o.npy").0, "i4");
}

#[test]
fn a_bad_input_does_not_cost_the_others_their_outputs() {
    let folder = folder();
    GrayImage::new(1, 1).save(folder.path("a.png")).unwrap();
    std::fs::copy(folder.path("a.png"), folder.path("misnamed.jpg")).unwrap();
    let refusal = folder.line("resize a.png empty.cu image.npy misnamed.jpg out --size 3x1").refusal();
    assert_eq!(refusal, "error: empty.cu: it is empty\nerror: 1 of 4 inputs failed\n");
    assert_eq!(folder.outputs(), ["a.png", "image.npy", "misnamed.jpg"]);
    assert_eq!(folder.array("out/image.npy").2, [25., 35., 45.]);
    assert_eq!(image::open(folder.path("out/a.png")).unwrap().width(), 3);
    assert!(std::fs::read(folder.path("out/misnamed.jpg")).unwrap().starts_with(b"\x89PNG"));
}

#[cfg(unix)]
#[test]
fn the_output_may_be_the_input_and_keeps_its_link_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = folder();
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(folder.path("image.npy"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("image.npy", folder.path("link.npy")).unwrap();
    folder.line("resize link.npy link.npy --size 3x1").success();
    assert_eq!((folder.array("image.npy").2, mode("image.npy")), (vec![25., 35., 45.], 0o640));
    folder.line("resize image.npy out/ --size 1x1").success();
    assert_eq!(mode("out/image.npy"), mode("empty.cu"));
}

#[test]
fn arguments_that_do_not_parse_are_named() {
    let cases = [
        ("warp a.png b.png", "--rotate"),
        ("warp a.png b.png --rotate 1 --matrix 1,0,0,0,1,0", "cannot be used with"),
        ("warp a.png b.png --rotate nan", "`nan` is not a finite number"),
        ("warp a.png b.png --matrix 1,2,3,4", "6, 9, 12 or 16"),
        ("resize a.png b.png --size 640", "as in 640x480"),
        ("resize a.png b.png --size 640x0", "above 0"),
    ];
    for (line, cause) in cases {
        let outcome = Folder::new().line(line);
        assert_eq!(outcome.code, Some(2), "{line}");
        assert_mentions(&outcome.stderr, &[cause]);
    }
}

#[test]
fn refusals() {
    let folder = folder();
    RgbaImage::new(1, 1).save(folder.path("alpha.png")).unwrap();
    let zeros = [
        ("complex.npy", "<c8", "(1, 1)"),
        ("text.npy", "<U2", "(1, 1)"),
        ("row.npy", "|u1", "(3,)"),
        ("none.npy", "|u1", "(0, 3)"),
        ("deep.npy", "|u1", "(2, 1, 5)"),
        ("short.npy", "<u2", "(1, 1)"),
        ("xy.npy", "|u1", "(3, 1, 1, 2)"),
        ("xyz.npy", "|u1", "(1, 1, 3)"),
    ];
    for (name, dtype, shape) in zeros {
        folder.write_npy(name, dtype, false, shape, &[0; 10]);
    }
    folder.write_npy("large.npy", "<i8", false, "(1, 1)", &5_000_000_000_i64.to_le_bytes());
    folder.write_npy("vast.npy", "<f8", false, "(1, 1)", &1e300_f64.to_le_bytes());
    folder.write_npy("tiny.npy", "<f8", false, "(1, 1)", &1e-300_f64.to_le_bytes());
    folder.write("picture.gif", "GIF89a").write("arrays.npz", "PK\x03\x04").write("out/image.npy", "earlier");
    let resizes = [
        "image.npy",
        "image.npy out/o.gif",
        "image.npy volume.npy out/o.npy",
        "image.npy out/image.npy out",
        "out o.npy",
        "picture.gif out/o.png",
        "arrays.npz out",
        "complex.npy text.npy row.npy none.npy deep.npy out",
        "large.npy out",
        "large.npy out --interpolation nearest",
        "vast.npy out",
        "tiny.npy out",
        "alpha.png out/o.jpg",
        "short.npy out/o.jpg",
        "image.npy out/o.exr",
        "volume.npy out/o.png",
        "volume.npy out/o.exr --volume",
    ];
    let others = [
        "resize image.npy out/o.jpg --size 70000x1",
        "resize volume.npy out --size 2x2x2",
        "resize volume.npy out --volume --size 4000000000x4000000000x4000000000",
        "warp image.npy out --matrix 1,0,0,0,0,1,0,0,0,0,1,0",
        "warp volume.npy out --volume --matrix 1,0,0,0,1,0 --size 1x1x3",
        "remap image.npy out",
        "remap image.npy alpha.png out",
        "remap image.npy short.npy out",
        "remap image.npy deep.npy out",
        "remap image.npy xyz.npy out",
        "remap volume.npy xy.npy out --volume",
    ];
    let mut text = String::new();
    for line in resizes.map(|files| format!("resize {files} --size 2x2")).into_iter().chain(others.map(String::from)) {
        writeln!(text, "{line}\n{}", folder.line(&line).refusal().replace('\\', "/")).unwrap();
    }
    insta::assert_snapshot!(text);
    assert_eq!(folder.outputs(), ["image.npy"]);
    assert_eq!(std::fs::read(folder.path("out/image.npy")).unwrap(), b"earlier");
}
