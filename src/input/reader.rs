//! The rolling buffer that lends out an input's text.

use std::io::{self, BufRead, Read};

use super::decompress::{Fault, FaultSlot};
use super::head::Head;
use super::line::Line;
use super::read_ahead::Permit;
use super::scrub;
use super::text::TextSource;
use super::wrapping::Wrapping;
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind, limits};
use crate::scan::bytes::{count_lines, trim_line_end};

/// The buffer starts small, for the sake of small files, and grows to this while they last.
const READ_BYTES: usize = 128 << 10;
const FIRST_READ_BYTES: usize = 16 << 10;
const CACHE_LINE_BYTES: usize = 64;

/// A profile's bytes, as clean text.
///
/// It undoes gzip, zstd and UTF-16, drops byte-order marks and colour codes, repairs invalid
/// UTF-8, and lends out lines from one reused buffer. It needs no `BufReader` in front.
///
/// A binary format takes [`raw_bytes`](Self::raw_bytes) or [`seekable`](Self::seekable) instead.
pub struct Input<'r> {
    pub(super) source: TextSource<'r>,
    pub(super) fault: FaultSlot,
    pub(super) name: Option<String>,
    pub(super) buffer: Vec<u8>,
    /// The unread text is `buffer[start..end]`.
    pub(super) start: usize,
    pub(super) end: usize,
    /// There are `lines_before` line breaks before `buffer[counted]`.
    pub(super) counted: usize,
    pub(super) lines_before: u64,
    /// Where the last line that was lent out ends.
    pub(super) line_end: usize,
    pub(super) ends_in_hole: bool,
    pub(super) read_size: usize,
    pub(super) read_ahead: Permit,
    /// It is being fed from blocks.
    pub(super) is_paused: bool,
}

impl<'r> Input<'r> {
    pub(super) fn over(source: TextSource<'r>, fault: FaultSlot) -> Self {
        Self {
            source,
            fault,
            name: None,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            counted: 0,
            lines_before: 0,
            line_end: usize::MAX,
            ends_in_hole: false,
            read_size: READ_BYTES,

            read_ahead: Permit::default(),
            is_paused: false,
        }
    }

    /// Sets the name that messages use.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Sets how many bytes are taken in at a time. The result never depends on it.
    #[must_use]
    pub fn with_read_size(mut self, bytes: usize) -> Self {
        self.read_size = bytes.clamp(1, limits::LINE_BYTES);
        self
    }

    /// The name that messages use.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Whether a thread of its own may decompress it.
    pub(crate) fn allow_read_ahead(&self, is_allowed: bool) {
        self.read_ahead.store(is_allowed, std::sync::atomic::Ordering::Relaxed);
    }

    /// Puts this input's name on an error.
    pub(crate) fn name_in(&self, error: Error) -> Error {
        match &self.name {
            Some(name) => error.in_file(name),
            None => error,
        }
    }

    /// Looks at the first `length` bytes, before any have been consumed.
    pub(crate) fn head(&mut self, length: usize) -> Result<Head<'_>> {
        let encoding = self.source.encoding()?;
        let length = if encoding.is_utf16() { 2 * length } else { length };
        let bytes = self.source.raw.peek(length)?;
        Ok(Head::in_encoding(bytes, bytes.len() < length, encoding, self.source.wrapping.clone()))
    }

    /// Has something taken off every line, before any text has been read.
    pub(crate) fn set_wrapping(&mut self, wrapping: Option<Wrapping>) {
        self.source.wrapping = wrapping;
    }

    /// The first `length` bytes as they are, before any have been consumed.
    pub(crate) fn first_bytes(&mut self, length: usize) -> Result<&[u8]> {
        Ok(self.source.raw.peek(length)?)
    }

    /// The next line, or `None` at the end.
    ///
    /// A line that is known to be damaged (by NUL bytes, or by the end of a cut compressed
    /// stream) is skipped with a warning. A line longer than 16 MiB is an error.
    #[inline(always)]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        match memchr::memchr(b'\n', self.unread()) {
            Some(length) if !self.source.may_have_holes() => Ok(Some(self.take_line(length, true))),
            _ => self.next_line_slowly(),
        }
    }

    #[inline(always)]
    fn take_line(&mut self, length: usize, is_terminated: bool) -> Line<'_> {
        let (number, from) = (self.line_ahead(), self.start);
        self.start += length + usize::from(is_terminated);
        (self.counted, self.line_end, self.lines_before) = (self.start, self.start, number);
        let bytes = trim_line_end(&self.buffer[from..from + length]);
        Line { bytes, number, is_terminated, follows_hole: false }
    }

    #[inline(never)]
    fn next_line_slowly(&mut self) -> Result<Option<Line<'_>>> {
        let mut follows_hole = std::mem::take(&mut self.ends_in_hole);
        loop {
            let (length, is_terminated) = self.buffer_line()?;
            if !is_terminated && (length == 0 || self.is_paused) {
                self.ends_in_hole = follows_hole;
                return Ok(None);
            }
            let has_hole = self.has_hole_in(length);
            let is_cut = !is_terminated && self.was_cut();
            if !has_hole && !is_cut {
                return Ok(Some(Line { follows_hole, ..self.take_line(length, is_terminated) }));
            }
            self.take_line(length, is_terminated);
            self.source.notes.records_skipped += 1;
            follows_hole = true;
        }
    }

    /// Reads until the next line is whole. Returns its length, and whether a line break follows.
    fn buffer_line(&mut self) -> Result<(usize, bool)> {
        let mut searched = 0;
        loop {
            let found = memchr::memchr(b'\n', &self.unread()[searched..]);
            searched = found.map_or(self.unread().len(), |at| searched + at);
            if searched > limits::LINE_BYTES {
                return Err(Error::from(Limit::Line).at_line(self.line_ahead()));
            }
            if found.is_some() || !self.read_more()? {
                return Ok((searched, found.is_some()));
            }
        }
    }

    /// The text that is in the buffer and has not been consumed.
    #[inline]
    pub(crate) fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Consumes text of `unread`.
    #[inline]
    pub(crate) fn advance(&mut self, length: usize) {
        self.start += length.min(self.end - self.start);
    }

    /// Consumes text of `unread`, and returns it.
    #[cfg(feature = "json")]
    #[inline]
    pub(crate) fn take_bytes(&mut self, length: usize) -> &[u8] {
        self.start += length;
        &self.buffer[self.start - length..self.start]
    }

    /// As `advance`, for a caller that knows how many line breaks the text holds.
    #[inline]
    pub(crate) fn advance_lines(&mut self, length: usize, lines: u64) {
        self.lines_before = self.line_ahead() - 1 + lines;
        self.advance(length);
        (self.counted, self.line_end) = (self.start, self.start);
    }

    /// Reads more, unless a buffer's worth is unread already. Returns whether it did.
    pub(crate) fn top_up(&mut self) -> Result<bool> {
        Ok(self.unread().len() < self.read_size && self.read_more()?)
    }

    /// The number of the line that the next unread byte is on.
    #[inline]
    pub(crate) fn line_ahead(&mut self) -> u64 {
        if self.counted < self.start {
            self.lines_before += count_lines(&self.buffer[self.counted..self.start]);
            self.counted = self.start;
        }
        self.lines_before + 1
    }

    /// The line that the parser is working on.
    pub(crate) fn current_line(&mut self) -> u64 {
        self.line_ahead() - u64::from(self.line_end == self.start)
    }

    /// Makes `unread` longer. Returns false at the end of the input.
    pub(crate) fn read_more(&mut self) -> Result<bool> {
        if self.source.has_ended || self.is_paused {
            return Ok(false);
        }
        let line = self.line_ahead();
        let wanted = (self.buffer.len() + 1).next_power_of_two().max(FIRST_READ_BYTES);
        let wanted = wanted.min(self.read_size);
        self.roll(wanted);
        let old_end = self.end;
        while self.end == old_end && !self.source.has_ended {
            self.end = self.source.read(&mut self.buffer, self.start..self.end, wanted, line)?;
        }
        Ok(self.end > old_end)
    }

    /// Moves the unread text to the front, so that the next read starts on a cache line. Some AMD
    /// processors copy from the kernel five times more slowly if a read is not aligned, or does not
    /// take whole pages.
    pub(super) fn roll(&mut self, room: usize) {
        let length = self.end - self.start;
        if self.start < CACHE_LINE_BYTES && length > room {
            return; // a long record, which must not be moved again for every read
        }
        self.buffer.resize(self.buffer.len().max(CACHE_LINE_BYTES + length + room), 0);
        let start = (self.buffer.as_ptr().addr() + length).wrapping_neg() % CACHE_LINE_BYTES;
        self.buffer.copy_within(self.start..self.end, start);
        self.line_end = if self.line_end == self.start { start } else { usize::MAX };
        (self.start, self.counted, self.end) = (start, start, start + length);
    }

    /// Reads until `unread` has `length` bytes, or the input ends.
    #[inline]
    pub(crate) fn look_ahead(&mut self, length: usize) -> Result<&[u8]> {
        while self.end - self.start < length && self.read_more()? {}
        Ok(self.unread())
    }

    /// For a record that is not whole in `unread`: doubles what is there, so that parsing it
    /// again and again stays linear. Returns false at the end of the input.
    pub(crate) fn grow_record(&mut self) -> Result<bool> {
        let length = self.unread().len();
        if length > limits::LINE_BYTES {
            return Err(Error::from(Limit::Line).at_line(self.line_ahead()));
        }
        Ok(self.look_ahead((2 * length + 1).min(limits::LINE_BYTES + 1))?.len() > length)
    }

    /// Whether the end has been reached, and is that of a cut compressed stream.
    pub(crate) fn was_cut(&self) -> bool {
        self.fault.get() == Some(&Fault::Cut)
    }

    /// Whether the last line is known to be lost, to a cut stream or to NUL bytes.
    pub(crate) fn lost_its_end(&self) -> bool {
        self.was_cut() || self.ends_in_hole
    }

    /// Whether a run of NUL bytes overwrote part of the next `length` bytes.
    #[inline]
    pub(crate) fn has_hole_in(&self, length: usize) -> bool {
        self.source.may_have_holes()
            && memchr::memchr(scrub::HOLE, &self.unread()[..length]).is_some()
    }

    pub(crate) fn has_scrubbed(&self) -> bool {
        self.source.notes.has(WarningKind::Encoding)
    }

    /// What this layer has to say of the text read so far.
    pub(crate) fn take_notes(&mut self) -> Notes {
        let mut notes = std::mem::take(&mut self.source.notes);
        let line = self.current_line().max(1);
        match self.fault.get() {
            Some(Fault::Cut) => {
                let message = "the compressed stream is truncated: the rest is missing";
                notes.warn(WarningKind::Cut, line, message);
            }
            Some(Fault::TrailingBytes) => {
                let message = "ignored the bytes that follow the compressed stream";
                notes.warn(WarningKind::BadRecord, line, message);
            }
            None => {}
        }
        notes
    }
}

/// The clean text, for parsers that do not go by lines.
impl BufRead for Input<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.look_ahead(1)?)
    }

    fn consume(&mut self, length: usize) {
        self.advance(length);
    }
}

impl Read for Input<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.advance(length);
        Ok(length)
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}
