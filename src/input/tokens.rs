//! Token-level reading, for formats in which lines mean nothing.

use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::input::Input;
use crate::scan::bytes::lines;
use crate::scan::chatter::LINE_START_BYTES;

/// How much of a line that is passed over is judged.
const SHOWN_BYTES: usize = 4 << 10;

impl Input<'_> {
    /// Skips white space, and shows the next byte.
    #[inline]
    pub(crate) fn next_visible(&mut self) -> Result<Option<u8>> {
        loop {
            let visible = self.unread().trim_ascii_start();
            let next = visible.first().copied();
            self.advance(self.unread().len() - visible.len());
            if next.is_some() || !self.read_more()? {
                return Ok(next);
            }
        }
    }

    /// Consumes `byte`, if it comes next after white space.
    #[inline]
    pub(crate) fn eat(&mut self, byte: u8) -> Result<bool> {
        let is_next = self.next_visible()? == Some(byte);
        self.advance(usize::from(is_next));
        Ok(is_next)
    }

    /// Skips up to the next `byte`. Returns false if there is none.
    #[inline]
    pub(crate) fn skip_to(&mut self, byte: u8) -> Result<bool> {
        loop {
            let found = memchr::memchr(byte, self.unread());
            self.advance(found.unwrap_or(usize::MAX));
            if found.is_some() || !self.read_more()? {
                return Ok(found.is_some());
            }
        }
    }

    /// For a parser that gives up early. The warnings about damaged bytes would otherwise depend on
    /// how far ahead the buffer happened to reach.
    /// Passes over all that follows the end of a profile.
    pub(crate) fn skip_rest(&mut self, notes: &mut Notes) -> Result<()> {
        notes.end_profile();
        // Clean text has no NUL.
        self.pass_over_to(0, notes).map(drop)
    }

    /// As `skip_rest`, after a JSON document.
    pub(crate) fn skip_rest_after_json(&mut self, notes: &mut Notes) -> Result<()> {
        let (next, line) = (self.next_visible()?, self.line_ahead());
        let text = self.look_ahead(LINE_START_BYTES)?;
        let mut visible = text.iter().filter(|byte| !byte.is_ascii_whitespace());
        if let (Some(b'{'), Some(b'"')) | (Some(b'['), Some(b'{')) =
            (visible.next(), visible.next())
        {
            return Err(Error::second_profile("JSON", line));
        } else if next.is_some() {
            notes.skip(WarningKind::BadRecord, line, "ignored the text after the JSON");
        }
        self.skip_rest(notes)
    }

    /// Skips what [`after_chatter`](crate::scan::chatter::after_chatter) skips.
    pub(crate) fn skip_chatter(
        &mut self,
        is_start: fn(&[u8]) -> bool,
        notes: &mut Notes,
    ) -> Result<()> {
        loop {
            let line = self.line_ahead();
            let text = self.look_ahead(SHOWN_BYTES + LINE_START_BYTES)?;
            let shown = lines(&text[..text.len().min(SHOWN_BYTES)]).next();
            let Some(shown) = shown else { return Ok(()) };
            let indent = shown.len() - shown.trim_ascii_start().len();
            if indent == SHOWN_BYTES {
                self.advance(indent);
            } else if indent < shown.len()
                && is_start(&text[indent..text.len().min(indent + LINE_START_BYTES)])
            {
                self.advance(indent);
                return Ok(());
            } else {
                notes.pass_over(shown, line);
                self.skip_to(b'\n')?;
                self.advance(1);
            }
        }
    }

    /// As `skip_to`, for text that might be another profile.
    pub(crate) fn pass_over_to(&mut self, byte: u8, notes: &mut Notes) -> Result<bool> {
        loop {
            let line = self.line_ahead();
            let text = self.look_ahead(SHOWN_BYTES)?;
            let text = &text[..text.len().min(SHOWN_BYTES)];
            let end = memchr::memchr2(byte, b'\n', text).unwrap_or(text.len());
            let next = text.get(end).copied();
            if next.is_none() && end < SHOWN_BYTES && self.is_paused() {
                return Ok(false);
            }
            let text = self.unread();
            notes.pass_over(&text[..end], line);
            self.advance(end + usize::from(next == Some(b'\n')));
            if next == Some(byte) || (end == 0 && next.is_none()) {
                return Ok(next.is_some());
            }
        }
    }

    /// Shows `parse` more and more text, until it finds a whole record or the input ends.
    #[inline]
    pub(crate) fn find_record<T>(
        &mut self,
        mut parse: impl FnMut(&[u8]) -> Option<T>,
    ) -> Result<Option<T>> {
        loop {
            let found = parse(self.unread());
            if found.is_some() || !self.grow_record()? {
                return Ok(found);
            }
        }
    }
}
