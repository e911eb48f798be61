//! Adds up the time of some calls, for the debug log. Without that log it never reads the clock.

use std::time::{Duration, Instant};

pub(super) struct Stopwatch {
    label: &'static str,
    total: Option<Duration>,
}

impl Stopwatch {
    pub fn new(label: &'static str) -> Self {
        Self { label, total: log::log_enabled!(log::Level::Debug).then_some(Duration::ZERO) }
    }

    pub fn time<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let start = self.total.map(|total| (total, Instant::now()));
        let result = call();
        self.total = start.map(|(total, start)| total + start.elapsed());
        result
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        if let Some(total) = self.total.filter(|total| !total.is_zero()) {
            log::debug!("{}: {:.6} s", self.label, total.as_secs_f64());
        }
    }
}
