//! The work that the calling thread cannot hand out.

use std::process::{Command, Stdio};
use std::time::Instant;

use crate::Result;
use crate::measure::RUNS;

/// The wall time of folding `input`, less what the calling thread logs as spent on shared jobs.
fn unshared_s(binary: &str, flags: &str, threads: &str) -> Result<f64> {
    let mut command = Command::new(binary);
    command.args(flags.split_whitespace()).args(["-vv", "-n", threads, "input"]);
    let start = Instant::now();
    let run = command.stdout(Stdio::null()).output()?;
    let (wall_s, log) = (start.elapsed().as_secs_f64(), String::from_utf8(run.stderr)?);
    if !run.status.success() {
        return Err(format!("folding failed: {log}").into());
    }
    let seconds = |line: &str| -> Option<f64> {
        line.split_once("or waiting for them: ")?.1.strip_suffix(" s")?.parse().ok()
    };
    Ok(wall_s - log.lines().filter_map(seconds).sum::<f64>())
}

/// The share of one thread's time that no number of cores would shorten.
pub fn serial_share(binary: &str, flags: &str) -> Result<f64> {
    let (mut serial, mut whole) = (f64::MAX, f64::MAX);
    for _ in 0..RUNS {
        serial = serial.min(unshared_s(binary, flags, "2")?);
        whole = whole.min(unshared_s(binary, flags, "1")?);
    }
    Ok(serial / whole)
}
