//! Several inputs side by side.

use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::guess::{Folder, read_detected};
use super::{empty, workers};
use crate::diagnostics::{Error, ErrorKind, Notes, Result};
use crate::engine::Request;
use crate::input::Sources;
use crate::model::{Amount, Profile, check_counts_per_line};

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

/// Returns each thread's sum, and what is known of each input.
fn read_each(folder: &Folder, sources: &Sources) -> (Vec<Profile>, Summaries) {
    let nthreads = folder.request.nthreads;
    // Two readers must not share standard input.
    let most = if sources.paths().filter(Option::is_none).count() < 2 { nthreads } else { 1 };
    let threads = workers::count(most, sources.list.len(), || sources.size());
    let request =
        Request { nthreads: nthreads / threads, is_part_of_sum: true, ..folder.request.clone() };
    let next = AtomicUsize::new(0);
    let work = || {
        let (mut sum, mut summaries) = (Profile::default(), Summaries::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(source) = sources.list.get(index) else { return (sum, summaries) };
            let read = folder
                .open(source)
                .and_then(|(format, input)| read_detected(format, &request, input));
            let summary = read.map(|mut profile| Summary {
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
                next.store(sources.list.len(), Ordering::Relaxed);
            }
            summaries.insert(index, summary);
        }
    };
    let (sums, summaries): (_, Vec<_>) = workers::run(threads, work).into_iter().unzip();
    (sums, summaries.into_iter().flatten().collect())
}

impl Folder {
    /// Reads and sums several inputs, each detected on its own. Their weights must be
    /// [alike](crate::Occurrences::merge).
    ///
    /// A directory gives one measurement. Earlier results and backups in it are left out, and it is
    /// refused if profiles of several formats remain. A format in the options picks its files.
    pub fn read_all(&self, sources: &Sources) -> Result<Profile> {
        let sources = &self.choose(sources, &|_| true)?;
        let (sums, summaries) = read_each(self, sources);
        let (mut notes, mut amount) = (Notes::default(), Amount::default());
        let mut summaries = summaries.into_iter();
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
        if self.request.refuse_empty {
            empty::refuse(&notes)?;
        }
        (sum.notes, sum.stacks.columns[0].name) = (notes, amount.metric.name);
        Ok(sum)
    }
}
