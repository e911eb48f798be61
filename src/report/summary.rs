//! The pass profiles of a whole OxCaml build, as one table.

use std::collections::BTreeSet;
use std::io::{BufWriter, Read, Write};
use std::path::PathBuf;

use super::csv::text_field;
use super::rows::{RowOptions, read_each};
use crate::collapse::pass_csv::{self, Row};
use crate::transform::Transform;
use crate::{Error, Input, Notes, Result, Sources, WarningKind};

/// One CSV of many `pass-csv` files: a row for each pass that has counters.
///
/// The header needs every counter's name, so files are read twice, and memory does not follow
/// their number or size. Only a pipe is held in memory.
///
/// ```
/// use collapse_any::{Sources, report::PassSummary};
///
/// let sources = Sources::shallow(["flamegraph-fixtures/pass-csv/made-example.csv"])?;
/// let mut csv = Vec::new();
/// PassSummary::read(&sources, &Default::default())?.write(&mut csv)?;
/// assert!(csv.ends_with(b"a.ml,generate/regalloc,0.004,5,3\r\n"));
/// # Ok::<(), collapse_any::Error>(())
/// ```
#[derive(Debug)]
pub struct PassSummary {
    notes: Notes,
    inputs: Vec<Again>,
    counters: Vec<String>,
    has_time: bool,
    filter: Transform,
}

/// How to read an input the second time.
#[derive(Debug)]
enum Again {
    File(PathBuf),
    Text(Vec<u8>),
}

/// Reused from row to row.
struct Scratch {
    passes: String,
    /// By column.
    counts: Vec<Vec<u8>>,
}

impl PassSummary {
    /// Checks every input, and finds the columns.
    pub fn read(sources: &Sources, options: &RowOptions) -> Result<Self> {
        let (mut inputs, mut has_time, filter) = (Vec::new(), false, options.filter()?);
        let mut counters = BTreeSet::<Vec<u8>>::new();
        let mut notes =
            read_each(sources, pass_csv::INFO.name, options, |source, input, notes| {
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
                let (columns, again) = match source.path.as_ref().filter(|path| path.is_file()) {
                    Some(path) => (survey(input)?, Again::File(path.clone())),
                    None => {
                        let mut text = Vec::new();
                        input.read_to_end(&mut text)?;
                        let columns = survey(&mut Input::new(&text[..])?)?;
                        (columns, Again::Text(text))
                    }
                };
                if columns.counters == 0 {
                    let cause = "the summary needs a `counters` column; compile with -dcounters";
                    return Err(Error::malformed(cause));
                }
                has_time |= columns.time > 0;
                inputs.push(again);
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
        let mut out = BufWriter::new(writer);
        let (time, unit) = if self.has_time { (",time", ",s") } else { ("", "") };
        write!(out, "file,pass name{time}")?;
        self.counters.iter().try_for_each(|name| write!(out, ",{}", text_field(name)))?;
        write!(out, "\r\n,{unit}{}\r\n", ",".repeat(self.counters.len()))?;

        let mut scratch =
            Scratch { passes: String::new(), counts: vec![Vec::new(); self.counters.len()] };
        for again in &self.inputs {
            let mut input = match again {
                Again::File(path) => Input::open(path)?,
                Again::Text(text) => Input::new(&text[..])?,
            };
            pass_csv::read_rows(&mut input, &mut Notes::default(), |row, _| {
                self.write_row(row, &mut scratch, &mut out)
            })?;
        }
        Ok(out.flush()?)
    }

    fn write_row(
        &self,
        row: &Row<'_>,
        Scratch { passes, counts }: &mut Scratch,
        out: &mut impl Write,
    ) -> Result<()> {
        if row.values.counters.iter().next().is_none()
            || !self.filter.keeps(row.file.into_iter().chain(row.passes()))
        {
            return Ok(());
        }
        passes.clear();
        for pass in row.passes() {
            passes.extend((!passes.is_empty()).then_some('/'));
            passes.push_str(&String::from_utf8_lossy(pass));
        }
        let file = String::from_utf8_lossy(row.file.unwrap_or_default());
        write!(out, "{},{}", text_field(&file), text_field(passes))?;
        if self.has_time {
            out.write_all(b",")?;
            for &byte in row.time_cell.iter().take_while(|&&byte| byte != b's') {
                out.write_all(&[if byte == b',' { b'.' } else { byte }])?;
            }
        }
        counts.iter_mut().for_each(Vec::clear);
        for (name, count) in row.values.counters.iter() {
            let column = self.counters.binary_search_by_key(&name, |known| known.as_bytes());
            let column =
                column.map_err(|_| Error::malformed("an input changed while it was read"))?;
            count.clone_into(&mut counts[column]);
        }
        counts
            .iter()
            .try_for_each(|cell| out.write_all(b",").and_then(|()| out.write_all(cell)))?;
        Ok(out.write_all(b"\r\n")?)
    }
}
