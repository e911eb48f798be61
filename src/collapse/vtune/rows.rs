//! Folds the rows of a report's tree.

use super::columns::{self, Columns, refusal};
use super::table::{self, Table};
use super::tokeniser::{RowTokeniser, Settings};
use crate::diagnostics::{Error, Notes, Result, Warning, WarningKind};
use crate::engine::rows::Run;
use crate::engine::{Builder, Stacks, TreeReader, read_tree};
use crate::input::{Input, Line, RowJoiner};
use crate::model::{Detail, NameId, NodeId, Parts};
use crate::scan::bytes::{is_digits, join, leading_spaces};
use crate::scan::csv::Cells;
use crate::scan::number::{self, BadNumber};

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

struct Reader {
    table: Table,
    header: Vec<u8>,
    columns: Columns,
    names_modules: bool,
    shape: ShapeCheck,
    name: Vec<u8>,
    values: Vec<(usize, u64)>,
    follows_blank: bool,
    last_cell_above: usize,
    has_ended: bool,
    joiner: RowJoiner,
}

#[inline(always)]
fn intern(
    parts: Parts<'_>,
    names_modules: bool,
    scratch: &mut Vec<u8>,
    stacks: &mut Stacks,
) -> Result<NameId> {
    let name = match names_modules && !parts.module.is_empty() {
        true => join(parts.module, b'`', parts.function, scratch),
        false => parts.function,
    };
    stacks.intern_with(name, || parts)
}

impl Reader {
    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        let Self { table, columns, shape, values, .. } = self;
        let (function_column, weight_column, width) =
            (table.function, columns.own[columns.main], table.width());
        if table::is_message(line.bytes) {
            line.warn_if_unterminated(&mut out.notes);
            return Ok(());
        }
        let cells = table.cells(line.bytes);
        let padded_function = cells.untrimmed(function_column).unwrap_or_default();
        let indent = leading_spaces(padded_function);
        let function = padded_function[indent..].trim_ascii();
        if function.is_empty() && cells.filled_len() == 0 {
            self.follows_blank = true;
            return Ok(());
        }
        if !line.is_terminated && cells.len() < width {
            line.skip(&mut out.notes, "it has fewer cells than the header");
            return Ok(());
        }
        // The GUI ends a copy without a line break. A last cell that is not folded, and is no
        // shorter than the one above it, shows that the row is whole.
        let last_cell = cells.untrimmed(width - 1).map_or(0, <[u8]>::len);
        let folded = [
            Some(function_column),
            Some(weight_column),
            columns.module.filter(|_| self.names_modules),
        ];
        if last_cell < std::mem::replace(&mut self.last_cell_above, last_cell)
            || folded.contains(&Some(width - 1))
        {
            line.warn_if_unterminated(&mut out.notes);
        }

        let cell = cells.cell(weight_column);
        let weight = if weight_column < cells.len() {
            columns::value(columns.main, cell)
        } else {
            Err(BadNumber::Junk)
        };
        if weight == Err(BadNumber::Junk) || cells.filled_len() > width {
            out.notes.pass_over(line.bytes, line.number);
        }
        if weight == Err(BadNumber::Junk) {
            if out.last_indent().is_none() && cell.ends_with(b"%") {
                let cause = "the column to fold holds percentages, not time or counts";
                return Err(refusal(cause).at_line(line.number));
            }
            if table::is_ruler(line.bytes) || line.bytes == self.header {
                // Reports were joined: another tree with the same columns follows.
                shape.close(0, &mut out.notes);
                out.restart_rows(NodeId::ROOT);
                self.follows_blank = false;
                return Ok(());
            }
            if table::is_tree_column(function) {
                return Err(Error::second_profile("vtune, with other columns", line.number));
            } else if self.follows_blank {
                let message = "the tree ends here; ignored the rest of the input";
                out.notes.warn(WarningKind::BadRecord, line.number, message);

                self.has_ended = true;
                return Ok(());
            }
        }
        self.follows_blank = false;

        let is_split = has_split_weight(cells, weight_column, width);
        let shifted = |column: usize| column + usize::from(is_split && column > weight_column);
        let cell_of = |column: Option<usize>| column.map_or(&b""[..], |at| cells.cell(shifted(at)));
        let mut parts = Parts { function, module: cell_of(columns.module), ..Parts::default() };
        if out.stacks.detail() == Detail::Lines {
            parts.file =
                Some(cell_of(columns.file)).filter(|&it| it != b"[Unknown]").unwrap_or_default();
            parts.line = number::line_number(cell_of(columns.line));
        }
        let name = intern(parts, self.names_modules, &mut self.name, &mut out.stacks)?;
        shape.row(indent, out.parent_indent(indent), line.number, &mut out.notes);
        if is_split {
            line.skip(
                &mut out.notes,
                "a decimal comma splits a cell; report with -csv-delimiter tab",
            );
            return out.add_row(indent, name, []);
        }

        let has_callees =
            || columns.total.is_some_and(|column| number::is_nonzero(cells.cell(column)));
        shape.needs_children = (weight == Ok(0) && has_callees()).then_some((indent, line.number));
        values.clear();
        for (metric, &column) in columns.own.iter().enumerate() {
            if out.wants(metric) {
                let cell = cells.cell(column);
                let parsed =
                    if metric == columns.main { weight } else { columns::value(metric, cell) };
                values.extend(
                    out.value(metric, parsed, cell, line.number)?.map(|value| (metric, value)),
                );
            }
        }
        out.add_row(indent, name, values.iter().copied())
    }
}

impl TreeReader for Reader {
    type Tokeniser = RowTokeniser;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        let (mut joiner, shape) = (std::mem::take(&mut self.joiner), self.table.shape());
        joiner.read_rows(input, shape, |line| match self.has_ended {
            true => {
                out.notes.pass_over(line.bytes, line.number);
                Ok(None)
            }
            false => self.read_line(line, out).map(|()| shape),
        })?;
        self.joiner = joiner;
        Ok(())
    }

    fn settings(&self, out: &Builder<'_>) -> Option<Settings> {
        let (columns, width) = (self.columns, self.table.width());
        let needs_sources =
            out.stacks.detail() == Detail::Lines && columns.file.or(columns.line).is_some();
        let is_plain = self.shape.step == Some(1)
            && !needs_sources
            && !self.has_ended
            && !self.joiner.is_holding();
        Some(Settings {
            delimiter: self.table.plain_delimiter().filter(|_| is_plain)?,
            width,
            columns,
        })
    }

    fn intern(&mut self, pieces: [&[u8]; 2], stacks: &mut Stacks) -> Result<Option<NameId>> {
        let [function, module] = pieces.map(<[u8]>::trim_ascii);
        intern(
            Parts { function, module, ..Parts::default() },
            self.names_modules,
            &mut self.name,
            stacks,
        )
        .map(Some)
    }

    /// A run never ends in a row that needs children, and `read` gets the row after it.
    fn skip_run(
        &mut self,
        depth: usize,
        _: (&Run, &(), &[u8]),
        _: &mut Builder<'_>,
    ) -> Result<Option<usize>> {
        self.shape.needs_children.take_if(|(indent, _)| depth > *indent);
        self.follows_blank = false;
        Ok(self.shape.needs_children.is_none().then_some(depth))
    }
}

pub(super) fn fold(
    input: &mut Input<'_>,
    mut table: Table,
    columns: Columns,
    names_modules: bool,
    out: &mut Builder<'_>,
) -> Result<()> {
    let mut reader = Reader {
        header: std::mem::take(&mut table.header),
        table,
        columns,
        names_modules,
        shape: ShapeCheck::default(),
        name: Vec::new(),
        values: Vec::new(),
        follows_blank: false,
        last_cell_above: usize::MAX,
        has_ended: false,
        joiner: RowJoiner::default(),
    };
    read_tree(&mut reader, input, out)?;
    let notes = &mut out.notes;
    reader.shape.close(0, notes);
    match notes.warnings().first() {
        _ if notes.records_read > 0 => Ok(()),
        Some(Warning { line: Some(line), message, .. }) => {
            Err(refusal(&format!("no row has a readable weight ({message})")).at_line(*line))
        }
        _ => Err(refusal("the tree has no rows")),
    }
}
