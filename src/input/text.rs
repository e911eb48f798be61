//! Decodes bytes into a buffer, and scrubs them there.

use std::io::{self, Read};
use std::ops::Range;

use super::decode::{self, Encoding};
use super::head::{LINE_END_PROBE_BYTES, has_cr_lines, replace_cr};
use super::peek::Peek;
use super::plain_file::PlainFile;
use super::scrub::{self, Output, Scrubber};
use super::wrapping::Wrapping;
use crate::diagnostics::Notes;
use crate::scan::bytes::count_lines;

pub(super) struct TextSource<'r> {
    pub raw: Peek<Box<dyn Read + 'r>>,
    pub notes: Notes,
    pub has_ended: bool,
    pub scrubber: Scrubber,
    pub named_encoding: Option<Encoding>,
    pub wrapping: Option<Wrapping>,
    /// The file that is being read, as long as `raw` gives its bytes unchanged.
    pub plain_file: Option<PlainFile>,
    /// `None` until the first text is read.
    has_cr_lines: Option<bool>,
    /// The end of the last read, if it was half a character or half a colour code.
    held: Vec<u8>,
    scrubbed: Vec<u8>,
}

impl<'r> TextSource<'r> {
    pub fn new(bytes: Box<dyn Read + 'r>) -> Self {
        Self {
            raw: Peek::new(bytes),
            named_encoding: None,
            wrapping: None,
            plain_file: None,
            notes: Notes::default(),
            has_ended: false,
            scrubber: Scrubber::default(),
            has_cr_lines: None,
            held: Vec::new(),
            scrubbed: Vec::new(),
        }
    }

    pub fn has_started_text(&self) -> bool {
        self.has_cr_lines.is_some()
    }

    pub fn has_cr_lines(&self) -> bool {
        self.has_cr_lines == Some(true)
    }

    /// Returns the bytes that were there.
    pub fn replace_bytes(&mut self, bytes: Box<dyn Read + 'r>) -> impl io::BufRead + use<'r> {
        self.plain_file = None;
        std::mem::replace(&mut self.raw, Peek::new(bytes))
    }

    pub fn encoding(&mut self) -> io::Result<Encoding> {
        Ok(Encoding::choose(self.raw.peek(decode::PROBE_BYTES)?, self.named_encoding))
    }

    /// Decoding starts only now, so that a binary format never meets it.
    #[cold]
    fn start_text(&mut self) -> io::Result<()> {
        let encoding = self.encoding()?;
        // The scrubber checks UTF-8 itself, since it must name the line of each invalid byte.
        if !encoding.is_utf8() {
            let bytes = self.replace_bytes(Box::new(io::empty()));
            self.replace_bytes(Box::new(encoding.decode(bytes)));
            self.scrubber.decoded_from = Some(encoding.name());
        }
        if let Some(wrapping) = self.wrapping.take() {
            let text = self.replace_bytes(Box::new(io::empty()));
            self.replace_bytes(Box::new(wrapping.remove_from(text)));
        }
        self.has_cr_lines = Some(has_cr_lines(self.raw.peek(LINE_END_PROBE_BYTES)?));
        Ok(())
    }

    #[inline]
    pub fn may_have_holes(&self) -> bool {
        self.scrubber.has_made_holes
    }

    /// Reads once, puts the text after `unread`, and returns where it ends.
    /// `first_line` is the number of the line that `unread` starts on.
    pub fn read(
        &mut self,
        buffer: &mut Vec<u8>,
        unread: Range<usize>,
        wanted: usize,
        first_line: u64,
    ) -> io::Result<usize> {
        if !self.has_started_text() {
            self.start_text()?;
        }
        let from = unread.end + self.held.len();
        grow(buffer, from + wanted);
        let length = self.raw.read(&mut buffer[from..from + wanted])?;
        Ok(self.make_text(buffer, unread, length, first_line))
    }

    /// As `read`, for bytes that were read elsewhere.
    pub fn append(
        &mut self,
        buffer: &mut Vec<u8>,
        unread: Range<usize>,
        bytes: &[u8],
        first_line: u64,
    ) -> usize {
        let from = unread.end + self.held.len();
        grow(buffer, from + bytes.len());
        buffer[from..from + bytes.len()].copy_from_slice(bytes);
        self.make_text(buffer, unread, bytes.len(), first_line)
    }

    /// Scrubs `length` new bytes, which lie after the unread text and room for what was held.
    fn make_text(
        &mut self,
        buffer: &mut Vec<u8>,
        Range { start, end: at }: Range<usize>,
        length: usize,
        first_line: u64,
    ) -> usize {
        let from = at + self.held.len();
        buffer[at..from].copy_from_slice(&self.held);
        self.held.clear();
        self.has_ended = length == 0;
        self.notes.bytes_read += length as u64;
        let end = from + length;
        if self.has_cr_lines() {
            self.has_cr_lines = Some(replace_cr(&mut buffer[at..end]));
        }

        let clean_end = at + scrub::clean_prefix(&buffer[at..end]);
        self.scrubber.passed(&buffer[at..clean_end]);
        if clean_end == end {
            return end;
        }
        self.scrubbed.clear();
        self.scrubbed.reserve(2 * length);
        self.held.reserve(scrub::LONGEST_ESCAPE);
        let line = first_line + count_lines(&buffer[start..clean_end]);
        let mut output = Output { text: &mut self.scrubbed, notes: &mut self.notes, line };
        let held = self.scrubber.scrub(&buffer[clean_end..end], self.has_ended, &mut output);
        self.held.extend_from_slice(held);
        let end = clean_end + self.scrubbed.len();
        grow(buffer, end);
        buffer[clean_end..end].copy_from_slice(&self.scrubbed);
        end
    }
}

fn grow(buffer: &mut Vec<u8>, length: usize) {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
}
