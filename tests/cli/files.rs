//! The files that `warp`, `resize` and `remap` read and write. `scripts/record/record_files.py` made those in `files/`.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use texfetch::image::codecs::png::PngEncoder;
use texfetch::image::{self, ExtendedColorType, ImageBuffer, ImageDecoder, ImageEncoder, ImageReader, Luma, RgbaImage};
use tiff::encoder::TiffEncoder;
use tiff::encoder::colortype::Gray8;
use tiff::tags::Tag;

use crate::{Folder, assert_mentions};

const UNCHANGED: &str = "--rotate 0 --interpolation nearest";

#[derive(Deserialize)]
struct Expected {
    name: String,
    dtype: String,
    shape: Vec<u64>,
    tolerance: f64,
    values: Vec<f64>,
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/files").join(name)
}

/// A folder with a copy of each fixture.
fn fixtures() -> (Folder, Vec<Expected>) {
    let (folder, lines) = (Folder::new(), include_str!("files/expected.jsonl").lines());
    let cases: Vec<Expected> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len() + 1, std::fs::read_dir(fixture("")).unwrap().count());
    for case in &cases {
        folder.write(&case.name, std::fs::read(fixture(&case.name)).unwrap());
    }
    (folder, cases)
}

impl Expected {
    fn check(&self, folder: &Folder, input: &str) {
        folder.line(&format!("warp {input} found.npy {UNCHANGED}")).success();
        let (dtype, shape, values) = folder.array("found.npy");
        assert_eq!((&dtype, &shape), (&self.dtype, &self.shape), "{input}");
        let is_close = values.iter().zip(&self.values).all(|(a, b)| (a - b).abs() <= self.tolerance);
        assert!(is_close, "{input}: {values:?}, not {:?}", self.values);
    }
}

#[test]
fn files_of_other_programs_give_their_pixels() {
    let (folder, cases) = fixtures();
    cases.iter().for_each(|case| case.check(&folder, &case.name));
}

#[test]
fn a_lossless_output_keeps_depth_channels_and_values() {
    let (folder, mut cases) = fixtures();
    cases.retain(|case| !case.name.ends_with(".jpg"));
    let names: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
    let outcome = folder.line(&format!("warp {} out {UNCHANGED}", names.join(" ")));
    assert_eq!(outcome.stderr, "warning: pillow-cmyk.tif: CMYK is read as RGB, without a colour profile\n");
    outcome.success();
    cases.iter().for_each(|case| case.check(&folder, &format!("out/{}", case.name)));
}

#[test]
fn a_truncated_file_is_named_and_leaves_its_output_as_it_was() {
    let (folder, mut names) = (Folder::new(), Vec::new());
    let kinds = [
        "pillow-palette.png",
        "pillow-turned.jpg",
        "pillow-progressive.jpg",
        "pillow-16-bit.tif",
        "tifffile-planes.tif",
        "openexr-mixed.exr",
        "numpy-float64.npy",
    ];
    for kind in kinds {
        let whole = std::fs::read(fixture(kind)).unwrap();
        // The last 16 bytes of a PNG file hold no pixels.
        for length in [12, whole.len() / 3, whole.len() * 2 / 3, whole.len() - 22] {
            let name = format!("{length}-{kind}");
            folder.write(&name, &whole[..length]).write(&format!("out/{name}"), "earlier");
            names.push(name);
        }
    }
    let refusal = folder.line(&format!("resize {} out --size 2x2", names.join(" "))).refusal();
    for name in &names {
        assert_mentions(&refusal, &[&format!("error: {name}: it is cut short")]);
        assert_eq!(std::fs::read(folder.path(&format!("out/{name}"))).unwrap(), b"earlier");
    }
    assert_eq!(folder.outputs().len(), names.len());
}

#[test]
fn a_header_that_claims_a_huge_size_is_refused() {
    let (folder, mut jpeg) = (Folder::new(), std::fs::read(fixture("pillow-progressive.jpg")).unwrap());
    let frame = jpeg.windows(2).position(|marker| marker == [0xff, 0xc2]).unwrap();
    jpeg[frame + 5..frame + 9].fill(0xff);
    folder.write("huge.jpg", jpeg).write_npy("huge.npy", "<f4", false, "(1000000, 1000000)", &[0; 4]);
    assert_mentions(
        &folder.line("resize huge.jpg huge.npy out --size 2x2").refusal(),
        &["cannot hold the 65535×65535 pixels", "huge.npy: it is cut short of its 4000000000000 bytes"],
    );
}

#[test]
fn no_slice_of_a_tiff_file_is_dropped() {
    let folder = Folder::new();
    let cases: [(&[u32], &str, &str); 4] = [
        (&[1, 2], "", "page 2 differs"),
        (&[1], "ImageJ=1.54\nimages=9\n", "slices have no pages"),
        (&[1], r#"{"shape": [9, 1, 1], "truncated": true}"#, "slices have no pages"),
        (&[1; 4], "ImageJ=1.54\nimages=4\nchannels=2\nslices=2\n", "hyperstack"),
    ];
    for (widths, description, cause) in cases {
        let mut encoder = TiffEncoder::new(File::create(folder.path("a.tif")).unwrap()).unwrap();
        for &width in widths {
            let mut page = encoder.new_image::<Gray8>(width, 1).unwrap();
            page.encoder().write_tag(Tag::ImageDescription, description).unwrap();
            page.write_data(&[0; 2]).unwrap();
        }
        assert_mentions(&folder.line("resize a.tif b.tif --size 1x1").refusal(), &["a.tif: ", cause]);
    }
}

#[test]
fn tiles_of_separate_planes_are_put_together() {
    let (folder, [width, height]) = (Folder::new(), [19_u32, 18]);
    let value = |x: u32, y: u32, channel: u32| (x + 7 * y + 100 * channel) as u8;
    let mut encoder = TiffEncoder::new(File::create(folder.path("a.tif")).unwrap()).unwrap();
    let mut page = encoder.image_directory().unwrap();
    let offsets = (0..12).map(|tile| {
        let samples = (0..256).map(|index| value(tile % 2 * 16 + index % 16, tile / 2 % 2 * 16 + index / 16, tile / 4));
        page.write_data(&samples.collect::<Vec<_>>()[..]).unwrap() as u32
    });
    let offsets: Vec<_> = offsets.collect();
    let tags: [(Tag, &[u32]); 10] = [
        (Tag::ImageWidth, &[width]),
        (Tag::ImageLength, &[height]),
        (Tag::BitsPerSample, &[8]),
        (Tag::SamplesPerPixel, &[3]),
        (Tag::PhotometricInterpretation, &[2]),
        (Tag::PlanarConfiguration, &[2]),
        (Tag::TileWidth, &[16]),
        (Tag::TileLength, &[16]),
        (Tag::TileOffsets, &offsets),
        (Tag::TileByteCounts, &[256; 12]),
    ];
    tags.into_iter().for_each(|(tag, values)| page.write_tag(tag, values).unwrap());
    page.finish().unwrap();
    folder.line(&format!("warp a.tif a.npy {UNCHANGED}")).success();
    let expected = (0..width * height * 3).map(|index| value(index / 3 % width, index / 3 / width, index % 3).into());
    assert_eq!(folder.array("a.npy").2, expected.collect::<Vec<f64>>());
}

#[test]
fn transparent_pixels_do_not_bleed_but_an_array_has_no_alpha() {
    let (folder, pixels) = (Folder::new(), [200, 0, 0, 254, 0, 100, 0, 0]);
    RgbaImage::from_raw(2, 1, pixels.to_vec()).unwrap().save(folder.path("a.png")).unwrap();
    folder.write_npy("a.npy", "|u1", false, "(1, 2, 4)", &pixels);
    folder.line("warp a.png a.tif --rotate 0").success();
    folder.line("resize a.png a.tif a.npy out --size 1x1").success();
    for name in ["out/a.png", "out/a.tif"] {
        assert_eq!(image::open(folder.path(name)).unwrap().as_bytes(), [200, 0, 0, 127], "{name}");
    }
    assert_eq!(folder.array("out/a.npy").2, [100.0, 50.0, 0.0, 127.0]);
}

#[test]
fn alpha_is_premultiplied_in_openexr() {
    let folder = Folder::new();
    RgbaImage::from_raw(2, 1, vec![255, 0, 0, 51, 0, 255, 0, 255]).unwrap().save(folder.path("a.png")).unwrap();
    folder.line(&format!("warp a.png a.exr {UNCHANGED}")).success();
    folder.line("resize a.exr b.tif --size 1x1").success();
    let floats = |name| image::open(folder.path(name)).unwrap().into_rgba32f().into_raw();
    assert_eq!(floats("a.exr"), [0.2, 0.0, 0.0, 0.2, 0.0, 1.0, 0.0, 1.0]);
    let found = floats("b.tif");
    assert!(found.iter().zip([0.1, 0.5, 0.0, 0.6]).all(|(a, b)| (a - b).abs() < 1e-6), "{found:?}");
}

#[test]
fn pictures_and_booleans_are_scaled_to_the_range_of_their_output() {
    let folder = Folder::new();
    ImageBuffer::from_pixel(1, 1, Luma([0x3333_u16])).save(folder.path("a.png")).unwrap();
    folder.write_npy("mask.npy", "|b1", false, "(1, 2)", &[0, 1]);
    for files in ["a.png a.JPEG", "a.png a.exr", "a.exr a.npy", "mask.npy mask.png"] {
        folder.line(&format!("warp {files} {UNCHANGED}")).success();
    }
    assert_eq!(image::open(folder.path("a.JPEG")).unwrap().as_bytes(), [0x33]);
    assert_eq!(folder.array("a.npy"), ("f4".to_owned(), vec![1, 1], vec![0.2_f32.into()]));
    assert_eq!(image::open(folder.path("mask.png")).unwrap().as_bytes(), [0, 255]);
}

#[test]
fn a_colour_profile_is_kept() {
    let (folder, profile) = (Folder::new(), b"0123456789abcdefRGB and the rest".to_vec());
    let mut encoder = PngEncoder::new(File::create(folder.path("a.png")).unwrap());
    encoder.set_icc_profile(profile.clone()).unwrap();
    encoder.write_image(&[1, 2, 3], 1, 1, ExtendedColorType::Rgb8).unwrap();
    for files in ["a.png b.tif", "b.tif c.jpg", "c.jpg d.png"] {
        folder.line(&format!("resize {files} --size 2x2")).success();
    }
    let mut decoder = ImageReader::open(folder.path("d.png")).unwrap().into_decoder().unwrap();
    assert_eq!(decoder.icc_profile().unwrap(), Some(profile));
}

#[test]
fn large_fortran_arrays_and_widened_scalars_keep_their_order() {
    let (folder, [depth, height, width]) = (Folder::new(), [131, 37, 59]);
    let count = depth * height * width;
    let place = |index: i64| (index % depth * height + index / depth % height) * width + index / depth / height;
    let stored: Vec<_> = (0..count).map(place).collect();
    folder.write_npy("a.npy", "<i8", true, "(131, 37, 59)", bytemuck::cast_slice(&stored));
    folder.line(&format!("warp a.npy b.npy --volume {UNCHANGED}")).success();
    assert!(folder.array("b.npy").2.into_iter().eq((0..count).map(|index| index as f64)));
}
