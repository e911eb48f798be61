//! A progress line on the terminal, for reads that take a while.
//!
//! It is drawn by whichever thread reads, so it needs no thread of its own. A crate for it would
//! load the maths library at every start.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use collapse_any::Sources;

use super::logger;

const DELAY: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

struct Meter {
    size: Option<u64>,
    done: u64,
    start: Instant,
    next_draw: Duration,
}

impl Meter {
    fn advance(&mut self, bytes: u64) {
        self.done += bytes;
        let elapsed = self.start.elapsed();
        if elapsed >= self.next_draw {
            self.next_draw = elapsed + INTERVAL;
            logger::write(&format!("{CLEAR_LINE}{}", describe(self.done, self.size, elapsed)));
        }
    }
}

fn describe(done: u64, size: Option<u64>, elapsed: Duration) -> String {
    let done = done as f64 / 1e6;
    let rate = done / elapsed.as_secs_f64();
    match size.map(|size| size as f64 / 1e6).filter(|&size| done > 0.0 && done <= size) {
        Some(size) => {
            format!("{done:.0} of {size:.0} MB, {rate:.0} MB/s, {:.0} s left", (size - done) / rate)
        }
        None => format!("{done:.0} MB, {rate:.0} MB/s"),
    }
}

/// Runs `read`, showing how far it is through `sources`. Off a terminal this does nothing.
pub fn show<T>(sources: &Sources, read: impl FnOnce(&Sources) -> T) -> T {
    // -q asks for silence, and the messages of -v would break the line.
    let is_wanted = log::max_level() == log::Level::Warn && io::stderr().is_terminal();
    if !is_wanted || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        return read(sources);
    }
    let size = match sources.paths().eq([None]) {
        true => Sources::new(["/dev/stdin"]).ok().and_then(|redirected| redirected.size()),
        false => sources.size(),
    };
    let meter =
        Arc::new(Mutex::new(Meter { size, done: 0, start: Instant::now(), next_draw: DELAY }));
    let shared = meter.clone();
    let result = read(&sources.clone().on_progress(move |bytes| {
        shared.lock().iter_mut().for_each(|meter| meter.advance(bytes));
    }));
    // A thread that decompresses may still be reading.
    if meter
        .lock()
        .is_ok_and(|mut meter| std::mem::replace(&mut meter.next_draw, Duration::MAX) > DELAY)
    {
        logger::write(CLEAR_LINE);
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_bytes_rate_and_time_left() {
        let after = |size| describe(200_000_000, size, Duration::from_secs(2));
        assert_eq!(after(Some(500_000_000)), "200 of 500 MB, 100 MB/s, 3 s left");
        assert_eq!(after(None), "200 MB, 100 MB/s");
    }
}
