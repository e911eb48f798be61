//! In every report, one function is one row, and two are never one.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::cli::{Scratch, pipe, run};

type Rows = BTreeMap<String, u64>;

fn expect(rows: &[(&str, u64)]) -> Rows {
    rows.iter().map(|&(name, weight)| (name.to_owned(), weight)).collect()
}

fn frames(json: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(json).unwrap()["frames"].as_array().unwrap().clone()
}

/// The self weights that are not 0.
fn top(options: &[&str], input: &str) -> Rows {
    let json = pipe(&[&["top", "--json", "--limit", "0"], options].concat(), input).clean();
    let row = |it: &Value| (it["name"].as_str().unwrap().into(), it["self"].as_u64().unwrap());
    frames(&json).iter().map(row).filter(|row| row.1 > 0).collect()
}

/// `name before after` for each frame with self weight, sorted.
fn changes(args: &[&str]) -> Vec<String> {
    let json = run(&[&["compare", "--json", "-q"], args].concat()).clean();
    let row = |it: &Value| {
        format!("{} {} {}", it["name"].as_str().unwrap(), it["self"]["before"], it["self"]["after"])
    };
    let mut rows = Vec::from_iter(frames(&json).iter().map(row).filter(|it| !it.ends_with(" 0 0")));
    rows.sort();
    rows
}

fn compare(before: &str, after: &str) -> Vec<String> {
    let scratch = Scratch::new();
    changes(&[&scratch.file("before", before), &scratch.file("after", after)])
}

/// A V8 profile of functions that call nothing, each with its file, first line and samples.
fn v8(functions: &[(&str, &str, u32, u64)]) -> String {
    let node = |(id, &(name, url, line, hits)): (u32, &(&str, &str, u32, u64))| {
        let frame = json!({ "functionName": name, "url": url, "lineNumber": i64::from(line) - 1 });
        json!({ "id": id, "callFrame": frame, "hitCount": hits })
    };
    json!({ "nodes": Value::from_iter((1..).zip(functions).map(node)) }).to_string()
}

/// `perf script` text with one sample for each frame line.
fn perf(frames: &[&str]) -> String {
    frames.iter().map(|frame| format!("app 1 1.0: 1 cycles:\n\t1f {frame}\n\n")).collect()
}

#[test]
fn namesakes_get_as_much_of_their_place_as_tells_them_apart() {
    let input = v8(&[
        ("run", "file:///p/b.js", 2, 1),
        ("run", "file:///p/b.js", 3, 2),
        ("run", "/p/x/../b.js", 3, 4),
        ("parse", "/p/src/index.js", 1, 8),
        ("parse", "/p/lib/index.js", 1, 16),
        ("parse", "", 0, 32),
        ("alone", "/p/b.js", 9, 64),
        ("", "/p/b.js", 20, 128),
    ]);
    let expected = [
        ("run (b.js:2)", 1),
        ("run (b.js:3)", 6),
        ("parse (src/index.js)", 8),
        ("parse (lib/index.js)", 16),
        ("parse", 32),
        ("alone", 64),
        ("(anonymous b.js:20)", 128),
    ];
    assert_eq!(top(&[], &input), expect(&expected));
    assert_eq!(top(&["--group-by", "name"], &input)["run"], 7);
    assert!(pipe(&[], &input).clean().ends_with("parse 56\nrun 7\n"));

    let script = perf(&["init (/lib/a.so)", "init (/lib/b.so)", "f(int) (/x)", "f(char) (/x)"]);
    assert_eq!(top(&[], &script), expect(&[("init (a.so)", 1), ("init (b.so)", 1), ("f", 2)]));
    let ghc = run(&["top", "ghcprof/primes-p.prof"]).clean();
    assert!(ghc.contains("isPrime.\\ (Primes.hs:4:33)") && ghc.contains("(Primes.hs:4:67)"));
}

#[test]
fn what_differs_between_the_samples_of_a_function_splits_nothing() {
    for (spellings, function) in [
        (&["fib+16", "fib+0x1f", "fib", "7f12 fib+3 (/bin/app)"][..], "fib"),
        (&["hot (a.py:5)", "hot (a.py:6)", "hot (./a.py:0)"], "hot"),
        (&["hot - a.rb:5", "hot - a.rb:6"], "hot - a.rb"),
        (
            &["p/W$$Lambda$1/123.run_[j]", "p/W$$Lambda.0x0000000056040a10.run_[i]"],
            "p/W$$Lambda.run",
        ),
        (&["Source /p/a/../inc/h.h", "Source /p/inc/h.h"], "Source /p/inc/h.h"),
    ] {
        let mut lines = Vec::from_iter(spellings.iter().map(|it| format!("{it} 1\n")));
        lines.sort();
        assert_eq!(top(&[], &lines.concat()), expect(&[(function, lines.len() as u64)]));
        assert_eq!(pipe(&[], lines.concat()).clean().lines().count(), lines.len());
    }
    let map = "@[\n    fib+16\n    main+9\n]: 2\n@[\n    fib+25\n    main+9\n]: 4\n";
    assert_eq!(top(&[], map), expect(&[("fib", 6)]));
    assert_eq!(top(&[], "worker (id:1) 1\nworker (id:2) 1\nread_[k] 1\nread 1\n").len(), 4);

    let script = perf(&[
        "f (/x)\n  a.c:1",
        "f (/x)\n  vector.h:7",
        "f (inlined)",
        "g (/tmp/perf-1.map)",
        "g (/tmp/perf-2.map)",
    ]);
    assert_eq!(top(&[], &script), expect(&[("f", 3), ("g", 2)]));
}

#[test]
fn passes_are_not_split_by_what_they_ran_for() {
    for info in collapse_any::collapse::formats() {
        if !["pass-csv", "ocaml-timings", "ghc-timings", "cargo-timings"].contains(&info.name) {
            continue;
        }
        let fixtures = crate::support::readable_fixtures().filter(|it| it.format == info.name);
        for path in fixtures.map(|it| it.path.to_str().unwrap().to_owned()) {
            let count =
                |by| run(&["top", "--limit", "0", "--group-by", by, &path]).out.lines().count();
            assert_eq!(count("function"), count("name"), "{path}");
        }
    }
}

#[test]
fn both_sides_name_a_function_alike() {
    // Built elsewhere, with a line added at the top, and with a namesake that only one side has.
    let before = v8(&[
        ("run", "/1/b.js", 2, 1),
        ("run", "/1/b.js", 3, 2),
        ("main", "/1/b.js", 9, 3),
        ("", "/1/b.js", 12, 4),
        ("parse", "/1/src/util.js", 1, 5),
    ]);
    let after = v8(&[
        ("run", "/2/b.js", 3, 1),
        ("run", "/2/b.js", 4, 2),
        ("main", "/2/b.js", 10, 3),
        ("", "/2/b.js", 13, 4),
        ("parse", "/2/src/util.js", 7, 5),
        ("parse", "/2/lib/util.js", 1, 6),
    ]);
    let expected = [
        "(anonymous b.js:13) 4 4",
        "main 3 3",
        "parse (lib/util.js) 0 6",
        "parse (src/util.js) 5 5",
        "run (b.js:3) 1 1",
        "run (b.js:4) 2 2",
    ];
    assert_eq!(compare(&before, &after), expected);

    // The one `run` of the earlier side is the first, though it is on the line of neither or of the second.
    let before = v8(&[("run", "b.js", 4, 1), ("main", "b.js", 11, 3)]);
    let after = v8(&[("run", "b.js", 3, 1), ("run", "b.js", 4, 2), ("main", "b.js", 10, 3)]);
    assert_eq!(compare(&before, &after), ["main 3 3", "run (b.js:3) 1 1", "run (b.js:4) 0 2"]);

    let side =
        |app: &str| perf(&[&format!("main (/{app})"), &format!("init (/{app})"), "init (/c.so)"]);
    assert_eq!(
        compare(&side("old"), &side("new")),
        ["init (c.so) 1 1", "init (new) 1 1", "main 1 1"]
    );
    assert_eq!(compare("hot (a.py:5) 3\n", "hot (a.py:8) 1\nhot (a.py:9) 2\n"), ["hot 3 3"]);
}

#[test]
fn all_runs_name_a_function_alike() {
    let scratch = Scratch::new();
    for (side, number) in ["a", "b"].into_iter().flat_map(|side| (0..4).map(move |it| (side, it))) {
        let rare = if (side, number) == ("b", 2) { "run (/lib/y.py:1) 1\n" } else { "" };
        scratch
            .file(&format!("{side}/{number}"), format!("run (/{side}{number}/x.py:1) 5\n{rare}"));
    }
    assert_eq!(changes(&["--runs", &scratch.path("a"), &scratch.path("b")]), ["run (x.py) 5 5"]);
}

#[test]
fn patterns_match_what_is_shown_and_what_was_read() {
    let input = "run (a.py:1) 1\nrun (b.py:1) 2\nrun (b.py:2) 4\nmain (c.py:1) 8\n";
    for (pattern, total) in [("run (b.py)", 6), ("^run$", 7), (r"\(a\.py\)", 1), ("c.py", 8)] {
        for by in ["function", "line", "file"] {
            let rows = top(&["--focus", pattern, "--group-by", by], input);
            assert_eq!(rows.values().sum::<u64>(), total, "{pattern} by {by}");
        }
    }
    for (pattern, count) in [("run (b.py)", 1), ("^run$", 2)] {
        assert_eq!(frames(&pipe(&["callers", "--json", pattern], input).clean()).len(), count);
    }
    assert_eq!(top(&["--group-by", "line"], input)["run (b.py:2)"], 4);
    assert_eq!(top(&["--group-by", "file"], input)["b.py"], 6);
    pipe(&["callers", "f.\\"], input).fails(2, r"as plain text it is f\.\\");
}

#[test]
fn lines_are_where_the_samples_fell() {
    let frame = json!({ "functionName": "hot", "url": "a.js", "lineNumber": 1 });
    let ticks = json!([{ "line": 5, "ticks": 2 }, { "line": 4, "ticks": 1 }]);
    let nodes = json!([{ "id": 1, "callFrame": frame, "positionTicks": ticks }]);
    let profile =
        json!({ "nodes": nodes, "samples": [1, 1, 1], "timeDeltas": [0, 1, 1] }).to_string();
    let by_line = ["--group-by", "line"];
    assert_eq!(top(&by_line, &profile), expect(&[("hot (a.js:5)", 2000), ("hot (a.js:4)", 1000)]));
    let part = top(&["--group-by", "line", "--time-range", "..0.000001"], &profile);
    assert_eq!(part, expect(&[("hot (a.js:5)", 666), ("hot (a.js:4)", 334)]));
    assert_eq!(top(&[], &profile), expect(&[("hot", 3000)]));

    let chunk = json!({ "nodes": [{ "id": 1, "callFrame": frame }], "samples": [1, 1, 1] });
    let data = json!({ "cpuProfile": chunk, "timeDeltas": [0, 1, 1], "lines": [7, 0, 7] });
    let trace =
        json!([{ "ph": "P", "name": "ProfileChunk", "args": { "data": data } }]).to_string();
    assert_eq!(top(&by_line, &trace), expect(&[("hot (a.js:7)", 2000), ("hot (a.js:2)", 1000)]));

    let span = |ts: u32, line: u32| {
        let args = json!({ "filename": "a.py", "line": line });
        json!({ "ph": "X", "cat": "py-spy", "name": "hot", "ts": ts, "dur": 1, "args": args })
    };
    let trace = json!([span(0, 5), span(1, 6)]).to_string();
    assert_eq!(top(&by_line, &trace), expect(&[("hot (a.py:5)", 1000), ("hot (a.py:6)", 1000)]));
    assert_eq!(top(&[], &trace), expect(&[("hot", 2000)]));
}

#[test]
#[cfg(feature = "html")]
fn a_page_holds_no_home() {
    use std::io::Read;

    use base64::prelude::*;

    let inputs = [
        v8(&[("f", "file:///home/ann/secret/app.js", 1, 1), ("g", "/usr/lib/g.js", 1, 1)]),
        perf(&["f (/Users/ann/secret/app)\n  /Users/ann/secret/a.c:1", "g (/usr/lib/g.so)"]),
        "Source C:\\Users\\ann\\secret\\a.h;f (/root/secret/a.py:1) 1\n".into(),
    ];
    for input in inputs {
        let page = pipe(&["view"], &input).clean();
        let data = page.split_once(r#"type="text/plain">"#).unwrap().1.split('<').next().unwrap();
        let (packed, mut bytes) = (BASE64_STANDARD.decode(data).unwrap(), Vec::new());
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(
            ["home", "Users", "root", "ann", "secret"].iter().all(|it| !text.contains(it)),
            "{text}"
        );
        assert_eq!(text.contains("/usr/lib/g"), input.contains("/usr/lib/g"));
    }
}
