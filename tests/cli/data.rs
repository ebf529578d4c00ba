//! What memory starts with, and how it is saved.

use serde_json::{Value, json};
use texfetch::image::{GrayImage, RgbImage};

use crate::Folder;

fn job(memory: Value) -> Value {
    json!({"source": "empty.cu", "memory": memory, "launches": []})
}

#[test]
fn random_data_is_a_hash_of_the_index_through_all_levels() {
    let folder = Folder::new();
    let random = |scalar, width| json!({"scalar": scalar, "extent": [width], "random": 7, "save": true});
    let levels =
        json!({"type": "mipmapped_array", "scalar": "u32", "extent": [2], "levels": 2, "random": 7, "save": true});
    let memory = json!({
        "words": random("u32", 600_000), "bytes": random("u8", 3), "longs": random("i64", 3),
        "floats": random("f32", 3), "doubles": random("f64", 3), "levels": levels,
    });
    folder.run(&job(memory)).success();

    const FIRST: [u32; 3] = [0x9173_a5e2, 0xaec6_f78d, 0x2505_966a];
    let words = folder.saved::<u32>("words").1;
    assert_eq!((&words[..3], words[599_999]), (&FIRST[..], 0xa5dc_1832));
    assert_eq!(folder.saved::<u8>("bytes").1, FIRST.map(|word| word as u8));
    assert_eq!(folder.saved::<i64>("longs").1, FIRST.map(i64::from));
    assert_eq!(folder.saved::<f32>("floats").1, FIRST.map(|word| (word >> 8) as f32 / 16_777_216.0));
    assert_eq!(folder.saved::<f64>("doubles").1, FIRST.map(|word| f64::from(word >> 8) / 16_777_216.0));
    assert_eq!([folder.saved::<u32>("levels").1, folder.saved::<u32>("levels.1").1].concat(), FIRST);
}

#[test]
fn npy_files_load_in_either_order_and_endianness_into_every_kind_of_memory() {
    let folder = Folder::new();
    let in_order: Vec<u16> = (0..12).collect();
    let big_fortran = [0_u16, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11].map(u16::to_be_bytes);
    folder.write_npy("c.npy", "<u2", false, "(1, 2, 3, 2)", bytemuck::cast_slice(&in_order));
    folder.write_npy("fortran.npy", ">u2", true, "(2, 3, 2)", big_fortran.as_flattened());
    let memory = |kind, file| {
        json!({
            "type": kind, "scalar": "u16", "channels": 2, "extent": [3, 2], "load": file, "save": true,
        })
    };
    let mut job = job(json!({
        "a": memory("buffer", "c.npy"), "b": memory("pitched", "fortran.npy"), "c": memory("array", "fortran.npy"),
    }));
    for source in ["empty.cu", "empty.cl"] {
        job["source"] = source.into();
        folder.run(&job).success();
        for name in ["a", "b", "c"] {
            assert_eq!(folder.saved(name), (vec![2, 3, 2], in_order.clone()), "{name} of {source}");
        }
    }
}

#[test]
fn images_take_the_channels_and_the_scalar_of_their_memory() {
    let folder = Folder::new();
    RgbImage::from_raw(2, 1, vec![1, 2, 3, 4, 5, 6]).unwrap().save(folder.path("colour.png")).unwrap();
    GrayImage::from_raw(2, 1, vec![51, 255]).unwrap().save(folder.path("grey.tiff")).unwrap();
    let memory = |scalar, channels, file| {
        json!({
            "scalar": scalar, "channels": channels, "extent": [2, 1], "load": file, "save": true,
        })
    };
    let memory = json!({
        "rgba": memory("u8", 4, "colour.png"),
        "unit": memory("f32", 1, "grey.tiff"),
        "wide": memory("u16", 1, "grey.tiff"),
    });
    folder.run(&job(memory)).success();
    assert_eq!(folder.saved::<u8>("rgba"), (vec![1, 2, 4], vec![1, 2, 3, 255, 4, 5, 6, 255]));
    assert_eq!(folder.saved::<f32>("unit").1, [0.2, 1.0]);
    assert_eq!(folder.saved::<u16>("wide").1, [0x3333, 0xffff]);
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let job = job(json!({"zeros": {"scalar": "i8", "extent": [2], "save": true}}));
    let text = format!("\u{feff}{job:#}").replace('\n', "\r\n");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let folder = Folder::new();
        folder.write("job.json", bytes).texfetch(&["run", "job.json", "--out", "out"]).success();
        assert_eq!(folder.saved::<i8>("zeros"), (vec![2], vec![0, 0]));
    }
}

#[test]
fn no_output_appears_unless_all_do() {
    let (folder, zeros) = (Folder::new(), json!({"scalar": "u8", "extent": [1], "save": true}));
    folder.write("out/b.npy/in the way", "");
    let refusal = folder.run(&job(json!({"a": zeros, "b": zeros}))).refusal();
    assert!(refusal.ends_with("b.npy: it is a folder\n"), "{refusal}");
    assert_eq!(folder.outputs(), ["b.npy"]);
}
