//! The start of an input, as detection sees it.

use std::borrow::Cow;
use std::io::Read;

use super::decode::Encoding;
use super::scrub::{self, Output, Scrubber};
use super::wrapping::Wrapping;
use crate::diagnostics::{Notes, limits};

/// How far to look for a line feed before taking CR for the end of a line.
pub(super) const LINE_END_PROBE_BYTES: usize = 16 << 10;

/// The start of an input, decompressed. It may end in the middle of a line.
#[derive(Clone, Debug)]
pub struct Head<'a> {
    raw: &'a [u8],
    text: Cow<'a, [u8]>,
    is_whole_input: bool,
    encoding: Encoding,
}

/// Whether lines end in a lone CR, as "CSV (Macintosh)" saves them.
pub(super) fn has_cr_lines(start: &[u8]) -> bool {
    let start = &start[..start.len().min(LINE_END_PROBE_BYTES)];
    memchr::memchr(b'\n', start).is_none() && memchr::memchr_iter(b'\r', start).nth(1).is_some()
}

/// Makes each CR a line feed, up to the first real one. Returns false if there is one: the CRs were
/// then only a progress display above the profile.
pub(super) fn replace_cr(text: &mut [u8]) -> bool {
    let line_feed = memchr::memchr(b'\n', text);
    let end = line_feed.map_or(text.len(), |at| at.saturating_sub(1));
    text[..end].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    line_feed.is_none()
}

impl<'a> Head<'a> {
    /// A head over `bytes`, which may be all of the input.
    pub fn new(bytes: &'a [u8], is_whole_input: bool) -> Self {
        Self::in_encoding(bytes, is_whole_input, Encoding::choose(bytes, None), None)
    }

    pub(super) fn in_encoding(
        raw: &'a [u8],
        is_whole_input: bool,
        encoding: Encoding,
        wrapping: Option<Wrapping>,
    ) -> Self {
        let mut text = Cow::Borrowed(raw);
        if !encoding.is_utf8() {
            let mut decoded = Vec::new();
            // Reading from memory cannot fail.
            encoding.decode(raw).read_to_end(&mut decoded).ok();
            text = decoded.into();
        }
        if let Some(wrapping) = wrapping {
            let mut bare = Vec::new();
            wrapping.remove_from(&text[..]).read_to_end(&mut bare).ok();
            text = bare.into();
        }
        let ends_lines_in_cr = has_cr_lines(&text);
        if scrub::clean_prefix(&text) < text.len() {
            let mut scrubbed = Vec::with_capacity(text.len());
            let mut output = Output { text: &mut scrubbed, notes: &mut Notes::default(), line: 1 };
            Scrubber::default().scrub(&text, is_whole_input, &mut output);
            text = scrubbed.into();
        }
        if ends_lines_in_cr {
            replace_cr(text.to_mut());
        }
        Self { raw, text, is_whole_input, encoding }
    }

    /// The bytes as they are, for binary formats.
    pub fn raw(&self) -> &[u8] {
        self.raw
    }

    /// Whether the bytes are UTF-16 text, however binary they look.
    #[cfg(feature = "pprof")]
    pub(crate) fn is_utf16(&self) -> bool {
        self.encoding.is_utf16()
    }

    /// The bytes as UTF-8, without a byte-order mark or colour codes.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The lines of the text, without their ends. The last may be incomplete.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> + Clone {
        crate::scan::bytes::lines(&self.text)
    }

    /// Whether nothing follows in the input.
    pub fn is_whole_input(&self) -> bool {
        self.is_whole_input
    }

    /// Whether detection would look further if no format claimed this much.
    pub(crate) fn can_grow(&self) -> bool {
        let bytes_per_character = if self.encoding.is_utf16() { 2 } else { 1 };
        !self.is_whole_input && self.raw.len() < limits::HEAD_BYTES * bytes_per_character
    }
}
