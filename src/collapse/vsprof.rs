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

use crate::collapse::shared::weights::weight_or_skip;
use crate::diagnostics::{Error, Result};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::call_tree::{CallCounts, CallTree};
use crate::model::{Metric, NodeId, Occurrences, Profile, check_depth};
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
        Some(Self { splitter, level, name, values })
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

/// The open rows, with the value that each will add when it closes.
struct OpenRows {
    rows: Vec<(NodeId, u64)>,
    counts_calls: bool,
}

impl OpenRows {
    /// The rule for calls is inferno's: when several rows close together, each is taken to be
    /// included in its parent's count.
    fn close_to(&mut self, depth: usize, stacks: &mut Occurrences) -> Result<()> {
        let are_nested = self.counts_calls && self.rows.len() > depth + 1;
        let mut previous = None;
        while self.rows.len() > depth
            && let Some((node, value)) = self.rows.pop()
        {
            if !are_nested || previous.replace(value) != Some(value) {
                stacks.add_nonzero(node, value)?;
            }
            if let Some((_, parent)) = self.rows.last_mut().filter(|it| are_nested && it.1 > value)
            {
                *parent -= value;
            }
        }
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
        };
        let mut offered = INFO.metrics.to_vec();
        offered.retain(|metric| header.column_of(metric.name).is_some());
        if offered.is_empty() {
            let cause = "no column to fold: export `Exclusive Samples`, `Number of Calls` or \
                         `Elapsed Exclusive Time %`";
            return Err(Error::malformed(cause).at_line(input.current_line()));
        }
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), &offered)?;
        let value_column = header.column_of(metric).unwrap_or_default();
        let parse_value = if metric == "time" { hundredths } else { number::count };
        let calls_column = header.column_of("calls").filter(|_| profile.wants_calls);

        let Profile { stacks, notes, call_tree, .. } = profile;
        let mut open = OpenRows { rows: Vec::new(), counts_calls: metric == "calls" };
        let mut calls = CallCounts::default();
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
                level <= open.rows.len() as u64 + 1 && !cells.has_open_quote && !name.is_empty()
            });
            let expected = "a line with a name, closed quotes, and a level at most one deeper";
            let level = level.ok_or_else(|| line.expected(expected))? as usize;
            open.close_to(level.saturating_sub(1), stacks)?;
            if level == 0 {
                continue; // the process
            }
            check_depth(level)?;
            let node = stacks
                .child_named(open.rows.last().map_or(Occurrences::ROOT, |row| row.0), name)?;
            let cell = cells.cell(value_column);
            let value = weight_or_skip(parse_value(cell), cell, line.number, notes)?;
            open.rows.push((node, value.unwrap_or(0)));
            if let Some(column) = calls_column {
                calls.add(node, number::count(cells.cell(column)).unwrap_or(0));
            }
        }
        open.close_to(0, stacks)?;
        *call_tree = calls_column.map(|_| CallTree::from_stacks(stacks, calls));
        Ok(())
    }
}
