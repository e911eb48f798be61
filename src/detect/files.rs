//! Several inputs side by side.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, thread};

use super::guess::{Folder, read_detected};
use super::{empty, registry};
use crate::diagnostics::{Error, ErrorKind, Notes, Result, WarningKind};
use crate::engine::{Property, Request};
use crate::input::{Source, Sources};
use crate::model::{Amount, Profile, check_counts_per_line};

/// Less than this, in all, is not worth a thread.
const SMALL_BYTES: u64 = 1 << 20;
/// What it costs to open and detect a file, as bytes of parsing.
const BYTES_PER_FILE: u64 = 16 << 10;

/// What must be checked and reported in the order of the inputs, whoever read them.
struct Summary {
    notes: Notes,
    amount: Amount,
    /// Unless it has no stack.
    has_two_counts: Option<bool>,
    why_empty: Option<String>,
    /// What came of adding it to its thread's sum, which depends on what else that thread read.
    added: Result<()>,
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
            let summary = self.read(source).map(|mut profile| Summary {
                notes: mem::take(&mut profile.notes),
                amount: profile.stacks.amount(0),
                has_two_counts: profile
                    .stacks
                    .has_paths()
                    .then(|| profile.stacks.before_column().is_some()),
                why_empty: profile.why_empty.take(),
                added: sum.merge(profile),
            });
            if summary.as_ref().map_or_else(|error| !source.may_skip(error), |it| it.added.is_err())
            {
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
        let request = Request {
            nthreads: nthreads / threads,
            is_part_of_sum: true,
            ..folder.request.clone()
        };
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
    /// Reads and sums several inputs, each detected on its own. Their weights must be
    /// [alike](crate::Occurrences::merge).
    pub fn read_all(&self, sources: &Sources) -> Result<Profile> {
        let (sums, summaries) = read_each(self, sources);
        let (mut notes, mut amount) = (Notes::default(), Amount::default());
        let (mut summaries, mut first_result, mut has_raw) = (summaries.into_iter(), None, false);
        let (mut has_two_counts, mut refusal_if_empty) = (None, None);
        sources.read_or_skip_each(&mut notes, |source, notes| {
            // Inputs go unread only after one that failed, and this loop ends there.
            let Some((_, summary)) = summaries.next() else { return Ok(()) };
            let mut summary = summary?;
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
            if let Some(theirs) = summary.has_two_counts {
                check_counts_per_line([*has_two_counts.get_or_insert(theirs), theirs])?;
            }
            if let Some(cause) = summary.why_empty {
                refusal_if_empty.get_or_insert_with(|| {
                    Error::from(ErrorKind::NoWeight(cause)).in_file(source.name())
                });
            }
            let sum = amount.plus(&summary.amount)?;
            notes.convert(&amount.metric.unit, &sum.metric.unit);
            summary.notes.convert(&summary.amount.metric.unit, &sum.metric.unit);
            notes.merge(summary.notes);
            amount = sum;
            summary.added
        })?;
        refusal_if_empty.filter(|_| amount.total == 0).map_or(Ok(()), Err)?;
        let mut sums = sums.into_iter();
        let mut sum = sums.next().unwrap_or_default();
        sums.try_for_each(|part| sum.merge(part))?;
        if let Some(file) = first_result.filter(|_| has_raw) {
            let message = "folded text is summed with raw profiles, which count twice if it was made from them; --include picks the files to read";
            notes.warn_of_file(WarningKind::Structure, &file, message);
        }

        if self.request.refuse_empty {
            empty::refuse(&notes)?;
        }
        (sum.notes, sum.stacks.columns[0].name) = (notes, amount.metric.name);
        Ok(sum)
    }
}
