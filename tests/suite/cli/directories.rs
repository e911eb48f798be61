use std::os::unix::fs::symlink;

use super::*;

const STACK: &str = "a;b 3\n";
const REPORT: &str = "Function Stack,CPU Time:Self,Module\nmain,0.25,app\n";

#[test]
fn a_file_counts_once_however_many_links_lead_to_it() {
    let scratch = Scratch::new();
    let file = scratch.file("run1/p.folded", STACK);
    symlink("run1", scratch.path("latest")).unwrap();
    symlink(&file, scratch.path("last.folded")).unwrap();
    symlink("..", scratch.path("run1/up")).unwrap();
    assert_eq!(run(&[&scratch.path("")]).clean(), STACK);
    assert_eq!(run(&[&scratch.path(""), &file]).clean(), STACK);
}

#[test]
fn strays_are_skipped_and_hidden_ones_in_silence() {
    let scratch = Scratch::new();
    scratch.file("p.csv", REPORT);
    scratch.file(".DS_Store", b"\0\0\0\x01Bud1");
    assert_eq!(run(&["--strict", &scratch.path("")]).clean(), "app`main 250000000\n");

    symlink("nowhere", scratch.path("dangling")).unwrap();
    scratch.file("flat.csv", "Function,CPU Time,Module\nmain,0.5,app\n");
    let Run { code, out, err } = run(&[&scratch.path("")]);
    assert_eq!((code, out.as_str()), (0, "app`main 250000000\n"));
    assert!(err.contains("dangling: warning: skipped") && err.contains("flat.csv"), "{err}");
}

#[test]
#[cfg(feature = "html")]
fn no_output_holds_text_of_a_file_that_was_skipped() {
    use base64::Engine;
    use std::io::Read;
    let scratch = Scratch::new();
    scratch.file("p.folded", STACK);
    scratch.file("notes.txt", "TOKEN=canary\n");
    scratch.file(".private/p.folded", "canary;b 1\n");
    let Run { code, out, err } = run(&["view", &scratch.path("")]);
    let packed = out.split(r#"type="text/plain">"#).nth(1).unwrap().split('<').next().unwrap();
    let (packed, mut data) = (base64::prelude::BASE64_STANDARD.decode(packed).unwrap(), Vec::new());
    flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut data).unwrap();
    for text in [&*String::from_utf8_lossy(&data), &err] {
        assert!(text.contains("notes.txt") && !text.contains("canary"), "{text}");
    }
    assert_eq!(code, 0);
    assert_eq!(run(&[&scratch.path(".private")]).clean(), "canary;b 1\n");
}

#[test]
fn include_picks_files() {
    let scratch = Scratch::new();
    scratch.file("run/p.csv", REPORT);
    scratch.file("run/p.folded", "app`main 250\n");
    let all = scratch.path("");
    run(&[&all]).fails(1, "--unit");
    for glob in ["*.csv", "run/*.csv"] {
        assert_eq!(run(&[&all, "--include", glob]).clean(), "app`main 250000000\n");
    }
    run(&[&all, "--include", "*.xml"]).fails(3, "--include");
}

#[test]
fn a_byproduct_is_read_from_a_directory_only_if_it_has_no_other_profile() {
    let scratch = Scratch::new();
    let log = scratch.file(".ninja_log", "# ninja log v5\n0\t2\t0\ta.o\t1\n");
    scratch.file("b/.ninja_log", "# ninja log v5\n0\t3\t0\ta.o\t1\n");
    assert_eq!(run(&[&scratch.path("")]).clean(), "a.o 5000000\n");

    scratch.file("a.csv", "pass name,time\nparse,1s\n");
    let Run { code, out, err } = run(&[&scratch.path("")]);
    assert_eq!((code, out.as_str()), (0, "parse 1000000000\n"));
    assert!(err.contains(".ninja_log: warning: skipped: this ninja-log file lies among"), "{err}");
    assert_eq!(run(&[&scratch.path(""), "--include", ".ninja_log"]).clean(), "a.o 5000000\n");
    assert_eq!(run(&[&scratch.path(""), &log]).out, "a.o 2000000\nparse 1000000000\n");
}

#[test]
#[cfg(feature = "perf-data")]
fn a_recording_beside_its_text_counts_once() {
    use crate::support::{fixture, fold};
    let (scratch, script) = (Scratch::new(), fixture("perf-data/recorded/frame-pointers.perf"));
    scratch.file("perf.data", fixture("perf-data/frame-pointers.data"));
    scratch.file("out.perf", &script);
    assert_eq!(run(&[&scratch.path("")]).out, fold(script));
}

#[test]
fn detect_lists_what_it_knows_beside_what_it_does_not() {
    let scratch = Scratch::new();
    let (unknown, known) = (scratch.file("a.txt", "Notes.\n"), scratch.file("b.csv", REPORT));
    let listed = run(&["detect", &unknown, &known]);
    assert_eq!((listed.code, listed.out), (3, format!("{known}\tvtune\n")));
    let json: serde_json::Value =
        serde_json::from_str(&run(&["detect", "--json", &unknown, &known]).out).unwrap();
    let expected = serde_json::json!([{ "path": unknown, "format": null }, { "path": known, "format": "vtune" }]);
    assert_eq!(json, expected);
}
