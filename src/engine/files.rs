//! Several inputs side by side.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, thread};

use crate::diagnostics::{Limit, Notes, Result, Unit, WarningKind};
use crate::engine::{Format, Trait};
use crate::input::{Source, Sources};
use crate::model::{Metric, Profile};

/// Less than this, in all, is not worth a thread.
const SMALL_BYTES: u64 = 1 << 20;
/// What it costs to open and detect a file, as bytes of parsing.
const BYTES_PER_FILE: u64 = 16 << 10;

/// What must be checked and reported in the order of the inputs, whoever read them.
struct Receipt {
    notes: Notes,
    unit: Unit,
    total: u64,
    has_two_counts: bool,
}

/// By the input's place.
type Receipts = BTreeMap<usize, Result<Receipt>>;

struct Job<'a> {
    format: &'a dyn Format,
    /// Each with its place among all inputs.
    sources: Vec<(usize, &'a Source)>,
    next: AtomicUsize,
    threads_per_input: usize,
    skips_byproducts: bool,
}

impl Job<'_> {
    fn work(&self) -> (Profile, Receipts) {
        let (mut sum, mut receipts) = (Profile::default(), Receipts::new());
        while let Some(&(index, source)) =
            self.sources.get(self.next.fetch_add(1, Ordering::Relaxed))
        {
            let receipt = source.open().and_then(|mut input| {
                input.most_threads = self.threads_per_input;
                input.is_skipped_if_byproduct = self.skips_byproducts && source.is_in_directory;
                let mut profile = self.format.read(input)?;
                let (notes, unit) =
                    (mem::take(&mut profile.notes), mem::take(&mut profile.stacks.unit));
                let total = profile.stacks.total();
                let has_two_counts =
                    profile.stacks.other_metrics().any(|it| it.0 == Metric::BEFORE.name);
                sum.merge(profile).map(|()| Receipt { notes, unit, total, has_two_counts })
            });
            if receipt.as_ref().is_err_and(|error| !source.may_skip(error)) {
                self.next.store(self.sources.len(), Ordering::Relaxed);
            }
            receipts.insert(index, receipt);
        }
        (sum, receipts)
    }

    /// Adds each thread's sum to `sums`.
    fn run(&self, threads: usize, sums: &mut Vec<Profile>, receipts: &mut Receipts) {
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, || self.work()).ok();
            let workers: Vec<_> = (1..threads).filter_map(spawn).collect();
            let others = workers.into_iter().map(super::threads::join);
            for (sum, more) in [self.work()].into_iter().chain(others) {
                sums.push(sum);
                receipts.extend(more);
            }
        });
    }
}

/// Whether the formats that an input was read as are one with a trait.
type HasTrait = fn(&[&str], Trait) -> bool;

/// The byproducts in directories get a second round, if the first finds no other profile.
fn read_each(
    format: &dyn Format,
    sources: &Sources,
    nthreads: usize,
    has: HasTrait,
) -> (Vec<Profile>, Receipts) {
    let size = |bytes| bytes + sources.list.len() as u64 * BYTES_PER_FILE;
    let is_large = || sources.size().is_none_or(|bytes| size(bytes) > SMALL_BYTES);
    // Two readers must not share standard input.
    let can_share = || sources.paths().filter(Option::is_none).count() < 2 && is_large();
    let (mut sums, mut receipts) = (Vec::new(), Receipts::new());
    for skips_byproducts in [true, false] {
        let is_unread = |(index, _): &(usize, &Source)| !matches!(receipts.get(index), Some(Ok(_)));
        let sources_left = Vec::from_iter(sources.list.iter().enumerate().filter(is_unread));
        let count = sources_left.len();
        let threads = if count > 1 && can_share() { nthreads.clamp(1, count) } else { 1 };
        let threads_per_input = if threads == 1 { usize::MAX } else { nthreads / threads };
        Job { format, sources: sources_left, next: 0.into(), threads_per_input, skips_byproducts }
            .run(threads, &mut sums, &mut receipts);
        if receipts.iter().any(|(&index, receipt)| match receipt {
            Ok(receipt) => !has(&receipt.notes.formats, Trait::IsByproduct),
            Err(error) => !sources.list[index].may_skip(error),
        }) {
            break;
        }
    }
    (sums, receipts)
}

pub(crate) fn read_sources(
    format: &dyn Format,
    sources: &Sources,
    nthreads: usize,
    has: HasTrait,
) -> Result<Profile> {
    let (sums, receipts) = read_each(format, sources, nthreads, has);
    let (mut notes, mut unit, mut total) = (Notes::default(), Unit::Unknown, 0u64);
    let (mut receipts, mut first_result, mut has_raw) = (receipts.into_iter(), None, false);
    let mut first_with_two_counts = None;
    sources.read_or_skip_each(&mut notes, |source, notes| {
        // Inputs go unread only after one that failed, and this loop ends there.
        let Some((_, receipt)) = receipts.next() else { return Ok(()) };
        let receipt = receipt?;
        log::info!(
            "{}: reading as {}",
            source.name().escape_debug(),
            receipt.notes.formats.concat()
        );
        if !has(&receipt.notes.formats, Trait::IsOurOutput) {
            has_raw |= source.is_in_directory;
        } else if source.is_in_directory {
            first_result.get_or_insert_with(|| source.name());
        }
        if receipt.has_two_counts {
            first_with_two_counts.get_or_insert_with(|| source.name());
        }
        notes.merge(receipt.notes);
        total = total.checked_add(receipt.total).ok_or(Limit::Sum)?;
        unit.agree_with(receipt.unit)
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
    (sum.notes, sum.stacks.unit) = (notes, unit);
    Ok(sum)
}
