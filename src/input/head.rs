//! The start of an input, as detection sees it.

use std::borrow::Cow;

use super::scrub::{self, Output, Scrubber};
use crate::{Notes, limits};

/// The start of an input, decompressed and decoded. It may end in the middle of a line.
#[derive(Clone, Debug)]
pub struct Head<'a> {
    raw: &'a [u8],
    text: Cow<'a, [u8]>,
    is_whole_input: bool,
}

/// Whether lines end in a lone CR, as "CSV (Macintosh)" saves them.
pub(super) fn has_cr_lines(start: &[u8]) -> bool {
    memchr::memchr(b'\n', start).is_none() && memchr::memchr_iter(b'\r', start).nth(1).is_some()
}

pub(super) fn replace_cr(text: &mut [u8]) {
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
}

impl<'a> Head<'a> {
    /// A head over `bytes`, which may be all of the input.
    pub fn new(bytes: &'a [u8], is_whole_input: bool) -> Self {
        let mut text = Cow::Borrowed(bytes);
        if scrub::clean_prefix(bytes) < bytes.len() {
            let mut scrubbed = Vec::with_capacity(bytes.len());
            let mut output = Output { text: &mut scrubbed, notes: &mut Notes::default(), line: 1 };
            Scrubber::default().scrub(bytes, is_whole_input, &mut output);
            text = Cow::Owned(scrubbed);
        }
        if has_cr_lines(bytes) {
            replace_cr(text.to_mut());
        }
        Self { raw: bytes, text, is_whole_input }
    }

    /// The bytes as they are, for binary formats.
    pub fn raw(&self) -> &[u8] {
        self.raw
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
        !self.is_whole_input && self.raw.len() < limits::HEAD_BYTES
    }
}
