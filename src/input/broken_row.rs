//! A row of CSV that takes several lines, because a quoted cell has a line break.

use super::line::Line;
use super::reader::Input;
use crate::diagnostics::Result;
use crate::scan::csv::Splitter;

/// A quote that is open for longer is damage.
const MOST_LINES: u64 = 16;

/// Joins such lines with a space. If the quote does not close as a cell would, they stay apart, so
/// a stray one swallows no rows.
pub(crate) struct RowJoiner {
    splitter: Splitter,
    /// The lines that wait, each with its line break.
    held: Vec<u8>,
    first_line: u64,
}

impl Default for RowJoiner {
    fn default() -> Self {
        Self { splitter: Splitter::new(b','), held: Vec::new(), first_line: 0 }
    }
}

/// Reads a row. Returns the delimiter and the number of cells of the next, if it has a delimiter.
pub(crate) trait ReadRow: FnMut(&Line<'_>) -> Result<Option<(u8, usize)>> {}

impl<F: FnMut(&Line<'_>) -> Result<Option<(u8, usize)>>> ReadRow for F {}

impl RowJoiner {
    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    fn release(&mut self, read: &mut impl ReadRow) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        for (text, number) in held.split_inclusive(|&byte| byte == b'\n').zip(self.first_line..) {
            read(&Line {
                bytes: &text[..text.len() - 1],
                number,
                is_terminated: true,
                follows_hole: false,
            })?;
        }
        Ok(())
    }

    /// Returns whether the line was taken.
    #[cold]
    fn take(
        &mut self,
        line: &Line<'_>,
        (delimiter, width): (u8, usize),
        read: &mut impl ReadRow,
    ) -> Result<bool> {
        self.splitter.delimiter = delimiter;
        let is_held = self.is_holding();
        let could_continue = !is_held
            || (line.number < self.first_line + MOST_LINES
                && !line.follows_hole
                && (!line.bytes.trim_ascii_start().starts_with(b"\"")
                    || line.bytes.get(1) == Some(&delimiter)));
        let text = [&self.held[..], line.bytes].concat();
        let text = Vec::from_iter(text.into_iter().map(|it| if it == b'\n' { b' ' } else { it }));
        let cells = self.splitter.split(&text);
        if could_continue && cells.has_open_quote && cells.len() < width && line.is_terminated {
            self.first_line = if is_held { self.first_line } else { line.number };
            self.held.extend(line.bytes.iter().chain(b"\n"));
        } else if could_continue && is_held && !cells.has_open_quote && cells.len() == width {
            self.held.clear();
            read(&Line { bytes: &text, number: self.first_line, ..*line })?;
        } else {
            self.release(read)?;
            return if is_held { self.take(line, (delimiter, width), read) } else { Ok(false) };
        }
        Ok(true)
    }

    /// Reads until the input ends or pauses. `shape` is what `read` would return for the first row.
    #[inline]
    pub fn read_rows(
        &mut self,
        input: &mut Input<'_>,
        mut shape: Option<(u8, usize)>,
        mut read: impl ReadRow,
    ) -> Result<()> {
        while let Some(line) = input.next_line()? {
            let is_suspect =
                self.is_holding() || memchr::memchr_iter(b'"', line.bytes).count() % 2 == 1;
            match shape.filter(|_| is_suspect) {
                Some(shape) if self.take(&line, shape, &mut read)? => {}
                _ => shape = read(&line)?,
            }
        }
        if input.is_paused() { Ok(()) } else { self.release(&mut read) }
    }
}
