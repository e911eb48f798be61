//! The fast path: rows with all their cells, a readable weight, and one space for each level.

use std::ops::Range;
use std::sync::Arc;

use super::rows::{Columns, Quantity};
use crate::collapse::shared::batch::{Batch, Row};
use crate::collapse::shared::name_cache::NameCache;
use crate::engine::{Digest, Run, Scout};
use crate::input::Block;
use crate::scan::bytes::{leading_spaces, trim_line_end};
use crate::scan::marks::{Marks, PlainRows, Span};
use crate::scan::number;

pub(super) struct RowScout {
    delimiter: u8,
    quantity: Quantity,
    weight: usize,
    total: Option<usize>,
    module: Option<usize>,
    marks: Marks,
    cells: Vec<Span>,
}

pub(super) struct Facts {
    /// Those with weight in or below them, and from `weighted_end` on those that are still open.
    pub rows: Range<usize>,
    pub weighted_end: usize,
    pub first_depth: usize,
    /// Of the last row: its last cell's length, and whether its weight must all be in its children.
    pub last_cell: usize,
    pub needs_children: bool,
}

impl RowScout {
    pub fn new(
        delimiter: u8,
        width: usize,
        &Columns { quantity, weight, total, module, .. }: &Columns,
    ) -> Self {
        let (marks, cells) = (Marks::default(), vec![Span::default(); width]);
        Self { delimiter, quantity, weight, total, module, marks, cells }
    }
}

#[inline(always)]
fn weight_of(cell: Span, text: &[u8], quantity: Quantity) -> Option<u64> {
    // `0.0` and `0.012000` come in no order that could be predicted, so they take one path.
    if let (Quantity::Time, [seconds @ b'0'..=b'9', b'.', rest @ ..], 2..=10) =
        (quantity, &text[cell.start as usize..], cell.len())
        && let Some(fraction) = number::eight_decimals(rest.first_chunk()?, cell.len() - 2)
    {
        return Some(u64::from(seconds - b'0') * 1_000_000_000 + fraction * 10);
    }
    quantity.parse(cell.of(text).trim_ascii()).ok()
}

impl Scout for RowScout {
    type Brief = Arc<NameCache>;
    type Facts = Facts;
    type Batch = Batch;

    fn digest(
        &mut self,
        names: Arc<NameCache>,
        block: &mut Block,
        lines: Range<usize>,
        Digest { runs, batch }: &mut Digest<Self>,
    ) {
        let (text, cells) = (&block.text[..], &mut self.cells[..]);
        let mut rows = PlainRows::new(text, lines, self.delimiter, &mut self.marks);
        batch.truncate(0);
        while !rows.is_at_end() {
            let (first, mut bytes) = (batch.rows.len(), rows.at..rows.at);
            let (mut depths, mut last_cell, mut needs_children) =
                (1..Row::MOST_DEPTH, Span::default(), false);
            while !rows.is_at_end()
                && let Some(before_quote) = rows.next(cells)
            {
                let spaces = leading_spaces(&text[cells[0].start as usize..]);
                let function = cells[0].start as usize + spaces..cells[0].end as usize;
                let depth = before_quote + spaces;
                let is_plain =
                    !function.is_empty() && text[function.start] > b' ' && depths.contains(&depth);
                let Some(weight) =
                    weight_of(cells[self.weight], text, self.quantity).filter(|_| is_plain)
                else {
                    break;
                };
                let module = self.module.map(|column| cells[column]).unwrap_or_default();
                batch.push(Row::new(depth, weight), [Span::new(function), module]);
                needs_children = self
                    .total
                    .is_some_and(|it| weight == 0 && number::is_nonzero(cells[it].of(text)));
                depths = if needs_children { depth + 1 } else { 1 }..Row::MOST_DEPTH.min(depth + 2);
                (bytes.end, last_cell) = (rows.at, cells[cells.len() - 1]);
            }
            if let Some(row) = batch.rows.get(first) {
                let (first_depth, lines) = (row.depth.into(), (batch.rows.len() - first) as u64);
                let (weighted_end, last_cell) =
                    (batch.prune(first), trim_line_end(last_cell.of(text)).len());
                let facts = Facts {
                    rows: first..batch.rows.len(),
                    weighted_end,
                    first_depth,
                    last_cell,
                    needs_children,
                };
                runs.push(Run { bytes, lines, facts });
            }
        }
        batch.look_up(&names, text);
    }
}
