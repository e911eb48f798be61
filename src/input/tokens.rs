//! Token-level reading, for formats in which lines mean nothing.

use crate::diagnostics::Result;
use crate::input::Input;
use crate::scan::chatter::LINE_START_BYTES;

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
    pub(crate) fn skip_rest(&mut self) -> Result<()> {
        self.advance(usize::MAX);
        while self.read_more()? {
            self.advance(usize::MAX);
        }
        Ok(())
    }

    /// Skips what [`after_chatter`](crate::scan::chatter::after_chatter) skips.
    pub(crate) fn skip_chatter(&mut self, is_start: fn(&[u8]) -> bool) -> Result<()> {
        while self.next_visible()?.is_some() {
            let text = self.look_ahead(LINE_START_BYTES)?;
            if is_start(&text[..text.len().min(LINE_START_BYTES)]) {
                break;
            }
            self.skip_to(b'\n')?;
        }
        Ok(())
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
