//! Times the binary beside other tools, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench --bench peers [-- MEGABYTES]` also draws `target/tmp/speed.svg`. It needs Linux with
//! bash, taskset and GNU time. A peer that is not installed is left out.

mod chart;
#[path = "../generate/mod.rs"]
mod generate;
mod measure;
mod serial;

use std::error::Error;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::process::Command;

use measure::best_of_runs;
use serial::serial_share;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BINARY: &str = env!("CARGO_BIN_EXE_collapse-any");
const ONE_CORE: &str = "taskset -c 0";

/// The first contests are of the formats that threads read.
const WITH_THREADS: usize = 7;
const CORE_FORMATS: usize = 5;

/// A format, the input's usual megabytes, our flags, and the peer's command.
const CONTESTS: [(&str, usize, &str, &str); 13] = [
    ("vtune", 100, "", "inferno-collapse-vtune"),
    ("ghcprof", 100, "--ticks", "inferno-collapse-ghcprof --ticks"),
    ("scala3-profile", 100, "", "mawk -F, '{ s += $11 } END { print s }'"),
    ("xml-timings", 100, "", "xmllint --stream --noout"),
    ("pass-csv", 100, "", "mawk -F, '{ s += $2 } END { print s }'"),
    ("perf", 500, "", "inferno-collapse-perf"),
    ("dtrace", 500, "", "inferno-collapse-dtrace"),
    ("chrome-trace", 100, "", "jq empty"),
    ("ghc-timings", 100, "", "mawk '{ s += $2 } END { print s }'"),
    ("ghc-heap", 100, "", "mawk '{ s += $2 } END { print s }'"),
    ("gcc-time-report", 100, "", "mawk '{ s += $2 } END { print s }'"),
    ("ninja-log", 100, "", "mawk '{ s += $2 } END { print s }'"),
    ("cargo-timings", 100, "", "mawk '{ s += $2 } END { print s }'"),
];

/// Returns the ratio to the peer, and the row's cells.
fn on_one_core(ours: &str, theirs: &str) -> Result<(f64, String)> {
    let commands = [format!("{ours} input"), format!("{theirs} input"), "cat input output".into()];
    let [ours, theirs, copy] =
        best_of_runs(commands.map(|it| format!("{ONE_CORE} {it} >/dev/null")), || ())?;
    let (ratio, over_copy) = (theirs.cpu_s / ours.cpu_s, ours.cpu_s / copy.cpu_s);
    let memory = format!("{:.0} MB | {:.0} MB", ours.peak_mb, theirs.peak_mb);
    Ok((ratio, format!("{ratio:.1} | {:.2} s | {over_copy:.1} | {memory}", ours.cpu_s)))
}

fn on_all_cores(ours: &str) -> Result<String> {
    let copy = "cat input >/dev/null && cat output";
    let commands = [
        format!("{ours} input >/dev/null"),
        format!("{ours} -n 1 input >/dev/null"),
        format!("{ours} <input >copy"),
        format!("sh -c '{copy} | cat >copy'"),
        format!("{ours} <input | cat >/dev/null"),
        format!("sh -c '{copy} | cat >/dev/null'"),
    ];
    let [all, one, file, file_copy, pipe, pipe_copy] =
        best_of_runs(commands, || _ = fs::remove_file("copy"))?;
    Ok(format!(
        "{:.2} s | {:.2} | {:.0} MB | {} MB | {:.2} s | {:.2} s | {:.2} s | {:.2} s",
        all.wall_s,
        all.wall_s / one.wall_s,
        all.peak_mb,
        fs::metadata("output")?.len() / 1_000_000,
        file.wall_s,
        file_copy.wall_s,
        pipe.wall_s,
        pipe_copy.wall_s
    ))
}

/// The time and memory of the page and of pprof, as multiples of folding's.
fn beside_folding() -> Result<String> {
    let commands = ["", "view", "--to pprof"].map(|it| format!("'{BINARY}' {it} input >/dev/null"));
    let [folding, others @ ..] = best_of_runs(commands, || ())?;
    let cells = others.map(|it| {
        format!("{:.1} | {:.1}", it.wall_s / folding.wall_s, it.peak_mb / folding.peak_mb)
    });
    Ok(cells.join(" | "))
}

fn main() -> Result<()> {
    let megabytes: Option<usize> = std::env::args().find_map(|word| word.parse().ok());
    std::env::set_current_dir(env!("CARGO_TARGET_TMPDIR"))?;
    let mut bars = Vec::new();
    let mut all_cores = String::from(
        "| Format | Wall time | Share of one thread's | Peak memory | Output | To a file | Only copying | To a pipe | Only copying | Serial |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
    );
    let mut outputs = String::from(
        "| Format | `view`, time | Memory | `--to pprof`, time | Memory |\n|---|--:|--:|--:|--:|\n",
    );
    println!(
        "| Format | Input | Peer | Times as fast | CPU time | Times the copy | Peak memory | Peer's |"
    );
    println!("|---|--:|---|--:|--:|--:|--:|--:|");
    for (at, (format, usual, flags, theirs)) in CONTESTS.into_iter().enumerate() {
        let (megabytes, ours) = (megabytes.unwrap_or(usual), format!("'{BINARY}' {flags}"));
        let mut file = BufWriter::new(File::create("input")?);
        generate::write(format, megabytes * 1_000_000, &mut file)?;
        file.flush()?;
        Command::new("sh").args(["-c", &format!("{ours} input >output && sync")]).status()?;

        let program = theirs.split(' ').next().unwrap_or(theirs);
        if Command::new(program).arg("--help").output().is_ok() {
            let peer = program.split('-').next().unwrap_or(program);
            let (ratio, cells) = on_one_core(&ours, theirs)?;
            println!("| {format} | {megabytes} MB | {peer} | {cells} |");
            bars.push((format, peer, ratio));
        } else {
            eprintln!("{format}: left out, since {program} is not installed");
        }
        if at < WITH_THREADS {
            let serial = 100.0 * serial_share(BINARY, flags)?;
            writeln!(all_cores, "| {format} | {} | {serial:.0}% |", on_all_cores(&ours)?)?;
        }
        if at < CORE_FORMATS {
            writeln!(outputs, "| {format} | {} |", beside_folding()?)?;
        }
        ["input", "output"].into_iter().try_for_each(fs::remove_file)?;
    }
    print!("\n{all_cores}\n{outputs}");
    Ok(fs::write("speed.svg", chart::chart(&bars)?)?)
}
