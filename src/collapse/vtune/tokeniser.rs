//! The fast path: rows with all their cells, readable weights, and one space for each level.

use std::ops::Range;

use super::columns::{self, Columns};
use crate::engine::Tokeniser;
use crate::engine::rows::{Batch, Row, RowName, Run};
use crate::scan::bytes::leading_spaces;
use crate::scan::marks::{Marks, PlainRows, Span};
use crate::scan::number;

#[derive(Default)]
pub(super) struct RowTokeniser {
    marks: Marks,
    cells: Vec<Span>,
}

#[derive(PartialEq)]
pub(super) struct Settings {
    pub delimiter: u8,
    pub width: usize,
    pub columns: Columns,
}

#[inline(always)]
fn value(metric: usize, cell: Span, text: &[u8]) -> Option<u64> {
    // `0.0` and `0.012000` come in no order that could be predicted, so they take one path.
    if let (true, [seconds @ b'0'..=b'9', b'.', rest @ ..], 2..=10) =
        (columns::is_time(metric), &text[cell.start as usize..], cell.len())
        && let Some(fraction) = number::eight_decimals(rest.first_chunk()?, cell.len() - 2)
    {
        return Some(u64::from(seconds - b'0') * 1_000_000_000 + fraction * 10);
    }
    columns::value(metric, cell.of(text).trim_ascii()).ok()
}

impl Tokeniser for RowTokeniser {
    type Settings = Settings;
    type Extra = ();

    fn tokenise(
        &mut self,
        &Settings { delimiter, width, columns }: &Settings,
        text: &[u8],
        lines: Range<usize>,
        batch: &mut Batch,
        _: &mut (),
    ) {
        self.cells.resize(width, Span::default());
        let (cells, mut rows) =
            (&mut self.cells[..], PlainRows::new(text, lines, delimiter, &mut self.marks));
        while !rows.is_at_end() {
            let (first, start) = (batch.len(), rows.at);
            // The run ends before its last row, and before any rows above that which need children.
            // Those are for the tolerant reader, which judges the next line by them.
            let (mut end, mut line_start) = ((first, start), start);
            let (mut depths, mut needs_children) = (1..Row::MOST_DEPTH, false);
            while !rows.is_at_end()
                && let Some(before_quote) = rows.next(cells)
            {
                let spaces = leading_spaces(&text[cells[0].start as usize..]);
                let (function, depth) = (
                    cells[0].start as usize + spaces..cells[0].end as usize,
                    before_quote + spaces,
                );
                if function.is_empty() || text[function.start] <= b' ' || !depths.contains(&depth) {
                    break;
                }
                let module = columns.module.map(|column| cells[column]).unwrap_or_default();
                let row = batch.push(depth, RowName::of([Span::new(function), module]));
                if batch
                    .put_each(
                        row,
                        #[inline(always)]
                        |metric| value(metric, cells[columns.own[metric]], text),
                    )
                    .is_none()
                {
                    break;
                }
                end = std::hint::select_unpredictable(needs_children, end, (row, line_start));
                needs_children = columns.total.is_some_and(|it| {
                    batch.main_value(row) == 0 && number::is_nonzero(cells[it].of(text))
                });
                depths = if needs_children { depth + 1 } else { 1 }..Row::MOST_DEPTH.min(depth + 2);
                line_start = rows.at;
            }
            batch.truncate(end.0);
            if let lines @ 1.. = (end.0 - first) as u64 {
                batch.prune(first + 1);
                batch.end_run(Run {
                    bytes: start..end.1,
                    lines,
                    records: lines,
                    rows: first..batch.len(),
                    rounding: 0,
                });
            }
        }
    }
}
