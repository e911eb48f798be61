//! The call tree CSV of the Visual Studio profiler: `VSPerfReport x.vsp /summary:calltree`.
//!
//! ```
//! use collapse_any::collapse::{Collapse, vsprof};
//!
//! let csv = "Level,Function Name,Exclusive Samples\n0,App.exe,0\n1,Main,5\n2,Step,\"2,893\"\n";
//! let mut folded = Vec::new();
//! vsprof::Folder::default().collapse(csv.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"Main 5\nMain;Step 2893\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::collapse::shared::weights::{extra_weight, weight_or_skip};
use crate::diagnostics::{Error, Notes, Result};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Occurrences, Parts, Profile, check_depth};
use crate::scan::csv::Splitter;
use crate::scan::number::{self, BadNumber, Decimal, Parsed};

declare_format! {
    name: "vsprof",
    description: "Visual Studio call tree",
    command: "VSPerfReport app.vsp /summary:calltree",
    metrics: &[
        Metric::new("samples", "samples"),
        Metric::new("calls", "calls"),
        Metric::new("time", "hundredths of a percent"),
    ],
    parts: [Module: "export the column `Module Name`", File: "export the column `Source File Name`", Line: "export the columns `Source File Name` and `Function Line Number`", Calls],
}

/// How to fold a Visual Studio call tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `samples`, `calls` or `time`. The default is the first of these that the file has.
    pub metric: Option<String>,
}

struct Header {
    splitter: Splitter,
    level: usize,
    name: usize,
    /// The module, the source file and the line.
    parts: [Option<usize>; 3],
    /// In the order of `INFO.metrics`.
    values: [Option<usize>; 3],
}

impl Header {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut splitter = Splitter::for_header(line, "Function Name")?;
        let cells = splitter.split(line);
        let (level, name) = (cells.position("Level")?, cells.position("Function Name")?);
        let columns = ["Exclusive Samples", "Number of Calls", "Elapsed Exclusive Time %"];
        let values = columns.map(|column| cells.position(column));
        let parts = ["Module Name", "Source File Name", "Function Line Number"]
            .map(|it| cells.position(it));
        Some(Self { splitter, level, name, parts, values })
    }

    fn column_of(&self, metric: &str) -> Option<usize> {
        self.values[INFO.metrics.iter().position(|known| known.name == metric)?]
    }
}

fn hundredths(percentage: &[u8]) -> Parsed {
    match Decimal::parse(percentage) {
        Some((number, b"" | b"%")) => number.shifted(2),
        _ => Err(BadNumber::Junk),
    }
}

/// The open rows, with the value of one metric that each will add when it closes.
struct OpenRows {
    /// The metric's cell in a row, and its column in the stacks.
    cell: usize,
    column: Option<usize>,
    parse: fn(&[u8]) -> Parsed,
    rows: Vec<(NodeId, u64)>,
    counts_calls: bool,
}

impl OpenRows {
    /// The rule for calls is inferno's: when several rows close together, each is taken to be
    /// included in its parent's count.
    fn close_to(
        &mut self,
        depth: usize,
        stacks: &mut Occurrences,
        notes: &mut Notes,
    ) -> Result<()> {
        let mut included = 0i128;
        let are_nested = self.counts_calls && self.rows.len() > depth + 1;
        let mut previous = None;
        while self.rows.len() > depth
            && let Some((node, value)) = self.rows.pop()
        {
            if !are_nested || previous.replace(value) != Some(value) {
                stacks.add_to(self.column, node, value)?;
            } else {
                included += i128::from(value);
            }
            if let Some((_, parent)) = self.rows.last_mut().filter(|it| are_nested && it.1 > value)
            {
                *parent -= value;
                included += i128::from(value);
            }
        }
        notes.book_adjusted(if self.column.is_none() { included } else { 0 });
        Ok(())
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.lines().any(|line| Header::parse(line).is_some()), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let (mut header, header_text) = loop {
            let no_header = || Error::malformed("found no header with `Level` and `Function Name`");
            let line = input.next_line()?.ok_or_else(no_header)?;
            if let Some(header) = Header::parse(line.bytes) {
                line.warn_if_unterminated(&mut profile.notes);
                break (header, line.bytes.to_vec());
            }
            profile.notes.pass_over(line.bytes, line.number);
        };
        let mut offered = INFO.metrics.to_vec();
        offered.retain(|metric| header.column_of(metric.name).is_some());
        if offered.is_empty() {
            let cause = "no column to fold: export `Exclusive Samples`, `Number of Calls` or \
                         `Elapsed Exclusive Time %`";
            return Err(Error::malformed(cause).at_line(input.current_line()));
        }
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), &offered)?;
        let open_rows = |(metric, column)| OpenRows {
            cell: header.column_of(metric).unwrap_or_default(),
            column,
            parse: if metric == "time" { hundredths } else { number::count },
            rows: Vec::new(),
            counts_calls: metric == "calls",
        };
        let mut open: Vec<_> =
            profile.wanted_metrics(metric, &offered).into_iter().map(open_rows).collect();
        let calls_column = header.column_of("calls");
        if calls_column.is_some() {
            profile.offer_calls();
        }

        let Profile { stacks, notes, .. } = profile;
        while let Some(line) = input.next_line()? {
            let cells = header.splitter.split(line.bytes);
            if cells.filled_len() == 0 && !cells.has_open_quote || line.bytes == header_text {
                continue;
            }
            if !line.is_terminated && (cells.has_open_quote || cells.len() < 3) {
                line.skip(notes, "it is not a whole row");
                break;
            }
            line.warn_if_unterminated(notes);
            let name = cells.cell(header.name);
            let level = number::count(cells.cell(header.level)).ok().filter(|&level| {
                level <= open[0].rows.len() as u64 + 1 && !cells.has_open_quote && !name.is_empty()
            });
            let expected = "a line with a name, closed quotes, and a level at most one deeper";
            let level = level.ok_or_else(|| line.expected(expected))? as usize;
            open.iter_mut()
                .try_for_each(|open| open.close_to(level.saturating_sub(1), stacks, notes))?;
            if level == 0 {
                continue; // the process
            }
            check_depth(level)?;
            let name = stacks.intern_with(name, || {
                let [module, file, line] =
                    header.parts.map(|at| at.map_or(&b""[..], |at| cells.cell(at)));
                let line =
                    number::count(line).ok().and_then(|line| line.try_into().ok()).unwrap_or(0);
                Parts { module, file, line, ..Parts::default() }
            })?;
            let node =
                stacks.child(open[0].rows.last().map_or(Occurrences::ROOT, |row| row.0), name)?;
            for metric in &mut open {
                let cell = cells.cell(metric.cell);
                let value = match metric.column {
                    None => {
                        weight_or_skip((metric.parse)(cell), cell, line.number, notes)?.unwrap_or(0)
                    }
                    Some(_) => extra_weight((metric.parse)(cell), cell, line.number, notes)?,
                };
                metric.rows.push((node, value));
            }
            if stacks.total() == 0 {
                let has_weight =
                    |at: usize| cells.cell(at).iter().any(|byte| matches!(byte, b'1'..=b'9'));
                let metrics = INFO
                    .metrics
                    .iter()
                    .zip(header.values)
                    .filter(|it| it.1.is_some_and(has_weight));
                metrics.for_each(|(metric, _)| notes.saw_weight_in(metric.name));
            }
            if let Some((calls, column)) = stacks.calls.as_mut().zip(calls_column) {
                calls.add(node, number::count(cells.cell(column)).unwrap_or(0))?;
            }
        }
        open.iter_mut().try_for_each(|open| open.close_to(0, stacks, notes))
    }
}
