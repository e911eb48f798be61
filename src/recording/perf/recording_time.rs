//! When a recording was made.
//!
//! A recording seldom has the time of day. So each clue gives only the latest time at which a record
//! can have been written.

use std::time::{Duration, SystemTime};

use super::file::Description;
use crate::scan::bytes::{lines, words};
use crate::scan::number::Decimal;

/// Files get their times from a clock that ticks coarsely, and processors' clocks differ a little.
const SLACK: Duration = Duration::from_millis(10);
/// A recording's clock may drift from the time of day by one part in this many.
const DRIFT: u32 = 1000;

/// What is known of when a recording was made.
pub(crate) struct RecordingTime {
    /// When its file was last written.
    written: Option<SystemTime>,
    /// A reading of the recording's clock, and the time of day then.
    reference: Option<(u64, SystemTime)>,
    first_sample_ns: u64,
}

fn nanoseconds(number: &[u8], digits: i64) -> Option<u64> {
    Decimal::parse(number)?.0.shifted(digits).ok()
}

/// The least and the most time that a hypervisor has taken from a processor.
fn stolen_ns() -> Option<(u64, u64)> {
    let text = std::fs::read("/proc/stat").ok()?;
    let processors =
        lines(&text).filter(|line| matches!(line, [b'c', b'p', b'u', b'0'..=b'9', ..]));
    let stolen = processors.filter_map(|line| nanoseconds(words(line).nth(8)?, 7));
    stolen.clone().min().zip(stolen.max())
}

/// The clock of the scheduler, which perf uses unless it is given another. After a reboot, or if
/// this reading is behind, a recording only seems later than it was.
fn scheduler_clock() -> Option<(u64, SystemTime)> {
    let text = std::fs::read("/proc/self/sched").ok()?;
    let line = lines(&text).find(|line| line.starts_with(b"se.exec_start"))?;
    let task_ns = nanoseconds(words(line).next_back()?, 6)?;
    // That lacks stolen time. The uptime has it, but also drift and the time asleep, and so it
    // serves only where stolen time explains how far it is ahead.
    let uptime = std::fs::read("/proc/uptime").unwrap_or_default();
    let uptime_ns = words(&uptime).next().and_then(|seconds| nanoseconds(seconds, 9));
    let is_explained = |ns: &u64| {
        stolen_ns().is_some_and(|(least, most)| {
            (least / 10 * 9..=most).contains(&ns.saturating_sub(task_ns))
        })
    };
    Some((uptime_ns.filter(is_explained).unwrap_or(task_ns).max(task_ns), SystemTime::now()))
}

impl RecordingTime {
    pub fn new(
        written: Option<SystemTime>,
        description: &Description,
        first_sample_ns: Option<u64>,
    ) -> Self {
        let reference = match description.time_of_day {
            _ if first_sample_ns.is_none() => None,
            Some((clock_ns, since_epoch)) => {
                SystemTime::UNIX_EPOCH.checked_add(since_epoch).map(|then| (clock_ns, then))
            }
            None if description.attributes.iter().any(|it| it.has_chosen_clock()) => None,
            None => scheduler_clock(),
        };
        Self { written, reference, first_sample_ns: first_sample_ns.unwrap_or(0) }
    }

    /// The latest time of day at which the recording's clock can have read `clock_ns`. What was
    /// mapped before perf started has the time 0.
    pub fn latest(&self, clock_ns: u64) -> Option<SystemTime> {
        let clock_ns = clock_ns.max(self.first_sample_ns);
        let by_clock = self.reference.and_then(|(reference_ns, then)| {
            let apart = Duration::from_nanos(clock_ns.abs_diff(reference_ns));
            let time = match clock_ns < reference_ns {
                true => then.checked_sub(apart),
                false => then.checked_add(apart),
            };
            time?.checked_add(apart / DRIFT + SLACK)
        });
        self.written.into_iter().chain(by_clock).min()
    }
}
