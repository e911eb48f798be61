use std::fs::{self, File};

use super::*;
use crate::support::*;

const REPORT: &str = "ghcprof/primes-all.prof";

fn run_into(stdout: impl Into<Stdio>) -> (Option<i32>, String) {
    let output = Command::new(BINARY).arg(fixture_path(REPORT)).stdout(stdout).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(run_into(writer), (Some(0), String::new()));
}

#[test]
fn a_full_disk_fails() {
    let (code, message) = run_into(File::create("/dev/full").unwrap());
    assert!(code == Some(1) && message.contains("No space left"), "{message}");
    run(&[REPORT, "-o", "/dev/full"]).fails(1, "/dev/full");
}

#[test]
fn no_command_succeeds_if_it_cannot_write() {
    let (scala, passes) = ("scala3-profile/made-example.csv", "pass-csv/made-example.csv");
    let mut commands = vec![vec!["-h"], vec!["--help"], vec!["top", "-h"], vec!["--version"]];
    commands.extend([vec!["man"], vec!["completions", "bash"], vec!["formats"]]);
    commands.extend([vec!["phases", scala], vec!["gantt", scala], vec!["summary", passes]]);
    commands.extend(
        ["fold", "detect", "top", "tree", "graph", "flamegraph"].map(|it| vec![it, REPORT]),
    );
    commands.extend(["diff", "compare"].map(|it| vec![it, REPORT, REPORT]));
    for (is_built, words) in [
        (cfg!(feature = "html"), "view"),
        (cfg!(feature = "pprof"), "--to=pprof"),
        (cfg!(feature = "json"), "--to=speedscope"),
    ] {
        commands.extend(is_built.then(|| vec![words, REPORT]));
    }
    for words in commands {
        for unwritable in [File::create("/dev/full"), File::open("/dev/null")] {
            let mut command = Command::new(BINARY);
            command.args(&words).current_dir(fixture_path("")).stdout(unwritable.unwrap());
            assert_eq!(command.output().unwrap().status.code(), Some(1), "{words:?}");
        }
    }
}

#[test]
fn standard_output_may_not_be_an_input() {
    let scratch = Scratch::new();
    let (all, input) = (scratch.path(""), scratch.file("a.folded", "a;b 1\n"));
    for words in [&[&*input][..], &[&all], &["top", &input], &["detect", &input], &[]] {
        let mut command = Command::new(BINARY);
        command.args(words).stdin(File::open(&input).unwrap());
        let output = command.stdout(File::options().append(true).open(&input).unwrap()).output();
        assert_eq!(output.unwrap().status.code(), Some(1), "{words:?}");
    }
    assert_eq!(fs::read_to_string(input).unwrap(), "a;b 1\n");
}

#[test]
fn the_output_does_not_replace_a_raw_profile() {
    let scratch = Scratch::new();
    let go = cfg!(feature = "pprof").then_some("pprof/words/after.pprof");
    for profile in go.into_iter().chain([REPORT]) {
        let first = scratch.file("a.prof", fixture(profile));
        run(&["-o", &first, REPORT]).fails(1, "would replace");
        assert_eq!(fs::read(first).unwrap(), fixture(profile));
    }
    for command in ["fold", "top", "tree", "graph", "flamegraph", "fold"] {
        run(&[command, REPORT, "-o", &scratch.path("result")]).clean();
    }
}

#[test]
fn a_write_that_is_killed_leaves_the_older_file_whole() {
    let scratch = Scratch::new();
    let out = scratch.file("out.folded", "older 1\n");
    let mut limited = Command::new("sh");
    limited.args(["-c", "ulimit -c 0; ulimit -f 1; exec \"$@\"", "sh", BINARY, "-o", &out]);
    assert!(!limited.arg(fixture_path(REPORT)).output().unwrap().status.success());
    assert_eq!(fs::read_to_string(out).unwrap(), "older 1\n");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1, "a draft was left behind");
}

#[test]
fn the_output_may_not_be_an_input_under_any_name() {
    let scratch = Scratch::new();
    let (input, link) = (scratch.file("in/a.folded", "a;b 1\n"), scratch.path("link"));
    std::os::unix::fs::symlink(&input, &link).unwrap();
    run(&[&input, "-o", &link]).fails(1, "one of the inputs");
    run(&[&scratch.path("in"), "-o", &input]).fails(1, "one of the inputs");

    pipe(&["-o", &link], "c;d 2\n").clean();
    assert_eq!(fs::read_to_string(input).unwrap(), "c;d 2\n");
}

#[test]
fn the_output_is_written_through_links_and_never_over_a_read_only_file() {
    let scratch = Scratch::new();
    let [link, target, second_name] = ["link", "target", "second"].map(|name| scratch.path(name));
    std::os::unix::fs::symlink("target", &link).unwrap();
    pipe(&["-o", &link], "a;b 1\n").clean();
    fs::hard_link(&target, &second_name).unwrap();
    pipe(&["-o", &link], "a;b 2\n").clean();
    assert_eq!(fs::read_to_string(&second_name).unwrap(), "a;b 2\n");

    fs::set_permissions(&target, std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    pipe(&["-o", &link], "a;b 3\n").fails(1, "read-only");
}

#[test]
fn an_extension_that_promises_another_format_is_refused_before_reading() {
    let scratch = Scratch::new();
    for name in ["x.html", "x.SVG", "x.folded.gz", "x.csv"] {
        let path = scratch.path(name);
        run(&["missing", "-o", &path]).fails(2, "--to folded");
        assert!(!fs::exists(&path).unwrap());
        run(&[REPORT, "--to", "folded", "-o", &path]).clean();
    }
    run(&["top", "missing", "-o", &scratch.path("t.json")]).fails(2, "--json gives");
    run(&["diff", "missing", "missing", "-o", &scratch.path("d.pprof")]).fails(2, ".pprof");
    run(&["flamegraph", "missing", "-o", &scratch.path("f.html")]).fails(2, "`view`");
}

#[test]
fn no_command_prints_an_escape_code_of_its_input() {
    let run = "info, 1, version, 2, output, out\nMAIN,1,9,1,2,a\x1b]0;b\x07,,0,1,m,8,0,8,8,6,5 \n";
    for command in [&["phases"][..], &["gantt"], &["top"], &["graph"], &["flamegraph"], &[]] {
        assert!(!pipe(command, run).clean().contains('\x1b'), "{command:?}");
    }
}
