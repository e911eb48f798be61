//! Flags, files, messages and exit codes.

mod args;
mod build_report;
mod commands;
mod compare;
mod detect;
mod drop_in;
mod extension;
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

/// Shows the help, the version or a mistake in usage. clap's own way ignores a write that fails.
fn show(answer: &clap::Error) -> failure::Outcome {
    if answer.use_stderr() || output::is_terminal(None) {
        answer.exit();
    }
    output::Output::default().write(|out| write!(out, "{}", answer.render()))
}

pub fn main() -> ExitCode {
    exit_instead_of_aborting();
    let words: Vec<_> = std::env::args_os().collect();
    let parsed = drop_in::parse(&words).transpose().unwrap_or_else(|| args::parse(words));
    match parsed.map_or_else(|answer| show(&answer), commands::run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
