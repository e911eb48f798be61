//! Folds the rows of a report's tree.

use std::sync::Arc;

use super::refusal;
use super::scout::{Facts, RowScout};
use super::table::{self, Table};
use crate::collapse::shared::batch::Batch;
use crate::collapse::shared::grafter::Grafter;
use crate::collapse::shared::name_cache::NameCache;
use crate::collapse::shared::outline::Outline;
use crate::collapse::shared::weights::{extra_weight, weight_or_skip};
use crate::diagnostics::{Notes, Result, Warning, WarningKind};
use crate::engine::{Run, Stitch, parse_in_blocks};
use crate::input::Input;
use crate::model::{Detail, NameId, Occurrences, Parts, Profile};
use crate::scan::bytes::{is_digits, join, leading_spaces};
use crate::scan::csv::Cells;
use crate::scan::number::{self, BadNumber, Decimal, Parsed};

#[derive(Clone, Copy)]
pub(super) enum Quantity {
    /// Read as nanoseconds.
    Time,
    Count,
}

pub(super) struct Columns {
    pub quantity: Quantity,
    pub weight: usize,
    /// The same metric with callees included.
    pub total: Option<usize>,
    pub module: Option<usize>,
    pub file: Option<usize>,
    pub line: Option<usize>,
    pub names_modules: bool,
    /// Those of every metric, for the warning that this one has no weight.
    pub others: Vec<(&'static str, (usize, Quantity))>,
    /// Those of the further metrics.
    pub extras: Vec<(usize, Quantity)>,
}

#[inline(always)]
fn nanoseconds((number, unit): (Decimal, &[u8])) -> Parsed {
    number.shifted(match unit.trim_ascii_start() {
        b"" | b"s" => 9,
        b"ms" => 6,
        b"us" | b"usec" => 3,
        _ => return Err(BadNumber::Junk),
    })
}

impl Quantity {
    #[inline(always)]
    pub fn parse(self, cell: &[u8]) -> Parsed {
        match self {
            _ if matches!(cell, b"" | b"0.0") => Ok(0),
            Self::Time => match Decimal::parse(cell).map(nanoseconds) {
                Some(Err(BadNumber::Junk)) => {
                    Decimal::parse_grouped(cell).map_or(Err(BadNumber::Junk), nanoseconds)
                }
                parsed => parsed.unwrap_or(Err(BadNumber::Junk)),
            },
            Self::Count => number::count(cell),
        }
    }
}

/// Watches the tree's shape for signs that rows are missing.
#[derive(Default)]
struct ShapeCheck {
    /// How far the first child in the file was indented under its parent.
    step: Option<usize>,
    /// The indentation and line of the last row, if its weight must all be in its children.
    needs_children: Option<(usize, u64)>,
    has_warned_of_children: bool,
}

impl ShapeCheck {
    #[inline]
    fn row(&mut self, indent: usize, parent: Option<usize>, line: u64, notes: &mut Notes) {
        self.close(indent, notes);
        if let Some(step) = parent.map(|parent| indent - parent)
            && step != *self.step.get_or_insert(step)
        {
            let message = "uneven indentation; the parent is taken to be the nearest outer row";
            notes.warn(WarningKind::Structure, line, message);
        }
    }

    #[inline]
    fn close(&mut self, next_indent: usize, notes: &mut Notes) {
        if let Some((indent, line)) = self.needs_children.take()
            && next_indent <= indent
            && !std::mem::replace(&mut self.has_warned_of_children, true)
        {
            let message = "this row's callees are missing, and their weight with them: expand \
                           all rows before copying, or report without -limit";
            notes.warn(WarningKind::MissingWeight, line, message);
        }
    }
}

/// Whether a row has a cell too many because `0,25` was written without quotes between commas.
#[inline]
fn has_split_weight(cells: Cells<'_>, weight: usize, width: usize) -> bool {
    cells.len() > width
        && cells.filled_len() > width
        && is_digits(cells.cell(weight))
        && is_digits(cells.cell(weight + 1))
}

struct Parser<'a> {
    table: Table,
    header: Vec<u8>,
    columns: &'a Columns,
    outline: Outline,
    shape: ShapeCheck,
    grafter: Grafter,
    frame: Vec<u8>,
    follows_blank: bool,
    last_cell_above: usize,
    has_ended: bool,
}

impl Columns {
    #[inline(always)]
    fn intern(
        &self,
        parts: Parts<'_>,
        scratch: &mut Vec<u8>,
        stacks: &mut Occurrences,
    ) -> Result<NameId> {
        let name = match self.names_modules && !parts.module.is_empty() {
            true => join(parts.module, b'`', parts.function, scratch),
            false => parts.function,
        };
        stacks.intern_with(name, || parts)
    }
}

impl Stitch for Parser<'_> {
    type Scout = RowScout;

    fn parse(
        &mut self,
        input: &mut Input<'_>,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<()> {
        let Self {
            table,
            header,
            columns,
            outline,
            shape,
            frame,
            follows_blank,
            last_cell_above,
            has_ended,
            ..
        } = self;
        let (function_column, width) = (table.function, table.width());
        let named_module = columns.module.filter(|_| columns.names_modules);
        let folds_last_column =
            [Some(function_column), Some(columns.weight), named_module].contains(&Some(width - 1));

        while !*has_ended && let Some(line) = input.next_line()? {
            if table::is_message(line.bytes) {
                line.warn_if_unterminated(notes);
                continue;
            }
            let cells = table.cells(line.bytes);
            let padded_function = cells.untrimmed(function_column).unwrap_or_default();
            let indent = leading_spaces(padded_function);
            let function = padded_function[indent..].trim_ascii();
            if function.is_empty() && cells.filled_len() == 0 {
                *follows_blank = true;
                continue;
            }
            if !line.is_terminated && cells.len() < width {
                line.skip(notes, "it has fewer cells than the header");
                break;
            }
            // The GUI ends a copy without a line break. A last cell that is not folded, and is no
            // shorter than the one above it, shows that the row is whole.
            let last_cell = cells.untrimmed(width - 1).map_or(0, <[u8]>::len);
            if last_cell < std::mem::replace(last_cell_above, last_cell) || folds_last_column {
                line.warn_if_unterminated(notes);
            }

            let is_split = has_split_weight(cells, columns.weight, width);
            let cell = cells.cell(columns.weight);
            let weight = match columns.weight < cells.len() {
                true => columns.quantity.parse(cell),
                false => Err(BadNumber::Junk),
            };
            if weight == Err(BadNumber::Junk) {
                if outline.indent().is_none() && cell.ends_with(b"%") {
                    let cause = "the column to fold holds percentages, not time or counts";
                    return Err(refusal(cause).at_line(line.number));
                }
                if table::is_ruler(line.bytes) || line.bytes == *header {
                    // Reports were joined: another tree with the same columns follows.
                    shape.close(0, notes);
                    (*outline, *follows_blank) = (Outline::default(), false);
                    continue;
                }
                if *follows_blank || table::is_tree_column(function) {
                    let message = "the tree ends here; ignored the rest of the input";
                    notes.warn(WarningKind::BadRecord, line.number, message);
                    *has_ended = true;
                    break;
                }
            }
            *follows_blank = false;

            let shifted = |column: usize| column + usize::from(is_split && column > columns.weight);
            let cell_of =
                |column: Option<usize>| column.map_or(&b""[..], |at| cells.cell(shifted(at)));
            let mut parts = Parts { function, module: cell_of(columns.module), ..Parts::default() };
            if stacks.detail == Detail::Lines {
                parts.file = Some(cell_of(columns.file))
                    .filter(|&it| it != b"[Unknown]")
                    .unwrap_or_default();
                parts.line = number::line_number(cell_of(columns.line));
            }
            let name = columns.intern(parts, frame, stacks)?;
            shape.row(indent, outline.enter(indent, name)?, line.number, notes);
            if is_split {
                line.skip(notes, "a decimal comma splits a cell; report with -csv-delimiter tab");
                continue;
            }
            match weight_or_skip(weight, cell, line.number, notes)? {
                Some(0) => {
                    let total = columns.total.map_or(&b""[..], |column| cells.cell(column));
                    shape.needs_children =
                        number::is_nonzero(total).then_some((indent, line.number));
                }
                Some(weight) => {
                    let node = outline.node(stacks)?;
                    stacks.add(node, weight)?;
                }
                None => {}
            }
            if stacks.total() == 0 {
                let has_weight = |&(column, quantity): &(usize, Quantity)| {
                    quantity.parse(cells.cell(column)).is_ok_and(|it| it > 0)
                };
                columns
                    .others
                    .iter()
                    .filter(|it| has_weight(&it.1))
                    .for_each(|it| notes.saw_weight_in(it.0));
            }
            for (extra, &(column, quantity)) in columns.extras.iter().enumerate() {
                let cell = cells.cell(column);
                if let weight @ 1.. = extra_weight(quantity.parse(cell), cell, line.number, notes)?
                {
                    let node = outline.node(stacks)?;
                    stacks.add_extra(extra, node, weight)?;
                }
            }
        }
        if *has_ended { input.skip_rest() } else { Ok(()) }
    }

    fn scout(&self, Profile { stacks, .. }: &Profile) -> Option<RowScout> {
        let Columns { file, line, extras, .. } = self.columns;
        let needs_more =
            !extras.is_empty() || (stacks.detail == Detail::Lines && file.or(*line).is_some());
        let is_ready = self.shape.step == Some(1) && stacks.total() > 0 && !needs_more;
        Some(RowScout::new(
            self.table.plain_delimiter().filter(|_| is_ready)?,
            self.table.width(),
            self.columns,
        ))
    }

    fn brief(&mut self, _: &Profile) -> Arc<NameCache> {
        self.grafter.brief()
    }

    fn stitch(
        &mut self,
        run: Run<Facts>,
        batch: &mut Batch,
        text: &[u8],
        line: u64,
        Profile { stacks, notes, .. }: &mut Profile,
    ) -> Result<bool> {
        let Self { columns, outline, shape, grafter, frame, .. } = self;
        let Facts { rows, weighted_end, first_depth, last_cell, needs_children } = run.facts;
        let lacks_children = shape.needs_children.is_some_and(|(indent, _)| first_depth <= indent);
        if self.has_ended
            || !outline.is_even_to(first_depth)
            || (lacks_children && !shape.has_warned_of_children)
        {
            return Ok(false);
        }
        let intern = |[function, module]: [&[u8]; 2], stacks: &mut Occurrences| {
            let (function, module) = (function.trim_ascii(), module.trim_ascii());
            columns.intern(Parts { function, module, ..Parts::default() }, frame, stacks).map(Some)
        };
        let Some(weight) = grafter.resolve(batch, rows.clone(), text, stacks, intern)? else {
            return Ok(false);
        };
        outline.graft(
            &batch.rows[rows.start..weighted_end],
            grafter,
            &mut stacks.tree,
            |_, _, _| Ok(()),
        )?;
        for row in &batch.rows[weighted_end..rows.end] {
            outline.enter(row.depth.into(), NameId(row.label))?;
        }
        shape.needs_children =
            outline.indent().filter(|_| needs_children).map(|it| (it, line + run.lines - 1));
        (self.follows_blank, self.last_cell_above) = (false, last_cell);
        notes.records_read += run.lines;
        notes.book_read(weight);
        Ok(true)
    }
}

pub(super) fn fold(
    input: &mut Input<'_>,
    mut table: Table,
    columns: &Columns,
    nthreads: usize,
    profile: &mut Profile,
) -> Result<()> {
    let mut parser = Parser {
        header: std::mem::take(&mut table.header),
        table,
        columns,
        outline: Outline::default(),
        shape: ShapeCheck::default(),
        grafter: Grafter::default(),
        frame: Vec::new(),
        follows_blank: false,
        last_cell_above: usize::MAX,
        has_ended: false,
    };
    parse_in_blocks(&mut parser, input, profile, nthreads)?;
    let notes = &mut profile.notes;
    parser.shape.close(0, notes);
    match notes.warnings().first() {
        _ if notes.records_read > 0 => Ok(()),
        Some(Warning { line: Some(line), message, .. }) => {
            Err(refusal(&format!("no row has a readable weight ({message})")).at_line(*line))
        }
        _ => Err(refusal("the tree has no rows")),
    }
}
