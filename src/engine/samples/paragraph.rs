//! Finds a whole sample in the buffer, for the fast paths.

use memchr::memmem::Finder;

use crate::diagnostics::Result;
use crate::input::Input;
use crate::scan::bytes::{count_lines, split_once, trim_line_end};

pub(crate) fn without_end(line: &[u8]) -> &[u8] {
    trim_line_end(line.strip_suffix(b"\n").unwrap_or(line))
}

/// Splits whole lines before the last.
#[inline]
pub(crate) fn split_last_line(lines: &[u8]) -> (&[u8], &[u8]) {
    let before_end = &lines[..lines.len().saturating_sub(1)];
    lines.split_at(memchr::memrchr(b'\n', before_end).map_or(0, |at| at + 1))
}

/// The lines up to an empty one.
pub(crate) struct Paragraph<'a> {
    pub first_line: &'a [u8],
    /// Whole lines, with their ends.
    pub rest: &'a [u8],
    /// The same, and all that follows in the buffer.
    pub onwards: &'a [u8],
    /// With the empty line.
    pub length: usize,
}

/// Finds the paragraph that starts at an input's next line, if it is all in the buffer.
pub(crate) struct ParagraphFinder {
    lf: Finder<'static>,
    crlf: Finder<'static>,
    /// No search starts above this line, so that text which does not suit is not searched again.
    resume_line: u64,
}

impl Default for ParagraphFinder {
    fn default() -> Self {
        Self { lf: Finder::new(b"\n\n"), crlf: Finder::new(b"\n\r\n"), resume_line: 0 }
    }
}

impl ParagraphFinder {
    /// The lengths of the paragraph's first line, of all its lines, and of the empty line.
    #[inline]
    fn measure(&self, text: &[u8]) -> Option<[usize; 3]> {
        let (first, _) = split_once(text, b'\n')?;
        let finder = if first.ends_with(b"\r") { &self.crlf } else { &self.lf };
        let last_break = first.len() + finder.find(&text[first.len()..])?;
        Some([first.len() + 1, last_break + 1, finder.needle().len() - 1])
    }

    #[inline]
    pub fn find<'a>(&mut self, input: &'a mut Input<'_>) -> Result<Option<Paragraph<'a>>> {
        let line = input.line_ahead();
        if line < self.resume_line {
            return Ok(None);
        }
        let mut found = self.measure(input.unread());
        if found.is_none() && input.top_up()? {
            found = self.measure(input.unread());
        }
        let text = input.unread();
        match found {
            Some([first, lines, empty]) if !input.has_hole_in(lines) => Ok(Some(Paragraph {
                first_line: without_end(&text[..first]),
                rest: &text[first..lines],
                onwards: &text[first..],
                length: lines + empty,
            })),
            _ => {
                self.resume_line =
                    line + count_lines(&text[..found.map_or(text.len(), |it| it[1])]);
                Ok(None)
            }
        }
    }

    /// For an input whose lines are numbered anew.
    pub fn start_again(&mut self) {
        self.resume_line = 0;
    }

    /// Leaves a paragraph of `length` bytes to the line-by-line parser.
    pub fn pass_over(&mut self, length: usize, input: &mut Input<'_>) {
        self.resume_line = input.line_ahead() + count_lines(&input.unread()[..length]);
    }
}

/// Where each empty line of `text` starts and ends, from the last.
pub(crate) fn empty_lines_backwards(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    memchr::memrchr_iter(b'\n', text).filter_map(|at| {
        let before = trim_line_end(&text[..at]);
        before.ends_with(b"\n").then_some((before.len(), at + 1))
    })
}
