//! Cuts an input into pieces that other threads can parse.

use std::io;

use super::decompress::FaultSlot;
use super::reader::Input;
use super::text::TextSource;
use crate::diagnostics::Result;

/// An input with no record boundary in this much is left to one thread.
const LARGEST_CHUNK_BYTES: usize = 4 << 20;

/// Whole records, with what is needed to number their lines.
pub(crate) struct Chunk {
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    lines_before: u64,
    may_have_holes: bool,
}

impl Input<'_> {
    /// Gives away the buffer up to its last record boundary, and goes on in `spare`.
    /// `None` means that what is left must be parsed from this input itself.
    pub(crate) fn next_chunk(
        &mut self,
        last_boundary: fn(&[u8]) -> Option<usize>,
        mut spare: Vec<u8>,
    ) -> Result<Option<Chunk>> {
        let mut wanted = self.read_size;
        let length = loop {
            if wanted > LARGEST_CHUNK_BYTES || self.look_ahead(wanted)?.len() < wanted {
                return Ok(None);
            }
            match last_boundary(self.unread()) {
                Some(length) => break length,
                None => wanted = 2 * self.unread().len(),
            }
        };
        let (start, lines_before) = (self.start, self.line_ahead() - 1);
        self.advance(length);
        self.line_ahead();
        let (end, tail) = (self.start, self.unread());
        spare.resize(spare.len().max(self.buffer.len()), 0);
        spare[..tail.len()].copy_from_slice(tail);
        (self.end, self.start, self.counted, self.line_end) = (tail.len(), 0, 0, 0);
        let buffer = std::mem::replace(&mut self.buffer, spare);
        Ok(Some(Chunk {
            buffer,
            start,
            end,
            lines_before,
            may_have_holes: self.source.may_have_holes(),
        }))
    }

    /// The buffer of an input made from a chunk, to be used again.
    pub(crate) fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }
}

impl From<Chunk> for Input<'static> {
    fn from(Chunk { buffer, start, end, lines_before, may_have_holes }: Chunk) -> Self {
        let mut source = TextSource::new(Box::new(io::empty()));
        source.has_ended = true;
        source.scrubber.has_made_holes = may_have_holes;
        let empty = Self::over(source, FaultSlot::default());
        Self { buffer, start, end, counted: start, lines_before, ..empty }
    }
}
