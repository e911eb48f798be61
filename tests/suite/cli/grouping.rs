//! `--group-by`, `--split-by`, `--time-range`, and GHC in real time.

use std::fs;

use super::*;

const RUNS: [&str; 3] =
    ["ghcprof/runs/before.prof", "ghcprof/runs/after.prof", "ghcprof/runs/before-10ms.prof"];

#[test]
fn pictures_of_ghc_are_in_real_time_unless_a_metric_is_chosen() {
    let (scratch, [before, after, _]) = (Scratch::new(), RUNS);
    let out = scratch.path("diff.svg");
    run(&["diff", before, after, "-o", &out]).clean();
    assert!(
        fs::read_to_string(&out).unwrap().contains("1.46 s before, 514 ms after · -64.8% in all")
    );
    assert!(run(&["flamegraph", before, after]).clean().contains("1.97 s in all"));
    assert!(run(&["flamegraph", "--ticks", before]).clean().contains("1,460 ticks in all"));

    let earlier = scratch.file("before.folded", run(&[before]).clean());
    run(&["diff", "--unit", "ns", &earlier, before, "-o", &out]).clean();
    assert!(fs::read_to_string(&out).unwrap().contains(" 0.0% in all"));
}

#[test]
fn shares_and_ticks_of_different_worth_are_refused() {
    let [before, after, slow_ticks] = RUNS;
    for args in [
        &["--time", before, after][..],
        &["top", "--time", before, after],
        &["diff", "--time", before, after],
        &["diff", "--ticks", before, slow_ticks],
    ] {
        run(args).fails(1, "--metric ns");
    }
    for args in [
        &["--time", before, before][..],
        &["diff", "--time", "--normalize", "-q", before, after],
        &["--ticks", before, after],
        &["diff", before, slow_ticks],
    ] {
        run(args).clean();
    }
}

#[test]
fn the_options_reach_folding_and_reports() {
    let top = run(&["top", "--ticks", "--group-by", "module", "--limit", "1", RUNS[0]]).clean();
    assert!(
        top.lines()
            .nth(1)
            .is_some_and(|it| it.starts_with("1,069 ticks") && it.ends_with("Data.Freq"))
    );
    let [a, b] = ["folded/made-before.txt", "folded/made-after.txt"];
    let roots = run(&["--split-by", "input", "--max-depth", "1", a, b]).clean();
    assert!(roots.starts_with(b) && roots.contains(a) && roots.lines().count() == 2, "{roots}");

    run(&["--time-range", "..1", RUNS[0]]).fails(1, "before.prof: ghcprof input has no times");
    run(&["--time-range", "2..1"]).fails(2, "end after");
    run(&["--split-by", "label:"]).fails(2, "label:KEY");
    assert!(run(&["formats"]).clean().contains("has:     modules, files, lines, calls"));
}

#[test]
#[cfg(feature = "json")]
fn speedscope_output_has_a_profile_for_each_thread() {
    let script =
        "a 1 1.0: 1 cycles:\n\t1 f (/x)\n  f.c:3\n\nb 2 2.0: 2 cycles:\n\t1 f (/x)\n  f.c:3\n\n";
    let written =
        pipe(&["--to", "speedscope", "--no-comm", "--split-by", "thread"], script).clean();
    let json: serde_json::Value = serde_json::from_str(&written).unwrap();
    assert_eq!([&json["profiles"][0]["name"], &json["profiles"][1]["name"]], ["a", "b"]);
    assert_eq!(
        json["shared"]["frames"],
        serde_json::json!([{"name": "f", "file": "f.c", "line": 3}])
    );
    assert_eq!(pipe(&["--split-by", "thread"], written).clean(), "a;f 1\nb;f 2\n");
}
