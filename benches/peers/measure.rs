//! What a shell command costs.

use std::process::Command;

use crate::Result;

pub const RUNS: usize = 5;

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_s: f64,
    pub wall_s: f64,
    pub peak_mb: f64,
}

/// GNU time gives the memory of the first program, and bash the times to the millisecond.
fn measure(command: &str) -> Result<Cost> {
    let script =
        format!("set -o pipefail; TIMEFORMAT='%3R %3U %3S'; time command time -f %M {command}");
    let run = Command::new("bash").env("LC_ALL", "C").args(["-c", &script]).output()?;
    let report = String::from_utf8(run.stderr)?;
    let numbers: Vec<f64> =
        report.split_whitespace().rev().map_while(|word| word.parse().ok()).collect();
    match numbers[..] {
        [system, user, wall, kilobytes, ..] if run.status.success() => Ok(Cost {
            cpu_s: (system + user).max(0.001),
            wall_s: wall.max(0.001),
            peak_mb: kilobytes / 1000.0,
        }),
        _ => Err(format!("{command} failed: {report}").into()),
    }
}

/// Runs alternate, so that a busy moment slows all sides, and the best of each counts.
pub fn best_of_runs<const N: usize>(
    commands: [String; N],
    before_each: impl Fn(),
) -> Result<[Cost; N]> {
    let mut best = [Cost { cpu_s: f64::MAX, wall_s: f64::MAX, peak_mb: f64::MAX }; N];
    for _ in 0..RUNS {
        for (best, command) in best.iter_mut().zip(&commands) {
            before_each();
            let cost = measure(command)?;
            best.cpu_s = best.cpu_s.min(cost.cpu_s);
            best.wall_s = best.wall_s.min(cost.wall_s);
            best.peak_mb = best.peak_mb.min(cost.peak_mb);
        }
    }
    Ok(best)
}
