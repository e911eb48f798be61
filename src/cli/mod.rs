//! Flags, files, messages and exit codes.

mod args;
mod commands;
mod drop_in;
mod failure;
mod format_flags;
mod graphviz;
mod listing;
mod logger;
mod manual;
mod output;
mod progress;
mod read;
mod top;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    match commands::run(drop_in::parse(&words).unwrap_or_else(|| args::parse(words))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
