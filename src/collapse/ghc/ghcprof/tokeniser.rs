//! The fast path: rows whose names are ASCII and in their columns, and whose numbers are all readable.

use std::ops::Range;

use super::row::{self, Layout, Measures};
use crate::engine::Tokeniser;
use crate::engine::rows::{Batch, Row, RowName, Run};
use crate::scan::marks::{Marks, Span};
use crate::scan::vector::{self, Simd, WIDTH, Window, low_bits, vectorised};

#[derive(Default)]
pub(super) struct RowTokeniser {
    marks: Marks,
}

#[derive(PartialEq)]
pub(super) struct Settings {
    pub layout: Layout,
    pub src: usize,
    pub measures: Measures,
    pub keeps_sources: bool,
}

/// Fills `words` with those that end a text, which must be numbers. Returns where their points are,
/// among the 64 bytes before `end`.
#[inline(always)]
fn last_numbers<S: Simd>(simd: S, text: &[u8], end: usize, words: &mut [Span]) -> Option<u64> {
    let (offset, mut first) = (end - WIDTH, 0);
    let window = Window::at(simd, text, offset);
    let (spaces, points) = (window.equal_to(b' '), window.equal_to(b'.'));
    let (mut starts, mut ends) = (!spaces & spaces << 1, !spaces & !(!spaces >> 1));
    for word in words.iter_mut().rev() {
        first = starts.checked_ilog2()?;
        let last = ends.checked_ilog2()?;
        *word = Span::new(offset + first as usize..offset + last as usize + 1);
        (starts, ends) = (starts ^ 1 << first, ends ^ 1 << last);
    }
    (!(spaces | points | window.digits()) >> first == 0).then_some(points >> first << first)
}

impl Settings {
    /// The row's indentation, and the text that decides its frame.
    #[inline(always)]
    fn split<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        line: Range<usize>,
        numbers: &mut [Span; 8],
    ) -> Option<(usize, [Span; 2])> {
        let end = line.end - usize::from(text[line.end - 1] == b'\r');
        let mut points = match self.layout.has_ticks {
            true => last_numbers(simd, text, end, &mut numbers[row::OWN_TIME..])?,
            false => last_numbers(simd, text, end, &mut numbers[row::OWN_TIME..row::TICKS])?,
        };
        let mut is_plain = true;
        for share in &numbers[row::OWN_TIME..row::TICKS] {
            is_plain &= (3..=5).contains(&share.len());
            points ^= 1u64.wrapping_shl((share.end + WIDTH as u32 - end as u32).wrapping_sub(2));
        }
        let shares_start = numbers[row::OWN_TIME].start as usize;
        points |= last_numbers(simd, text, shares_start, &mut numbers[..row::OWN_TIME])?;

        let (module, src, id) =
            (line.start + self.layout.module, line.start + self.src, numbers[0].start as usize);
        if !is_plain
            || points != 0
            || id <= src
            || text[module - 1] != b' '
            || text[src - 1] != b' '
        {
            return None;
        }
        for at in (line.start..=src).step_by(WIDTH) {
            is_plain &= Window::at(simd, text, at).within(0x80, 0xff) & low_bits(src + 1 - at) == 0;
        }
        let label = vector::find(simd, text, line.start..module, b' ', false)
            ..vector::end_of_padded(simd, text, line.start..module);
        let rest = module
            ..vector::end_of_padded(simd, text, module..if self.keeps_sources { id } else { src });
        (is_plain && !label.is_empty())
            .then_some((label.start - line.start, [Span::new(label), Span::new(rest)]))
    }

    /// `ends` has the end of each line, the first of which begins at `start`.
    #[inline(always)]
    fn read<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        mut start: usize,
        mut ends: &[u32],
        batch: &mut Batch,
    ) {
        let mut numbers = [Span::default(); 8];
        while !ends.is_empty() {
            let (first, mut bytes, mut depths) = (batch.len(), start..start, 1..Row::MOST_DEPTH);
            while let Some(&end) = ends.split_off_first() {
                let line = std::mem::replace(&mut start, end as usize + 1)..end as usize;
                let split = self.split(simd, text, line, &mut numbers);
                let Some((depth, name)) = split.filter(|(depth, _)| depths.contains(depth)) else {
                    break;
                };
                let row = batch.push(depth, RowName::of(name));
                let put = batch.put_each(
                    row,
                    #[inline(always)]
                    |metric| {
                        let measure = self.measures[metric];
                        measure.of(numbers[measure.place].of(text)).ok()
                    },
                );
                if put.is_none() {
                    break;
                }
                (bytes.end, depths.end) = (start, Row::MOST_DEPTH.min(depth + 2));
            }
            let lines = (batch.len() - first) as u64;
            batch.end_run(Run {
                bytes,
                lines,
                records: lines,
                rows: first..batch.len(),
                rounding: 0,
            });
        }
    }
}

impl Tokeniser for RowTokeniser {
    type Settings = Settings;
    type Extra = ();

    fn tokenise(
        &mut self,
        settings: &Settings,
        text: &[u8],
        lines: Range<usize>,
        batch: &mut Batch,
        _: &mut (),
    ) {
        let (start, ends) = (lines.start, self.marks.find(text, lines, [b'\n']));
        vectorised!(simd => settings.read(simd, text, start, ends, batch));
    }
}
