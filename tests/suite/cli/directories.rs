use std::os::unix::fs::symlink;

use super::*;
use crate::support::fixture;

const STACK: &str = "a;b 3\n";
const REPORT: &str = "Function Stack,CPU Time:Self,Module\nmain,0.25,app\n";
const REPORT_FOLDED: &str = "app`main 250000000\n";
const NINJA_LOG: &str = "# ninja log v5\n0\t2\t0\ta.o\t1\n";
const PASSES: &str = "pass name,time,counters\nfile=a.ml//parse,1s,[spill = 3]\n";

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
    scratch.file("run/p.folded", STACK);
    let all = scratch.path("");
    for glob in ["*.folded", "run/*.folded"] {
        assert_eq!(run(&[&all, "--include", glob]).clean(), STACK);
    }
    run(&[&all, "--include", "*.xml"]).fails(3, "--include");
}

#[test]
fn several_formats_are_refused_with_ways_forward_that_work() {
    let scratch = Scratch::new();
    let (all, log) = (scratch.path(""), scratch.file(".ninja_log", NINJA_LOG));
    scratch.file("b/.ninja_log", NINJA_LOG);
    assert_eq!(run(&[&all]).clean(), "a.o 4000000\n");

    let passes = scratch.file("a.csv", "pass name,time\nparse,1s\n");
    run(&["tree", &all]).fails(1, "ninja-log (.ninja_log and 1 more), pass-csv (a.csv); pick");
    for way in [["--include", ".ninja_log"], ["--format", "ninja-log"]] {
        assert_eq!(run(&[&all, "--strict", way[0], way[1]]).clean(), "a.o 4000000\n");
    }
    assert_eq!(run(&[&passes, &log]).clean(), "a.o 2000000\nparse 1000000000\n");
    assert_eq!(run(&["detect", &all]).clean().lines().count(), 3);
}

#[test]
#[cfg(feature = "perf-data")]
fn a_recording_counts_once() {
    let (scratch, script) = (Scratch::new(), fixture("perf-data/recorded/frame-pointers.perf"));
    let recording = scratch.file("perf.data", fixture("perf-data/frame-pointers.data"));
    scratch.file("perf.data.old", fixture("perf-data/frame-pointers.data"));
    scratch.file("out.folded", STACK);
    assert_eq!(run(&[&scratch.path("")]).out, run(&[&recording]).out);
    scratch.file("out.perf", &script);
    run(&[&scratch.path("")]).fails(1, "perf (out.perf), perf-data (perf.data)");
}

#[test]
fn a_format_picks_its_files_and_is_forced_only_if_it_has_none() {
    let scratch = Scratch::new();
    let all = scratch.path("");
    scratch.file("p.csv", REPORT);
    run(&[&all, "-f", "folded"]).fails(3, "the directory has no folded file");
    scratch.file("odd.txt", "a 1\nsome words\nmore words\n");
    assert_eq!(run(&[&all, "-qf", "folded"]).clean(), "a 1\n");
    scratch.file("p.txt", STACK);
    assert_eq!(run(&[&all, "-qf", "folded"]).clean(), STACK);
}

#[test]
fn text_that_ends_in_a_number_is_no_profile_among_other_files() {
    let scratch = Scratch::new();
    let all = scratch.path("");
    scratch.file("progress.make", "CMAKE_PROGRESS_1 = 1\n");
    let version = scratch.file("version", "cmake 3.25\n");
    scratch.file("Makefile", "all:\n");
    run(&[&all]).fails(3, "not a recognised");

    scratch.file("stacks.txt", STACK);
    scratch.file("flat.folded", "c 2\n");
    let Run { out, err, .. } = run(&[&all]);
    assert!(out == "a;b 3\nc 2\n" && err.contains("version: warning: skipped"), "{out}{err}");
    scratch.file(".ninja_log", NINJA_LOG);
    assert_eq!(run(&["-q", &all]).clean(), "a.o 2000000\n");
    assert!(run(&[&version]).clean().starts_with("cmake 3"));
}

#[test]
fn a_directory_of_nothing_but_flat_folded_text_is_summed() {
    let scratch = Scratch::new();
    scratch.file("1", "a 1\n");
    scratch.file("2", "a 2\n");
    assert_eq!(run(&[&scratch.path("")]).clean(), "a 3\n");
}

#[test]
fn earlier_results_and_backups_are_left_out_even_under_strict() {
    let scratch = Scratch::new();
    let (all, report) = (scratch.path(""), scratch.file("p.csv", REPORT));
    for backup in ["p.csv.old", "p.csv~", "p.csv.bak"] {
        scratch.file(backup, REPORT);
    }
    scratch.file("being-written.folded", "");
    run(&["flamegraph", &report, "-o", &scratch.path("p.svg")]).clean();
    let exports = [("p.pprof", cfg!(feature = "pprof")), ("p.json", cfg!(feature = "json"))];
    for (name, _) in exports.into_iter().chain([("p.txt", true)]).filter(|it| it.1) {
        for _ in 0..2 {
            run(&["--strict", &all, "-o", &scratch.path(name)]).clean();
        }
    }
    assert_eq!(run(&["--strict", &all]).clean(), REPORT_FOLDED);
}

#[test]
#[cfg(all(feature = "pprof", feature = "json"))]
fn our_exports_are_told_from_those_of_other_producers() {
    let scratch = Scratch::new();
    let all = scratch.path("");
    let released = scratch.file("1.pprof", fixture("released/06c5cab/bytes.pprof"));
    scratch.file("2.pprof", fixture("released/06c5cab/bytes.pprof"));
    assert_eq!(run(&[&all]).clean(), run(&[&released, &released]).clean());
    scratch.file("1.json", fixture("released/06c5cab/bytes.json"));
    run(&[&all]).fails(1, "several formats");

    let real = scratch.file("go.pprof", fixture("pprof/words/after.pprof"));
    assert_eq!(run(&[&all]).clean(), run(&[&real]).clean());
    let ours = String::from_utf8(fixture("released/06c5cab/bytes.json")).unwrap();
    scratch.file("spy.json", ours.replace("collapse-any@", "py-spy@"));
    run(&[&all]).fails(1, "pprof (go.pprof), speedscope (spy.json)");
}

#[test]
#[cfg(feature = "json")]
fn only_the_newest_of_cargos_reports_is_read_unless_they_are_runs() {
    let scratch = Scratch::new();
    let all = scratch.path("");
    for (name, seconds) in
        (1..=5).map(|day| (format!("-2026010{day}T0900Z"), day)).chain([("".into(), 5)])
    {
        let unit = format!(r#"{{"name": "a", "target": "", "start": 0, "duration": {seconds}}}"#);
        scratch.file(&format!("cargo-timing{name}.html"), format!("const UNIT_DATA = [{unit}];"));
    }
    assert_eq!(run(&["--strict", &all]).clean(), "a;lib 5000000000\n");
    assert_eq!(run(&["gantt", &all]).clean().lines().count(), 2);
    assert_eq!(runs_and_total(&all), (5, 3_000_000_000));
}

fn runs_and_total(directory: &str) -> (u64, u64) {
    let out = run(&["compare", "--runs", "--json", directory, directory]).out;
    let json: serde_json::Value = serde_json::from_str(&out).unwrap();
    (json["runs"]["before"].as_u64().unwrap(), json["before"].as_f64().unwrap() as u64)
}

#[test]
fn earlier_results_are_neither_runs_nor_parts_of_runs() {
    let scratch = Scratch::new();
    for name in ["1.csv", "1.csv.old", "2.csv", "3/p.csv", "3/p.csv.old", "4.csv", "5.csv"] {
        scratch.file(name, REPORT);
    }
    for name in ["1.folded", "3/p.folded"] {
        scratch.file(name, REPORT_FOLDED);
    }
    assert_eq!(runs_and_total(&scratch.path("")), (5, 250_000_000));
}

#[test]
fn reports_on_rows_take_their_own_format_from_every_depth() {
    let scratch = Scratch::new();
    let all = scratch.path("");
    for name in ["a.csv", "a.csv.old", "sub/b.csv"] {
        scratch.file(name, PASSES);
    }
    scratch.file("sub/.ninja_log", NINJA_LOG);
    assert_eq!(run(&["summary", "--strict", &all]).clean().matches("a.ml").count(), 2);
    assert_eq!(run(&["gantt", "--strict", &all]).clean().lines().count(), 2);
    run(&["phases", &all]).fails(1, "needs scala3-profile");

    scratch.file("sub/scala.csv", fixture("scala3-profile/made-example.csv"));
    run(&["phases", "--strict", &all]).clean();
    run(&["gantt", &all]).fails(1, "several formats");
    run(&["gantt", &all, "--format", "ninja-log"]).clean();
}

#[test]
fn a_file_that_cannot_be_opened_fails_the_run() {
    let scratch = Scratch::new();
    scratch.file("stale.folded", STACK);
    let locked = scratch.file("p.csv", REPORT);
    std::fs::set_permissions(&locked, std::os::unix::fs::PermissionsExt::from_mode(0o0)).unwrap();
    // The superuser can open it all the same.
    if std::fs::File::open(&locked).is_err() {
        run(&[&scratch.path("")]).fails(1, "make it readable");
    }
}

#[test]
fn binary_data_is_no_profile_whatever_text_it_holds() {
    let script = "app 1 1.0: 100 cycles:\n\t1 leaf (app)\n\t2 main (app)\n\n";
    let numbers: Vec<u8> = (40..60u32).flat_map(u32::to_le_bytes).collect();
    for header in [&b"!<arch>\n/   0   0   0   0   576   `"[..], b"\0asm\x01\0\0\0", &numbers] {
        for text in [script, REPORT, STACK] {
            let product = [header, b"\n", text.repeat(50).as_bytes()].concat();
            assert_eq!(pipe(&["detect"], product).code, 3);
        }
    }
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

#[test]
#[cfg(feature = "gzip")]
fn a_file_is_not_summed_with_its_compressed_copy() {
    use std::io::Write;
    let (scratch, report) = (Scratch::new(), fixture("ghcprof/primes-detail.prof"));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(&report).unwrap();
    let packed = scratch.file("a.prof.gz", packer.finish().unwrap());
    let (other, all) = (scratch.file("b.prof", &report), scratch.path(""));
    assert_eq!(run(&[&all]).clean(), run(&[&packed, &other]).clean());
    scratch.file("a.prof", &report);
    run(&[&all]).fails(1, "a.prof.gz: it may be a compressed copy");
}
