//! Flags, files, messages and exit codes.

mod args;
mod commands;
mod compare;
mod detect;
mod drop_in;
mod failure;
mod format_flags;
mod graphviz;
mod listing;
mod logger;
mod manual;
mod options;
mod output;
mod picture;
mod pipes;
mod progress;
mod read;
mod replace;
mod tables;
mod view;

use std::process::ExitCode;

/// When memory runs out, Rust says so and then aborts. Scripts should see an ordinary failure.
fn exit_instead_of_aborting() {
    #[cfg(unix)]
    signal_hook::flag::register_conditional_shutdown(
        signal_hook::consts::SIGABRT,
        1,
        std::sync::Arc::new(true.into()),
    )
    .ok();
}

pub fn main() -> ExitCode {
    exit_instead_of_aborting();
    let words: Vec<_> = std::env::args_os().collect();
    match commands::run(drop_in::parse(&words).unwrap_or_else(|| args::parse(words))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
