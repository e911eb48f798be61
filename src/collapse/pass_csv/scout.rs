//! The fast path: a file's row and then those of its passes, each after that of its parent.

use std::ops::Range;
use std::sync::Arc;

use super::parse::Header;
use crate::collapse::shared::batch::{Batch, Row};
use crate::collapse::shared::name_cache::NameCache;
use crate::collapse::shared::ocaml_folding::Wanted;
use crate::collapse::shared::ocaml_passes::Value;
use crate::engine::{Digest, Run, Scout};
use crate::input::Block;
use crate::scan::marks::{Marks, PlainRows, Span};
use crate::scan::vector::{Simd, WIDTH, Window, are_equal, vectorised};

const FILE: &[u8] = b"file=";

pub(super) struct RowScout {
    wanted: Wanted,
    marks: Marks,
    cells: Vec<Span>,
    path: Path,
}

pub(super) struct Brief {
    pub names: Arc<NameCache>,
    pub header: Header,
}

pub(super) struct Facts {
    pub rows: Range<usize>,
    /// The one that was assumed.
    pub header: Header,
    pub rounding: u64,
}

/// The name of the last row, such as `file=a.ml//generate/emit`.
#[derive(Default)]
struct Path {
    start: usize,
    /// The length of each ancestor's name, and then of its own.
    lengths: Vec<usize>,
}

impl Path {
    /// Moves to a row. Returns it without a weight, and its last name.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, text: &[u8], name: Range<usize>) -> Option<(Row, Span)> {
        let slashes = Window::at(simd, text, name.end - WIDTH).equal_to(b'/');
        let last = name.end - slashes.leading_zeros() as usize..name.end;
        let parent_length = last.start.checked_sub(name.start + 1).filter(|_| slashes != 0)?;
        let above = std::mem::replace(&mut self.start, name.start);
        if last.is_empty() {
            self.lengths.clear();
            self.lengths.push(name.len());
            let is_file = text[name.clone()].starts_with(FILE) && parent_length > FILE.len();
            let row = Row { label: Row::UNIQUE, ..Row::new(0, 0) };
            return is_file.then(|| (row, Span::new(name.start + FILE.len()..name.end - 1)));
        }
        while self.lengths.pop_if(|length| *length > parent_length).is_some() {}
        let depth = self.lengths.len();
        let is_child = self.lengths.last() == Some(&parent_length)
            && are_equal(simd, (text, above), (text, name.start), parent_length);
        self.lengths.push(name.len());
        (is_child && text[name.end - 1] > b' ' && depth < Row::MOST_DEPTH)
            .then_some((Row::new(depth, 0), Span::new(last)))
    }
}

impl RowScout {
    pub fn new(wanted: Wanted) -> Self {
        Self { wanted, marks: Marks::default(), cells: Vec::new(), path: Path::default() }
    }

    #[inline(always)]
    fn read<S: Simd>(
        &mut self,
        simd: S,
        text: &[u8],
        lines: Range<usize>,
        header: Header,
        Digest { runs, batch }: &mut Digest<Self>,
    ) {
        let Self { wanted, marks, cells, path } = self;
        let mut rows = PlainRows::new(text, lines, header.delimiter, marks);
        cells.resize(header.width, Span::default());
        while !rows.is_at_end() {
            let (first, mut bytes, mut rounding) = (batch.rows.len(), rows.at..rows.at, 0);
            path.lengths.clear();
            while !rows.is_at_end() && rows.next(cells).is_some() {
                let cell = |column: usize| {
                    cells.get(column).map_or(&b""[..], |it| it.of(text).trim_ascii_end())
                };
                let Some((mut row, name)) = path.enter(simd, text, cells[header.name].range())
                else {
                    break;
                };
                let Ok(values) = header.values(cell) else { break };
                match wanted.value_in(&values) {
                    Ok(Value::Amount(weight)) => (row.weight, row.is_listed) = (weight, true),
                    Ok(Value::Absent) => {}
                    _ => break,
                }
                if matches!(wanted, Wanted::Alloc) {
                    rounding = wanted.rounding_in(&values).max(rounding);
                }
                batch.push(row, [name, Span::default()]);
                bytes.end = rows.at;
            }
            let rows = first..batch.rows.len();
            if !rows.is_empty() {
                runs.push(Run {
                    bytes,
                    lines: rows.len() as u64,
                    facts: Facts { rows, header, rounding },
                });
            }
        }
    }
}

impl Scout for RowScout {
    type Brief = Brief;
    type Facts = Facts;
    type Batch = Batch;

    fn digest(
        &mut self,
        brief: Brief,
        block: &mut Block,
        lines: Range<usize>,
        digest: &mut Digest<Self>,
    ) {
        digest.batch.truncate(0);
        vectorised!(simd => self.read(simd, &block.text, lines, brief.header, digest));
        digest.batch.look_up(&brief.names, &block.text);
    }
}
