//! Finds a report's tree header, and cuts its lines into cells.

use crate::scan::bytes::{find_ignoring_case, offset_of_column, starts_with_ignoring_case};
use crate::scan::csv::{Cells, Splitter};

const TREE_COLUMNS: [&str; 2] = ["Function Stack", "Source Function Stack"];
const FLAT_COLUMNS: [&str; 3] = ["Function", "Source Function", "Function / Call Stack"];

pub(super) fn is_warning(line: &[u8]) -> bool {
    line.starts_with(b"war:") && !line.starts_with(b"war::")
}

#[inline]
pub(super) fn is_message(line: &[u8]) -> bool {
    is_warning(line) || line.starts_with(b"vtune: ") || line.starts_with(b"amplxe: ")
}

pub(super) fn is_ruler(line: &[u8]) -> bool {
    line.starts_with(b"-") && line.iter().all(|byte| b"- ".contains(byte))
}

pub(super) fn is_tree_column(cell: &[u8]) -> bool {
    TREE_COLUMNS.iter().any(|name| cell.eq_ignore_ascii_case(name.as_bytes()))
}

/// Is fed lines until it has seen the tree header.
#[derive(Default)]
pub(super) struct HeaderSearch {
    pub saw_flat_table: bool,
    /// The one or two lines before, if they would be the header of aligned text were this one a ruler.
    above_ruler: Vec<Vec<u8>>,
}

/// `-csv-delimiter` takes any character, so it is whichever follows the tree column's name.
fn splitter_after_name(line: &[u8]) -> Option<Splitter> {
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let name = TREE_COLUMNS.iter().find(|name| starts_with_ignoring_case(line, name))?;
    let rest = &line[name.len()..];
    let delimiter = *rest.strip_prefix(b"\"").unwrap_or(rest).first()?;
    let is_header = delimiter.is_ascii_punctuation() && find_ignoring_case(rest, ":self").is_some();
    is_header.then(|| Splitter::new(delimiter))
}

impl HeaderSearch {
    pub fn feed(&mut self, mut line: &[u8]) -> Option<Table> {
        if line.is_empty() {
            return None;
        }
        // The progress display does not end its line before the report starts.
        if is_message(line)
            && let Some(at) =
                TREE_COLUMNS.iter().rev().find_map(|name| find_ignoring_case(line, name))
        {
            line = &line[at - usize::from(line[..at].ends_with(b"\""))..];
        }
        let above = std::mem::take(&mut self.above_ruler);
        if let [header, more @ ..] = &above[..]
            && is_ruler(line)
        {
            let is_start = |&at: &usize| line[at] == b'-' && (at == 0 || line[at - 1] == b' ');
            return self.judge(
                Splitter::new(b','),
                (0..line.len()).filter(is_start),
                header,
                more.first(),
            );
        }
        if starts_with_ignoring_case(line, "Function ")
            || starts_with_ignoring_case(line, "Source ")
        {
            self.above_ruler = vec![line.to_vec()];
        } else if let ([header], [b' ', ..]) = (&above[..], line) {
            self.above_ruler = vec![header.clone(), line.to_vec()];
        }
        // `-report gprof-cc` lists each function with its callers and callees, and has no stacks either.
        self.saw_flat_table |= starts_with_ignoring_case(
            line.strip_prefix(b"\"").unwrap_or(line).trim_ascii_start(),
            "Index",
        ) && find_ignoring_case(line, "Time:Children").is_some();
        find_ignoring_case(line, "function")?;
        let mut names = TREE_COLUMNS.iter().chain(&FLAT_COLUMNS);
        let splitter = names
            .find_map(|name| Splitter::for_header(line, name))
            .or_else(|| splitter_after_name(line))?;
        self.judge(splitter, std::iter::empty(), line, None)
    }

    fn judge(
        &mut self,
        splitter: Splitter,
        starts: impl Iterator<Item = usize>,
        header: &[u8],
        second_line: Option<&Vec<u8>>,
    ) -> Option<Table> {
        let mut table = Table {
            splitter,
            rejoined: Splitter::new(b','),
            starts: starts.collect(),
            names: Vec::new(),
            function: 0,
            header: header.to_vec(),
        };
        let mut texts = |line| {
            let cells = table.cells(line);
            Vec::from_iter(
                cells
                    .iter()
                    .take(cells.filled_len())
                    .map(|cell| String::from_utf8_lossy(cell).into_owned()),
            )
        };
        let (upper, lower) =
            (texts(header), second_line.map(|line| texts(line)).unwrap_or_default());
        // A long name wraps in aligned text, and the GUI writes `CPU Time: Self`.
        let whole = |(at, upper): (usize, &String)| {
            format!("{upper} {}", lower.get(at).map_or("", String::as_str))
                .trim_end()
                .replace(": ", ":")
        };
        table.names = upper.iter().enumerate().map(whole).collect();

        let flat = FLAT_COLUMNS.iter().find_map(|name| table.column(name));
        match table.names.iter().position(|name| is_tree_column(name.as_bytes())) {
            // The callstacks report has `Function`, then `Function Stack`.
            Some(function) if function == 0 || flat.is_none() => Some(Table { function, ..table }),
            _ => {
                let is_cost = |name: &String| {
                    ["CPU Time", "Effective Time", "Clockticks"]
                        .iter()
                        .any(|it| name.starts_with(it))
                };
                self.saw_flat_table |= flat == Some(0) && table.names.iter().any(is_cost);
                None
            }
        }
    }
}

/// A tree's columns, and how its lines are cut.
pub(super) struct Table {
    splitter: Splitter,
    rejoined: Splitter,
    /// In aligned text, the character at which each column starts.
    starts: Vec<usize>,
    names: Vec<String>,
    /// The column of the indented function names.
    pub function: usize,
    pub header: Vec<u8>,
}

impl Table {
    pub fn column(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|column| column.eq_ignore_ascii_case(name))
    }

    /// The delimiter, if there is one and the names come first.
    pub fn plain_delimiter(&self) -> Option<u8> {
        (self.starts.is_empty() && self.function == 0).then_some(self.splitter.delimiter)
    }

    /// The delimiter and the number of cells, unless it is aligned text.
    pub fn shape(&self) -> Option<(u8, usize)> {
        self.starts.is_empty().then_some((self.splitter.delimiter, self.width()))
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    #[inline]
    pub fn cells<'a>(&'a mut self, line: &'a [u8]) -> Cells<'a> {
        if !self.starts.is_empty() {
            return cut_at_columns(line, &self.starts, &mut self.splitter);
        }
        let cells = self.splitter.split(line);
        match cells.cell(self.function) {
            [b'"', ..] => rejoin_name(cells, self.function, &mut self.rejoined),
            _ => cells,
        }
    }
}

fn cut_at_columns<'a>(line: &[u8], starts: &[usize], into: &'a mut Splitter) -> Cells<'a> {
    let mut rest = line;
    into.assemble((0..starts.len()).map_while(|column| {
        let width = starts.get(column + 1).map(|next| next - starts[column]);
        let cell;
        (cell, rest) = rest.split_at(width.map_or(rest.len(), |w| offset_of_column(rest, w)));
        (!cell.is_empty()).then_some([cell])
    }))
}

/// A spreadsheet does not see the quotes of an indented `"f<a, b>"` as quoting. It keeps them as
/// text and splits the name at its commas; this undoes both.
#[cold]
fn rejoin_name<'a>(cells: Cells<'a>, first: usize, into: &'a mut Splitter) -> Cells<'a> {
    let closes = |&at: &usize| cells.cell(at)[usize::from(at == first)..].ends_with(b"\"");
    let Some(last) = (first..cells.len()).find(closes) else {
        return cells;
    };
    let piece = move |at: usize| {
        let mut text = cells.untrimmed(at).unwrap_or_default();
        let mut before: &[u8] = if at > first && at <= last { b"," } else { b"" };
        if at == first {
            (before, text) = text.split_at(text.len() - text.trim_ascii_start().len());
            text = &text[1..];
        }
        if at == last {
            text = text.trim_ascii_end().strip_suffix(b"\"").unwrap_or(text);
        }
        [before, text]
    };
    let columns = (0..=first).chain(last + 1..cells.len());
    into.assemble(columns.map(|at| (at..=if at == first { last } else { at }).flat_map(piece)))
}
