//! Reads the rows of a pass profile, for folding and for the summary.

use crate::collapse::ocaml::cells::{self, Counters, Measurements, Size};
use crate::diagnostics::{Error, Limit, Notes, Result};
use crate::engine::{Unreadable, skip_row};
use crate::input::{Input, Line, RowJoiner};
use crate::scan::bytes::{matches_in, starts_with_ignoring_case};
use crate::scan::csv::{Cells, Splitter};
use crate::scan::number::BadNumber;

const NAME_COLUMN: &str = "pass name";

pub(crate) struct PassRow<'a> {
    pub line: u64,
    pub file: Option<&'a [u8]>,
    /// The passes, with `/` between them.
    pub path: &'a [u8],
    pub values: Measurements<'a>,
}

impl<'a> PassRow<'a> {
    pub fn passes(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        self.path.split(|&byte| byte == b'/').filter(|pass| !pass.is_empty())
    }
}

/// How many of an input's headers had each column.
#[derive(Default)]
pub(crate) struct Present {
    pub headers: u64,
    pub time: u64,
    pub alloc: u64,
    pub counters: u64,
}

impl Present {
    fn add(&mut self, header: &Header) {
        self.headers += 1;
        self.time += u64::from(header.time < header.width);
        self.alloc += u64::from(header.alloc < header.width);
        self.counters += u64::from(header.counters < header.width);
    }
}

/// Where the columns are. A missing one is at `usize::MAX`, and so always empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Header {
    pub delimiter: u8,
    pub width: usize,
    pub name: usize,
    time: usize,
    alloc: usize,
    counters: usize,
}

pub(super) fn is_header(line: &[u8]) -> bool {
    // The summary report has this column too, after `file`.
    Splitter::for_header(line, NAME_COLUMN).is_some_and(|mut it| it.split(line).cell(0) != b"file")
}

impl Header {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut splitter = Splitter::for_header(line, NAME_COLUMN)?;
        let (delimiter, cells) = (splitter.delimiter, splitter.split(line));
        let [name, time, alloc, counters] = [NAME_COLUMN, "time", "alloc", "counters"]
            .map(|column| cells.position(column).unwrap_or(usize::MAX));
        Some(Self { delimiter, width: cells.filled_len(), name, time, alloc, counters })
    }

    #[inline(always)]
    fn row<'a>(&self, cells: Cells<'a>, line: u64) -> Result<PassRow<'a>, Fault<'a>> {
        if cells.len() != self.width
            && (cells.len() < self.width || cells.filled_len() > self.width)
        {
            return Err(Fault::Shape("its number of fields is unlike the header's"));
        }
        let (file, path) =
            split_name(cells.cell(self.name)).ok_or(Fault::Shape("it has no name"))?;
        Ok(PassRow { line, file, path, values: self.values(|column| cells.cell(column))? })
    }

    #[inline(always)]
    pub fn values<'a>(
        &self,
        cell: impl Fn(usize) -> &'a [u8],
    ) -> Result<Measurements<'a>, Fault<'a>> {
        let (time_cell, alloc_cell, counters) =
            (cell(self.time), cell(self.alloc), cell(self.counters));
        Ok(Measurements {
            time_cell,
            time: cells::time(time_cell).map_err(|bad| Fault::Cell(time_cell, bad))?,
            alloc: Size::parse(alloc_cell).ok_or(Fault::Cell(alloc_cell, BadNumber::Junk))?,
            counters: Counters::parse(counters).ok_or(Fault::Cell(counters, BadNumber::Junk))?,
        })
    }
}

pub(super) enum Fault<'a> {
    Shape(&'static str),
    Cell(&'a [u8], BadNumber),
}

impl Fault<'_> {
    #[cold]
    fn report(self, line: &Line<'_>, notes: &mut Notes) -> Result<()> {
        match self {
            Self::Shape(why) => line.skip(notes, why),
            Self::Cell(_, BadNumber::TooLarge) => return Err(Limit::Sum.into()),
            Self::Cell(cell, _) if !line.is_terminated => line.skip(notes, Unreadable(cell)),
            Self::Cell(cell, _) => skip_row(cell, line.number, notes),
        }
        Ok(())
    }
}

/// Where the last `//` starts.
#[inline]
fn last_double_slash(text: &[u8]) -> Option<usize> {
    let mut end = text.len();
    while let Some(block) = text[..end].last_chunk::<16>() {
        let slashes = matches_in(block, b'/');
        if let Some(bit) = (slashes & slashes >> 1).checked_ilog2() {
            return Some(end - 16 + bit as usize);
        }
        end -= 15;
    }
    text[..end].windows(2).rposition(|pair| pair == b"//")
}

/// Splits `file=src/a.ml//generate/emit`. The file's own path may hold `//` too.
#[inline(always)]
fn split_name(name: &[u8]) -> Option<(Option<&[u8]>, &[u8])> {
    let name = name.strip_prefix(b"/").unwrap_or(name);
    let (file, path) = match name.strip_prefix(b"file=") {
        None => return name.iter().any(|&byte| byte != b'/').then_some((None, name)),
        Some([file @ .., b'/']) => (file, &b""[..]),
        Some(rest) => {
            last_double_slash(rest).map_or((rest, &b""[..]), |at| (&rest[..at], &rest[at + 2..]))
        }
    };
    if file.is_empty() {
        (!path.is_empty()).then_some((None, path))
    } else {
        Some((Some(file), path))
    }
}

/// Calls `visit` with each whole row.
pub(crate) fn read_rows(
    input: &mut Input<'_>,
    notes: &mut Notes,
    visit: impl FnMut(&PassRow<'_>, &mut Notes) -> Result<()>,
) -> Result<Present> {
    let mut reader = Reader::new(input, notes)?;
    reader.read(input, notes, visit).map(|()| reader.present)
}

pub(super) struct Reader {
    pub header: Header,
    pub present: Present,
    pub joiner: RowJoiner,
    splitter: Splitter,
}

impl Reader {
    /// Reads up to the first header.
    pub fn new(input: &mut Input<'_>, notes: &mut Notes) -> Result<Self> {
        let header = loop {
            let no_header = || Error::malformed("found no header with the column `pass name`");
            let line = input.next_line()?.ok_or_else(no_header)?;
            if let Some(found) = Header::parse(line.bytes) {
                line.warn_if_unterminated(notes);
                break found;
            }
            notes.pass_over(line.bytes, line.number);
        };
        let mut present = Present::default();
        present.add(&header);
        Ok(Self {
            header,
            present,
            joiner: RowJoiner::default(),
            splitter: Splitter::new(header.delimiter),
        })
    }

    pub fn read<S: AsMut<Notes>>(
        &mut self,
        input: &mut Input<'_>,
        sink: &mut S,
        mut visit: impl FnMut(&PassRow<'_>, &mut S) -> Result<()>,
    ) -> Result<()> {
        let Self { header, present, joiner, splitter } = self;
        let shape = |header: &Header| Some((header.delimiter, header.width));
        joiner.read_rows(input, shape(header), |line| {
            let (cells, notes) = (splitter.split(line.bytes), sink.as_mut());
            let row = header.row(cells, line.number);
            let may_be_header = match &row {
                Ok(row) => row.file.is_none() && starts_with_ignoring_case(row.path, NAME_COLUMN),
                Err(_) => true,
            };
            if may_be_header && let Some(later) = Header::parse(line.bytes) {
                (*header, splitter.delimiter) = (later, later.delimiter);
                present.add(header);
                return Ok(shape(header));
            }
            match row {
                Ok(row) => {
                    if !line.bytes.ends_with(b"]") {
                        line.warn_if_unterminated(notes);
                    }
                    notes.records_read += 1;
                    visit(&row, sink)?;
                }
                Err(_) if cells.filled_len() == 0 => {}
                Err(fault) => fault.report(line, notes)?,
            }
            Ok(shape(header))
        })
    }
}
