//! Reads a large tree quickly and on several threads.
//!
//! A format has two ways to find its rows. Its [`Tokeniser`] runs on workers, takes only lines that
//! are exactly as the producer writes them, and never warns. Its tolerant [`TreeReader`] reads every
//! other line. Both give the builder the same rows.

use std::ops::Range;
use std::sync::Arc;

use super::blocks::{BlockReader, BlockWorker, Lines, read_in_blocks};
use super::builder::{Builder, Stacks};
use super::rows::{Batch, Demand, Run, SharedNames};
use super::text_table::TextTable;
use super::threads::MOST_FOR_ONE_TREE;
use crate::diagnostics::Result;
use crate::input::{Block, Input};
use crate::model::NameId;

pub(crate) trait Tokeniser: Default + Send {
    /// What it must know of the input, such as where the columns are.
    type Settings: PartialEq + Send;
    /// What the reader must know of a block besides its rows.
    type Extra: Default + Send;

    /// Adds the runs of ordinary lines to an empty batch. `lines` are whole and clean.
    fn tokenise(
        &mut self,
        settings: &Self::Settings,
        text: &[u8],
        lines: Range<usize>,
        batch: &mut Batch,
        extra: &mut Self::Extra,
    );
}

type Settings<R> = <<R as TreeReader>::Tokeniser as Tokeniser>::Settings;
type Extra<R> = <<R as TreeReader>::Tokeniser as Tokeniser>::Extra;

/// A tolerant reader that can pause after any line.
pub(crate) trait TreeReader {
    type Tokeniser: Tokeniser;

    /// Reads until the input ends or pauses.
    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()>;

    /// `None` while a tokeniser could not follow the input. A run is used only if they are still the same.
    fn settings(&self, out: &Builder<'_>) -> Option<Settings<Self>>;

    /// The frame for the pieces of a row's name; `None` if `read` must judge the row.
    fn intern(&mut self, pieces: [&[u8]; 2], stacks: &mut Stacks) -> Result<Option<NameId>>;

    /// Gets ready to skip the lines of a run, whose first row the tokeniser put at `depth`. Returns
    /// the true depth of that row, or `None` to read the lines after all.
    fn skip_run(
        &mut self,
        depth: usize,
        _run: (&Run, &Extra<Self>, &[u8]),
        _out: &mut Builder<'_>,
    ) -> Result<Option<usize>> {
        Ok(Some(depth))
    }
}

struct Task<T: Tokeniser> {
    settings: T::Settings,
    demands: Arc<[Demand]>,
    names: Arc<TextTable>,
}

struct Tokenised<T: Tokeniser> {
    settings: Option<T::Settings>,
    batch: Batch,
    extra: T::Extra,
}

impl<T: Tokeniser> Default for Tokenised<T> {
    fn default() -> Self {
        Self { settings: None, batch: Batch::default(), extra: T::Extra::default() }
    }
}

struct TreeWorker<T>(T);

impl<T: Tokeniser> BlockWorker for TreeWorker<T> {
    type Task = Task<T>;
    type Output = Tokenised<T>;

    fn work(
        &mut self,
        task: Task<T>,
        block: &mut Block,
        lines: Range<usize>,
        output: &mut Tokenised<T>,
        runs: &mut Vec<Lines>,
    ) {
        let Tokenised { settings, batch, extra } = output;
        batch.start(&task.demands);
        self.0.tokenise(settings.insert(task.settings), &block.text, lines, batch, extra);
        batch.look_up(&task.names, &block.text);
        runs.extend(
            batch.runs.iter().map(|(run, _)| Lines { bytes: run.bytes.clone(), count: run.lines }),
        );
    }
}

struct WithNames<'r, R> {
    reader: &'r mut R,
    names: SharedNames,
    /// Those of the last task. They seldom change.
    demands: Arc<[Demand]>,
}

impl<'a, R: TreeReader> BlockReader<'a> for WithNames<'_, R> {
    type Worker = TreeWorker<R::Tokeniser>;

    const MOST_THREADS: usize = MOST_FOR_ONE_TREE;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'a>) -> Result<()> {
        self.reader.read(input, out)
    }

    fn new_worker(&self, out: &Builder<'a>) -> Option<Self::Worker> {
        self.reader.settings(out).map(|_| TreeWorker(R::Tokeniser::default()))
    }

    fn task(&mut self, out: &Builder<'a>) -> Option<Task<R::Tokeniser>> {
        if !out.demands().eq(self.demands.iter().copied()) {
            self.demands = out.demands().collect();
        }
        Some(Task {
            settings: self.reader.settings(out)?,
            demands: self.demands.clone(),
            names: self.names.lend(),
        })
    }

    fn add_run(
        &mut self,
        output: &mut Tokenised<R::Tokeniser>,
        index: usize,
        text: &[u8],
        line: u64,
        out: &mut Builder<'a>,
    ) -> Result<bool> {
        let (Self { reader, names, .. }, Tokenised { settings, batch, extra }) = (self, output);
        let Batch { rows, keys, runs, .. } = batch;
        let (run, range) = &runs[index];
        if reader.settings(out) != *settings {
            return Ok(false);
        }
        let skipped =
            reader.skip_run(rows.list[run.rows.start].depth.into(), (run, extra, text), out);
        let depth = skipped.map_err(|error| error.at_line(line))?;
        let Some(depth) = depth.filter(|&depth| out.has_room_for(rows, range, depth)) else {
            return Ok(false);
        };
        let intern = |pieces: [&[u8]; 2]| reader.intern(pieces, &mut out.stacks);
        if !names.resolve(
            &mut rows.list[run.rows.clone()],
            &keys[run.rows.clone()],
            text,
            intern,
        )? {
            return Ok(false);
        }
        out.notes.records_read += run.records;
        out.see_rounding(run.rounding);
        out.add_rows(rows, range.clone(), depth).map(|()| true)
    }
}

/// Reads to the end of the input.
pub(crate) fn read_tree(
    reader: &mut impl TreeReader,
    input: &mut Input<'_>,
    out: &mut Builder<'_>,
) -> Result<()> {
    let (names, demands) = Default::default();
    read_in_blocks(&mut WithNames { reader, names, demands }, input, out).map(drop)
}
