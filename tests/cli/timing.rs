//! `--time`, and the rule that a repetition gains nothing from the copies that an earlier one made.

use serde_json::{Value, json};
use texfetch::{Device, Result, Texel, Texture, TextureDesc};

use crate::Folder;

#[test]
fn the_saved_data_is_the_first_run_and_the_time_is_the_last_line() {
    let folder = Folder::new();
    let job = json!({
        "source": "k.cu",
        "memory": {"count": {"scalar": "i32", "extent": [1], "save": true}},
        "launches": [{"kernel": "k", "grid": [1], "block": [1], "args": ["count"]}],
    });
    folder.write("k.cu", "__global__ void k(int* count) { ++*count; }").write("job.json", job.to_string());
    let printed = folder.texfetch(&["run", "job.json", "--out", "out", "--time", "3"]).success();
    let last: Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    assert!(last["microseconds"].as_f64().unwrap() > 0.0);
    assert_eq!(folder.saved::<i32>("count").1, [1]);
}

#[test]
fn invalidated_copies_are_filled_again() -> Result<()> {
    let gpu = Device::new()?;
    let out = gpu.alloc::<f32>(1)?;
    let bytes_copied_by = |fetch, tex: &Texture| -> Result<u64> {
        let before = gpu.statistics().bytes_refreshed;
        gpu.map(fetch).bind("tex", tex).run(&out)?;
        assert_eq!(out.read()?, [1.0]);
        Ok(gpu.statistics().bytes_refreshed - before)
    };

    // An upload of bytes goes to a texture, and a view in another format reads a linear copy.
    let bytes = gpu.upload_array([4, 4], &[[1_u8, 0, 0, 0]; 16])?;
    let words = gpu.texture_view(&bytes, &TextureDesc::default(), &bytes.view(u32::FORMAT))?;
    // An upload of signed integers goes to a buffer, and a sampler reads a tiled copy.
    let signed = gpu.upload_array([4, 4], &[[i16::MAX; 2]; 16])?;
    let filtered = gpu.texture(&signed, &TextureDesc::default().linear().normalized_float())?;
    let sampled_bytes = if filtered.plan()?.uses_sampler { 64 } else { 0 };

    for _ in 0..2 {
        for is_first in [true, false] {
            assert_eq!(bytes_copied_by("f32(tex2D(tex, 1, 1))", &words)?, 64 * u64::from(is_first));
            assert_eq!(bytes_copied_by("tex2D(tex, 1.5, 1.5).x", &filtered)?, sampled_bytes * u64::from(is_first));
        }
        bytes.invalidate_copies()?;
        signed.invalidate_copies()?;
    }
    Ok(())
}
