//! The places of a block's line ends, separators and quotes, found in one pass.

use std::ops::Range;

use super::vector::{Simd, WIDTH, Window, vectorised, write_places};

/// Room for places is made for this much text at a time.
const PIECE_BYTES: usize = 32 * WIDTH;

/// A reused list of places.
#[derive(Default)]
pub(crate) struct Marks(Vec<u32>);

impl Marks {
    /// Where any of `bytes` is in a span of padded text.
    pub fn find<const N: usize>(
        &mut self,
        text: &[u8],
        span: Range<usize>,
        bytes: [u8; N],
    ) -> &[u32] {
        let count = vectorised!(simd => self.fill(simd, text, span.clone(), bytes));
        // The first and last windows reach past the span.
        let places = &self.0[..count];
        let before = |end: usize| places.partition_point(|&at| (at as usize) < end);
        &places[before(span.start)..before(span.end)]
    }

    #[inline(always)]
    fn fill<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        text: &[u8],
        span: Range<usize>,
        bytes: [u8; N],
    ) -> usize {
        let usual_count = match bytes[..] {
            [b'\n'] => 4,
            [b','] => 16,
            _ => 8,
        };
        let mut count = 0;
        // Loads are quicker if they do not cross a cache line.
        let aligned = span.start - text[span.start..].as_ptr().addr() % WIDTH;
        for piece in (aligned..span.end).step_by(PIECE_BYTES) {
            let places = &mut self.0;
            places.resize(places.len().max(count + PIECE_BYTES + WIDTH), 0);
            let (places, end) = (&mut places[..], span.end.min(piece + PIECE_BYTES));
            for start in (piece..end).step_by(WIDTH) {
                let (window, mut mask) = (Window::at(simd, text, start), 0);
                for byte in bytes {
                    mask |= window.equal_to(byte);
                }
                let Some(room) = places[count..].first_chunk_mut() else { break };
                write_places(simd, mask, start as u32, usual_count, room);
                count += mask.count_ones() as usize;
            }
        }
        count
    }
}

/// A piece of a block.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline(always)]
    pub fn new(Range { start, end }: Range<usize>) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub fn of(self, text: &[u8]) -> &[u8] {
        &text[self.range()]
    }
}

/// Cuts a block's lines into cells, as long as they are ordinary.
/// [`Splitter`](super::csv::Splitter) is the plain twin, and reads any line.
pub(crate) struct PlainRows<'a> {
    text: &'a [u8],
    marks: &'a [u32],
    delimiter: u8,
    /// Where the next line starts.
    pub at: usize,
}

impl<'a> PlainRows<'a> {
    pub fn new(text: &'a [u8], lines: Range<usize>, delimiter: u8, marks: &'a mut Marks) -> Self {
        let (at, marks) = (lines.start, marks.find(text, lines, [delimiter, b'"', b'\n']));
        Self { text, marks, delimiter, at }
    }

    #[inline(always)]
    pub fn is_at_end(&self) -> bool {
        self.marks.is_empty()
    }

    /// Takes a line, and returns how many spaces came before the quote of its first cell. `None`
    /// means that it has not exactly these cells, or that its quotes do more than wrap whole cells.
    #[inline(always)]
    pub fn next(&mut self, cells: &mut [Span]) -> Option<usize> {
        let mut rest = self.marks;
        let indent = self.cut(&mut rest, cells);
        if indent.is_none() {
            let end = self.marks.iter().position(|&at| self.text[at as usize] == b'\n');
            rest = &self.marks[end.map_or(self.marks.len(), |end| end + 1)..];
        }
        self.at = self.marks[self.marks.len() - rest.len() - 1] as usize + 1;
        self.marks = rest;
        indent
    }

    #[inline(always)]
    fn cut(&self, rest: &mut &'a [u32], cells: &mut [Span]) -> Option<usize> {
        let (text, count) = (self.text, cells.len());
        let (mut start, mut indent) = (self.at as u32, 0);
        for (index, cell) in cells.iter_mut().enumerate() {
            let mut end = *rest.split_off_first()?;
            *cell = Span { start, end };
            if text[end as usize] == b'"' {
                let spaces = super::bytes::leading_spaces(&text[start as usize..]);
                let opening = end;
                end = *rest.split_off_first()?;
                while text[end as usize] == self.delimiter {
                    end = *rest.split_off_first()?;
                }
                let is_wrapped = spaces == cell.len() && text[end as usize] == b'"';
                *cell = Span { start: opening + 1, end };
                end = *rest.split_off_first()?;
                if !is_wrapped || end != cell.end + 1 || (index > 0 && spaces > 0) {
                    return None;
                }
                indent += spaces;
            }
            if text[end as usize] != if index + 1 == count { b'\n' } else { self.delimiter } {
                return None;
            }
            start = end + 1;
        }
        Some(indent)
    }
}
