//! `build-report`.

use serde_json::{Value, json};

use super::{Scratch, pipe, run};

/// Each span is a step, its detail, and its start and length in milliseconds.
fn trace(spans: &[(&str, &str, u64, u64)]) -> String {
    let event = |&(name, detail, start, length): &(&str, &str, u64, u64)| {
        let args = if detail.is_empty() { json!({}) } else { json!({ "detail": detail }) };
        json!({ "ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start * 1000, "dur": length * 1000, "args": args })
    };
    json!({ "traceEvents": Vec::from_iter(spans.iter().map(event)) }).to_string()
}

/// Two files that compile side by side, and a link.
fn build(scratch: &Scratch, name: &str, source: &str, header_ms: u64) -> String {
    let log = "# ninja log v5\n0\t100\t1\ta.cpp.o\t1\n0\t200\t2\tb.cpp.o\t2\n200\t240\t3\tapp\t3\n";
    scratch.file(&format!("{name}/.ninja_log"), log);
    let path = |file: &str| format!("{source}/{file}");
    let a = trace(&[
        ("ExecuteCompiler", "", 0, 90),
        ("Frontend", "", 0, 60),
        ("Source", &path("outer.h"), 0, 40),
        ("Source", &path("sub/../inner.h"), 1, header_ms),
        ("InstantiateClass", "std::vector<int>", 40, 10),
        ("InstantiateClass", "std::vector<std::pair<int, int>>", 42, 4),
        ("Backend", "", 60, 30),
        ("OptModule", &path("a.cpp"), 60, 30),
        ("OptFunction", "parse", 60, 7),
    ]);
    let b = trace(&[
        ("ExecuteCompiler", "", 0, 180),
        ("Frontend", "", 0, 170),
        ("Source", &path("inner.h"), 0, 25),
        ("InstantiateClass", "std::vector<int>", 30, 2),
        ("InstantiateClass", "std::vector<int>", 33, 1),
        ("Backend", "", 170, 10),
        ("OptModule", &path("b.cpp"), 170, 10),
    ]);
    scratch.file(&format!("{name}/a.cpp.json"), a);
    scratch.file(&format!("{name}/b.cpp.json"), b);
    scratch.file(&format!("{name}/compile_commands.json"), r#"[{"file": "a.cpp"}]"#);
    scratch.path(name)
}

fn report(args: &[&str]) -> Value {
    serde_json::from_str(&run(&[&["build-report", "--json"], args].concat()).clean()).unwrap()
}

/// Each row as its name, milliseconds and any count.
fn rows(list: &Value) -> Vec<String> {
    let row = |it: &Value| {
        let count = it["count"].as_u64().map(|it| format!(" ×{it}")).unwrap_or_default();
        format!("{} {}{count}", it["name"].as_str().unwrap(), it["weight"].as_f64().unwrap() / 1e6)
    };
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn a_log_and_its_traces_are_joined() {
    let scratch = Scratch::new();
    let build = build(&scratch, "build", "/src", 30);
    let found = report(&[&build]);
    assert_eq!([&found["total"], &found["wall"]], [340_000_000, 240_000_000]);
    assert_eq!(rows(&found["files"]), ["/src/b.cpp 200", "/src/a.cpp 100", "app 40"]);
    assert_eq!(rows(&found["phases"]), ["Frontend 230", "Backend 40"]);
    assert_eq!(rows(&found["headers"]), ["/src/inner.h 55 ×2", "/src/outer.h 40 ×1"]);
    assert_eq!(
        found["headers"][0]["chains"],
        json!([
            { "through": ["/src/outer.h"], "weight": 30_000_000, "count": 1 },
            { "through": [], "weight": 25_000_000, "count": 1 },
        ])
    );
    assert_eq!(
        rows(&found["templates"]),
        ["std::vector<int> 13 ×3", "std::vector<std::pair<int, int>> 4 ×1"]
    );
    assert_eq!(rows(&found["template_sets"]), ["std::vector<$> 13 ×4"]);
    assert_eq!(rows(&found["functions"]), ["parse 7 ×1"]);
    assert_eq!(rows(&found["bottlenecks"]), ["b.cpp.o 150", "a.cpp.o 50", "app 40"]);
    assert_eq!(found["running"], json!([0, 140_000_000, 100_000_000]));
    assert!(found.get("critical_path").is_none());
    assert_eq!(report(&[&build, "-n1"]), report(&[&build, "-n4"]));

    std::fs::remove_file(scratch.path("build/.ninja_log")).unwrap();
    let alone = report(&[&build]);
    assert_eq!(rows(&alone["files"]), ["/src/b.cpp 180", "/src/a.cpp 90"]);
    assert!(alone.get("wall").is_none());
}

#[test]
fn stale_traces_and_inner_builds_add_nothing() {
    let scratch = Scratch::new();
    let build = build(&scratch, "build", "/src", 30);
    let mut expected = report(&[&build]);
    scratch.file("build/old.cpp.json", trace(&[("ExecuteCompiler", "", 0, 900)]));
    scratch.file("build/external/.ninja_log", "# ninja log v5\n0\t70\t1\tc.o\t1\n");
    expected["stale_traces"] = 1.into();
    assert_eq!(report(&[&build]), expected);
    assert!(run(&["build-report", &build]).clean().contains("1 stale trace"));
}

#[test]
fn a_damaged_trace_is_named_and_its_job_stays() {
    let scratch = Scratch::new();
    let build = build(&scratch, "build", "/src", 30);
    scratch.file("build/b.cpp.o", "");
    for damage in [r#"{"traceEvents": [{"ph": ]"#, "\0\0\0"] {
        scratch.file("build/b.cpp.json", damage);
        let done = run(&["build-report", "--json", &build]);
        assert!(done.code == 0 && done.err.contains("b.cpp.json"), "{done:?}");
        let found: Value = serde_json::from_str(&done.out).unwrap();
        assert_eq!(rows(&found["files"]), ["b.cpp.o 200", "/src/a.cpp 100", "app 40"]);
        assert_ne!(run(&["build-report", "--strict", &build]).code, 0);
    }
}

#[test]
fn a_base_from_another_checkout_is_aligned() {
    let scratch = Scratch::new();
    let (before, after) = (build(&scratch, "a", "/ci/1", 30), build(&scratch, "b", "/ci/2", 12));
    let changes = &report(&[&after, "--base", &before])["changes"];
    assert_eq!(changes["files"], json!([]));
    assert_eq!(
        changes["headers"],
        json!([{ "name": "/ci/2/inner.h", "before": 55_000_000, "after": 37_000_000 }])
    );
    let text = run(&["build-report", &after, "--base", &before]).clean();
    assert!(text.contains("-18.0 ms   -32.7%  /ci/2/inner.h"), "{text}");
}

#[test]
fn the_critical_path_follows_what_each_unit_waited_for() {
    let units = json!([
        { "i": 0, "name": "syn", "target": "", "start": 0, "duration": 3, "rmeta_time": 2, "unlocked_rmeta_units": [2] },
        { "i": 1, "name": "aside", "target": "", "start": 0, "duration": 4 },
        { "i": 2, "name": "derive", "target": "", "start": 2, "duration": 3, "unlocked_units": [3] },
        { "i": 3, "name": "app", "target": "", "start": 5, "duration": 1 },
    ]);
    let page = format!("<html><title>Cargo Build Timings</title>\nconst UNIT_DATA = {units};\n");
    let found: Value =
        serde_json::from_str(&pipe(&["build-report", "--json"], page).clean()).unwrap();
    assert_eq!(rows(&found["critical_path"]), ["syn 2000", "derive 3000", "app 1000"]);
    assert_eq!([&found["total"], &found["wall"]], [11_000_000_000u64, 6_000_000_000]);
}

#[test]
fn every_compiler_has_files_and_phases_within_its_total() {
    for (input, file, phase) in [
        ("gcc-time-report/ninja-build-log.txt", "src/count.cc", "template instantiation"),
        ("ghc-timings/build-log.txt", "Data.Edit", "Renamer/typechecker"),
        ("ocaml-timings/build-log.txt", "sets.ml", "generate"),
        ("pass-csv/made-example.csv", "a.ml", "generate"),
        ("scala3-profile/scala3-three-runs.csv", "out/core", "typer"),
        ("chrome-trace/tsc.json", "lib.es5.d.ts", "checkSourceFile"),
        ("chrome-trace/dune2.json", "lib/alpha.ml", "ocamlopt.opt"),
        ("chrome-trace/clang-templates.json", "shapes.cpp", "Frontend"),
        ("rustc-self-profile/made-nested.mm_profdata", "made-nested.mm_profdata", "analysis"),
        ("cargo-timings/made-shortened.html", "memchr", "frontend"),
    ] {
        let found = report(&[input]);
        let top: Value = serde_json::from_str(&run(&["top", "--json", input]).out).unwrap();
        assert_eq!(found["total"], top["total"], "{input}");
        for (part, first) in [("files", file), ("phases", phase)] {
            let list = found[part].as_array().unwrap();
            assert!(list[0]["name"].as_str().unwrap().ends_with(first), "{input}: {}", list[0]);
            let sum: u64 = list.iter().map(|it| it["weight"].as_u64().unwrap()).sum();
            assert!(sum <= found["total"].as_u64().unwrap(), "{input}");
        }
    }
    assert_eq!(report(&["chrome-trace/ninja-build.json"])["files"][0]["name"], "total.o");
    pipe(&["build-report"], "main;f 1\n").fails(1, "a compiler's or a build's timings");
}

#[test]
fn names_stay_text() {
    let scratch = Scratch::new();
    let build = build(&scratch, "build", "/home/ann/<b>|`x`", 30);
    let markdown = run(&["build-report", "--markdown", &build]).clean();
    assert!(markdown.contains(r"`` /home/ann/<b>\|`x`/inner.h ``"), "{markdown}");
    if cfg!(feature = "html") {
        run(&["build-report", &build, "-o", &scratch.path("report.html")]).clean();
        let page = std::fs::read_to_string(scratch.path("report.html")).unwrap();
        assert!(
            page.contains("inner.h</a>") && !page.contains("<b>|") && !page.contains("/home/ann")
        );
    }
}
