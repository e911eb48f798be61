//! The pass profiles of a whole OxCaml build, as one table.

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::panic::AssertUnwindSafe;

use super::csv::{CsvWriter, Terminator};
use super::rows::{self, RowOptions, read_each};
use crate::collapse::pass_csv::{self, PassRow};
use crate::diagnostics::{Error, Notes, Result, WarningKind};
use crate::input::{Input, Source, Sources};
use crate::transform::Transform;

/// One CSV of many `pass-csv` files: a row for each pass that has counters.
///
/// The header needs every counter's name, so files are read twice, and memory does not follow
/// their number or size. Only a pipe is held in memory.
///
/// ```
/// use collapse_any::{Sources, report::PassSummary};
///
/// let sources = Sources::new(["flamegraph-fixtures/pass-csv/made-example.csv"])?;
/// let mut csv = Vec::new();
/// PassSummary::read(&sources, &Default::default())?.write(&mut csv)?;
/// assert!(csv.ends_with(b"a.ml,generate/regalloc,0.004,5,3\r\n"));
/// # Ok::<(), collapse_any::Error>(())
/// ```
#[derive(Debug)]
pub struct PassSummary {
    notes: Notes,
    inputs: Vec<SecondRead>,
    counters: Vec<String>,
    has_time: bool,
    filter: Transform,
}

/// How to read an input the second time.
#[derive(Debug)]
enum SecondRead {
    /// It has no progress callback, which is all that could be left broken by a panic.
    File(AssertUnwindSafe<Source>),
    Text(Vec<u8>),
}

/// Reused from row to row.
struct Scratch {
    cell: Vec<u8>,
    /// By column.
    counts: Vec<Vec<u8>>,
}

impl PassSummary {
    /// The format that this report reads.
    pub const FORMAT: &'static str = pass_csv::INFO.name;

    /// Checks every input, and finds the columns.
    pub fn read(sources: &Sources, options: &RowOptions) -> Result<Self> {
        let (mut inputs, mut has_time, filter) = (Vec::new(), false, options.filter()?);
        let mut counters = BTreeSet::<Vec<u8>>::new();
        let mut notes = read_each(sources, Self::FORMAT, options, |source, input, notes| {
            let mut survey = |input: &mut Input<'_>| {
                pass_csv::read_rows(input, notes, |row, _| {
                    for (name, _) in row.values.counters.iter() {
                        if !counters.contains(name) {
                            counters.insert(name.to_vec());
                        }
                    }
                    Ok(())
                })
            };
            let (columns, second_read) = match source.path.as_ref().filter(|path| path.is_file()) {
                Some(_) => {
                    (survey(input)?, SecondRead::File(AssertUnwindSafe(source.without_progress())))
                }
                None => {
                    let mut text = Vec::new();
                    input.read_to_end(&mut text)?;
                    let columns = survey(&mut Input::new(&text[..])?)?;
                    (columns, SecondRead::Text(text))
                }
            };
            if columns.counters == 0 {
                let cause = "the summary needs a `counters` column; compile with -dcounters";
                return Err(Error::malformed(cause));
            }
            has_time |= columns.time > 0;
            inputs.push(second_read);
            Ok(())
        })?;
        if counters.is_empty() {
            notes.warn(
                WarningKind::NoWeight,
                None,
                "no row has a counter, so the summary is empty",
            );
        }
        let counters = counters.iter().map(|name| String::from_utf8_lossy(name).into()).collect();
        Ok(Self { notes, inputs, counters, has_time, filter })
    }

    /// Warnings and counts.
    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Writes a row of names, a row of units, and then the passes, with CRLF line ends.
    pub fn write(&self, writer: impl Write) -> Result<()> {
        let mut csv = CsvWriter::new(writer, Terminator::CRLF);
        let own_columns =
            &[("file", ""), ("pass name", ""), ("time", "s")][..2 + usize::from(self.has_time)];
        let counters = self.counters.iter().map(|name| (name.as_str(), ""));
        let columns: Vec<_> = own_columns.iter().copied().chain(counters).collect();
        columns.iter().try_for_each(|(name, _)| csv.name(name))?;
        csv.end_row()?;
        columns.iter().try_for_each(|(_, unit)| csv.value(unit))?;
        csv.end_row()?;

        let mut scratch =
            Scratch { cell: Vec::new(), counts: vec![Vec::new(); self.counters.len()] };
        for second_read in &self.inputs {
            let mut input = match second_read {
                SecondRead::File(source) => rows::reopen(source, Self::FORMAT)
                    .map_err(|error| error.in_file(source.name()))?,
                SecondRead::Text(text) => Input::new(&text[..])?,
            };
            pass_csv::read_rows(&mut input, &mut Notes::default(), |row, _| {
                self.write_row(row, &mut scratch, &mut csv)
            })?;
        }
        Ok(csv.finish()?)
    }

    fn write_row(
        &self,
        row: &PassRow<'_>,
        Scratch { cell, counts }: &mut Scratch,
        csv: &mut CsvWriter<impl Write>,
    ) -> Result<()> {
        if row.values.counters.iter().next().is_none()
            || !self.filter.keeps(row.file.into_iter().chain(row.passes()))
        {
            return Ok(());
        }
        csv.name(row.file.unwrap_or_default())?;
        cell.clear();
        for pass in row.passes() {
            cell.extend((!cell.is_empty()).then_some(b'/'));
            cell.extend_from_slice(pass);
        }
        csv.name(&cell)?;
        if self.has_time {
            let seconds = row.values.time_cell.iter().take_while(|&&byte| byte != b's');
            cell.clear();
            cell.extend(seconds.map(|&byte| if byte == b',' { b'.' } else { byte }));
            csv.value(&cell)?;
        }
        counts.iter_mut().for_each(Vec::clear);
        for (name, count) in row.values.counters.iter() {
            let column = self.counters.binary_search_by_key(&name, |known| known.as_bytes());
            let column =
                column.map_err(|_| Error::malformed("an input changed while it was read"))?;
            count.clone_into(&mut counts[column]);
        }
        counts.iter().try_for_each(|count| csv.value(count))?;
        Ok(csv.end_row()?)
    }
}
