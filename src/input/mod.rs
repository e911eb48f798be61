//! The layer that every format reads through: decompression, decoding, and a rolling buffer.

mod chunk;
mod decompress;
mod head;
mod line;
mod peek;
mod read_ahead;
mod scrub;
mod text;
mod utf16;

use std::fs::File;
use std::io::{self, BufRead, Read};
use std::path::Path;

pub(crate) use chunk::Chunk;
use decompress::{Decompress, Fault, FaultSlot};
pub use head::Head;
pub use line::Line;
use peek::Peek;
use read_ahead::{Permit, ReadAhead};
use text::TextSource;

use crate::scan::bytes::{count_lines, trim_line_end};
use crate::{Error, Limit, Notes, Result, WarningKind, limits};

/// The buffer starts small, for the sake of small files, and grows to this while they last.
const READ_BYTES: usize = 128 << 10;
const FIRST_READ_BYTES: usize = 16 << 10;
const CACHE_LINE_BYTES: usize = 64;
/// A pprof file is gzipped already, and gets compressed again in transit.
const MOST_LAYERS: usize = 3;

/// A profile's bytes, as clean text.
///
/// It undoes gzip, zstd and UTF-16, drops byte-order marks and colour codes, repairs invalid
/// UTF-8, and lends out lines from one reused buffer. It needs no `BufReader` in front.
pub struct Input<'r> {
    source: TextSource<'r>,
    fault: FaultSlot,
    name: Option<String>,
    buffer: Vec<u8>,
    /// The unread text is `buffer[start..end]`.
    start: usize,
    end: usize,
    /// There are `lines_before` line breaks before `buffer[counted]`.
    counted: usize,
    lines_before: u64,
    /// Where the last line that was lent out ends.
    line_end: usize,
    ends_in_hole: bool,
    read_size: usize,
    /// Lowered when several inputs are read side by side.
    pub(crate) most_threads: usize,
    read_ahead: Permit,
}

impl Input<'static> {
    /// Opens a file. Messages will name it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display();
        let input = File::open(&path).map_err(Error::from).and_then(Self::from_owned);
        Ok(input.map_err(|error| error.in_file(&name))?.named(name.to_string()))
    }

    /// Reads standard input.
    pub fn stdin() -> Result<Self> {
        Ok(Self::from_owned(io::stdin()).map_err(|error| error.in_file("stdin"))?.named("stdin"))
    }

    /// As [`Input::new`], for a reader that another thread may take over to decompress it.
    pub fn from_owned(reader: impl Read + Send + 'static) -> Result<Self> {
        let (fault, read_ahead) = (FaultSlot::default(), Permit::default());
        let outer = Decompress::new(reader, &fault)?;
        let reader: Box<dyn Read> = match outer.is_compressed() {
            true => Box::new(ReadAhead::new(outer, read_ahead.clone())),
            false => Box::new(outer),
        };
        Ok(Self { read_ahead, ..Self::decode(reader, fault)? })
    }
}

impl<'r> Input<'r> {
    /// Reads the first few bytes of `reader`, to learn how it is compressed and encoded.
    pub fn new(reader: impl Read + 'r) -> Result<Self> {
        Self::decode(Box::new(reader), FaultSlot::default())
    }

    fn decode(mut reader: Box<dyn Read + 'r>, fault: FaultSlot) -> Result<Self> {
        for _ in 0..MOST_LAYERS {
            let layer = Decompress::new(reader, &fault)?;
            let is_innermost = !layer.is_compressed();
            reader = Box::new(layer);
            if is_innermost {
                break;
            }
        }
        let mut reader = Peek::new(reader);
        if let Some(order) = utf16::byte_order(reader.peek(utf16::PROBE_BYTES)?) {
            reader = Peek::new(Box::new(utf16::Utf16::new(reader, order)));
        }
        Ok(Self::over(TextSource::new(reader), fault))
    }

    fn over(source: TextSource<'r>, fault: FaultSlot) -> Self {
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
            most_threads: usize::MAX,
            read_ahead: Permit::default(),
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

    /// How many of `wanted` threads may work on this input. With several, one may decompress.
    pub(crate) fn use_threads(&self, wanted: usize) -> usize {
        let threads = wanted.min(self.most_threads).max(1);
        self.read_ahead.store(threads > 1, std::sync::atomic::Ordering::Relaxed);
        threads
    }

    /// Puts this input's name on an error.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match &self.name {
            Some(name) => error.in_file(name),
            None => error,
        }
    }

    /// Looks at the first `length` bytes, before any have been consumed.
    pub(crate) fn head(&mut self, length: usize) -> Result<Head<'_>> {
        let bytes = self.source.raw.peek(length)?;
        Ok(Head::new(bytes, bytes.len() < length))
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
        let mut follows_hole = false;
        loop {
            let (length, is_terminated) = self.buffer_line()?;
            if length == 0 && !is_terminated {
                self.ends_in_hole |= follows_hole;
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

    /// All of a binary input, decompressed and not scrubbed.
    #[cfg(feature = "pprof")]
    pub(crate) fn read_whole(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut limited = (&mut self.source.raw).take(limits::WHOLE_INPUT_BYTES);
        self.source.notes.bytes_read += limited.read_to_end(&mut bytes)? as u64;
        if self.source.raw.peek(1)?.is_empty() { Ok(bytes) } else { Err(Limit::WholeInput.into()) }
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
        if self.source.has_ended {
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
    /// processors copy from the kernel five times more slowly unless it does, and whole pages are read.
    fn roll(&mut self, room: usize) {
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

    /// Whether NUL bytes took any of the next `length` bytes' lines.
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
