//! `list`, and which source files it may open.

use serde_json::{Value, json};

use super::*;

/// The first function of `list . --json`, for folded text.
fn listed(stacks: &str, source: &str) -> Value {
    let json = pipe(&["list", "^f", "--json", "--source", source], stacks).clean();
    serde_json::from_str::<Value>(&json).unwrap()["functions"][0].take()
}

/// The file that is found for the first of a profile's paths, or else why none is.
fn found(paths: &[&str], source: &str) -> String {
    let row = |(at, path)| format!("{} ({path}:1) 1\n", if at == 0 { "f" } else { "g" });
    let function = listed(&String::from_iter(paths.iter().enumerate().map(row)), source);
    assert_eq!(function["lines"][0]["self"], 1);
    assert_eq!(function["lines"][0]["text"].is_null(), function["source"].is_null());
    function["source"].as_str().or(function["missing"].as_str()).unwrap().into()
}

#[test]
fn a_line_counts_each_stack_once() {
    let scratch = Scratch::new();
    scratch.file("a.py", "def f(n):\r\n\tif n: f(n - 1)\r\n\twork('\x1b[2J')\r\n");
    let stacks = "f (a.py:2);f (a.py:2);f (a.py:3) 5\nf (a.py:2) 1\nf (a.py:3);work (b.py:1) 4\n";
    let lines = json!([
        {"line": 1, "self": 0, "total": 0, "text": "def f(n):"},
        {"line": 2, "self": 1, "total": 6, "text": "\tif n: f(n - 1)"},
        {"line": 3, "self": 5, "total": 9, "text": "\twork('\x1b[2J')"},
    ]);
    assert_eq!(listed(stacks, &scratch.path(""))["lines"], lines);
    let text = "total: 10\n\nf in a.py: self 6, total 10 (100.0%)\nself  total  line\n   .      .     1  def f(n):\n   \
                1      6     2      if n: f(n - 1)\n   5      9     3      work('␛[2J')\n";
    assert_eq!(pipe(&["list", "^f$", "--source", &scratch.path("")], stacks).clean(), text);
    pipe(&["list", "nothing"], stacks).fails(1, "matches no frame");
    pipe(&["list", "f"], "f;g 1\n").fails(1, "has no lines");
    pipe(&["list", "f", "--source", &scratch.path("none")], stacks).fails(1, "none");
}

#[test]
fn a_path_goes_to_the_file_with_its_longest_end() {
    let scratch = Scratch::new();
    for name in ["util.c", "app/src/util.c", "lib/src/util.c", "only/one.c"] {
        scratch.file(name, "text\n");
    }
    let found = |paths: &[&str]| found(paths, &scratch.path(""));
    assert_eq!(found(&["/build/app/src/util.c"]), "app/src/util.c");
    assert_eq!(found(&[r"D:\ci\lib\src\util.c"]), "lib/src/util.c");
    assert_eq!(found(&["./util.c"]), "util.c");
    assert_eq!(found(&["/build/src/util.c"]), "it may be any of app/src/util.c, lib/src/util.c");
    assert_eq!(found(&["/build/one.c"]), "only/one.c");
    assert!(found(&["/build/other/one.c", "/build/only/one.c"]).contains("another file"));
    assert!(found(&["/build/two.c"]).contains("no such file"));
    let short = listed("f (one.c:9) 1\n", &scratch.path(""));
    assert_eq!(short["missing"], "only/one.c has only 1 lines, so it is not what was profiled");
}

#[test]
fn nothing_outside_the_directory_is_opened_and_nothing_hidden() {
    let scratch = Scratch::new();
    let secret = scratch.file("outside/secret.c", "secret\n");
    for name in ["inside/real.c", "inside/.env", "inside/.git/config.c"] {
        scratch.file(name, "text\n");
    }
    let links =
        [("link.c", &secret[..]), ("up", "../outside"), ("env.c", ".env"), ("alias.c", "real.c")];
    for (name, target) in links {
        std::os::unix::fs::symlink(target, scratch.path(&format!("inside/{name}"))).unwrap();
    }
    let inside = scratch.path("inside");
    for path in
        [&secret, "../outside/secret.c", "link.c", "up/secret.c", ".env", "env.c", ".git/config.c"]
    {
        assert!(found(&[path], &inside).contains("no such file"), "{path}");
    }
    assert_eq!(found(&["alias.c"], &inside), "real.c");
}

#[test]
#[cfg(all(feature = "jfr", feature = "gzip"))]
fn a_java_class_is_found_by_its_file() {
    let listing = run(&["list", "fibonacci", "-q", "jfr/recorded/jdk25.jfr.gz"]).clean();
    let hot = listing.lines().find(|line| line.trim_start().starts_with("21 "));
    assert!(hot.is_some_and(|line| line.contains("fibonacci(")), "{listing}");
}

#[test]
fn perf_may_print_whole_source_paths() {
    let sample =
        "app 1 1.0: 5 cycles:\n\t1 f (/app)\n  /src/a.c:3\n\t2 main (/app)\n  /src/a.c:9\n\n";
    let folded = pipe(&["--group-by", "line"], sample).clean();
    assert_eq!(folded, "app;main (/src/a.c:9);f (/src/a.c:3) 5\n");
}
