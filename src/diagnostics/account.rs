//! The books: where all the weight that was read went.
//!
//! A parser books a weight when it reads it, and books every way in which it then fails to keep it.
//! So a weight that is dropped or invented in private leaves the books out of balance.

use std::fmt;

use super::notes::{Notes, WarningKind};
use super::quote::Excerpt;
use super::unit::Unit;

/// Fractions of a unit are booked in millionths.
pub(crate) const MILLIONTHS: u64 = 1_000_000;
/// Rounding of our own may change a total by this much without a warning.
const ROUNDING_PERCENT: u128 = 1;

/// Where the weight of the main metric went. With `kept` as the total of the stacks,
/// `read = kept + skipped + idle + filtered + adjusted`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// What the input's readable records state.
    pub read: i128,
    /// In records that were damaged or repeated, and in stacks whose sum is negative.
    pub skipped: i128,
    /// Idle weight that is left out.
    pub idle: i128,
    /// Left out by a filter or a time range.
    pub filtered: i128,
    /// Lost to rounding, or in fitting callees to their caller. It is negative if weight was added.
    pub adjusted: i128,
}

/// Callees that hold more than their caller, by more than the producer's rounding explains.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Misfit {
    places: u64,
    adjusted: i128,
    /// The line and the caller of the first.
    first: (Option<u64>, String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Books {
    account: Account,
    /// Fractions that were cut off, which count as read and as adjusted.
    cut_millionths: u128,
    misfit: Option<Misfit>,
}

impl Books {
    pub fn merge(&mut self, other: Books) {
        let (ours, theirs) = (&mut self.account, other.account);
        ours.read += theirs.read;
        ours.skipped += theirs.skipped;
        ours.idle += theirs.idle;
        ours.filtered += theirs.filtered;
        ours.adjusted += theirs.adjusted;
        self.cut_millionths += other.cut_millionths;
        other.misfit.into_iter().for_each(|misfit| self.add_misfit(misfit));
    }

    fn add_misfit(&mut self, mut misfit: Misfit) {
        if let Some(earlier) = self.misfit.take() {
            misfit.places += earlier.places;
            misfit.adjusted += earlier.adjusted;
            misfit.first = misfit.first.min(earlier.first);
        }
        self.misfit = Some(misfit);
    }
}

impl Notes {
    /// Where the weight that was read went.
    pub fn account(&self) -> Account {
        let (account, cut) =
            (self.books.account, (self.books.cut_millionths / u128::from(MILLIONTHS)) as i128);
        Account { read: account.read + cut, adjusted: account.adjusted + cut, ..account }
    }

    #[inline(always)]
    pub(crate) fn book_read(&mut self, weight: impl Into<i128>) {
        self.books.account.read += weight.into();
    }

    /// For weight that has been booked as read. The caller warns, since it knows the line and the cause.
    pub(crate) fn book_skipped(&mut self, weight: impl Into<i128>) {
        self.books.account.skipped += weight.into();
    }

    pub(crate) fn book_idle(&mut self, weight: u64, is_kept: bool) {
        self.weight_idle = self.weight_idle.saturating_add(weight);
        self.books.account.idle += if is_kept { 0 } else { weight.into() };
    }

    pub(crate) fn book_filtered(&mut self, weight: u64) {
        self.weight_filtered = self.weight_filtered.saturating_add(weight);
        self.books.account.filtered += i128::from(weight);
    }

    /// For a change that the metric's definition, or another entry, accounts for.
    pub(crate) fn book_adjusted(&mut self, lost: i128) {
        self.books.account.adjusted += lost;
    }

    pub(crate) fn book_cut_fraction(&mut self, millionths: u64) {
        self.books.cut_millionths += u128::from(millionths);
    }

    /// For callees that hold more than their caller. `lost` is negative if the caller was raised
    /// to fit them, and `explained` is as much as the producer's rounding could cause.
    #[cold]
    pub(crate) fn book_misfit(
        &mut self,
        lost: i128,
        explained: u64,
        line: Option<u64>,
        caller: &[u8],
    ) {
        self.book_adjusted(lost);
        if lost.unsigned_abs() > explained.into() {
            let first = (line, Excerpt(caller).to_string());
            self.books.add_misfit(Misfit { places: 1, adjusted: lost, first });
        }
    }

    /// Takes back what was booked as read in a finer unit, for `book_rounding`.
    pub(crate) fn take_read(&mut self) -> u128 {
        std::mem::take(&mut self.books.account.read).unsigned_abs()
    }

    /// Books `exact / per_unit` as read, of which rounding each stack kept `kept`.
    pub(crate) fn book_rounding(
        &mut self,
        exact: u128,
        per_unit: u64,
        kept: u64,
        unit: impl fmt::Display,
        remedy: &str,
    ) {
        let per_unit = u128::from(per_unit);
        let read = ((exact + per_unit / 2) / per_unit) as i128;
        self.book_read(read);
        self.book_adjusted(read - i128::from(kept));
        let kept_exactly = u128::from(kept) * per_unit;
        if kept_exactly.abs_diff(exact) * 100 > exact * ROUNDING_PERCENT {
            let verb = if kept_exactly < exact { "keep only" } else { "make" };
            let (exact, decimals) =
                (exact as f64 / per_unit as f64, if per_unit > 1 { 3 } else { 0 });
            self.warn(
                WarningKind::MissingWeight,
                None,
                format_args!("whole {unit} {verb} {kept} of {exact:.decimals$}{remedy}"),
            );
        }
    }

    /// Starts the books again, for a profile that has `kept` and of which no more is known.
    pub(crate) fn restart_books(&mut self, kept: u64) {
        (self.books, self.weight_idle, self.weight_filtered) = Default::default();
        self.book_read(kept);
    }

    /// Ends one input's books, and warns of what rounding does not explain.
    pub(crate) fn close_books(&mut self, kept: u64, unit: &Unit) {
        // A format of the user's own keeps no books.
        if self.books == Books::default() {
            self.book_read(kept);
        }
        if let Some(Misfit { places, adjusted, first: (line, caller) }) = self.books.misfit.take() {
            let others = if places > 1 {
                format!(" and {} other callers", places - 1)
            } else {
                String::new()
            };
            let outcome = if adjusted < 0 { "added" } else { "left out" };
            let message = format_args!(
                "{caller}{others}: the callees hold more than the caller, beyond what rounding explains; {outcome} {} {unit}",
                adjusted.unsigned_abs(),
            );
            self.warn(WarningKind::MissingWeight, line, message);
        }
    }
}
