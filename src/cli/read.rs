//! From options to a profile, with its warnings and statistics.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use collapse_any::collapse::{DEFAULT_NTHREADS, Detail, Metric, guess};
use collapse_any::report::RowOptions;
use collapse_any::transform::{self, GroupBy, Transform};
use collapse_any::{Notes, Occurrences, Profile, SourceOptions, Sources};

use super::args::{self, Rows};
use super::failure::{Failure, Outcome};
use super::options::{Common, Group, Inputs, Opening, Reading};
use super::output::Output;
use super::{logger, pipes, progress};

/// What a command needs besides the stacks in one metric.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub detail: Detail,
    pub calls: bool,
    pub all_metrics: bool,
    /// Real time in place of shares or ticks, unless the user chose a metric.
    pub real_time: bool,
    /// The order of folded lines.
    pub order: bool,
    /// The first count of folded lines that have two.
    pub before: bool,
}

impl Needs {
    pub const REAL_TIME: Self = Self {
        detail: Detail::Names,
        calls: false,
        all_metrics: false,
        real_time: true,
        order: false,
        before: false,
    };
    pub const PICTURE: Self = Self { detail: Detail::Modules, ..Self::REAL_TIME };
}

impl Reading {
    fn wants_real_time(&self, needs: Needs) -> bool {
        needs.real_time && self.metric.is_none() && !self.flags.choose_a_metric()
    }

    pub fn threads(&self) -> usize {
        self.nthreads.unwrap_or_else(|| *DEFAULT_NTHREADS).max(1)
    }
}

fn group_by(reading: &Reading) -> GroupBy {
    match reading.grouping.group_by {
        Group::Function => GroupBy::Function,
        Group::Line => GroupBy::Line,
        Group::File => GroupBy::File,
        Group::Module => GroupBy::Module,
    }
}

/// Only if every input has it: a GHC report may be compared with what an earlier one folded to.
/// Returns whether it switched.
pub fn switch_to_real_time(profiles: &mut [Profile]) -> Outcome<bool> {
    let name = Metric::REAL_TIME.name;
    let is_in_it = |profile: &Profile| profile.notes.metrics == [name];
    let has_it =
        |it: &Profile| is_in_it(it) || it.stacks.other_metrics().any(|(other, _)| other == name);
    let all_have_it = profiles.iter().all(has_it);
    if all_have_it {
        profiles.iter_mut().filter(|it| !is_in_it(it)).try_for_each(|it| it.switch_metric(name))?;
    }
    Ok(all_have_it)
}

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

pub fn sources(
    paths: Vec<PathBuf>,
    Opening { include, encoding }: &Opening,
    shallow: bool,
) -> Outcome<Sources> {
    let mut options = SourceOptions::default();
    (options.include, options.shallow) = (include.clone(), shallow);
    let sources = Sources::listed(paths, &options)?;
    match encoding {
        Some(label) => Ok(sources.with_encoding(label)?),
        None => Ok(sources),
    }
}

fn folder(reading: &Reading, needs: Needs) -> guess::Folder {
    let mut options = guess::Options::default();
    options.metric = reading.metric.clone();
    options.format = reading.common.format.clone();
    options.flags = reading.flags.0.clone();
    options.nthreads = reading.threads();
    (options.count_calls, options.all_metrics) = (needs.calls, needs.all_metrics);
    options.detail =
        needs.detail.max(if reading.shape.demangle { Detail::Modules } else { Detail::Names });
    options.group_by = group_by(reading);
    options.split_by = reading.grouping.split_by.clone();
    options.time_range = reading.grouping.time_range;
    let asked =
        [(reading.wants_real_time(needs), Metric::REAL_TIME), (needs.before, Metric::BEFORE)];
    options.other_metrics = asked.iter().filter(|it| it.0).map(|it| it.1.name.into()).collect();
    options.keep_order = needs.order;
    options.refuse_empty = !reading.accepts_empty;
    options.into()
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
    common: &'a Common,
    folder: guess::Folder,
    transform: Transform,
}

impl<'a> Reader<'a> {
    pub fn new(reading: &'a Reading, needs: Needs) -> Outcome<Self> {
        logger::start(&reading.common.verbosity);
        pipes::widen();
        Ok(Self {
            common: &reading.common,
            folder: folder(reading, needs),
            transform: transform(reading)?,
        })
    }

    pub fn read(&self, sources: &Sources) -> Outcome<Profile> {
        Ok(progress::show(sources, |sources| self.folder.read_all(sources))?)
    }

    /// Also shows the profile's warnings and statistics.
    pub fn filter(&self, profile: &mut Profile) -> Outcome {
        let had_weight = profile.stacks.total() > 0;
        self.transform.apply(profile)?;
        if profile.stacks.total() == 0 && had_weight {
            log::warn!("warning: the filters left no weight");
        }
        report_notes(&profile.notes, Some(&profile.stacks), self.common)
    }
}

/// Reads and filters one profile for each list of paths. The options and the output are checked
/// first, so that a mistake in them does not wait for a long read.
pub fn profiles<const N: usize>(
    paths: [Vec<PathBuf>; N],
    reading: &Reading,
    needs: Needs,
) -> Outcome<([Profile; N], Output)> {
    if paths.iter().filter(|list| list.iter().any(|path| path.as_os_str() == "-")).count() > 1 {
        return Err(Failure::Usage("only one of the two profiles can be standard input".into()));
    }
    let reader = Reader::new(reading, needs)?;
    let last_name = paths.last().and_then(|list| list.first()).cloned().unwrap_or_default();
    let list = |paths| sources(paths, &reading.common.opening, false);
    let all_sources = paths.into_iter().map(list).collect::<Outcome<Vec<_>>>()?;
    let output = Output::new(&reading.common, &all_sources)?;
    let mut profiles = [(); N].map(|()| Profile::default());
    for (profile, sources) in profiles.iter_mut().zip(&all_sources) {
        *profile = reader.read(sources)?;
    }
    if reading.wants_real_time(needs) {
        switch_to_real_time(&mut profiles)?;
    }
    if let [before, after] = &mut profiles[..] {
        let mut units = Occurrences::new();
        units.set_unit(before.stacks.unit().clone())?;
        units
            .set_unit(after.stacks.unit().clone())
            .map_err(|error| error.in_file(last_name.display()))?;
        after.notes.warn_if_incomparable(&before.notes);
    }
    profiles.iter_mut().try_for_each(|profile| reader.filter(profile))?;
    let formats: Vec<_> = profiles.iter().flat_map(|it| it.notes.formats.clone()).collect();
    reading.flags.warn_of_unused(&formats);
    Ok((profiles, output))
}

pub fn profile(inputs: &Inputs, reading: &Reading, needs: Needs) -> Outcome<(Profile, Output)> {
    let ([profile], output) = profiles([paths(inputs)?], reading, needs)?;
    Ok((profile, output))
}

/// An earlier profile and a later one.
pub fn pair(
    paths: [&PathBuf; 2],
    reading: &Reading,
    needs: Needs,
) -> Outcome<([Profile; 2], Output)> {
    profiles(paths.map(|path| vec![path.clone()]), reading, needs)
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
    options.skip_detection = common.format.is_some();
    (options.focus, options.ignore) = (selection.focus.clone(), selection.ignore.clone());
    let sources = sources(paths(inputs)?, &common.opening, true)?;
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
