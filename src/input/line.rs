//! One line of text, and what parsers say about it.

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Error, Notes, WarningKind};

/// A line, borrowed from the buffer of an [`Input`](crate::Input).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Line<'a> {
    /// Valid UTF-8, without the line's end.
    pub bytes: &'a [u8],
    /// Counted from 1.
    pub number: u64,
    /// False for a last line without a line break, which may have been cut.
    pub is_terminated: bool,
    /// Lines before this one were overwritten by NUL bytes.
    pub(crate) follows_hole: bool,
}

impl<'a> Line<'a> {
    /// Its bytes, as text.
    pub fn text(&self) -> &'a str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }

    /// An error at this line, which quotes it and says `what` should have been there.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        Error::malformed(format_args!("expected {what}, found {}", Excerpt(self.bytes)))
            .at_line(self.number)
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.bytes.trim_ascii_end().is_empty()
    }

    /// Skips the line as one damaged record.
    #[cold]
    pub(crate) fn skip(&self, notes: &mut Notes, why: impl std::fmt::Display) {
        let (kind, what) = match self.is_terminated {
            true => (WarningKind::BadRecord, "a line"),
            false => (WarningKind::Cut, "a last line that seems cut"),
        };
        let found = Excerpt(self.bytes);
        notes.pass_over(self.bytes, self.number);
        notes.skip(kind, self.number, format_args!("skipped {what}: {why}: {found}"));
    }

    /// For a line that was used, and whose shape cannot show that it is whole.
    #[inline]
    pub(crate) fn warn_if_unterminated(&self, notes: &mut Notes) {
        if !self.is_terminated {
            let message = "the last line has no line break, so the input may have been cut";
            notes.warn(WarningKind::Cut, self.number, message);
        }
    }
}
