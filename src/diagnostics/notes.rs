//! What a reader has to say besides the stacks: warnings and counts.

use std::fmt;

use super::account::Account;
use super::error::{Error, Result};
use super::passed_over::{Judge, PassedOver};
use super::unit::Unit;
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
    /// How many inputs were summed.
    pub inputs_read: u64,
    /// Bytes read, after decompression.
    pub bytes_read: u64,
    /// Rows, samples or calls that were used.
    pub records_read: u64,
    /// Records that were damaged, and whose weight is left out.
    pub records_skipped: u64,
    /// The weight of waiting threads, whether it was kept or not.
    pub weight_idle: u64,
    /// Weight that filters removed.
    pub weight_filtered: u64,
    /// Some format looked for idle weight, even if it found none.
    pub(crate) seeks_idle: bool,

    pub(crate) account: Account,
    passed_over: PassedOver,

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

    /// The first warning after which the total cannot be trusted.
    pub(crate) fn first_loss(&self) -> Option<&Warning> {
        use WarningKind::{BadRecord, BadWeight, Cut, MissingWeight};
        self.warnings
            .iter()
            .find(|it| matches!(it.kind, Cut | BadWeight | BadRecord | MissingWeight))
    }

    /// The number of warnings, including those that were only counted.
    pub fn warning_count(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    /// Where the weight that was read went.
    pub fn account(&self) -> Account {
        self.account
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

    /// States the amounts of weight in another unit.
    pub(crate) fn convert(&mut self, from: &Unit, to: &Unit) {
        if from.base().0 != to.base().0 {
            return;
        }
        self.account.convert(|amount| from.convert(amount, to));
        for weight in [&mut self.weight_idle, &mut self.weight_filtered] {
            *weight = from.convert((*weight).into(), to).try_into().unwrap_or(u64::MAX);
        }
    }

    /// For weight that was kept, and that a filter then removed.
    pub(crate) fn count_filtered(&mut self, weight: u64) {
        self.weight_filtered = self.weight_filtered.saturating_add(weight);
        self.account.filtered += i128::from(weight);
    }

    /// Warns if rounding each stack made `kept` of `exact / per_unit`, and that is over 1% off.
    pub(crate) fn warn_of_rounding(
        &mut self,
        exact: u128,
        per_unit: u64,
        kept: u64,
        unit: impl fmt::Display,
        remedy: &str,
    ) {
        let kept_exactly = u128::from(kept) * u128::from(per_unit);
        if kept_exactly.abs_diff(exact) * 100 > exact {
            let verb = if kept_exactly < exact { "keep only" } else { "make" };
            let (exact, decimals) =
                (exact as f64 / per_unit as f64, if per_unit > 1 { 3 } else { 0 });
            let message = format_args!("whole {unit} {verb} {kept} of {exact:.decimals$}{remedy}");
            self.warn(WarningKind::MissingWeight, None, message);
        }
    }

    /// Has `judge` look for other profiles in the text that a reader of `own_format` passes over.
    pub(crate) fn judge_chatter_with(&mut self, judge: Judge, own_format: &'static str) {
        self.passed_over = PassedOver::judged_by(judge, own_format);
    }

    /// Takes a line, or the start of one, that the reader makes nothing of.
    pub(crate) fn pass_over(&mut self, text: &[u8], line: u64) {
        self.passed_over.add(text, line);
    }

    /// Says that the profile has ended, so that another of its own format is a second one too.
    pub(crate) fn end_profile(&mut self) {
        self.passed_over.forget_own_format();
    }

    /// Refuses an input in which a second profile was passed over.
    pub(crate) fn check_passed_over(&mut self) -> Result<()> {
        let found = std::mem::take(&mut self.passed_over).finish();
        found.map_or(Ok(()), |(line, format)| Err(Error::second_profile(format, line)))
    }

    /// Empty notes for another part of the same input.
    pub(crate) fn fork(&self) -> Self {
        Self { passed_over: self.passed_over.fork(), ..Self::default() }
    }

    /// For notes on a part of an input that follows `lines` others.
    pub(crate) fn shift_lines(&mut self, lines: u64) {
        self.warnings.iter_mut().filter_map(|it| it.line.as_mut()).for_each(|line| *line += lines);
        self.passed_over.shift_lines(lines);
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

        self.account.merge(other.account);
        self.passed_over.merge(other.passed_over);

        self.seeks_idle |= other.seeks_idle;
        self.inputs_read += other.inputs_read;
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

impl AsMut<Notes> for Notes {
    fn as_mut(&mut self) -> &mut Notes {
        self
    }
}

fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, more: Vec<T>) {
    for item in more {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
