//! The stored form is standard zstd, in both directions.

use crate::support::{Scratch, corpus, pipe, run};

#[test]
#[ignore = "needs zstd"]
fn zstd_reads_the_stored_form_and_what_it_writes_opens() {
    let numbers: Vec<_> = (0..400_000).collect();
    let many_frames = format!(
        r#"{{"format_version":"1.2","resource_changes":[{{"change":{{"after":{numbers:?}}}}}]}}"#
    );
    let scratch = Scratch::new();
    for plan in [corpus::plan("aws-stack-tf115").bytes(), many_frames.into()] {
        let plain = scratch.pipe(&[], &plan).ok().stdout;
        scratch.pipe(&["-o", "input.zst"], &plan).ok();
        assert!(run(scratch.program("zstd").args(["-dc", "input.zst"])).ok().stdout == plain);

        let by_zstd = pipe(scratch.program("zstd").arg("-9"), &plain).ok().stdout;
        assert_eq!(
            scratch.pipe(&["view"], by_zstd).ok().text(),
            scratch.pipe(&["view"], plain).ok().text()
        );
    }
}
