//! What a reader has to say besides the stacks: warnings and counts.

use std::fmt;

use super::account::Books;
use super::passed_over::PassedOver;
use super::worth::Worth;
use crate::diagnostics::quote::{self, Escaped};

/// Warnings of one kind that are kept whole. The rest are counted.
const KEPT_PER_KIND: usize = 10;

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// The input ends too early, or may.
    Cut,
    /// Bytes that are not text.
    Encoding,
    /// A weight that cannot be read.
    BadWeight,
    /// A line or record that cannot be read.
    BadRecord,
    /// Nesting or syntax that is wrong, and was read as well as it could be.
    Structure,
    /// Weight that the profiler measured is not in the output.
    MissingWeight,
    /// The profile has no weight at all.
    NoWeight,
    /// A file in a directory is not a profile.
    SkippedFile,
    /// Weights were summed or compared that do not stand for the same amounts.
    Incomparable,
    /// Code in a recording could not be named, or its names are in doubt.
    Symbols,
}

impl WarningKind {
    fn subject(self) -> &'static str {
        match self {
            Self::Cut => "cut input",
            Self::Encoding => "bytes that are not text",
            Self::BadWeight => "unreadable weights",
            Self::BadRecord => "unreadable records",
            Self::Structure => "faulty structure",
            Self::MissingWeight => "missing weight",
            Self::NoWeight => "profiles without weight",
            Self::SkippedFile => "skipped files",
            Self::Incomparable => "weights that cannot be compared",
            Self::Symbols => "missing symbols",
        }
    }
}

/// Something wrong with an input that was read all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// The input's name, if it has one.
    pub file: Option<String>,
    /// The line, counted from 1; `None` if it concerns the whole input.
    pub line: Option<u64>,
    /// The cause, in words.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        quote::write_place(f, self.file.as_deref(), self.line)?;
        write!(f, "warning: {}", Escaped(&self.message))
    }
}

/// The warnings and counts of one or more inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notes {
    /// The formats that were read, each once.
    pub formats: Vec<&'static str>,
    /// The metrics that were folded, each once.
    pub metrics: Vec<String>,
    /// Bytes read, after decompression.
    pub bytes_read: u64,
    /// Rows, samples or calls that were used.
    pub records_read: u64,
    /// Records that were damaged, and whose weight is left out.
    pub records_skipped: u64,
    /// Idle weight: `sample`'s waiting threads, kept or not, and the empty stacks of speedscope and py-spy.
    pub weight_idle: u64,
    /// Weight that filters removed.
    pub weight_filtered: u64,
    /// Some format looked for idle weight, even if it found none.
    pub(crate) seeks_idle: bool,
    pub(crate) worth: Option<Worth>,
    pub(super) books: Books,
    pub(super) passed_over: PassedOver,
    metrics_with_weight: Vec<String>,
    warnings: Vec<Warning>,
    counts: Vec<(WarningKind, u64)>,
}

impl Notes {
    /// Records a warning. `message` is formatted only for the first ten of a kind.
    #[cold]
    pub fn warn(
        &mut self,
        kind: WarningKind,
        line: impl Into<Option<u64>>,
        message: impl fmt::Display,
    ) {
        if self.count_more(kind, 1) <= KEPT_PER_KIND as u64 {
            let message = message.to_string();
            self.warnings.push(Warning { kind, file: None, line: line.into(), message });
        }
    }

    /// Counts a record as skipped, and warns of it.
    #[cold]
    pub fn skip(
        &mut self,
        kind: WarningKind,
        line: impl Into<Option<u64>>,
        message: impl fmt::Display,
    ) {
        self.records_skipped += 1;
        self.warn(kind, line, message);
    }

    /// The first ten warnings of each kind, by input and line.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The number of warnings, including those that were only counted.
    pub fn warning_count(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    /// Whether [`weight_idle`](Self::weight_idle) was measured, and so means something even at 0.
    pub fn has_measured_idle(&self) -> bool {
        self.seeks_idle || self.weight_idle > 0
    }

    /// Sends the warnings to the `log` crate, then the counts of the rest and of skipped records.
    pub fn log(&self) {
        for warning in &self.warnings {
            log::warn!("{warning}");
        }
        for &(kind, count) in &self.counts {
            if let more @ 1.. = count.saturating_sub(KEPT_PER_KIND as u64) {
                log::warn!("warning: {more} more about {} ({count} in all)", kind.subject());
            }
        }
        if self.records_skipped > 0 {
            let all = self.records_read + self.records_skipped;
            log::warn!("warning: skipped {} of {all} records", self.records_skipped);
        }
    }

    /// Adds the notes of a later input.
    pub fn merge(&mut self, mut later: Notes) {
        self.warnings.append(&mut later.warnings);
        self.merge_counts(later);
    }

    /// Warns, in these notes, if their weights are shares or ticks that are worth more or less
    /// than those of `other`, with which they are to be compared.
    pub fn warn_if_incomparable(&mut self, other: &Notes) {
        let both = self.worth.zip(other.worth).map(|(ours, theirs)| ours.with(theirs));
        if let Some(worth) =
            both.filter(|worth| worth.differs() && !self.has(WarningKind::Incomparable))
        {
            self.warn(WarningKind::Incomparable, None, worth);
        }
    }

    /// Drops what was stated in the unit of a metric that is no longer the main one.
    pub(crate) fn forget_amounts(&mut self, kept: u64) {
        self.restart_books(kept);
        self.worth = None;
        self.warnings.retain(|warning| warning.kind != WarningKind::Incomparable);
        self.counts.retain(|&(kind, _)| kind != WarningKind::Incomparable);
    }

    /// Takes note that a metric which is not being folded has weight.
    #[cold]
    pub(crate) fn saw_weight_in(&mut self, metric: &str) {
        if self.metrics_with_weight.len() < KEPT_PER_KIND
            && !self.metrics_with_weight.iter().any(|it| it == metric)
        {
            self.metrics_with_weight.push(metric.to_owned());
        }
    }

    /// Warns if the whole input held no weight, and names the metrics that have some.
    pub(crate) fn warn_if_weightless(&mut self, total: u64) {
        let mut others = std::mem::take(&mut self.metrics_with_weight);
        others.retain(|other| !self.metrics.contains(other));
        others.sort();
        if total > 0 || self.has(WarningKind::NoWeight) {
            return;
        }
        let message = match (&others[..], self.weight_filtered) {
            (_, 1..) => "the profile holds no weight in that time range".into(),
            ([], _) => "the profile holds no weight".into(),
            _ => format!(
                "the profile holds no weight in {}; --metric picks one that has some: {}",
                quote::list(&self.metrics),
                quote::list(others)
            ),
        };
        self.warn(WarningKind::NoWeight, None, message);
    }

    /// For notes on a part of an input that follows `lines` others.
    pub(crate) fn shift_lines(&mut self, lines: u64) {
        self.warnings.iter_mut().filter_map(|it| it.line.as_mut()).for_each(|line| *line += lines);
        self.shift_findings(lines);
    }

    /// Adds the notes of another part of the same input, as if one reader had read both.
    pub(crate) fn interleave(&mut self, mut other: Notes) {
        self.warnings.append(&mut other.warnings);
        self.warnings.sort_by_key(|warning| (warning.line.unwrap_or(u64::MAX), warning.kind));
        self.merge_counts(other);
    }

    pub(crate) fn has(&self, kind: WarningKind) -> bool {
        self.counts.iter().any(|&(seen, _)| seen == kind)
    }

    /// Warns of a whole file, in notes that may cover several.
    pub(crate) fn warn_of_file(
        &mut self,
        kind: WarningKind,
        file: &str,
        message: impl fmt::Display,
    ) {
        let mut about_file = Notes::default();
        about_file.warn(kind, None, message);
        about_file.set_file(file);
        self.merge(about_file);
    }

    pub(crate) fn set_file(&mut self, file: &str) {
        for warning in &mut self.warnings {
            warning.file.get_or_insert_with(|| file.to_owned());
        }
    }

    fn merge_counts(&mut self, other: Notes) {
        extend_distinct(&mut self.formats, other.formats);
        extend_distinct(&mut self.metrics, other.metrics);
        self.worth = self.worth.into_iter().chain(other.worth).reduce(Worth::with);
        self.books.merge(other.books);
        self.passed_over.merge(other.passed_over);
        extend_distinct(&mut self.metrics_with_weight, other.metrics_with_weight);
        self.seeks_idle |= other.seeks_idle;
        self.bytes_read += other.bytes_read;
        self.records_read += other.records_read;
        self.records_skipped += other.records_skipped;
        self.weight_idle = self.weight_idle.saturating_add(other.weight_idle);
        self.weight_filtered = self.weight_filtered.saturating_add(other.weight_filtered);
        for (kind, count) in other.counts {
            self.count_more(kind, count);
        }
        let mut seen = Vec::new();
        self.warnings.retain(|warning| {
            seen.push(warning.kind);
            seen.iter().filter(|&&kind| kind == warning.kind).count() <= KEPT_PER_KIND
        });
    }

    /// Counts more warnings of a kind, and returns how many there now are.
    fn count_more(&mut self, kind: WarningKind, more: u64) -> u64 {
        let at = self.counts.binary_search_by_key(&kind, |&(kind, _)| kind).unwrap_or_else(|at| {
            self.counts.insert(at, (kind, 0));
            at
        });
        self.counts[at].1 += more;
        self.counts[at].1
    }
}

fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
