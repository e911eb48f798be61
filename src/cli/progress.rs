//! A progress line on the terminal, for reads that take a while.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use collapse_any::Sources;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(500);
const WITH_SIZE: &str =
    "{wide_bar} {decimal_bytes}/{decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const WITHOUT_SIZE: &str = "{spinner} {decimal_bytes}, {decimal_bytes_per_sec}";

/// Runs `read`, showing how far it is through `sources`. Off a terminal this does nothing.
pub fn show<T>(sources: &Sources, read: impl FnOnce(&Sources) -> T) -> T {
    // -q asks for silence, and the messages of -v would break the line.
    if log::max_level() != log::Level::Warn || !io::stderr().is_terminal() {
        return read(sources);
    }
    let size = match sources.paths().eq([None]) {
        true => Sources::new(["/dev/stdin"]).ok().and_then(|redirected| redirected.size()),
        false => sources.size(),
    };
    let style = ProgressStyle::with_template(if size.is_some() { WITH_SIZE } else { WITHOUT_SIZE });
    let bar = ProgressBar::with_draw_target(size, ProgressDrawTarget::hidden())
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear);
    let (shown, start) = (bar.clone(), Instant::now());
    let result = read(&sources.clone().on_progress(move |bytes| {
        if start.elapsed() >= DELAY && shown.is_hidden() {
            shown.set_draw_target(ProgressDrawTarget::stderr());
        }
        shown.inc(bytes);
    }));
    bar.finish_and_clear();
    result
}
