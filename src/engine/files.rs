//! Several inputs side by side.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, thread};

use crate::diagnostics::{Limit, Notes, Result, Unit, WarningKind};
use crate::engine::Format;
use crate::input::Sources;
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

type Receipts = Vec<(usize, Result<Receipt>)>;

struct Job<'a> {
    format: &'a dyn Format,
    sources: &'a Sources,
    next: AtomicUsize,
    threads_per_input: usize,
}

impl Job<'_> {
    fn work(&self) -> (Profile, Receipts) {
        let (mut sum, mut receipts) = (Profile::default(), Vec::new());
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            let Some(source) = self.sources.list.get(index) else { return (sum, receipts) };
            let receipt = source.open().and_then(|mut input| {
                input.most_threads = self.threads_per_input;
                let mut profile = self.format.read(input)?;
                let (notes, unit) =
                    (mem::take(&mut profile.notes), mem::take(&mut profile.stacks.unit));
                let total = profile.stacks.total();
                let has_two_counts =
                    profile.stacks.other_metrics().any(|it| it.0 == Metric::BEFORE.name);
                sum.merge(profile).map(|()| Receipt { notes, unit, total, has_two_counts })
            });
            if receipt.as_ref().is_err_and(|error| !source.may_skip(error)) {
                self.next.store(self.sources.list.len(), Ordering::Relaxed);
            }
            receipts.push((index, receipt));
        }
    }
}

/// `is_result` tells a format that an earlier run may have written beside its own input.
pub(crate) fn read_sources(
    format: &dyn Format,
    sources: &Sources,
    nthreads: usize,
    is_result: impl Fn(&[&str]) -> bool,
) -> Result<Profile> {
    let count = sources.list.len();
    let is_large =
        || sources.size().is_none_or(|size| size + count as u64 * BYTES_PER_FILE > SMALL_BYTES);
    // Two readers must not share standard input.
    let can_share = count > 1 && sources.paths().filter(Option::is_none).count() < 2 && is_large();
    let threads = if can_share { nthreads.clamp(1, count) } else { 1 };
    let threads_per_input = if threads == 1 { usize::MAX } else { nthreads / threads };
    let job = Job { format, sources, next: 0.into(), threads_per_input };

    let (mut sum, mut receipts, parts) = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, || job.work()).ok();
        let workers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let (sum, receipts) = job.work();
        (sum, receipts, workers.into_iter().map(super::threads::join).collect::<Vec<_>>())
    });
    let (parts, more_receipts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    receipts.extend(more_receipts.into_iter().flatten());
    receipts.sort_by_key(|&(index, _)| index);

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
        if !is_result(&receipt.notes.formats) {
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
    parts.into_iter().try_for_each(|part| sum.merge(part))?;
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
