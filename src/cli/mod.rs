//! Flags, files, messages and exit codes.

mod args;
mod commands;
mod failure;
mod graphviz;
mod listing;
mod logger;
mod output;
mod read;

use std::process::ExitCode;

pub fn main() -> ExitCode {
    match commands::run(args::parse(std::env::args_os().collect())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
