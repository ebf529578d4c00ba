//! The job reader, from a job's text to its launches.

use tempfile::TempDir;

use crate::campaign::Campaign;
use crate::corpus::{Input, files};
use crate::data::contents;
use crate::job::{Count, Job, Launch};
use crate::mutate::Words;
use crate::program::resources::Resources;
use crate::program::step::prepare;

/// A larger launch is valid, and slow.
const MOST_THREADS: u128 = 1 << 16;

const WORDS: Words = Words {
    classes: "u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64
        buffer pitched array mipmapped_array
        layered cubemap gather
        clamp wrap mirror border none repeat mirrored_repeat clamp_to_edge
        point linear nearest element_type normalized_float
        true false null [] {} [[]] \"\"
        grid block global local offset shared args constants
        channels levels random load save normalized flags extent
        normalized_coords srgb seamless_cubemap max_anisotropy mipmap_level_bias border_color mipmap_level_clamp
        out rows plane layers cube mips smooth table image volume pitch",
    phrases: r#""$": $,
        "$": "$",
        "$": [1, 2, 3],
        "$": {"$": ["$", null, 1.5], "local": 4},
        "type": "mipmapped_array", "levels": 2,
        "flags": ["layered", "cubemap"],
        "channels": 3,
        "load": ["job.json", "$"],
        "random": -170141183460469231731687303715884105728,
        "offset": [4294967295],
        "shared": 4294967295,
        "constants": {"$": "$"},
        "$": {"scalar": "f32", "extent": [4294967295, 4294967295, 4294967295]},
        "$": {"memory": "$"},
        "\ud800\u0000": 0,"#,
};

#[test]
fn reader() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("job.json");
    // The small jobs get furthest, since the others exceed the device's budget.
    let small = files(&["tests/fuzz/jobs"], &["json"]).into_iter().take(2).cycle().take(60);
    let originals = small.chain(files(&["benches/jobs"], &["json"])).collect();
    Campaign { name: "jobs", originals, words: WORDS, inputs_per_round: 40 }.run(|gpu, input| {
        std::fs::write(&path, &input.text)?;
        let mut job = Job::read(&path)?;
        job.folder = input.path.parent().unwrap().into();
        let resources = Resources::new(gpu, &job, Vec::new())?;
        let steps = prepare(&job, &gpu.load(job.source()?)?, &resources)?;
        let mut small = steps.iter().zip(&job.launches).filter(|(_, launch)| threads(launch) <= MOST_THREADS);
        let launched = small.try_for_each(|(step, _)| step.launch());
        gpu.synchronize()?;
        launched
    });
}

#[test]
fn npy_headers() {
    let folder = TempDir::new().unwrap();
    let job =
        r#"{"source": "k.cu", "launches": [], "memory": {"m": {"scalar": "i16", "extent": [3, 2], "load": "m.npy"}}}"#;
    std::fs::write(folder.path().join("job.json"), job).unwrap();
    let job = Job::read(&folder.path().join("job.json")).unwrap();
    let load = |start: &[u8], header: &str| {
        std::fs::write(folder.path().join("m.npy"), [b"\x93NUMPY", start, header.as_bytes(), &[0; 12]].concat())?;
        contents(job.memory.get("m").unwrap(), folder.path()).map(drop)
    };
    let whole = |header: &str| load(&[&[2, 0][..], &(header.len() as u32).to_le_bytes()].concat(), header);

    let text = "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }\n";
    let cases = [
        (load(&[2, 0, 255, 255, 255, 255], text), "does not end"),
        (whole(&text.replace("'<i2'", &"[".repeat(5000))), "or describes records"),
        (whole(&text.replace("2, 3", "4294967296, 4294967296")), "too large"),
    ];
    for (outcome, cause) in cases {
        assert!(format!("{:#}", outcome.expect_err(cause)).contains(cause), "{cause}");
    }
    let originals = vec![Input { path: "m.npy".into(), text: text.into() }];
    let words =
        Words { classes: "i2 u1 f8 c16 S0 U3 V8 M8 O\n< > | =\nTrue False None", phrases: "'$': [('$', '<$', (2,))]," };
    Campaign { name: "npy", originals, words, inputs_per_round: 200 }.run(|_, input| whole(&input.text));
}

fn threads(launch: &Launch) -> u128 {
    let geometry = launch.geometry().expect("the reader has checked it");
    let (counts, block) = match geometry.count {
        Count::Blocks(grid) => (grid, geometry.block),
        Count::Threads(global, _) => (global, None),
    };
    counts.into_iter().chain(block.into_iter().flatten()).map(u128::from).fold(1, u128::saturating_mul)
}
