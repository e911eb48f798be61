use super::*;
use crate::support::*;

fn run_as(name: &str, args: &[&str]) -> Run {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(BINARY, scratch.path(name)).unwrap();
    run_command(Command::new(scratch.path(name)).args(args).env_remove("RUST_LOG"), "")
}

#[test]
fn a_link_acts_as_the_program_that_it_is_named_after() {
    let cases = [
        (
            "inferno-collapse-perf --all -n 0 perf/made-kernel-modules.perf",
            "perf/made-kernel-modules.all.folded",
        ),
        (
            "inferno-collapse-dtrace --includeoffset dtrace/made-kernel-and-user.stacks",
            "dtrace/made-kernel-and-user.includeoffset.folded",
        ),
        (
            "inferno-collapse-sample --no-modules sample/made-names.txt",
            "sample/made-names.no-modules.folded",
        ),
        (
            "inferno-collapse-ghcprof --bytes ghcprof/queens-cafs.prof",
            "ghcprof/queens-cafs.bytes.folded",
        ),
        ("inferno-collapse-vsprof -q vsprof/made-sampling.csv", "vsprof/made-sampling.folded"),
        ("inferno-collapse-xctrace xctrace/made-names.xml", "xctrace/made-names.relative.folded"),
        ("collapse-vtune vtune/made-duplicates.csv", "vtune/made-duplicates.ms.folded"),
        ("inferno-collapse-guess vtune/made-duplicates.csv", "vtune/made-duplicates.ms.folded"),
        (
            "inferno-collapse-ghcprof ghcprof/primes-detail.prof",
            "ghcprof/primes-detail.time.folded",
        ),
        (
            "inferno-collapse-vsprof vsprof/made-closing-rules.csv",
            "vsprof/made-closing-rules.calls.folded",
        ),
        (
            "inferno-collapse-sample sample/made-waiting.txt",
            "sample/reports/waiting-for-inferno.out",
        ),
        (
            "inferno-collapse-recursive -q folded/made-fractions.txt",
            "folded/reports/fractions-for-inferno.out",
        ),
        ("inferno-collapse-recursive folded/made-recursion.txt", "folded/reports/recursion.out"),
        (
            "inferno-diff-folded -qns folded/made-before.txt folded/made-after.txt",
            "folded/reports/diff-normalize-strip-hex.out",
        ),
    ];
    for (line, expected) in cases {
        let words: Vec<_> = line.split(' ').collect();
        assert_eq!(run_as(words[0], &words[1..]).clean(), fixture_text(expected), "{line}");
    }
}

#[test]
fn a_link_reads_only_its_format_and_accepts_a_recording_without_samples() {
    run_as("inferno-collapse-vtune", &["ghcprof/primes-p.prof"]).fails(1, "VTune");
    assert_eq!(run_as("inferno-collapse-perf", &["-q"]).clean(), "");
}

#[test]
fn the_flamegraph_link_counts_samples() {
    let svg = run_as("inferno-flamegraph", &["-i", "--hash", "folded/made-before.txt"]).clean();
    assert!(svg.contains(" samples, 100.0%)") && svg.contains(r#"data-hangs="true""#));
}
