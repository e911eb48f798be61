//! Flags, files, messages and exit codes.

mod args;
mod commands;
mod drop_in;
mod failure;
mod folders;
mod graphviz;
mod listing;
mod logger;
mod output;
mod read;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    match commands::run(drop_in::parse(&words).unwrap_or_else(|| args::parse(words))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
