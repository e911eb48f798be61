//! Reads the inputs of a build, and joins a log of its outputs with their traces.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::schedule::Clock;
use super::tally::{Tally, tidy_path, units};
use crate::detect::guess::{Folder, read_detected};
use crate::detect::{registry, workers};
use crate::diagnostics::{Error, ErrorKind, Notes, Result, WarningKind};
use crate::engine::{DEFAULT_NTHREADS, Property, Request, RolesOf};
use crate::input::{Finding, Source, Sources};
use crate::model::{Detail, Profile};

/// What a build makes, or makes it from. Opening these to detect them would take most of the time.
const NO_TIMINGS: &str = "a c cc class cmake cmi cmo cmx cpp d dll dylib gch h hi hpp jar lib make ninja o obj pch rlib rmeta rs so";

/// How to read a build.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The name of the format to assume. In a directory, it picks the files of that format.
    pub format: Option<String>,
    /// The most threads to use.
    pub nthreads: usize,
    /// Also keep the stacks, for the flame graph of a page.
    pub keep_stacks: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { format: None, nthreads: *DEFAULT_NTHREADS, keep_stacks: false }
    }
}

pub(super) struct Read {
    pub tally: Tally,
    pub clocks: Vec<Clock>,
    pub stale_traces: usize,
    pub notes: Notes,
}

/// An output in a log.
struct Output {
    name: String,
    ns: u64,
    has_trace: bool,
}

/// An input to read, with the output that it is the trace of.
struct Task<'a> {
    source: &'a Source,
    output: Option<(&'a str, u64)>,
}

fn roles_of(format: &str) -> Option<RolesOf> {
    registry::find(format)?.roles
}

fn has(format: &str, property: Property) -> bool {
    registry::is_one_with(&[format], property)
}

/// A path in one spelling, whether or not its file exists.
fn whole(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    tidy_path(&path.to_string_lossy()).into_owned().into()
}

fn whole_path(source: &Source) -> PathBuf {
    whole(source.path.as_deref().unwrap_or(Path::new("-")))
}

/// A compiler writes the trace of `a.cpp.o` to `a.cpp.json`, which may since have been compressed.
fn stem_of_trace(mut path: PathBuf) -> PathBuf {
    if path.extension().is_some_and(|it| it == "gz" || it == "zst") {
        path.set_extension("");
    }
    path.with_extension("")
}

/// Whether a file that no format claims is named as the trace of an object file.
fn should_be_trace(source: &Source) -> bool {
    let path = whole_path(source);
    path.extension().is_some_and(|it| it == "json")
        && ["o", "obj"].iter().any(|it| path.with_extension(it).exists())
}

fn read_one(folder: &Folder, request: &Request, source: &Source) -> Result<(Profile, RolesOf)> {
    let read = || {
        let (format, input) = folder.open(source)?;
        let needed = "a compiler's or a build's timings as".into();
        let roles = roles_of(format.name())
            .ok_or(ErrorKind::WrongFormat { needed, found: format.name() })?;
        Ok((read_detected(format, request, input)?, roles))
    };
    read().map_err(|error: Error| error.in_file(source.name()))
}

/// Takes the jobs of an input, if their times say how the build went.
fn add_jobs(profile: Profile, source: &Source, clocks: &mut Vec<Clock>) -> Notes {
    let Profile { notes, jobs, earlier_jobs, .. } = profile;
    let is_one_with = |property| registry::is_one_with(&notes.formats, property);
    match clocks.iter_mut().find(|clock| clock.name.is_empty()) {
        Some(shared) if is_one_with(Property::HasRuns) => shared.jobs.extend(jobs),
        // The runs of a compiler are on the clock of their machine.
        _ if is_one_with(Property::HasRuns) => {
            clocks.push(Clock { name: String::new(), jobs, earlier_jobs })
        }
        _ if is_one_with(Property::HasSchedule) => {
            clocks.push(Clock { name: source.name(), jobs, earlier_jobs })
        }
        _ => {}
    }
    notes
}

/// Returns what is left of each input, in order.
fn read_tasks(
    folder: &Folder,
    request: &Request,
    tasks: &[Task<'_>],
    tally: &mut Tally,
) -> Result<Vec<Result<Profile>>> {
    let threads = workers::count(request.nthreads, tasks.len(), || None);
    let (request, next) =
        (Request { nthreads: request.nthreads / threads, ..request.clone() }, AtomicUsize::new(0));
    let keeps_stacks = tally.stacks.is_some();
    let work = || -> Result<_> {
        let (mut tally, mut rests) = (Tally::new(keeps_stacks), Vec::new());
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(Task { source, output }) = tasks.get(at) else { return Ok((tally, rests)) };
            let mut read = read_one(folder, &request, source);
            if let Ok((profile, roles)) = &mut read {
                let (stacks, name) = (std::mem::take(&mut profile.stacks), source.name());
                let below = source
                    .directory
                    .as_ref()
                    .and_then(|it| Path::new(&name).strip_prefix(it).ok()?.to_str());
                let name = output.map(|it| it.0).or(below).unwrap_or(&name);
                tally.add_input(&stacks.view(), *roles, name, output.map(|it| it.1))?;
            }
            rests.push((at, read.map(|it| it.0)));
        }
    };
    let mut all = BTreeMap::new();
    for part in workers::run(threads, work) {
        let (theirs, rests) = part?;
        tally.join(theirs)?;
        all.extend(rests);
    }
    Ok(all.into_values().collect())
}

pub(super) fn read(sources: &Sources, options: &Options) -> Result<Read> {
    let request = Request {
        format: options.format.clone(),
        nthreads: options.nthreads.max(1),
        metric: Some("time".into()),
        detail: Detail::Lines,
        count_calls: true,
        keep_jobs: true,
        is_part_of_sum: true,
        ..Request::default()
    };
    let folder = Folder::from(request.clone());
    let is_product = |source: &Source| {
        let extension = source.path.as_ref().and_then(|it| it.extension()).unwrap_or_default();
        source.directory.is_some() && NO_TIMINGS.split(' ').any(|it| it == extension)
    };
    let list = sources.list.iter().filter(|it| !is_product(it)).cloned().collect();
    let chosen =
        folder.choose_for_build(&Sources { list }, &|format| roles_of(format).is_some())?;
    let mut read = Read {
        tally: Tally::new(options.keep_stacks),
        clocks: Vec::new(),
        stale_traces: 0,
        notes: Notes::default(),
    };

    let format_of = |source: &Source| match source.finding {
        Some(Finding::Format(format, _)) => Some(format),
        // A pipe can be read only once.
        None if source.path.as_ref().is_some_and(|it| it.is_file()) => {
            Some(folder.open(source).ok()?.0.name())
        }
        _ => None,
    };
    let (mut logs, others): (Vec<_>, Vec<_>) = chosen
        .list
        .iter()
        .partition(|it| format_of(it).is_some_and(|it| has(it, Property::ListsOutputs)));
    logs.sort_by_key(|log| whole_path(log).components().count());
    let (mut outputs, mut directories) =
        (BTreeMap::<PathBuf, Vec<Output>>::new(), Vec::<PathBuf>::new());
    for log in logs {
        let directory = whole_path(log).with_file_name("");
        // A build that another one ran is a job of that.
        if log.directory.is_some()
            && directories.iter().any(|outer| directory.starts_with(outer) && directory != *outer)
        {
            continue;
        }
        let (profile, roles) = read_one(&folder, &request, log)?;
        for (name, ns) in units(&profile.stacks.view(), roles) {
            let namesakes =
                outputs.entry(whole(&directory.join(name)).with_extension("")).or_default();
            namesakes.push(Output { name: name.into(), ns, has_trace: false });
        }
        directories.push(directory);
        read.notes.merge(add_jobs(profile, log, &mut read.clocks));
    }

    let mut joined = Vec::new();
    for source in others
        .into_iter()
        .filter(|it| !matches!(it.finding, Some(Finding::NoProfile(_))) || should_be_trace(it))
    {
        let path = whole_path(source);
        let stem = stem_of_trace(path.clone());
        let is_object = |output: &Output| {
            !output.has_trace && [".o", ".obj"].iter().any(|it| output.name.ends_with(it))
        };
        match outputs
            .get_mut(&stem)
            .and_then(|it| it.iter_mut().enumerate().find(|it| is_object(it.1)))
        {
            Some((at, output)) => {
                output.has_trace = true;
                joined.push((source, Some((stem, at))));
            }
            None if directories.iter().any(|it| path.starts_with(it)) => read.stale_traces += 1,
            None => joined.push((source, None)),
        }
    }
    let output_at =
        |(stem, at): (PathBuf, usize)| (&*outputs[&stem][at].name, outputs[&stem][at].ns);
    let tasks = Vec::from_iter(
        joined.into_iter().map(|(source, place)| Task { source, output: place.map(output_at) }),
    );

    let (mut first_error, mut has_read_any) = (None, !directories.is_empty());
    for (Task { source, output }, rest) in
        tasks.iter().zip(read_tasks(&folder, &request, &tasks, &mut read.tally)?)
    {
        match rest {
            Ok(profile) => {
                read.notes.merge(add_jobs(profile, source, &mut read.clocks));
                has_read_any = true;
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::Malformed(_) | ErrorKind::Unrecognised(_)) =>
            {
                read.notes.warn_of_file(
                    WarningKind::SkippedFile,
                    &source.name(),
                    format_args!("skipped: {}", error.kind()),
                );
                output.map_or(Ok(()), |(name, ns)| read.tally.add_file(name, ns, 0))?;
                first_error.get_or_insert(error);
            }
            Err(error) => return Err(error),
        }
    }
    for Output { name, ns, .. } in outputs.values().flatten().filter(|it| !it.has_trace) {
        read.tally.add_file(name, *ns, 0)?;
    }
    let nothing = "found no timings of a build; compile with -ftime-trace, or build with ninja or `cargo build --timings`";
    match first_error {
        _ if has_read_any => Ok(read),
        Some(error) => Err(error),
        None => Err(ErrorKind::Unrecognised(nothing.into()).into()),
    }
}
