//! Splits a recording into chunks. Each has a header of big-endian numbers, and then records.

use std::io::Read;

use memchr::memmem;

use super::cursor::Cursor;
use crate::diagnostics::{Error, Result};

pub(crate) const MAGIC: &[u8] = b"FLR\0";
/// The magic and the version that every writer of unfinished chunks has.
const SIGNATURE: &[u8] = b"FLR\0\0\x02";
const HEADER_BYTES: usize = 68;
/// This byte of the header is 0 once the JVM has finished the chunk.
const STATE_AT: usize = 64;
const SEARCH_BYTES: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    /// The input ends before the size that the header states.
    Cut,
    /// The process was killed, or was still writing.
    Unfinished,
}

/// Turns a chunk's ticks into nanoseconds.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    /// Since the Unix epoch.
    pub start_ns: i64,
    pub duration_ns: i64,
    start_ticks: i64,
    ticks_per_ns: f64,
}

impl Clock {
    /// In floating point, because the JDK's own tools round so.
    #[inline]
    pub fn length_ns(&self, ticks: i64) -> i64 {
        (ticks as f64 / self.ticks_per_ns) as i64
    }

    #[inline]
    pub fn instant_ns(&self, ticks: i64) -> i64 {
        self.start_ns.saturating_add(self.length_ns(ticks.wrapping_sub(self.start_ticks)))
    }

    /// Whether the chunk starts as `earlier` ends, which shows that one process wrote both.
    pub fn continues(&self, earlier: &Clock) -> bool {
        earlier.start_ns.checked_add(earlier.duration_ns) == Some(self.start_ns)
    }
}

pub(crate) struct Chunk<'a> {
    /// With the header.
    pub bytes: &'a [u8],
    /// In the input.
    pub offset: u64,
    pub clock: Clock,
    pub ending: Ending,
}

impl<'a> Chunk<'a> {
    /// At the first record.
    pub fn records(&self) -> Cursor<'a> {
        Cursor::new(self.bytes, HEADER_BYTES)
    }
}

pub(crate) struct Chunks<R> {
    reader: R,
    /// The current chunk, and what was read past it in looking for its end.
    buffer: Vec<u8>,
    length: usize,
    offset: u64,
    has_failed: bool,
}

impl<R: Read> Chunks<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), length: 0, offset: 0, has_failed: false }
    }

    /// Reads until the buffer has `length` bytes or the input ends, and returns how many of them
    /// it has. The buffer grows with what is there, not with what a header states.
    fn fill(&mut self, length: u64) -> Result<usize> {
        let missing = length.saturating_sub(self.buffer.len() as u64);
        self.reader.by_ref().take(missing).read_to_end(&mut self.buffer)?;
        Ok(self.buffer.len().min(usize::try_from(length).unwrap_or(usize::MAX)))
    }

    /// An unfinished chunk goes on past its stated size, to the next chunk or the end.
    fn fill_to_next_chunk(&mut self, mut from: usize) -> Result<usize> {
        loop {
            let (length, rest) = (self.buffer.len(), self.buffer.get(from..).unwrap_or_default());
            if let Some(found) = memmem::find(rest, SIGNATURE) {
                return Ok(from + found);
            }
            if self.fill(length as u64 + SEARCH_BYTES)? == length {
                return Ok(length);
            }
            from = from.max(length.saturating_sub(SIGNATURE.len()));
        }
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::malformed(cause).at_offset(self.offset)
    }

    fn header(&self) -> Result<[u8; HEADER_BYTES]> {
        if !self.buffer.starts_with(MAGIC) && !MAGIC.starts_with(&self.buffer) {
            return Err(self.error(match self.offset {
                0 => "this is no Java Flight Recorder file: it does not start with `FLR`",
                _ => "no chunk starts here, so the rest of the input was not read",
            }));
        }
        let header: [u8; HEADER_BYTES] = *(self.buffer.first_chunk())
            .ok_or_else(|| self.error("the recording is cut in the header of a chunk"))?;
        match [[header[4], header[5]], [header[6], header[7]]].map(u16::from_be_bytes) {
            [1 | 2, _] => Ok(header),
            [major, minor] => Err(self.error(format_args!(
                "version {major}.{minor} of Java Flight Recorder's format is not read; record with OpenJDK 11 or later"
            ))),
        }
    }

    /// After an error there are no more.
    pub fn next(&mut self) -> Result<Option<Chunk<'_>>> {
        self.buffer.drain(..self.length);
        self.offset += std::mem::take(&mut self.length) as u64;
        if self.has_failed || (self.fill(HEADER_BYTES as u64)? == 0 && self.offset > 0) {
            return Ok(None);
        }
        self.has_failed = true;
        let header = self.header()?;
        let numbers = header.as_chunks::<8>().0;
        let [size, _, metadata_at, start_ns, duration_ns, start_ticks, ticks_per_second] =
            std::array::from_fn(|at| i64::from_be_bytes(numbers[at + 1]));
        let (length, ending) = if metadata_at == 0 {
            // Nothing was flushed yet, so the size is a stand-in too.
            (self.fill_to_next_chunk(HEADER_BYTES)?, Ending::Unfinished)
        } else if size < HEADER_BYTES as i64 || ticks_per_second <= 0 {
            return Err(self.error("the header of a chunk is damaged, so the rest was not read"));
        } else {
            match self.fill(size.cast_unsigned())? {
                length if (length as i64) < size => (length, Ending::Cut),
                length if header[STATE_AT] == 0 => (length, Ending::Whole),
                length => (self.fill_to_next_chunk(length)?, Ending::Unfinished),
            }
        };
        (self.length, self.has_failed) = (length, false);
        let ticks_per_ns = ticks_per_second.max(1) as f64 / 1e9;
        let clock = Clock { start_ns, duration_ns, start_ticks, ticks_per_ns };
        Ok(Some(Chunk { bytes: &self.buffer[..length], offset: self.offset, clock, ending }))
    }
}
