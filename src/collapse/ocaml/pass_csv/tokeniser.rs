//! The fast path: a file's row and then those of its passes, each after that of its parent.

use std::ops::Range;
use std::sync::Arc;

use super::parse::Header;
use crate::collapse::ocaml::cells::{self, Measurements, Value, rounding_of};
use crate::collapse::ocaml::metrics::{ALLOC, FIRST_COUNTER, TIME};
use crate::engine::Tokeniser;
use crate::engine::rows::{Batch, Row, RowName, Run};
use crate::model::Interner;
use crate::scan::marks::{Marks, PlainRows, Span};
use crate::scan::number::Parsed;
use crate::scan::vector::{Simd, WIDTH, Window, are_equal, vectorised};

const FILE: &[u8] = b"file=";

#[derive(Default)]
pub(super) struct PassTokeniser {
    marks: Marks,
    cells: Vec<Span>,
    path: Path,
}

pub(super) struct Settings {
    pub header: Header,
    /// Those that are declared so far, if any are wanted.
    pub counters: Option<Arc<Interner>>,
    pub keeps_files: bool,
}

/// A counter keeps its number, so knowing fewer makes no row wrong.
impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.header == other.header
    }
}

/// The name of the last row, such as `file=a.ml//generate/emit`.
#[derive(Default)]
struct Path {
    start: usize,
    /// The length of each ancestor's name, and then of its own.
    lengths: Vec<usize>,
}

impl Path {
    /// Moves to a row. Returns its depth and its last name.
    #[inline(always)]
    fn enter<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        name: Range<usize>,
    ) -> Option<(usize, Span)> {
        let slashes = Window::at(simd, text, name.end - WIDTH).equal_to(b'/');
        let last = name.end - slashes.leading_zeros() as usize..name.end;
        let parent_length = last.start.checked_sub(name.start + 1).filter(|_| slashes != 0)?;
        let above = std::mem::replace(&mut self.start, name.start);
        if last.is_empty() {
            self.lengths.clear();
            self.lengths.push(name.len());
            let is_file = text[name.clone()].starts_with(FILE) && parent_length > FILE.len();

            return is_file.then(|| (0, Span::new(name.start + FILE.len()..name.end - 1)));
        }
        while self.lengths.pop_if(|length| *length > parent_length).is_some() {}
        let depth = self.lengths.len();
        let is_child = self.lengths.last() == Some(&parent_length)
            && are_equal(simd, (text, above), (text, name.start), parent_length);
        self.lengths.push(name.len());
        (is_child && text[name.end - 1] > b' ' && depth < Row::MOST_DEPTH)
            .then_some((depth, Span::new(last)))
    }
}

/// `None` leaves the row to the tolerant reader, which may warn.
#[inline(always)]
fn put(batch: &mut Batch, row: usize, metric: usize, value: Parsed<Value>) -> Option<()> {
    match value.ok()? {
        Value::Amount(amount) => batch.put(row, metric, amount),
        Value::Negative if metric == batch.main() => return None,
        Value::Negative => batch.put(row, metric, 0),
        Value::Absent => {}
    }
    Some(())
}

#[inline(always)]
fn put_all(
    batch: &mut Batch,
    row: usize,
    values: &Measurements<'_>,
    settings: &Settings,
) -> Option<()> {
    put(batch, row, TIME, Ok(values.time))?;
    if batch.wants(ALLOC) {
        put(batch, row, ALLOC, values.alloc.bytes())?;
    }
    if let Some(counters) = settings.counters.as_ref().filter(|_| !values.counters.is_empty()) {
        for (name, count) in values.counters.iter() {
            put(batch, row, FIRST_COUNTER + counters.find(name)? as usize, cells::count(count))?;
        }
    }
    Some(())
}

impl PassTokeniser {
    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        settings: &Settings,
        text: &[u8],
        lines: Range<usize>,
        batch: &mut Batch,
    ) {
        let (Self { marks, cells, path }, header) = (self, settings.header);
        let mut rows = PlainRows::new(text, lines, header.delimiter, marks);
        cells.resize(header.width, Span::default());
        while !rows.is_at_end() {
            let (first, mut bytes, mut rounding, mut file) =
                (batch.len(), rows.at..rows.at, 0, Span::default());
            path.lengths.clear();
            while !rows.is_at_end() && rows.next(cells).is_some() {
                let cell = |column: usize| {
                    cells.get(column).map_or(&b""[..], |it| it.of(text).trim_ascii_end())
                };
                let Some((depth, name)) = path.enter(simd, text, cells[header.name].range()) else {
                    break;
                };
                let Ok(values) = header.values(cell) else { break };
                if depth == 0 {
                    file = name;
                }
                // With files kept, a pass is another frame in each file.
                let name = match depth == 0 || settings.keeps_files {
                    true => RowName::unique([name, file]),
                    false => RowName::of([name, Span::default()]),
                };
                let row = batch.push(depth, name);
                if put_all(batch, row, &values, settings).is_none() {
                    batch.truncate(row);
                    break;
                }
                if batch.main() == ALLOC {
                    rounding = rounding_of(values.alloc.0).max(rounding);
                }
                bytes.end = rows.at;
            }
            let (rows, lines) = (first..batch.len(), (batch.len() - first) as u64);
            batch.end_run(Run { bytes, lines, records: lines, rows, rounding });
        }
    }
}

impl Tokeniser for PassTokeniser {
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
        vectorised!(simd => self.read(simd, settings, text, lines, batch));
    }
}
