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
    assert_eq!(pipe(&["--no-modules", "-f", "vtune", "-"], REPORT).clean(), "main 250\n");
}

#[test]
fn sums_a_directory_and_skips_what_is_no_profile() {
    let scratch = Scratch::new();
    scratch.file("a.csv", REPORT);
    scratch.file("deeper/b.csv", REPORT);
    let notes = scratch.file("notes.txt", "Remember the milk.\n");
    let summed = run(&[&scratch.path("")]);
    assert_eq!((summed.code, summed.out.as_str()), (0, "app`main 500\n"));
    assert!(summed.err.contains("notes.txt: warning: skipped"), "{summed:?}");
    run(&[&notes]).fails(3, "--format");
}

#[test]
fn different_units_are_refused_by_name() {
    let mixed = run(&["vtune/made-duplicates.csv", "pass-csv/made-example.csv"]);
    mixed.fails(
        1,
        "made-example.csv: weights in nanoseconds cannot be combined with weights in milliseconds",
    );
}

#[test]
fn exit_codes() {
    run(&[]).fails(3, "empty");
    run(&["-f", "vtune"]).fails(3, "empty");
    run(&["absent.csv"]).fails(1, "collapse-any: absent.csv: ");
    run(&["--format", "nope"]).fails(2, "vtune");
    run(&["--ticks", "--bytes"]).fails(2, "--bytes");
    pipe(&["-m", "nope"], REPORT).fails(1, "it offers ms, us");
}

#[test]
fn warnings_name_the_line_and_obey_quiet_and_strict() {
    let warned = pipe(&[], DAMAGED);
    assert_eq!((warned.code, warned.out.as_str()), (0, "app`main 250\n"));
    assert!(warned.err.starts_with("collapse-any: stdin:3: warning: "), "{warned:?}");
    assert!(warned.err.contains("skipped 1 of 2 records"));
    assert_eq!(pipe(&["-q"], DAMAGED).clean(), warned.out);
    pipe(&["--strict"], DAMAGED).fails(1, "--strict");
    assert!(pipe(&["-v"], REPORT).err.contains("reading as vtune"));
    assert!(pipe(&["--ticks"], REPORT).err.contains("--ticks had no effect"));
}

#[test]
fn stats() {
    let stats = pipe(&["--stats", "-q"], DAMAGED).err;
    let expected = "format: vtune\nmetric: ms\nunit: milliseconds\nbytes read: 62\nrecords read: 1\n\
                    records skipped: 1\nweight kept: 250\nweight filtered out: 0\ndistinct stacks: 1\n";
    assert_eq!(stats, expected);
}

#[test]
fn output_file_is_replaced_only_on_success() {
    let scratch = Scratch::new();
    let out = scratch.file("out.folded", "older 1\n");
    pipe(&["--strict", "-o", &out], DAMAGED).fails(1, "--strict");
    assert_eq!(fs::read_to_string(&out).unwrap(), "older 1\n");
    assert_eq!(pipe(&["-o", &out], REPORT).clean(), "");
    assert_eq!(fs::read_to_string(&out).unwrap(), "app`main 250\n");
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
    assert_eq!(listed[1]["metrics"][0]["unit"], "permille");
    assert!(run(&["formats"]).clean().contains("+RTS -P"));
    assert!(run(&["--help"]).clean().contains("Examples:"));
    assert_eq!(
        run(&["--version"]).clean(),
        concat!("collapse-any ", env!("CARGO_PKG_VERSION"), "\n")
    );
}
