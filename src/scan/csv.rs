//! One line of CSV, as a profiler writes it or a spreadsheet saves it again.
//!
//! A CSV crate would not do: indentation is significant, and comes before the opening quote.

use super::bytes::{find_ignoring_case, leading_spaces, scan_blocks, set_bits};

pub(crate) const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Splits lines into cells, reusing its buffers.
#[derive(Debug)]
pub(crate) struct Splitter {
    pub delimiter: u8,
    ends: Vec<usize>,
    unquoted: Vec<u8>,
}

/// The cells of a line. One byte lies between neighbours in `text`.
#[derive(Clone, Copy)]
pub(crate) struct Cells<'a> {
    text: &'a [u8],
    ends: &'a [usize],
    pub has_open_quote: bool,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, ends: Vec::new(), unquoted: Vec::new() }
    }

    /// The splitter under which `line` has a cell called `name`, among others.
    pub fn for_header(line: &[u8], name: &str) -> Option<Self> {
        // Detection asks this of every line, so rule most out before splitting.
        find_ignoring_case(line, name)?;
        DELIMITERS.into_iter().map(Self::new).find_map(|mut splitter| {
            let cells = splitter.split(line);
            let is_header = cells.len() > 1 && cells.position(name).is_some();
            is_header.then_some(splitter)
        })
    }

    #[inline(always)]
    pub fn split<'a>(&'a mut self, line: &'a [u8]) -> Cells<'a> {
        self.ends.clear();
        let mut quotes = 0;
        scan_blocks(line, [self.delimiter, b'"'], |offset, [delimiters, more_quotes]| {
            quotes |= more_quotes;
            set_bits(delimiters).for_each(|bit| self.ends.push(offset + bit));
        });
        if quotes != 0 {
            return self.split_quoted(line);
        }
        self.ends.push(line.len());
        Cells { text: line, ends: &self.ends, has_open_quote: false }
    }

    /// Makes a row of cells that were found some other way. Each is given in pieces.
    pub fn assemble<'a>(
        &mut self,
        cells: impl Iterator<Item = impl IntoIterator<Item = &'a [u8]>>,
    ) -> Cells<'_> {
        self.ends.clear();
        self.unquoted.clear();
        for pieces in cells {
            pieces.into_iter().for_each(|piece| self.unquoted.extend_from_slice(piece));
            self.ends.push(self.unquoted.len());
            self.unquoted.push(self.delimiter);
        }
        Cells { text: &self.unquoted, ends: &self.ends, has_open_quote: false }
    }

    /// In a quoted cell `""` is one quote, a quote before the delimiter or the line's end closes
    /// the cell, and any other is literal. Spaces before the opening quote stay in the cell.
    fn split_quoted(&mut self, mut rest: &[u8]) -> Cells<'_> {
        let Self { delimiter, ends, unquoted } = self;
        ends.clear();
        unquoted.clear();
        let mut has_open_quote = false;
        loop {
            let indent = leading_spaces(rest);
            if rest.get(indent) == Some(&b'"') {
                unquoted.extend_from_slice(&rest[..indent]);
                let after = unquote(&rest[indent + 1..], *delimiter, unquoted);
                has_open_quote = after.is_none();
                rest = after.unwrap_or_default();
            } else {
                let cell;
                (cell, rest) =
                    rest.split_at(memchr::memchr(*delimiter, rest).unwrap_or(rest.len()));
                unquoted.extend_from_slice(cell);
            }
            ends.push(unquoted.len());
            let Some((_, next)) = rest.split_first() else {
                return Cells { text: unquoted, ends, has_open_quote };
            };
            unquoted.push(*delimiter);
            rest = next;
        }
    }
}

/// Copies a quoted cell. Returns the line from its delimiter on, unless the quote never closes.
fn unquote<'a>(mut rest: &'a [u8], delimiter: u8, cell: &mut Vec<u8>) -> Option<&'a [u8]> {
    while let Some(at) = memchr::memchr(b'"', rest) {
        cell.extend_from_slice(&rest[..at]);
        rest = &rest[at + 1..];
        let after_spaces = &rest[leading_spaces(rest)..];
        if after_spaces.first().is_none_or(|&next| next == delimiter) {
            return Some(after_spaces);
        }
        cell.push(b'"');
        rest = rest.strip_prefix(b"\"").unwrap_or(rest);
    }
    cell.extend_from_slice(rest);
    None
}

impl<'a> Cells<'a> {
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The number of cells, less the empty ones at the end that pad a row.
    #[inline]
    pub fn filled_len(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.cell(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell with its white space.
    #[inline]
    pub fn untrimmed(&self, index: usize) -> Option<&'a [u8]> {
        let end = *self.ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before] + 1);
        self.text.get(start..end)
    }

    /// Several cells with the delimiters between them, for a value that was not quoted.
    pub fn span(&self, cells: std::ops::Range<usize>) -> &'a [u8] {
        let start =
            cells.start.checked_sub(1).map_or(Some(0), |before| Some(self.ends.get(before)? + 1));
        let end = cells.end.checked_sub(1).and_then(|last| self.ends.get(last));
        start.zip(end).and_then(|(start, &end)| self.text.get(start..end)).unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&'a [u8]> {
        self.untrimmed(index).map(trim)
    }

    /// A cell, which is empty if the row is too short to have it.
    #[inline]
    pub fn cell(&self, index: usize) -> &'a [u8] {
        self.get(index).unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(|index| self.cell(index))
    }

    /// Finds a column of a header, in any letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.iter().position(|cell| cell.eq_ignore_ascii_case(name.as_bytes()))
    }
}

#[inline]
fn trim(cell: &[u8]) -> &[u8] {
    match cell {
        [b'!'..=0xff, .., b'!'..=0xff] => cell,
        _ => cell.trim_ascii(),
    }
}
