//! What happens to a weight that cannot be read.

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Limit, Notes, Result, WarningKind};
use crate::scan::number::{BadNumber, has_lost_digits};

/// Skips a record whose weight is junk. A number past the limit is an error.
#[cold]
pub(crate) fn skip_weight(bad: BadNumber, cell: &[u8], line: u64, notes: &mut Notes) -> Result<()> {
    if bad == BadNumber::TooLarge {
        return Err(Limit::Sum.into());
    }
    notes.skip(
        WarningKind::BadWeight,
        line,
        format_args!("skipped a weight: {}", Unreadable(cell)),
    );
    Ok(())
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
