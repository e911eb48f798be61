//! Times the binary beside other tools, on one core, and prints the table of `docs/performance.md`.
//!
//! `cargo bench --bench peers [-- MEGABYTES]` also draws `target/tmp/speed.svg`. It needs Linux with
//! bash, taskset and GNU time. A peer that is not installed is left out.

mod generate;

use std::error::Error;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BINARY: &str = env!("CARGO_BIN_EXE_collapse-any");
const RUNS: usize = 5;

struct Cost {
    cpu_s: f64,
    peak_mb: f64,
}

/// The peer's name and command, our own flags, and the input's usual megabytes.
fn contest(format: &str) -> (&'static str, Vec<&'static str>, Vec<&'static str>, usize) {
    match format {
        "vtune" => ("inferno", vec!["inferno-collapse-vtune"], vec![], 100),
        "ghcprof" => ("inferno", vec!["inferno-collapse-ghcprof", "--ticks"], vec!["--ticks"], 100),
        "perf" => ("inferno", vec!["inferno-collapse-perf"], vec![], 500),
        "dtrace" => ("inferno", vec!["inferno-collapse-dtrace"], vec![], 500),
        "xml-timings" => ("xmllint", vec!["xmllint", "--stream", "--noout"], vec![], 100),
        "scala3-profile" => {
            ("mawk", vec!["mawk", "-F,", "{ s += $11 } END { print s }"], vec![], 100)
        }
        _ => ("mawk", vec!["mawk", "-F,", "{ s += $2 } END { print s }"], vec![], 100),
    }
}

/// GNU time gives the memory, and bash the CPU time to the millisecond.
fn measure(command: &[&str]) -> Result<Cost> {
    let script = r#"TIMEFORMAT='%3U %3S'; time command time -f %M taskset -c 0 "$@" >/dev/null"#;
    let run = Command::new("bash")
        .env("LC_ALL", "C")
        .args(["-c", script, "bash"])
        .args(command)
        .output()?;
    let report = String::from_utf8(run.stderr)?;
    let numbers: Vec<f64> =
        report.split_whitespace().rev().map_while(|word| word.parse().ok()).collect();
    match numbers[..] {
        [system, user, kilobytes, ..] if run.status.success() => {
            Ok(Cost { cpu_s: (system + user).max(0.001), peak_mb: kilobytes / 1000.0 })
        }
        _ => Err(format!("{command:?} failed: {report}").into()),
    }
}

/// Runs alternate, so that a busy moment slows all sides, and the best of each counts.
fn best_of_runs<const N: usize>(commands: [Vec<&str>; N]) -> Result<[Cost; N]> {
    let mut best = [const { Cost { cpu_s: f64::MAX, peak_mb: f64::MAX } }; N];
    for _ in 0..RUNS {
        for (best, command) in best.iter_mut().zip(&commands) {
            let cost = measure(command)?;
            *best =
                Cost { cpu_s: best.cpu_s.min(cost.cpu_s), peak_mb: best.peak_mb.min(cost.peak_mb) };
        }
    }
    Ok(best)
}

fn chart(bars: &[(&str, &str, f64)]) -> Result<String> {
    let height = 50 + 28 * bars.len();
    let scale = 380.0 / bars.iter().map(|bar| bar.2).fold(1.0, f64::max);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"640\" height=\"{height}\" \
         font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"640\" height=\"{height}\" fill=\"#fff\"/>\n\
         <text x=\"12\" y=\"24\" font-weight=\"bold\">Times as fast as the peer, in CPU time on one core</text>\n"
    );
    for (&(format, peer, ratio), y) in bars.iter().zip((40..).step_by(28)) {
        let (width, baseline) = (ratio * scale, y + 15);
        writeln!(svg, r#"<text x="120" y="{baseline}" text-anchor="end">{format}</text>"#)?;
        writeln!(
            svg,
            r##"<rect x="130" y="{y}" width="{width:.0}" height="20" fill="#f08a4b"/>"##
        )?;
        writeln!(
            svg,
            r#"<text x="{:.0}" y="{baseline}">{ratio:.1}× {peer}</text>"#,
            width + 138.0
        )?;
    }
    Ok(svg + "</svg>\n")
}

fn main() -> Result<()> {
    let megabytes: Option<usize> = std::env::args().find_map(|word| word.parse().ok());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let [input, output] =
        ["input", "output"].map(|name| folder.join(name).to_string_lossy().into_owned());
    let mut bars = Vec::new();
    println!(
        "| Format | Input | CPU time | Peer | Times as fast | Times the copy | Peak memory | Peer's |"
    );
    println!("|---|--:|--:|---|--:|--:|--:|--:|");
    for format in generate::FORMATS {
        let (peer, theirs, flags, usual) = contest(format);
        if Command::new(theirs[0]).arg("--help").output().is_err() {
            eprintln!("{format}: left out, since {} is not installed", theirs[0]);
            continue;
        }
        let megabytes = megabytes.unwrap_or(usual);
        let mut file = BufWriter::new(File::create(&input)?);
        generate::write(format, megabytes * 1_000_000, &mut file)?;
        file.flush()?;
        let ours = [&[BINARY][..], &flags, &[&input]].concat();
        Command::new(BINARY).args(&ours[1..]).stdout(File::create(&output)?).status()?;

        let theirs = [&theirs[..], &[&input]].concat();
        let [ours, theirs, copy] = best_of_runs([ours, theirs, vec!["cat", &input, &output]])?;
        let (ratio, over_copy) = (theirs.cpu_s / ours.cpu_s, ours.cpu_s / copy.cpu_s);
        println!(
            "| {format} | {megabytes} MB | {:.2} s | {peer} | {ratio:.1} | {over_copy:.1} | {:.0} MB | {:.0} MB |",
            ours.cpu_s, ours.peak_mb, theirs.peak_mb
        );
        bars.push((format, peer, ratio));
        [&input, &output].into_iter().try_for_each(fs::remove_file)?;
    }
    Ok(fs::write(folder.join("speed.svg"), chart(&bars)?)?)
}
