//! An input's bytes in blocks, which other threads can read and look at.
//!
//! The input pauses meanwhile: it reads nothing itself, and ends for now where the bytes that it
//! has been fed end. Every byte of a block is then either fed to it or skipped, in order.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::decompress::FaultSlot;
use super::plain_file::PlainFile;
use super::reader::Input;
use super::scrub;
use super::text::TextSource;
use crate::diagnostics::{Result, limits};
use crate::scan::vector::WIDTH;

/// Vector scans look this far past either end of the text.
const PADDING: usize = 4 * WIDTH;
/// So that a block cannot hold a name that is past the limit, and its positions fit 32 bits.
const MOST_READ_BYTES: usize = limits::NAME_BYTES / 4;

/// Bytes that start and end anywhere. All positions are those of its padded `text`.
#[derive(Default)]
pub(crate) struct Block {
    pub text: Vec<u8>,
    pub bytes: Range<usize>,
    /// It came after the bytes.
    pub error: Option<io::Error>,
}

impl Block {
    /// Returns whether `reader` had that many bytes.
    fn fill(&mut self, mut reader: impl Read, length: usize) -> bool {
        self.text.resize(self.text.len().max(length + 2 * PADDING + WIDTH), 0);
        // An unaligned copy from the kernel is several times slower on some processors.
        let start = PADDING + self.text.as_ptr().addr().wrapping_neg() % WIDTH;
        self.bytes = start..start;
        while self.bytes.len() < length && self.error.is_none() {
            match reader.read(&mut self.text[self.bytes.end..start + length]) {
                Ok(0) => break,
                Ok(more) => self.bytes.end += more,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.error = Some(error),
            }
        }
        self.bytes.len() == length
    }

    pub fn read_from(&mut self, file: &PlainFile, offsets: Range<u64>) {
        if !self.fill(file.reader_at(offsets.start), (offsets.end - offsets.start) as usize) {
            self.error.get_or_insert_with(|| io::Error::other("the file shrank while it was read"));
        }
    }

    /// Its whole lines, if scrubbing would leave them as they are.
    pub fn clean_lines(&self) -> Option<Range<usize>> {
        let bytes = &self.text[self.bytes.clone()];
        let (start, end) = (memchr::memchr(b'\n', bytes)? + 1, memchr::memrchr(b'\n', bytes)? + 1);
        scrub::is_clean(&bytes[start..end])
            .then(|| self.bytes.start + start..self.bytes.start + end)
    }

    /// Lends clean lines as an input of their own, whose first line is line 1.
    pub fn as_input<T>(
        &mut self,
        lines: Range<usize>,
        read: impl FnOnce(&mut Input<'_>) -> T,
    ) -> T {
        let mut source = TextSource::new(Box::new(io::empty()));
        source.has_ended = true;
        let (buffer, Range { start, end }) = (std::mem::take(&mut self.text), lines);
        let empty = Input::over(source, FaultSlot::default());
        let mut input = Input { buffer, start, end, counted: start, ..empty };
        let result = read(&mut input);
        self.text = input.buffer;
        result
    }
}

impl Input<'_> {
    /// Returns false, and does not pause, if there are no blocks to be had.
    pub(crate) fn pause(&mut self) -> Result<bool> {
        self.look_ahead(1)?;
        self.is_paused = !self.source.has_ended && !self.source.has_cr_lines();
        Ok(self.is_paused)
    }

    /// Whether the end of the text is only the end for now. An incomplete record is left unread.
    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub(crate) fn read_size(&self) -> usize {
        self.read_size.min(MOST_READ_BYTES)
    }

    /// Returns false if the input has ended.
    pub(crate) fn read_block(&mut self, block: &mut Block, length: usize) -> bool {
        block.fill(&mut self.source.raw, length)
    }

    /// The file, and the offsets of its rest, unless some of its bytes lie in a buffer between it
    /// and this input. `in_blocks` of them are yet to be fed or skipped.
    pub(crate) fn rest_of_file(&self, in_blocks: u64) -> Option<(PlainFile, Range<u64>)> {
        let plain = self.source.plain_file.as_ref().filter(|_| PlainFile::CAN_READ_ANYWHERE)?;
        let (metadata, offset) =
            (plain.file.metadata().ok()?, (&*plain.file).stream_position().ok()?);
        let is_exact = metadata.is_file() && offset == self.source.notes.bytes_read + in_blocks;
        is_exact.then(|| (plain.clone(), offset..metadata.len()))
    }

    pub(crate) fn feed(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.append(bytes);
        }
    }

    /// No bytes mean the end.
    fn append(&mut self, bytes: &[u8]) {
        let line = self.line_ahead();
        self.roll(bytes.len());
        self.end = self.source.append(&mut self.buffer, self.start..self.end, bytes, line);
    }

    /// Passes over whole lines that were read elsewhere. Nothing may be unread.
    pub(crate) fn skip_lines(&mut self, bytes: usize, lines: u64) {
        self.advance_lines(0, lines);
        self.source.notes.bytes_read += bytes as u64;
        self.ends_in_hole = false;
    }

    /// Goes on reading by itself: at the file's offset if one is given, and else at the end.
    pub(crate) fn resume(&mut self, offset: Option<u64>) -> Result<()> {
        self.is_paused = false;
        match self.source.plain_file.as_ref().zip(offset) {
            Some((plain, offset)) => _ = (&*plain.file).seek(SeekFrom::Start(offset))?,
            None => self.append(b""),
        }
        Ok(())
    }
}
