//! `selftest`, and the variables that serve other back ends.

use crate::{Folder, Outcome, assert_mentions};

#[test]
fn the_selftest_passes_and_describes_the_machine() {
    let report = Folder::new().texfetch(&["selftest"]).success();
    let compiler =
        format!("shader compiler: naga, then {}", texfetch::Device::new().unwrap().capabilities().shader_compiler);
    assert_mentions(&report, &[std::env::consts::OS, &compiler, "surfaces", "14 of 14 right", "\npassed"]);
}

#[test]
fn the_selftest_fails_where_no_kernel_runs() {
    let outcome = Outcome::of(Folder::new().command(&["selftest"]).env("TEXFETCH_DRY_RUN", "32"));
    assert_mentions(
        &outcome.stdout,
        &["TEXFETCH_DRY_RUN=32", "oracle/tex2D-", "divide: gave 0, expected 1", "\nFAILED in"],
    );
    assert_mentions(&outcome.refusal(), &["no kernel runs"]);
}

#[test]
fn a_dump_holds_each_shader_once_and_a_bad_folder_is_named() {
    let folder = Folder::new();
    folder.write("k.cu", "__global__ void triple(float* out) { *out *= 3; }");
    let check = |dump| Outcome::of(folder.command(&["check", "k.cu"]).env("TEXFETCH_DUMP", dump));
    let dumped = || (check("out").success(), folder.outputs()).1;
    let files = dumped();
    assert!(
        files.iter().any(|name| std::fs::read_to_string(folder.path("out").join(name)).unwrap().contains("triple"))
    );
    assert_eq!(dumped(), files);
    assert_mentions(&check("k.cu").refusal(), &["cannot write k.cu", "TEXFETCH_DUMP"]);
}

#[test]
fn posing_as_another_back_end_takes_its_features_away() {
    for (profile, lacking) in [("metal", "SHADER_F64"), ("dxc", "SHADER_F64"), ("fxc", "SHADER_INT64")] {
        let info = Outcome::of(Folder::new().command(&["info"]).env("TEXFETCH_FEATURES", profile)).success();
        assert!(info.contains("IMMEDIATES") && !info.contains(lacking), "{profile}: {info}");
    }
}
