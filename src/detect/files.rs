//! Several inputs side by side.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, thread};

use super::guess::{Folder, read_detected};
use super::{empty, registry};
use crate::diagnostics::{Error, Limit, Notes, Result, Unit, WarningKind};
use crate::engine::{Property, Request};
use crate::input::{Source, Sources};
use crate::model::{Metric, Profile};

/// Less than this, in all, is not worth a thread.
const SMALL_BYTES: u64 = 1 << 20;
/// What it costs to open and detect a file, as bytes of parsing.
const BYTES_PER_FILE: u64 = 16 << 10;

/// What must be checked and reported in the order of the inputs, whoever read them.
struct Summary {
    notes: Notes,
    unit: Unit,
    total: u64,
    has_two_counts: bool,
}

/// By the input's place.
type Summaries = BTreeMap<usize, Result<Summary>>;

struct Round<'a> {
    folder: &'a Folder,
    /// Each with its place among all inputs.
    sources: Vec<(usize, &'a Source)>,
    next: AtomicUsize,
    /// With the threads that each input may use.
    request: Request,
    skips_byproducts: bool,
}

impl Round<'_> {
    fn read(&self, source: &Source) -> Result<Profile> {
        let mut input = source.open()?;
        let format = self.folder.detect(&mut input)?;
        let may_skip =
            self.skips_byproducts && source.is_in_directory && self.request.format.is_none();
        if may_skip && registry::is_one_with(&[format.name()], Property::IsByproduct) {
            let cause = format_args!(
                "this {} file lies among other profiles, which may count the same work; name it, or pick it with --include",
                format.name()
            );
            return Err(Error::malformed(cause).into_no_profile());
        }
        read_detected(format, &self.request, input)
    }

    fn work(&self) -> (Profile, Summaries) {
        let (mut sum, mut summaries) = (Profile::default(), Summaries::new());
        while let Some(&(index, source)) =
            self.sources.get(self.next.fetch_add(1, Ordering::Relaxed))
        {
            let summary = self.read(source).and_then(|mut profile| {
                let (notes, unit) =
                    (mem::take(&mut profile.notes), mem::take(&mut profile.stacks.columns[0].unit));
                let total = profile.stacks.total();
                let has_two_counts =
                    profile.stacks.other_metrics().any(|it| it.0 == Metric::BEFORE.name);
                sum.merge(profile).map(|()| Summary { notes, unit, total, has_two_counts })
            });
            if summary.as_ref().is_err_and(|error| !source.may_skip(error)) {
                self.next.store(self.sources.len(), Ordering::Relaxed);
            }
            summaries.insert(index, summary);
        }
        (sum, summaries)
    }

    /// Adds each thread's sum to `sums`.
    fn run(&self, threads: usize, sums: &mut Vec<Profile>, summaries: &mut Summaries) {
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || self.work()).ok();
            let workers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let others = workers.into_iter().map(crate::engine::threads::join);
            for (sum, more) in [self.work()].into_iter().chain(others) {
                sums.push(sum);
                summaries.extend(more);
            }
        });
    }
}

/// The byproducts in directories get a second round, if the first finds no other profile.
fn read_each(folder: &Folder, sources: &Sources) -> (Vec<Profile>, Summaries) {
    let nthreads = folder.request.nthreads;
    let size = |bytes| bytes + sources.list.len() as u64 * BYTES_PER_FILE;
    let is_large = || sources.size().is_none_or(|bytes| size(bytes) > SMALL_BYTES);
    // Two readers must not share standard input.
    let can_share = || sources.paths().filter(Option::is_none).count() < 2 && is_large();
    let (mut sums, mut summaries) = (Vec::new(), Summaries::new());
    for skips_byproducts in [true, false] {
        let is_unread =
            |(index, _): &(usize, &Source)| !matches!(summaries.get(index), Some(Ok(_)));
        let sources_left = Vec::from_iter(sources.list.iter().enumerate().filter(is_unread));
        let count @ 1.. = sources_left.len() else { break };
        let threads = if count > 1 && can_share() { nthreads.clamp(1, count) } else { 1 };
        let request = Request { nthreads: nthreads / threads, ..folder.request.clone() };
        Round { folder, sources: sources_left, next: 0.into(), request, skips_byproducts }.run(
            threads,
            &mut sums,
            &mut summaries,
        );
        if summaries.iter().any(|(&index, summary)| match summary {
            Ok(summary) => !registry::is_one_with(&summary.notes.formats, Property::IsByproduct),
            Err(error) => !sources.list[index].may_skip(error),
        }) {
            break;
        }
    }
    (sums, summaries)
}

impl Folder {
    /// Reads and sums several inputs, each detected on its own. Their units must agree.
    pub fn read_all(&self, sources: &Sources) -> Result<Profile> {
        let (sums, summaries) = read_each(self, sources);
        let (mut notes, mut unit, mut total) = (Notes::default(), Unit::Unknown, 0u64);
        let (mut summaries, mut first_result, mut has_raw) = (summaries.into_iter(), None, false);
        let mut first_with_two_counts = None;
        sources.read_or_skip_each(&mut notes, |source, notes| {
            // Inputs go unread only after one that failed, and this loop ends there.
            let Some((_, summary)) = summaries.next() else { return Ok(()) };
            let summary = summary?;
            log::info!(
                "{}: reading as {}",
                source.name().escape_debug(),
                summary.notes.formats.concat()
            );
            if !registry::is_one_with(&summary.notes.formats, Property::IsOurOutput) {
                has_raw |= source.is_in_directory;
            } else if source.is_in_directory {
                first_result.get_or_insert_with(|| source.name());
            }
            if summary.has_two_counts {
                first_with_two_counts.get_or_insert_with(|| source.name());
            }
            notes.merge(summary.notes);
            total = total.checked_add(summary.total).ok_or(Limit::Sum)?;
            unit.agree_with(summary.unit)
        })?;
        let mut sums = sums.into_iter();
        let mut sum = sums.next().unwrap_or_default();
        sums.try_for_each(|part| sum.merge(part))?;
        if let Some(file) = first_result.filter(|_| has_raw) {
            let message = "folded text is summed with raw profiles, which count twice if it was made from them; --include picks the files to read";
            notes.warn_of_file(WarningKind::Structure, &file, message);
        }
        if let Some(file) = first_with_two_counts
            .filter(|_| sum.stacks.other_metrics().all(|it| it.0 != Metric::BEFORE.name))
        {
            let message =
                "other inputs have only one count on a line, so the first counts are left out";
            notes.warn_of_file(WarningKind::MissingWeight, &file, message);
        }
        notes.warn_if_incomparable(&notes.clone());
        if self.request.refuse_empty {
            empty::refuse(&notes)?;
        }
        (sum.notes, sum.stacks.columns[0].unit) = (notes, unit);
        Ok(sum)
    }
}
