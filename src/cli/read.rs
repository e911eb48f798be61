//! From options to a profile, with its warnings and statistics.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use collapse_any::collapse::{ghcprof, guess, vtune};
use collapse_any::{Notes, Occurrences, Profile, Sources};

use super::args::{self, Common, FormatFlags, Inputs, Reading, Rows};
use super::failure::{Failure, Outcome};
use super::logger;
use super::output::Output;
use collapse_any::report::RowOptions;

/// The paths to read. With none, and nothing piped in, the user wants help.
pub fn paths(inputs: &Inputs) -> Outcome<Vec<PathBuf>> {
    if !inputs.paths.is_empty() {
        return Ok(inputs.paths.clone());
    }
    if io::stdin().is_terminal() {
        logger::write(&args::short_help());
        return Err(Failure::Usage("name a profile, or pipe one in".into()));
    }
    Ok(vec!["-".into()])
}

fn folder(reading: &Reading, count_calls: bool) -> guess::Folder {
    let Reading { metric, common, flags } = reading;
    let mut options = guess::Options::default();
    options.metric = metric.clone();
    options.count_calls = count_calls;
    options.format = common.format.clone();
    let mut folder = guess::Folder::from(options);

    let mut vtune = vtune::Options::default();
    (vtune.metric, vtune.no_modules) = (metric.clone(), flags.no_modules);
    folder.add(vtune::Folder::from(vtune));

    let mut ghcprof = ghcprof::Options::default();
    let columns = [(flags.time, "time"), (flags.ticks, "ticks"), (flags.bytes, "bytes")];
    let column = columns.into_iter().find_map(|(is_set, name)| is_set.then(|| name.to_owned()));
    ghcprof.metric = column.or(metric.clone());
    folder.add(ghcprof::Folder::from(ghcprof));
    folder
}

fn warn_of_unused(flags: &FormatFlags, formats_read: &[&str]) {
    let uses: &[(bool, &str, &[&str])] = &[
        (flags.no_modules, "--no-modules", &["vtune"]),
        (flags.time, "--time", &["ghcprof"]),
        (flags.ticks, "--ticks", &["ghcprof"]),
        (flags.bytes, "--bytes", &["ghcprof"]),
    ];
    for (is_set, flag, formats) in uses {
        if *is_set && !formats.iter().any(|format| formats_read.contains(format)) {
            log::warn!("warning: {flag} had no effect: it is for {} input", formats.join(" or "));
        }
    }
}

/// Reads what a command that folds was given. The output is checked first, to fail early.
pub fn profile(
    inputs: &Inputs,
    reading: &Reading,
    count_calls: bool,
) -> Outcome<(Profile, Output)> {
    logger::start(&reading.common.verbosity);
    let sources = Sources::new(paths(inputs)?)?;
    let output = Output::new(reading.common.output.as_deref(), &[&sources])?;
    let profile = folder(reading, count_calls).read_all(&sources)?;
    warn_of_unused(&reading.flags, &profile.notes.formats);
    review(&profile.notes, Some(&profile.stacks), &reading.common)?;
    Ok((profile, output))
}

/// Prepares a report on the rows of the format `needed`.
pub fn rows(
    Rows { inputs, common }: &Rows,
    needed: &str,
) -> Outcome<(Sources, RowOptions, Output)> {
    logger::start(&common.verbosity);
    if common.format.as_ref().is_some_and(|format| format != needed) {
        return Err(Failure::Usage(format!("this report needs {needed} input")));
    }
    let mut options = RowOptions::default();
    options.skip_detection = common.format.is_some();
    let sources = Sources::shallow(paths(inputs)?)?;
    let output = Output::new(common.output.as_deref(), &[&sources])?;
    Ok((sources, options, output))
}

/// Shows the warnings and statistics, and fails under `--strict` if there was a warning.
pub fn review(notes: &Notes, stacks: Option<&Occurrences>, common: &Common) -> Outcome {
    if common.strict
        && let Some(first) = notes.warnings().first()
    {
        notes.log();
        let file = first.file.as_deref().unwrap_or("input").escape_debug();
        let line = first.line.map(|line| format!(":{line}")).unwrap_or_default();
        let count = notes.warning_count();
        let cause = format!("{file}{line}: refused under --strict (warnings: {count})");
        return Err(Failure::Refused(cause));
    }
    notes.log();
    if common.stats {
        logger::write(&statistics(notes, stacks));
    }
    Ok(())
}

fn statistics(notes: &Notes, stacks: Option<&Occurrences>) -> String {
    let rows = [
        ("format", Some(notes.formats.join(", "))),
        ("metric", stacks.map(|_| notes.metrics.join(", "))),
        ("unit", stacks.map(|stacks| stacks.unit().to_string())),
        ("bytes read", Some(notes.bytes_read.to_string())),
        ("records read", Some(notes.records_read.to_string())),
        ("records skipped", Some(notes.records_skipped.to_string())),
        ("weight kept", stacks.map(|stacks| stacks.total().to_string())),
        ("weight filtered out", stacks.map(|_| notes.weight_filtered.to_string())),
        ("distinct stacks", stacks.map(|stacks| stacks.len().to_string())),
    ];
    rows.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", value?))).collect()
}
