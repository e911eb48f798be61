//! What happens to a weight that cannot be read.

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Limit, Notes, Result, WarningKind};
use crate::scan::number::{BadNumber, Parsed, has_lost_digits};

/// Counts the record, and books its weight as read. Junk is skipped with a warning, and a number past the limit is an error.
#[inline]
pub(crate) fn weight_or_skip(
    parsed: Parsed,
    cell: &[u8],
    line: u64,
    notes: &mut Notes,
) -> Result<Option<u64>> {
    match parsed {
        Ok(weight) => {
            notes.records_read += 1;
            notes.book_read(weight);
            Ok(Some(weight))
        }
        Err(BadNumber::TooLarge) => Err(Limit::Sum.into()),
        Err(BadNumber::Junk) => {
            let message = format_args!("skipped a weight: {}", Unreadable(cell));
            notes.skip(WarningKind::BadWeight, line, message);
            Ok(None)
        }
    }
}

/// Skips a row because of one of its cells.
#[cold]
pub(crate) fn skip_row(cell: &[u8], line: u64, notes: &mut Notes) {
    notes.skip(WarningKind::BadWeight, line, format_args!("skipped a row: {}", Unreadable(cell)));
}

/// Says why a cell is no number.
pub(crate) struct Unreadable<'a>(pub &'a [u8]);

impl std::fmt::Display for Unreadable<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let why = match self.0 {
            [] => return f.write_str("the cell is missing"),
            [b'-', b'0'..=b'9', ..] => "is negative",
            cell if has_lost_digits(cell) => {
                "has lost digits, as when a spreadsheet saves a long number; use the original file"
            }
            _ => "is not a readable number",
        };
        write!(f, "{} {why}", Excerpt(self.0))
    }
}

/// The weight of a further metric in a record that has been counted. Junk is 0, with a warning.
#[inline]
pub(crate) fn extra_weight(
    parsed: Parsed,
    cell: &[u8],
    line: u64,
    notes: &mut Notes,
) -> Result<u64> {
    match parsed {
        Ok(weight) => Ok(weight),
        Err(BadNumber::TooLarge) => Err(Limit::Sum.into()),
        Err(BadNumber::Junk) => {
            let message =
                format_args!("skipped the weight of another metric: {}", Unreadable(cell));
            notes.warn(WarningKind::BadWeight, line, message);
            Ok(0)
        }
    }
}
