//! `compare`, `callers`, `tree`, `phases --json`, `--rename` and `--root`.

use serde_json::{Value, json};

use super::*;

const GHC: [&str; 2] = ["ghcprof/runs/before.prof", "ghcprof/runs/after.prof"];
const BEFORE: &str = "main;parse;lex 20\nmain;parse 10\nmain;emit 70\nmain;old 5\n";
const AFTER: &str = "main;parse;lex 50\nmain;parse 9\nmain;emit 70\nmain;fresh 11\n";

fn parsed(run: Run) -> Value {
    serde_json::from_str(&run.clean()).unwrap()
}

fn compare(before: &str, after: &str, flags: &[&str]) -> Run {
    let scratch = Scratch::new();
    pipe(&[&["compare", &scratch.file("before", before), "-"], flags].concat(), after)
}

#[test]
fn ghc_is_compared_in_real_time() {
    let faster = run(&["compare", GHC[0], GHC[1], "--fail-above", "5"]).clean();
    assert!(faster.starts_with("total: 1.46 s → 514 ms, -946 ms (-64.8%)\n"));
    assert!(faster.lines().nth(3).unwrap().ends_with("bump.go"));
    let slower = run(&["compare", GHC[1], GHC[0], "--fail-above", "5"]);
    assert!(slower.code == 4 && slower.out.contains("+184.0%") && slower.err.contains("above 5%"));
    run(&["compare", GHC[1], GHC[0], "--fail-above", "5", "-m", "time", "--ignore", "Lexer"])
        .fails(1, "--metric ns");
    run(&["compare", GHC[0], GHC[0], "--fail-above", "5", "-m", "time"]).fails(1, "shares");
}

#[test]
fn compare_lists_the_largest_change_first() {
    assert_eq!(
        compare(BEFORE, AFTER, &["--limit", "3"]).clean(),
        "total: 105 → 140, +35 (+33.3%)

self before  after  change  percent  frame
         20     50     +30  +150.0%  lex
          0     11     +11      new  fresh
          5      0      -5     gone  old

1 more frame changed; --limit 0 lists all.
"
    );
    let found = parsed(compare(BEFORE, AFTER, &["--json", "--sort", "total"]));
    assert_eq!(
        [&found["before"], &found["after"], &found["frames"][0]["name"]],
        [&json!(105), &json!(140), &json!("main")]
    );
    assert_eq!(found["frames"][2]["self"], json!({"before": 10, "after": 9}));
    assert_eq!(found["frames"][2]["total"], json!({"before": 30, "after": 59}));
}

#[test]
fn markdown_keeps_names_as_text() {
    let text = compare("m 1\n", "m 1\nm;`a|<b>*@c` 2\n", &["--markdown"]).clean();
    assert!(
        text.ends_with("|--:|--:|--:|--:|---|\n| 0 | 2 | +2 | new | `` `a\\|<b>*@c` `` |\n"),
        "{text}"
    );
}

#[test]
fn the_gate_judges_what_the_filters_keep() {
    let code =
        |flags: &[&str]| compare(BEFORE, AFTER, &[&["--fail-above", "40%"], flags].concat()).code;
    assert_eq!([code(&[]), code(&["--focus", "parse"]), code(&["--root", "lex"])], [0, 4, 4]);
    for filter in [
        &["--focus", "typo"][..],
        &["--focus", "old"],
        &["--root", "fresh"],
        &["--ignore", "main"],
        &["--focus", "emit", "--focus", "typo"],
        &["--focus", "emit", "--focus", "old"],
    ] {
        assert_eq!(code(filter), 1, "{filter:?}");
    }
    compare(BEFORE, AFTER, &["--focus", "typo"]).fails(1, "\"typo\" matches no frame");
    compare(BEFORE, AFTER, &["--fail-above", "nan"]).fails(2, "percentage");
}

#[test]
fn the_gate_does_not_judge_a_profile_that_lost_weight() {
    for damaged in ["main;parse 30\nmain;emit 7", "main;parse 30\nmain;emit ?\nmain 1\n"] {
        compare(BEFORE, damaged, &["--fail-above", "5"]).fails(1, "weight may have been lost");
        assert_eq!(compare(BEFORE, damaged, &[]).code, 0);
    }
}

#[test]
fn a_closed_pipe_does_not_open_the_gate() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = Command::new(BINARY);
    command.args(["compare", "--fail-above", "5"]).args([GHC[1], GHC[0]].map(fixture_path));
    assert_eq!(command.stdout(writer).output().unwrap().status.code(), Some(4));
}

#[test]
fn each_entry_is_a_run() {
    let scratch = Scratch::new();
    for (side, weights) in
        [("a", [100, 104, 98, 102]), ("b", [130, 126, 128, 900]), ("c", [90, 99, 140, 150])]
    {
        for (number, weight) in weights.iter().enumerate() {
            scratch.file(&format!("{side}/{number}/one"), format!("main;f {}\n", weight - 10));
            scratch.file(&format!("{side}/{number}/two"), "main;g 10\n");
        }
    }
    scratch.file("a/.cache/old", "main;f 1\n");
    scratch.file("a/.cache/older", "main;f 1\n");
    let gate = |after: &str| {
        run(&["compare", "--runs", "--fail-above=5", &scratch.path("a"), &scratch.path(after)])
    };
    let slower = gate("b");
    let heading =
        "total: 101 → 129, +28 (+27.7%); p=0.029; medians of 4 and 4 runs; 95% interval +";
    assert!(slower.code == 4 && slower.out.starts_with(heading), "{slower:?}");
    let noisy = gate("c");
    assert!(noisy.code == 5 && noisy.err.contains("too noisy"), "{noisy:?}");
    assert!(noisy.out.lines().nth(3).unwrap().contains("noise"));
    assert_eq!(gate("a").code, 0);

    scratch.file("b/4/one", "main;g 10\n");
    let [a, b] = ["a", "b"].map(|side| scratch.path(side));
    run(&["compare", "--runs", "--fail-above=5", "--focus=f", &a, &b])
        .fails(1, "in 1 of the later runs");
    assert!(run(&["compare", &a, &b]).err.contains("add --runs"));
    run(&["compare", "--fail-above=500", &a, &b]).fails(1, "8 before and 9 after");

    std::fs::remove_dir_all(scratch.path("b/4")).unwrap();
    std::fs::remove_dir_all(scratch.path("b/3")).unwrap();
    scratch.file("b/README", "These are the runs.\n");
    let few = gate("b");
    few.fails(1, "too few runs, 4 before and 3 after");
    assert!(few.err.contains("README"));
    gate("b/README").fails(2, "needs a directory");
}

#[test]
fn each_gates_the_frames_that_matter() {
    let before = "main;a 200\nmain;b 795\nmain;tiny 5\n";
    let gate = |after, args: &[&str]| compare(before, after, &[&["--fail-above=5"], args].concat());
    let slower = "main;a 230\nmain;b 765\nmain;tiny 5\n";
    assert_eq!(gate(slower, &[]).code, 0);
    let failed = gate(slower, &["--each"]);
    assert!(failed.code == 4 && failed.err.contains(": a (+15.0%)\n"), "{failed:?}");
    let tiny = "main;a 200\nmain;b 791\nmain;tiny 9\n";
    assert_eq!(gate(tiny, &["--each"]).code, 0);
    assert_eq!(gate(tiny, &["--each", "--min-share=0.5"]).code, 4);
    assert!(gate("main;a 200\nmain;b 780\nmain;c 20\n", &["--each"]).err.contains("c (new)"));
    assert_eq!(compare(before, slower, &["--each"]).code, 2);
}

#[test]
fn runs_give_intervals_and_leave_out_frames_that_most_lack() {
    let scratch = Scratch::new();
    for (run, [before, after]) in
        [[100, 121], [101, 125], [103, 126], [107, 130]].iter().enumerate()
    {
        let rare = if run == 0 { "rare 1\n" } else { "" };
        scratch.file(&format!("a/{run}"), format!("f {before}\n"));
        scratch.file(&format!("b/{run}"), format!("f {after}\n{rare}"));
    }
    let out = run(&["compare", "--runs", "--json", &scratch.path("a"), &scratch.path("b")]).clean();
    let frames = &serde_json::from_str::<serde_json::Value>(&out).unwrap()["frames"];
    // With four runs a side, it reaches from the least difference to the greatest.
    assert_eq!(frames[0]["self"]["interval"], serde_json::json!([121 - 107, 130 - 100]));
    assert_eq!(frames.as_array().unwrap().len(), 1);
}

#[test]
fn unlike_roots_get_a_rename() {
    let run = compare("out/v1;typer 3\n", "out/v2.0;typer 4\n", &[]);
    assert!(run.code == 0 && run.err.contains(r"--rename '^out/v2\.0$' 'out/v1'"), "{run:?}");
}

#[test]
fn callers_shows_both_directions() {
    let stacks = "main;parse;lex 20\nmain;parse 10\nmain;load;parse;parse 10\nmain 60\n";
    assert_eq!(
        pipe(&["callers", "^parse"], stacks).clean(),
        "total: 100

weight  share  frame
    40  40.0%  parse
    30  75.0%    called by main
    10  25.0%    called by load
    10  25.0%    called by parse
    20  50.0%    self
    20  50.0%    calls lex
    10  25.0%    calls parse
"
    );
    let lex = json!({"name": "lex", "self": 20, "total": 20, "callers": [{"name": "parse", "weight": 20}], "callees": []});
    assert_eq!(
        parsed(pipe(&["callers", "lex", "--json"], stacks)),
        json!({"unit": "unknown", "total": 100, "idle": 0, "frames": [lex]})
    );
    assert!(
        pipe(&["callers", "parse", "--limit=1"], stacks)
            .clean()
            .contains("called by 2 more frames;")
    );
    pipe(&["callers", "typo"], stacks).fails(1, "matches no frame");
    pipe(&["callers", "("], stacks).fails(2, "bad regular expression");
}

#[test]
fn tree_says_what_it_left_out_and_self_stays_the_leafs() {
    assert_eq!(
        pipe(&["tree", "--min-share", "10"], BEFORE).clean(),
        "total: 105

total  self   share  frame
  105     0  100.0%  main
   70    70   66.7%    emit
   30    10   28.6%    parse
   20    20   19.0%      lex

left out: 1 call path below 10% each, with 5 (4.8%); --min-share 0 shows all
"
    );
    let reversed = parsed(pipe(&["tree", "--reverse", "--json"], BEFORE));
    assert_eq!([0, 1].map(|at| &reversed["frames"][at]["self"]), [70, 0]);
    assert_eq!(pipe(&["top", "--reverse"], BEFORE).clean(), pipe(&["top"], BEFORE).clean());
}

#[test]
fn rename_comes_before_focus_and_root_cuts_callers() {
    let stacks = "cc;Inst a<1>;Parse x;Inst b 3\ncc;Inst c 4\ncc;Parse y 5\n";
    let fold = |flags: &[&str]| pipe(flags, stacks).clean();
    assert_eq!(
        fold(&["--rename", r"^(\w+) .*", "$1_all", "--root", "^Inst_all$"]),
        "Inst_all 4\nInst_all;Parse_all;Inst_all 3\n"
    );
    assert_eq!(
        fold(&["--rename", "c", "-", "--rename", "--", "a;$$", "--focus", "y"]),
        "a:$;Parse y 5\n"
    );
    assert_eq!(fold(&["--root", "Parse", "--focus", "a<1>", "--hide", "Parse"]), "Inst b 3\n");
    assert_eq!(fold(&["--root", "y", "--split-by", "input"]), "stdin;Parse y 5\n");
    pipe(&["--rename", "a", "$1"], stacks).fails(2, "a group that its pattern lacks");
}

#[test]
fn phases_has_metrics_and_json() {
    let log = "info, 1, version, 2, output, out\nMAIN,1000,2000,1,2,typer,,0,1,main,1000,0,900,800,2500000,5\n";
    assert!(pipe(&["phases", "-m", "alloc"], log).clean().contains("typer: 2.500 MB\n"));
    let run =
        json!({"id": 1, "task": "stdin (main)", "phases": [{"name": "typer", "weight": 900}]});
    assert_eq!(
        parsed(pipe(&["phases", "--json", "-m", "cpu"], log)),
        json!({"unit": "nanoseconds", "total": 900, "runs": [run], "phases": [{"name": "typer", "weight": 900, "runs": 1}]})
    );
    pipe(&["phases", "-m", "heap"], log).fails(1, "alloc");
}

#[test]
#[cfg(feature = "pprof")]
fn the_walk_through_shows_real_output() {
    let page = include_str!("../../../docs/finding-a-slowdown.md");
    let [before, after] = ["pprof/words/before.pprof", "pprof/words/after.pprof"];
    for args in [
        &["compare", before, after, "--limit", "4"][..],
        &["callers", "concatstring2|normalize", after],
    ] {
        assert!(page.contains(&format!("```text\n{}```", run(args).clean())), "{args:?}");
    }
}

#[test]
#[cfg(all(feature = "pprof", feature = "zstd"))]
fn the_guides_show_real_output() {
    let pages =
        [include_str!("../../../docs/hot-spot.md"), include_str!("../../../docs/leak.md")].concat();
    let [time, heap] = ["pprof/words/before.pprof", "heaptrack/recorded/three-sites.zst"];
    let tree = |metric| ["tree", heap, "--metric", metric, "--root", "^main$"];
    for args in [
        &["top", time, "--limit", "4"][..],
        &["callers", "strings.Trim$", time],
        &tree("leaked"),
        &tree("peak"),
        &tree("allocations"),
    ] {
        assert!(pages.contains(&format!("```text\n{}```", run(args).clean())), "{args:?}");
    }
}

#[test]
fn outputs_of_one_name_in_two_directories_are_two_rows() {
    let log = "# ninja log v5\n0\t10\t1\ta/util.o\ta\n1\t11\t1\tb/util.o\tb\n0\t15\t1\tbig.o\tc\n";
    let frames = parsed(pipe(&["top", "--json", "--limit", "3"], log))["frames"].clone();
    assert_eq!(
        [0, 1, 2].map(|at| &frames[at]["name"]),
        ["big.o", "util.o (a/util.o)", "util.o (b/util.o)"]
    );
}
