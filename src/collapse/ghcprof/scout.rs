//! The fast path: rows whose names are ASCII and in their columns, and whose numbers are all readable.

use std::ops::Range;
use std::sync::Arc;

use super::row::{self, Layout};
use super::text::Measure;
use crate::collapse::shared::batch::{Batch, Row};
use crate::collapse::shared::name_cache::NameCache;
use crate::engine::{Digest, Run, Scout};
use crate::input::Block;
use crate::scan::marks::{Marks, Span};
use crate::scan::number;
use crate::scan::vector::{self, Simd, WIDTH, Window, low_bits, vectorised};

pub(super) struct RowScout {
    layout: Layout,
    src: usize,
    main: Measure,
    further: Vec<Measure>,
    keeps_sources: bool,
    marks: Marks,
}

pub(super) struct Brief {
    pub names: Arc<NameCache>,
    pub seeks_weight: bool,
}

#[derive(Default)]
pub(super) struct Facts {
    pub rows: Range<usize>,
    pub ticks: u64,
    /// Of all further measures together.
    pub further_total: u64,
    pub has_weight: [bool; 5],
}

#[derive(Default)]
pub(super) struct Rows {
    pub batch: Batch,
    /// Each row's further measures.
    pub further: Vec<u64>,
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

impl RowScout {
    pub fn new(
        layout: Layout,
        main: Measure,
        further: Vec<Measure>,
        keeps_sources: bool,
    ) -> Option<Self> {
        let src = layout.src.filter(|&src| src > layout.module)?;
        Some(Self { layout, src, main, further, keeps_sources, marks: Marks::default() })
    }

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

    #[inline(always)]
    fn read<S: Simd>(
        &self,
        simd: S,
        text: &[u8],
        lines: (usize, &[u32]),
        seeks_weight: bool,
        Digest { runs, batch: Rows { batch, further } }: &mut Digest<Self>,
    ) {
        let (mut start, mut ends) = lines;
        let mut numbers = [Span::default(); 8];
        while !ends.is_empty() {
            let (first, mut bytes) = (batch.rows.len(), start..start);
            let (mut facts, mut depths) = (Facts::default(), 1..Row::MOST_DEPTH);
            'rows: while let Some(&end) = ends.split_off_first() {
                let line = std::mem::replace(&mut start, end as usize + 1)..end as usize;
                let Some((depth, key)) = self.split(simd, text, line, &mut numbers) else { break };
                let value = |place: usize| row::value(numbers[place].of(text), place);
                let unscaled = value(self.main.column);
                let (Ok(weight), true) = (self.main.scale(unscaled), depths.contains(&depth))
                else {
                    break;
                };
                for measure in &self.further {
                    let Ok(weight) = measure.scale(value(measure.column)) else { break 'rows };
                    further.push(weight);
                    facts.further_total = facts.further_total.saturating_add(weight);
                }
                let ticks =
                    if self.main.column == row::TICKS { unscaled } else { value(row::TICKS) };
                facts.ticks = facts.ticks.saturating_add(ticks.unwrap_or(0));
                if seeks_weight {
                    for (has_weight, place) in facts.has_weight.iter_mut().zip(row::METRIC_PLACES) {
                        *has_weight = *has_weight || number::is_nonzero(numbers[place].of(text));
                    }
                }
                batch.push(Row { is_listed: true, ..Row::new(depth, weight) }, key);
                (bytes.end, depths.end) = (start, Row::MOST_DEPTH.min(depth + 2));
            }
            further.truncate(batch.rows.len() * self.further.len());
            facts.rows = first..batch.rows.len();
            if !facts.rows.is_empty() && facts.further_total < u64::MAX {
                runs.push(Run { bytes, lines: facts.rows.len() as u64, facts });
            }
        }
    }
}

impl Scout for RowScout {
    type Brief = Brief;
    type Facts = Facts;
    type Batch = Rows;

    fn digest(
        &mut self,
        brief: Brief,
        block: &mut Block,
        lines: Range<usize>,
        digest: &mut Digest<Self>,
    ) {
        let (text, mut marks) = (&block.text[..], std::mem::take(&mut self.marks));
        let lines = (lines.start, marks.find(text, lines, [b'\n']));
        digest.batch.batch.truncate(0);
        digest.batch.further.clear();
        vectorised!(simd => self.read(simd, text, lines, brief.seeks_weight, digest));
        digest.batch.batch.look_up(&brief.names, text);
        self.marks = marks;
    }
}
