//! Which files of a directory make up its one measurement. Every command goes by this.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::guess::Folder;
use super::origin::{self, Origin};
use super::{registry, workers};
use crate::diagnostics::{Error, ErrorKind, Result};
use crate::engine::Property;
use crate::input::{Finding, Input, Source, Sources, Wrapping};

/// What a look at one file shows.
enum Seen {
    Claimed {
        format: &'static str,
        origin: Origin,
        wrapping: Option<Wrapping>,
    },
    Unrecognised(String),
    /// Reading it will say why.
    Failed,
}

/// Only the files of a directory's first rank are read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Current(Origin),
    Backup(Origin),
    /// Text that may be folded, where nothing speaks against that.
    Doubtful,
    /// No format claims it, but the user named one.
    Forced,
}

const DOUBTFUL: &str = "its lines end in a number, but none has the `;` of a stack; if it is \
                        folded text, name it as an input, or end its name in .folded";

fn path_of(source: &Source) -> &Path {
    source.path.as_deref().unwrap_or(Path::new(""))
}

fn file_name(source: &Source) -> &[u8] {
    path_of(source).file_name().unwrap_or_default().as_encoded_bytes()
}

/// Such as `perf.data.old`, which perf makes of the recording before.
fn is_backup(source: &Source) -> bool {
    file_name(source).ends_with(b"~")
        || matches!(&*origin::extension(path_of(source)), ".old" | ".bak" | ".orig")
}

/// If no format claims such a file, it is not a profile that we failed to read.
fn is_picture(source: &Source) -> bool {
    matches!(
        &*origin::extension(path_of(source)),
        ".svg" | ".html" | ".png" | ".pdf" | ".dot" | ".gv"
    )
}

/// cargo writes `cargo-timing-DATE.html` for each build, and copies the newest to
/// `cargo-timing.html`. So in name order the last is the newest.
fn is_cargo_report(source: &Source) -> bool {
    let rest = file_name(source).strip_prefix(b"cargo-timing");
    matches!(rest.and_then(|it| it.strip_suffix(b".html")), Some([] | [b'-', b'0'..=b'9', ..]))
}

/// Leaves the newest of cargo's reports in each folder; or, of runs, all but the copy.
fn drop_repeated_reports(chosen: &mut Vec<Source>, are_runs: bool) {
    let mut reports = HashMap::<_, Vec<_>>::new();
    for (index, source) in chosen.iter().enumerate().filter(|it| is_cargo_report(it.1)) {
        reports.entry(path_of(source).parent()).or_default().push(index);
    }
    let mut is_kept = vec![true; chosen.len()];
    for indices in reports.values() {
        let [earlier @ .., last] = &indices[..] else { continue };
        if !are_runs {
            earlier.iter().for_each(|&index| is_kept[index] = false);
        } else if !earlier.is_empty() && file_name(&chosen[*last]) == b"cargo-timing.html" {
            is_kept[*last] = false;
        }
    }
    let mut is_kept = is_kept.into_iter();
    chosen.retain(|_| is_kept.next().unwrap_or(true));
}

/// `gzip -k` leaves a copy, and a log's rotation another run. Their names do not say which.
fn refuse_compressed_twins(chosen: &[Source]) -> Result<()> {
    let is_read = |source: &&Source| matches!(source.finding, Some(Finding::Format(..)));
    let paths: BTreeSet<_> = chosen.iter().filter(is_read).map(path_of).collect();
    let is_compressed = |path: &Path| path.extension().is_some_and(|it| it == "gz" || it == "zst");
    let has_twin = |path: &Path| is_compressed(path) && paths.contains(&*path.with_extension(""));
    let Some(twin) = paths.iter().find(|path| has_twin(path)) else { return Ok(()) };
    let cause = "it may be a compressed copy of the file beside it, which would then count twice; \
                 pick one with --include GLOB, or name the files to sum";
    Err(Error::from(ErrorKind::Unlike(cause.into())).in_file(twin.display()))
}

/// A log of a build's outputs is joined with what lies in its folder, if the command can do that.
fn refuse_several_formats(chosen: &[Source], joins_logs: bool) -> Result<()> {
    let is_log = |source: &Source| matches!(source.finding, Some(Finding::Format(format, _)) if registry::is_one_with(&[format], Property::ListsOutputs));
    let folders = Vec::from_iter(
        chosen.iter().filter(|it| joins_logs && is_log(it)).filter_map(|it| path_of(it).parent()),
    );
    let mut formats = BTreeMap::new();
    for source in chosen
        .iter()
        .filter(|it| is_log(it) || !folders.iter().any(|folder| path_of(it).starts_with(folder)))
    {
        if let Some(Finding::Format(format, _)) = source.finding {
            formats.entry(format).or_insert((source, 0)).1 += 1;
        }
    }
    let Some(directory) = chosen.first().and_then(|it| it.directory.as_deref()) else {
        return Ok(());
    };
    if formats.len() < 2 {
        return Ok(());
    }
    let describe = |(format, (first, count)): (&str, (&Source, usize))| {
        let name = path_of(first).strip_prefix(directory).unwrap_or(path_of(first)).display();
        match count {
            1 => format!("{format} ({name})"),
            _ => format!("{format} ({name} and {} more)", count - 1),
        }
    };
    let cause = format!(
        "the directory holds several formats, which may measure the same work: {}; \
         pick one with --format NAME or --include GLOB, or name the files to sum",
        Vec::from_iter(formats.into_iter().map(describe)).join(", ")
    );
    Err(Error::from(ErrorKind::Unlike(cause)).in_file(directory.display()))
}

struct Chooser<'a> {
    folder: &'a Folder,
    /// Whether the command can use a format. A format that the user named overrides it.
    can_use: &'a (dyn Fn(&str) -> bool + Sync),
    /// Each file is a measurement of its own.
    are_runs: bool,
    joins_logs: bool,
}

impl Chooser<'_> {
    fn look_at(&self, source: &Source) -> Seen {
        let look = || {
            let mut input = source.without_progress().open()?;
            let format = self.folder.detect_among_all(&mut input)?.name();
            let wrapping = Source::wrapping_of(&input);
            let origin = origin::of(format, path_of(source), &mut input)?;
            Ok(Seen::Claimed { format, origin, wrapping })
        };
        look().unwrap_or_else(|error: Error| match error.kind() {
            ErrorKind::Unrecognised(cause) => Seen::Unrecognised(cause.clone()),
            _ => Seen::Failed,
        })
    }

    fn look_at_each(&self, files: &[Source]) -> Vec<Seen> {
        let next = AtomicUsize::new(0);
        let work = || {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            Vec::from_iter(indices.map_while(|at| Some((at, self.look_at(files.get(at)?)))))
        };
        let threads = workers::count(self.folder.request.nthreads, files.len(), || Some(0));
        let mut seen = Vec::from_iter(workers::run(threads, work).into_iter().flatten());
        seen.sort_unstable_by_key(|it| it.0);
        seen.into_iter().map(|it| it.1).collect()
    }

    fn wants(&self, format: &str) -> bool {
        self.folder
            .request
            .format
            .as_ref()
            .map_or_else(|| (self.can_use)(format), |it| it == format)
    }

    /// `None` for a file that is never read.
    fn rank(&self, source: &Source, seen: &Seen, is_all_doubtful: bool) -> Option<Rank> {
        let is_forced = self.folder.request.format.is_some();
        let is_plain = || !source.is_hidden() && !is_backup(source) && !is_picture(source);
        match *seen {
            Seen::Claimed { format, origin: Origin::Doubtful, .. } if self.wants(format) => {
                (is_plain() && (is_forced || is_all_doubtful)).then_some(Rank::Doubtful)
            }
            Seen::Claimed { origin: Origin::Doubtful, .. } | Seen::Unrecognised(_) => {
                (is_forced && is_plain()).then_some(Rank::Forced)
            }
            Seen::Claimed { format, origin, .. } => self.wants(format).then(|| {
                if is_backup(source) { Rank::Backup(origin) } else { Rank::Current(origin) }
            }),
            Seen::Failed => None,
        }
    }

    /// What reading makes of a file that is not of the rank `first`. With `None` it is left out
    /// in silence, since it cannot be a missing part of the measurement.
    fn pass_over(&self, source: &Source, seen: Seen, first: Option<Rank>) -> Option<Finding> {
        let has_raw = first == Some(Rank::Current(Origin::Raw));
        // `collapse-any dir > dir/all.folded` finds that file empty.
        let is_result =
            || is_picture(source) || has_raw && origin::is_named_folded(path_of(source));
        match seen {
            _ if first.is_some() && (is_backup(source) || is_result()) => None,
            Seen::Failed => Some(Finding::Undecided),
            Seen::Unrecognised(cause) => Some(Finding::NoProfile(cause)),
            Seen::Claimed { origin: Origin::Doubtful, .. } if !has_raw => {
                Some(Finding::NoProfile(DOUBTFUL.into()))
            }
            Seen::Claimed { .. } if first.is_some() => None,
            // Nothing can be read, and this file may be the one that the refusal names.
            Seen::Claimed { format, wrapping, .. } => Some(match &self.folder.request.format {
                Some(named) => Finding::NoProfile(format!(
                    "this is {format}, and the directory has no {named} file"
                )),
                None => Finding::Format(format, wrapping),
            }),
        }
    }

    /// The files of one directory that are read or warned of, each with what was found in it.
    fn choose(&self, files: &[Source]) -> Result<Vec<Source>> {
        let seen = self.look_at_each(files);
        let is_all_doubtful = files.iter().zip(&seen).all(|(source, seen)| match seen {
            Seen::Claimed { origin, .. } => *origin == Origin::Doubtful,
            _ => source.is_hidden() || is_picture(source),
        });
        let rank = |(source, seen)| self.rank(source, seen, is_all_doubtful);
        let ranks = Vec::from_iter(files.iter().zip(&seen).map(rank));
        let first = ranks.iter().flatten().min().copied();

        let mut chosen = Vec::new();
        for ((source, seen), rank) in files.iter().zip(seen).zip(ranks) {
            let finding = match seen {
                _ if rank.is_none() || rank != first => self.pass_over(source, seen, first),
                Seen::Claimed { format, wrapping, .. } if rank != Some(Rank::Forced) => {
                    Some(Finding::Format(format, wrapping))
                }
                _ => Some(Finding::Undecided),
            };
            match finding {
                Some(finding) => chosen.push(source.with_finding(finding)),
                None => log::info!("{}: left out", source.name().escape_debug()),
            }
        }
        if first.is_some() {
            drop_repeated_reports(&mut chosen, self.are_runs);
            refuse_several_formats(&chosen, self.joins_logs)?;
            refuse_compressed_twins(&chosen)?;
        }
        Ok(chosen)
    }
}

impl Folder {
    /// Leaves of each directory the files of one measurement, in a format that `can_use` accepts.
    pub(crate) fn choose(
        &self,
        sources: &Sources,
        can_use: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Sources> {
        self.choose_with(sources, can_use, false)
    }

    /// As `choose`, but a build's log may have traces of another format beside it.
    pub(crate) fn choose_for_build(
        &self,
        sources: &Sources,
        can_use: &(dyn Fn(&str) -> bool + Sync),
    ) -> Result<Sources> {
        self.choose_with(sources, can_use, true)
    }

    fn choose_with(
        &self,
        sources: &Sources,
        can_use: &(dyn Fn(&str) -> bool + Sync),
        joins_logs: bool,
    ) -> Result<Sources> {
        self.check_request()?;
        let chooser = Chooser { folder: self, can_use, are_runs: false, joins_logs };
        let mut list = Vec::new();
        for files in sources.list.chunk_by(|a, b| a.directory == b.directory) {
            match files.iter().all(|it| it.directory.is_some() && it.finding.is_none()) {
                true => list.extend(chooser.choose(files)?),
                false => list.extend_from_slice(files),
            }
        }
        Ok(Sources { list })
    }

    /// Whether [`read_all`](Self::read_all) would read this one of the [`Sources::paths`].
    pub fn would_read(&self, sources: &Sources, path: Option<&Path>) -> bool {
        let is_read = |source: &Source| {
            source.path.as_deref() == path && !matches!(source.finding, Some(Finding::NoProfile(_)))
        };
        let is_named = |source: &Source| source.directory.is_none() && is_read(source);
        sources.list.iter().any(is_named)
            || self.choose(sources, &|_| true).is_ok_and(|it| it.list.iter().any(is_read))
    }

    /// Splits the files below `directory` into runs, as [`Sources::by_entry_of`] does. Earlier
    /// results and backups that lie beside the runs' files are no runs.
    pub fn runs_in(&self, sources: &Sources, directory: &Path) -> Result<Vec<Sources>> {
        self.check_request()?;
        let is_file = |run: &Sources| {
            run.list.iter().all(|source| source.directory.as_deref() == Some(directory))
        };
        let (files, mut runs): (Vec<_>, _) =
            sources.by_entry_of(directory).into_iter().partition(is_file);
        let files = Vec::from_iter(files.into_iter().flat_map(|run| run.list));
        let chosen =
            Chooser { folder: self, can_use: &|_| true, are_runs: true, joins_logs: false }
                .choose(&files)?;
        runs.extend(chosen.into_iter().map(|source| Sources { list: vec![source] }));
        runs.sort_by(|a, b| a.paths().cmp(b.paths()));
        Ok(runs)
    }

    /// The format of the file at `path`, if a profiler or a compiler wrote it. Folded text and what
    /// this crate exports can be made again, so they have none.
    pub fn raw_format_of(&self, path: &Path) -> Option<&'static str> {
        let mut input = Input::open(path).ok()?;
        let format = self.detect_among_all(&mut input).ok()?.name();
        (origin::of(format, path, &mut input).ok()? == Origin::Raw).then_some(format)
    }
}
