//! From options to a profile, with its warnings and statistics.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use collapse_any::collapse::{Detail, Metric, guess};
use collapse_any::report::RowOptions;
use collapse_any::transform::{self, Functions, GroupBy, Survey, Transform};
use collapse_any::{Notes, Occurrences, Profile, Request, SourceOptions, Sources};

use super::args::{self, Rows};
use super::failure::{Failure, Outcome};
use super::options::{Common, Group, Inputs, Opening, Reading};
use super::output::Output;
use super::{logger, pipes, progress};

impl Reading {
    /// What the flags ask for. A command adds what it needs itself.
    pub fn request(&self) -> Request {
        let mut request = Request::default();
        request.metric = self.metric.clone();
        request.format = self.common.format.clone();
        request.flags = self.flags.0.clone();
        request.nthreads = self.nthreads.unwrap_or(request.nthreads).max(1);
        request.detail = if self.shape.demangle { Detail::Modules } else { Detail::Names };
        request.group_by = group_by(self);
        request.split_by = self.grouping.split_by.clone();
        request.time_range = self.grouping.time_range;
        request.unit = self.unit.clone();
        request.inferno_defaults = self.is_inferno;
        request.refuse_empty = !self.is_inferno;
        request
    }

    /// As `request`, for a report with one row for each function.
    pub fn function_request(&self) -> Request {
        let mut request = self.request();
        let wants_offsets = request.flags.iter().any(|flag| flag.0 == "includeoffset");
        let wants_spelling = matches!(self.grouping.group_by, Group::Name) || wants_offsets;
        request.by_function = !wants_spelling && !self.is_inferno;
        request
    }
}

fn group_by(reading: &Reading) -> GroupBy {
    match reading.grouping.group_by {
        Group::Function | Group::Name => GroupBy::Function,
        Group::Line => GroupBy::Line,
        Group::File => GroupBy::File,
        Group::Module => GroupBy::Module,
    }
}

/// The paths to read. With none, and nothing piped in, the user wants help.
pub fn paths(inputs: &Inputs) -> Outcome<Vec<PathBuf>> {
    if !inputs.paths.is_empty() {
        return Ok(inputs.paths.clone());
    }
    if io::stdin().is_terminal() {
        logger::write(args::HELP);
        return Err(Failure::Usage("name a profile, or pipe one in".into()));
    }
    Ok(vec!["-".into()])
}

pub fn sources(paths: Vec<PathBuf>, Opening { include, encoding }: &Opening) -> Outcome<Sources> {
    let mut options = SourceOptions::default();
    options.include = include.clone();
    let sources = Sources::listed(paths, &options)?;
    match encoding {
        Some(label) => Ok(sources.with_encoding(label)?),
        None => Ok(sources),
    }
}

fn transform(reading @ Reading { selection, shape, .. }: &Reading) -> Outcome<Transform> {
    let mut options = transform::Options::default();
    options.group_by = group_by(reading);
    (options.focus, options.ignore) = (selection.focus.clone(), selection.ignore.clone());
    options.rename = shape.rename.as_chunks().0.iter().map(|pair| pair.clone().into()).collect();
    (options.root, options.base) = (shape.root.clone(), shape.base.clone());
    (options.hide, options.collapse_recursion) = (shape.hide.clone(), shape.collapse_recursion);
    (options.reverse, options.max_depth, options.demangle) =
        (shape.reverse, shape.max_depth, shape.demangle);
    Ok(Transform::new(&options)?)
}

/// The options, checked.
pub struct Reader<'a> {
    reading: &'a Reading,
    folder: guess::Folder,
    transform: Transform,
    /// If frames are to be named by their functions.
    survey: Option<Survey>,
    /// For each profile that was surveyed.
    functions: Vec<Functions>,
}

impl<'a> Reader<'a> {
    pub fn new(reading: &'a Reading, request: Request) -> Outcome<Self> {
        logger::start(&reading.common.verbosity);
        pipes::widen();
        let transform = transform(reading)?;
        let survey = request.by_function.then(|| transform.survey());
        Ok(Self { reading, folder: request.into(), transform, survey, functions: Vec::new() })
    }

    pub fn read(&self, sources: &Sources) -> Outcome<Profile> {
        Ok(progress::show(sources, |sources| self.folder.read_all(sources))?)
    }

    /// Every profile must be surveyed before any is filtered, so that all name a function alike.
    pub fn survey(&mut self, profile: &Profile) -> Outcome {
        Ok(self.survey.iter_mut().try_for_each(|survey| survey.add(profile))?)
    }

    /// `number` is the profile's place among those surveyed. Also shows its warnings and statistics.
    pub fn filter(&mut self, number: usize, profile: &mut Profile) -> Outcome {
        if let Some(survey) = self.survey.take() {
            self.functions = survey.finish()?;
        }
        let had_weight = profile.stacks.total() > 0;
        match self.functions.get(number) {
            Some(functions) => self.transform.apply_by_function(functions, profile)?,
            None => self.transform.apply(profile)?,
        }
        if profile.stacks.total() == 0 && had_weight {
            log::warn!("warning: the filters left no weight");
        }
        if !self.reading.draws_two_counts
            && profile.stacks.other_metrics().any(|it| it.0 == Metric::BEFORE.name)
        {
            log::warn!(
                "each line has two counts, as `diff` writes: `flamegraph` draws the change, and tables show the second; \
                 if the first is part of a name, pass --format folded"
            );
        }
        report_notes(&profile.notes, Some(&profile.stacks), &self.reading.common)
    }
}

/// Reads and filters one profile for each list of paths. The options and the output are checked
/// first, so that a mistake in them does not wait for a long read.
pub fn profiles<const N: usize>(
    paths: [Vec<PathBuf>; N],
    reading: &Reading,
    request: Request,
) -> Outcome<([Profile; N], Output)> {
    if paths.iter().filter(|list| list.iter().any(|path| path.as_os_str() == "-")).count() > 1 {
        return Err(Failure::Usage("only one of the two profiles can be standard input".into()));
    }

    let mut reader = Reader::new(reading, request)?;

    let list = |paths| sources(paths, &reading.common.opening);
    let all_sources = paths.into_iter().map(list).collect::<Outcome<Vec<_>>>()?;
    let output = Output::new(&reading.common, &all_sources)?;
    let mut profiles = [(); N].map(|()| Profile::default());
    for (profile, sources) in profiles.iter_mut().zip(&all_sources) {
        *profile = reader.read(sources)?;
        reader.survey(profile)?;
    }

    profiles.iter_mut().enumerate().try_for_each(|(at, profile)| reader.filter(at, profile))?;
    let formats: Vec<_> = profiles.iter().flat_map(|it| it.notes.formats.clone()).collect();
    reading.flags.warn_of_unused(&formats);
    Ok((profiles, output))
}

pub fn profile(inputs: &Inputs, reading: &Reading, request: Request) -> Outcome<(Profile, Output)> {
    let ([profile], output) = profiles([paths(inputs)?], reading, request)?;
    Ok((profile, output))
}

/// An earlier profile and a later one.
pub fn pair(
    paths: [&PathBuf; 2],
    reading: &Reading,
    request: Request,
) -> Outcome<([Profile; 2], Output)> {
    profiles(paths.map(|path| vec![path.clone()]), reading, request)
}

/// Prepares a report on the rows of the format `needed`.
pub fn rows(
    Rows { inputs, common, selection }: &Rows,
    needed: &str,
) -> Outcome<(Sources, RowOptions, Output)> {
    logger::start(&common.verbosity);
    if common.format.as_ref().is_some_and(|format| format != needed) {
        return Err(Failure::Usage(format!("this report needs {needed} input")));
    }
    let mut options = RowOptions::default();
    options.format = common.format.clone();
    (options.focus, options.ignore) = (selection.focus.clone(), selection.ignore.clone());
    let sources = sources(paths(inputs)?, &common.opening)?;
    let output = Output::new(common, std::slice::from_ref(&sources))?;
    Ok((sources, options, output))
}

/// Shows the warnings, and fails under `--strict` if there is one.
pub fn report_warnings(notes: &Notes, common: &Common) -> Outcome {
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
    Ok(())
}

/// As `report_warnings`, and then shows the statistics.
pub fn report_notes(notes: &Notes, stacks: Option<&Occurrences>, common: &Common) -> Outcome {
    report_warnings(notes, common)?;
    if common.stats {
        logger::write(&statistics(notes, stacks));
    }
    Ok(())
}

fn statistics(notes: &Notes, stacks: Option<&Occurrences>) -> String {
    let account = notes.account();
    let idle_kept = i128::from(notes.weight_idle) - account.idle;
    let rows = [
        ("format", Some(notes.formats.join(", "))),
        ("metric", stacks.map(|_| notes.metrics.join(", "))),
        ("unit", stacks.map(|stacks| stacks.unit().to_string())),
        ("bytes read", Some(notes.bytes_read.to_string())),
        ("records read", Some(notes.records_read.to_string())),
        ("records skipped", Some(notes.records_skipped.to_string())),
        ("weight kept", stacks.map(|stacks| stacks.total().to_string())),
        ("weight filtered out", stacks.map(|_| notes.weight_filtered.to_string())),
        ("weight idle", notes.has_measured_idle().then(|| notes.weight_idle.to_string())),
        ("distinct stacks", stacks.map(|stacks| stacks.len().to_string())),
        ("weight read", stacks.map(|_| account.read.to_string())),
        ("weight skipped", stacks.map(|_| account.skipped.to_string())),
        ("weight adjusted", stacks.map(|_| account.adjusted.to_string())),
        ("weight idle but kept", (idle_kept > 0).then(|| idle_kept.to_string())),
    ];
    rows.into_iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}\n", logger::printable(&value?))))
        .collect()
}
