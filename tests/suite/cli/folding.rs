use std::fs;

use super::*;
use crate::support::*;

const REPORT: &str = "Function Stack,CPU Time:Self,Module\nmain,0.25,app\n";
const DAMAGED: &str = "Function Stack,CPU Time:Self,Module\nmain,0.25,app\n f,oops,app\n";

#[test]
fn folds_standard_input_and_files() {
    let expected = fixture_text("ghcprof/primes-detail.ticks.folded");
    assert_eq!(pipe(&["--ticks"], fixture("ghcprof/primes-detail.prof")).clean(), expected);
    assert_eq!(run(&["fold", "-m", "ticks", "ghcprof/primes-detail.prof"]).clean(), expected);
    assert_eq!(pipe(&["--no-modules", "-f", "vtune", "-"], REPORT).clean(), "main 250000000\n");
}

#[test]
fn sums_a_directory_and_skips_what_is_no_profile() {
    let scratch = Scratch::new();
    scratch.file("a.csv", REPORT);
    scratch.file("deeper/b.csv", REPORT);
    let notes = scratch.file("notes.txt", "Remember the milk.\n");
    let summed = run(&[&scratch.path("")]);
    assert_eq!((summed.code, summed.out.as_str()), (0, "app`main 500000000\n"));
    assert!(summed.err.contains("notes.txt: warning: skipped"), "{summed:?}");
    run(&[&notes]).fails(3, "--format");
}

#[test]
fn exit_codes() {
    run(&[]).fails(3, "empty");
    run(&["-f", "vtune"]).fails(3, "empty");
    run(&["-f", "perf"]).fails(3, "empty");
    run(&["absent.csv"]).fails(1, "collapse-any: absent.csv: ");
    run(&["--format", "nope"]).fails(2, "vtune");
    run(&["--ticks", "--bytes"]).fails(2, "--bytes");
    pipe(&["-m", "nope"], REPORT).fails(1, "it offers ns, ms, us");
}

#[test]
fn warnings_name_the_line_and_obey_quiet_and_strict() {
    let warned = pipe(&[], DAMAGED);
    assert_eq!((warned.code, warned.out.as_str()), (0, "app`main 250000000\n"));
    assert!(warned.err.starts_with("collapse-any: stdin:3: warning: "), "{warned:?}");
    assert!(warned.err.contains("skipped 1 of 2 records"));
    assert_eq!(pipe(&["-q"], DAMAGED).clean(), warned.out);
    pipe(&["--strict"], DAMAGED).fails(1, "--strict");
    assert!(pipe(&["-v"], REPORT).err.contains("reading as vtune"));
    assert!(pipe(&["--ticks"], REPORT).err.contains("--ticks had no effect"));
}

#[test]
fn stats() {
    let stats = pipe(&["--stats", "-q", "-m", "ms"], DAMAGED).err;
    let expected = "format: vtune\nmetric: ms\nunit: milliseconds\nbytes read: 62\nrecords read: 1\n\
                    records skipped: 1\nweight kept: 250\nweight filtered out: 0\ndistinct stacks: 1\n\
                    weight read: 250\nweight skipped: 0\nweight adjusted: 0\n";
    assert_eq!(stats, expected);
}

#[test]
fn output_file_is_replaced_only_on_success() {
    let scratch = Scratch::new();
    let out = scratch.file("out.folded", "older 1\n");
    pipe(&["--strict", "-o", &out], DAMAGED).fails(1, "--strict");
    assert_eq!(fs::read_to_string(&out).unwrap(), "older 1\n");
    assert_eq!(pipe(&["-o", &out], REPORT).clean(), "");
    assert_eq!(fs::read_to_string(&out).unwrap(), "app`main 250000000\n");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn detect_names_formats() {
    assert_eq!(pipe(&["-q", "detect"], REPORT).clean(), "vtune\n");
    let both = run(&["detect", "ghcprof/primes-p.prof", "xml-timings/recursion.xml"]).clean();
    assert_eq!(both, "ghcprof/primes-p.prof\tghcprof\nxml-timings/recursion.xml\txml-timings\n");
}

#[test]
fn formats_help_and_version() {
    let listed: serde_json::Value =
        serde_json::from_str(&run(&["formats", "--json"]).clean()).unwrap();
    assert_eq!(listed[1]["name"], "ghcprof");
    assert_eq!(listed[1]["metrics"][0]["unit"], "nanoseconds");
    assert!(run(&["formats"]).clean().contains("+RTS -P"));
    assert!(run(&["--help"]).clean().contains("Examples:"));
    assert_eq!(
        run(&["--version"]).clean(),
        concat!("collapse-any ", env!("CARGO_PKG_VERSION"), "\n")
    );
}

#[test]
fn raw_profiles_of_different_formats_are_summed_and_compared() {
    let (dtrace, sample) = ("dtrace/made-no-preamble.stacks", "sample/made-call-sites.txt");
    let [before, after] = [dtrace, sample].map(|path| run(&[path]).clean());
    assert_eq!(run(&[dtrace, sample]).clean(), fold(before.clone() + &after));
    let diff = run(&["diff", dtrace, sample]).clean();
    assert!(before.lines().all(|line| diff.contains(&format!("{line} 0\n"))), "{diff}");
    run(&["diff", dtrace, "ghcprof/primes-p.prof"]).fails(1, "nanoseconds");
    assert_eq!(run(&["-f", "folded", "-q"]).clean(), "");
}

#[test]
#[cfg(feature = "regex")]
fn filters_apply_to_folding_and_to_reports() {
    let filtered = pipe(&["--focus", "^b$", "--hide", "a", "--stats"], "a;b 1\na;c 2\n");
    assert!(
        filtered.out == "b 1\n" && filtered.err.contains("weight filtered out: 2"),
        "{filtered:?}"
    );
    pipe(&["--focus", "("], "a 1\n").fails(2, "regular expression");

    let dot = run(&["graph", "--hide", "solve", "xml-timings/made-example.xml"]).clean();
    assert!(dot.contains(r"main\n\n1\n(1)\n1×") && !dot.contains("solve"), "{dot}");
    let gantt = run(&["gantt", "--ignore", "typer", "scala3-profile/made-example.csv"]).clean();
    assert!(gantt.ends_with(",0,400\n"), "{gantt}");
    let summary = run(&["summary", "--ignore", "regalloc", "pass-csv/made-example.csv"]).clean();
    assert_eq!(summary.lines().count(), 2);
}

#[test]
fn stats_show_the_weight_of_waiting_threads() {
    let report = "Call graph:\n    9 T\n      7 kevent  (in k)\nBinary Images:\n";
    let (left_out, kept) = (pipe(&["--stats"], report), pipe(&["--keep-idle", "--stats"], report));
    assert_eq!((left_out.out.as_str(), kept.out.as_str()), ("T 2\n", "T 2\nT;k`kevent 7\n"));
    assert!(left_out.err.contains("weight idle: 7") && kept.err.contains("weight idle: 7"));
}

#[test]
#[cfg(all(feature = "json", feature = "pprof"))]
fn the_output_format_comes_from_the_flag_or_the_extension() {
    let scratch = Scratch::new();
    for (name, format) in
        [("a.pb.gz", "pprof"), ("a.pprof", "pprof"), ("a.json", "speedscope"), ("a.txt", "folded")]
    {
        pipe(&["-o", &scratch.path(name)], REPORT).clean();
        assert_eq!(run(&["detect", &scratch.path(name)]).clean().trim(), format);
    }
    assert!(pipe(&["--to", "speedscope"], REPORT).clean().contains(r#""unit":"nanoseconds""#));
}

#[test]
fn an_encoding_can_be_named() {
    let report = b"Function Stack,CPU Time:Self\nGr\xf6\xdfe,1\nGr\xfc\xdfe,2\n";
    assert_eq!(
        pipe(&["--encoding", "windows-1252"], report).clean(),
        "Größe 1000000000\nGrüße 2000000000\n"
    );
    assert!(pipe(&[], report).err.contains("--encoding"));
    assert_eq!(pipe(&["--encoding", "latin1"], "\u{FEFF}é;a 1\n").clean(), "é;a 1\n");
    assert!(pipe(&["--encoding", "shift_jis"], b"a;\x82 1\n").err.contains("not Shift_JIS"));
    pipe(&["--encoding", "klingon"], report).fails(2, "klingon");

    let scratch = Scratch::new();
    let passes = scratch.file("a.csv", b"pass name,counters\n\xe9,[n = 1]\n");
    assert!(run(&["summary", "--encoding", "latin1", &passes]).clean().ends_with(",é,1\r\n"));
}
