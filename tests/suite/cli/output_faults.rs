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
fn an_extension_that_promises_another_format_gets_a_warning() {
    let scratch = Scratch::new();
    assert!(run(&["top", REPORT, "-o", &scratch.path("t.json")]).err.contains("--json gives"));
    assert!(run(&["diff", REPORT, REPORT, "-o", &scratch.path("d.pprof")]).err.contains(".pprof"));
}

#[test]
fn no_command_prints_an_escape_code_of_its_input() {
    let run = "info, 1, version, 2, output, out\nMAIN,1,9,1,2,a\x1b]0;b\x07,,0,1,m,8,0,8,8,6,5 \n";
    for command in [&["phases"][..], &["gantt"], &["top"], &["graph"], &["flamegraph"], &[]] {
        assert!(!pipe(command, run).clean().contains('\x1b'), "{command:?}");
    }
}
