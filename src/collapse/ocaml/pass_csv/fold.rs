//! Gives the builder the rows of a pass profile.

use super::parse::{PassRow, Reader};
use super::tokeniser::{PassTokeniser, Settings};
use crate::collapse::ocaml::metrics::{ALLOC, PassMetrics, TIME};
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Stacks, TreeReader, read_tree};
use crate::input::Input;
use crate::model::{Detail, GroupBy, NameId, Parts};

struct Passes {
    reader: Reader,
    metrics: PassMetrics,
    /// A pass has the file that it ran for, and so is another frame in each. Only grouping needs that.
    keeps_files: bool,
}

pub(super) fn fold(input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut passes = Passes {
        metrics: PassMetrics::new(out)?,
        reader: Reader::new(input, &mut out.notes)?,
        keeps_files: out.request().group_by != GroupBy::Function,
    };
    read_tree(&mut passes, input, out)?;
    let Passes { reader: Reader { present, .. }, metrics, .. } = passes;
    let with_metric = match metrics.main {
        TIME => present.time,
        ALLOC => present.alloc,
        _ => present.counters,
    };
    if (1..present.headers).contains(&with_metric) {
        let cause = "only some of the joined files have the metric's column; choose a --metric that all have";
        return Err(Error::malformed(cause));
    }
    metrics.finish(present.time > 0, present.alloc > 0, out)
}

#[inline]
fn intern(name: &[u8], file: &[u8], stacks: &mut Stacks) -> Result<NameId> {
    match stacks.detail() {
        Detail::Lines if !file.is_empty() => {
            stacks.intern_parts(name, Parts { file, ..Parts::default() })
        }
        _ => stacks.intern(name),
    }
}

/// A line spells its whole path, and mostly that of its parent is open already.
#[inline]
fn add(
    row: &PassRow<'_>,
    keeps_files: bool,
    metrics: &mut PassMetrics,
    out: &mut Builder<'_>,
) -> Result<()> {
    let (file, mut is_open) = (row.file.unwrap_or_default(), true);
    let mut names = row.file.into_iter().chain(row.passes()).enumerate().peekable();
    while let Some((depth, name)) = names.next() {
        let (open, is_last) = (out.open_name(depth).filter(|_| is_open), names.peek().is_none());
        if depth > 0 && !is_last && open.is_some_and(|open| out.stacks.name(open) == name) {
            continue;
        }
        let name =
            intern(name, if keeps_files || depth == 0 { file } else { b"" }, &mut out.stacks)?;
        is_open = open == Some(name);
        if is_last {
            metrics.add_row(depth, name, &row.values, row.line, out)?;
        } else if !is_open {
            out.add_row(depth, name, [])?;
        }
    }
    Ok(())
}

impl TreeReader for Passes {
    type Tokeniser = PassTokeniser;

    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        self.reader.read(input, out, |row, out| add(row, self.keeps_files, &mut self.metrics, out))
    }

    fn settings(&self, out: &Builder<'_>) -> Option<Settings> {
        let Self { reader, metrics, .. } = self;
        (metrics.is_settled(out) && !reader.joiner.is_holding()).then(|| Settings {
            header: reader.header,
            counters: metrics.are_counters_wanted(out.request()).then(|| metrics.counters.clone()),
            keeps_files: self.keeps_files,
        })
    }

    fn intern(&mut self, [name, file]: [&[u8]; 2], stacks: &mut Stacks) -> Result<Option<NameId>> {
        intern(name, file, stacks).map(Some)
    }
}
