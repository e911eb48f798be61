//! Messages on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use log::{LevelFilter, Log, Metadata, Record};

use super::options::Verbosity;

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        say(record.args());
    }

    fn flush(&self) {}
}

pub fn start(verbosity: &Verbosity) {
    log::set_logger(&Logger).ok();
    log::set_max_level(match (verbosity.quiet, verbosity.verbose) {
        (true, _) => LevelFilter::Error,
        (false, 0) => LevelFilter::Warn,
        (false, 1) => LevelFilter::Info,
        (false, _) => LevelFilter::Trace,
    });
}

pub fn say(message: impl Display) {
    write(&format!("collapse-any: {message}\n"));
}

/// `eprint!` would panic if standard error were closed.
pub fn write(text: &str) {
    io::stderr().write_all(text.as_bytes()).ok();
}

/// Text from an input or a file's name, with its control characters escaped.
pub fn printable(text: &str) -> String {
    let escaped =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(escaped).collect()
}
