//! Times the binary beside other tools on real profiles, and prints the table of `docs/performance.md`.
//!
//! `cargo bench --bench real [-- NAME...]`. The script `make` beside this file makes each profile
//! once, and says what that needs. A peer that is not installed is left out.

#[path = "../peers/measure.rs"]
mod measure;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use measure::best_of_runs;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const OURS: &str = env!("CARGO_BIN_EXE_collapse-any");
const PERF_SCRIPT: &str = "perf script --no-inline -i $FILES | inferno-collapse-perf";
const SAMPLY: &str = "samply import --save-only -o samply.json $FILES";

const TRACES: &str = "clang/absl/*/CMakeFiles/*/{.,*}/*.json";

/// What `make` calls it and any command of ours, its files, and each peer's command.
const CONTESTS: [(&str, &str, &[&str]); 10] = [
    ("pandoc.prof", "pandoc.prof", &["inferno-collapse-ghcprof --ticks $FILES"]),
    ("scala.csv", "scala.csv", &["mawk -F, \"{ s += \\$11 } END { print s }\" $FILES"]),
    ("clang", TRACES, &["jq empty $FILES"]),
    ("clang build-report", TRACES, &["jq empty $FILES"]),
    ("cargo.perf", "cargo.perf", &["inferno-collapse-perf $FILES"]),
    ("gcc.data", "gcc.data", &[PERF_SCRIPT, SAMPLY]),
    ("threads.data", "threads.data", &[PERF_SCRIPT, SAMPLY]),
    ("cc1plus.callgrind", "cc1plus.callgrind", &["callgrind_annotate --auto=no $FILES"]),
    ("python.heaptrack.zst", "python.heaptrack.zst", &["heaptrack_print $FILES"]),
    (
        "work.jfr",
        "work.jfr",
        &["jfr print --json --stack-depth 2048 --events ExecutionSample $FILES"],
    ),
];

fn print_rows(name: &str, pattern: &str, peers: &[&str]) -> Result<()> {
    let make = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/real/make");
    let (profile, command) = name.split_once(' ').unwrap_or((name, "fold"));
    if !Command::new(make).arg(profile).status()?.success() {
        return Err(format!("could not make {name}").into());
    }
    let listed =
        Command::new("bash").args(["-O", "nullglob", "-c", &format!("echo {pattern}")]).output()?;
    let files = String::from_utf8(listed.stdout)?;
    let sizes = files.split_whitespace().map(|file| Ok(fs::metadata(file)?.len()));
    let megabytes = sizes.sum::<Result<u64>>()? as f64 / 1e6;

    let ours = format!("'{OURS}' {command} {} >/dev/null", files.trim());
    let [all, one] = best_of_runs([ours.clone(), format!("{ours} -n 1")], || ())?;
    for peer in peers {
        let program = peer.split(' ').next().unwrap_or(peer);
        if Command::new(program).arg("--version").output().is_err() {
            eprintln!("{name}: {program} is not installed");
            continue;
        }
        let theirs = format!("sh -c '{}' >/dev/null", peer.replace("$FILES", files.trim()));
        let [ours, theirs] =
            best_of_runs([&ours, &theirs].map(|it| format!("taskset -c 0 {it}")), || ())?;
        println!(
            "| {name} | {megabytes:.0} MB | {program} | {:.1} | {:.3} s | {:.2} | {:.0} MB | {:.0} MB |",
            theirs.cpu_s / ours.cpu_s,
            ours.cpu_s,
            all.wall_s / one.wall_s,
            ours.peak_mb,
            theirs.peak_mb
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let chosen = Vec::from_iter(env::args().skip(1).filter(|word| !word.starts_with('-')));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("real");
    fs::create_dir_all(&scratch)?;
    env::set_current_dir(scratch)?;
    println!(
        "| Profile | Size | Peer | Times as fast | CPU time | All cores | Peak memory | Peer's |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|");
    for (name, pattern, peers) in CONTESTS {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            print_rows(name, pattern, peers)?;
        }
    }
    Ok(())
}
