//! A progress line on the terminal, for reads that take a while.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use collapse_any::Sources;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);

fn new_bar(size: Option<u64>, done: u64) -> ProgressBar {
    let template = match size {
        Some(_) => "{decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left",
        None => "{decimal_bytes}, {decimal_bytes_per_sec}",
    };
    let style = ProgressStyle::with_template(template).expect("both templates are valid");
    let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::stderr())
        .with_style(style)
        .with_position(done);
    // What was read before the bar existed must not count as read in no time.
    bar.reset_eta();
    bar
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
    let (start, done, bar) = (Instant::now(), AtomicU64::new(0), Arc::new(OnceLock::new()));
    let shared_bar = bar.clone();
    let result = read(&sources.clone().on_progress(move |bytes| {
        let before = done.fetch_add(bytes, Ordering::Relaxed);
        if start.elapsed() >= DELAY {
            shared_bar.get_or_init(|| new_bar(size, before)).inc(bytes);
        }
    }));
    // A thread that decompresses may still be reading, and must not start a bar now.
    bar.get_or_init(ProgressBar::hidden).finish_and_clear();
    result
}
