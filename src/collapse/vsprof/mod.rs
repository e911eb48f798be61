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

mod time;

use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Omission, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Parts, Quantity, check_depth};
use crate::scan::csv::Splitter;
use crate::scan::number;
use time::{Times, hundredths};

declare_format! {
    name: "vsprof",
    description: "Visual Studio call tree",
    command: "VSPerfReport app.vsp /summary:calltree",
    metrics: &[
        Metric::new("ns", "nanoseconds").of(Quantity::WallTime),
        Metric::new("samples", "samples"),
        Metric::new("time", "hundredths of a percent").of(Quantity::Share),
        Metric::new("calls", "calls").infernos(),
    ],
    parts: [Module: "export the column `Module Name`", File: "export the column `Source File Name`", Line: "export the columns `Source File Name` and `Function Line Number`", Calls],
}

declare_options! {
    /// `ns`, `samples`, `time` or `calls`. The default is the first of these that the file has.
    metric,
}

const NS: usize = 0;
const TIME: usize = 2;
const CALLS: usize = 3;

struct Header {
    splitter: Splitter,
    level: usize,
    name: usize,
    /// The module, the source file and the line.
    parts: [Option<usize>; 3],
    times: Option<Times>,
    /// The columns of the other metrics, in their order.
    values: [Option<usize>; 3],
}

impl Header {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut splitter = Splitter::for_header(line, "Function Name")?;
        let cells = splitter.split(line);
        let (level, name) = (cells.position("Level")?, cells.position("Function Name")?);
        let columns = ["Exclusive Samples", "Elapsed Exclusive Time %", "Number of Calls"];
        let values = columns.map(|column| cells.position(column));
        let parts = ["Module Name", "Source File Name", "Function Line Number"]
            .map(|it| cells.position(it));
        let times = Times::of(cells);
        Some(Self { splitter, times, level, name, parts, values })
    }
}

/// The open rows, with the value of one metric that each will add when it closes.
struct OpenRows {
    metric: usize,
    /// Its place in a row, unless it is real time.
    column: usize,
    rows: Vec<(NodeId, u64)>,
}

impl OpenRows {
    /// The rule for calls is inferno's: when several rows close together, each is taken to be
    /// included in its parent's count.
    fn close_to(&mut self, depth: usize, out: &mut Builder<'_>) -> Result<()> {
        let mut included = 0i128;
        let are_nested = self.metric == CALLS && self.rows.len() > depth + 1;
        let mut previous = None;
        while self.rows.len() > depth
            && let Some((node, value)) = self.rows.pop()
        {
            if !are_nested || previous.replace(value) != Some(value) {
                out.add(node, self.metric, value)?;
            } else {
                included += i128::from(value);
            }
            if let Some((_, parent)) = self.rows.last_mut().filter(|it| are_nested && it.1 > value)
            {
                *parent -= value;
                included += i128::from(value);
            }
        }
        out.omit(Omission::CountedElsewhere, self.metric, included);
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    Verdict::from_signature(head.lines().any(|line| Header::parse(line).is_some()), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let (mut header, header_text) = loop {
        let no_header = || Error::malformed("found no header with `Level` and `Function Name`");
        let line = input.next_line()?.ok_or_else(no_header)?;
        if let Some(header) = Header::parse(line.bytes) {
            line.warn_if_unterminated(&mut out.notes);
            break (header, line.bytes.to_vec());
        }
        out.notes.pass_over(line.bytes, line.number);
    };
    if header.times.is_none() && header.values.iter().all(Option::is_none) {
        let cause = "no column to fold: export `Exclusive Samples`, `Number of Calls` or \
                     `Elapsed Exclusive Time %`";
        return Err(Error::malformed(cause).at_line(input.current_line()));
    }
    let [samples, time, calls] = header.values;
    let columns = [header.times.is_some().then_some(0), samples, time, calls, calls];
    out.offer_some(&[INFO.metrics, &[Metric::CALL_COUNT]].concat(), |metric| {
        columns[metric].is_some()
    })?;
    let open_rows = |(metric, column): (usize, Option<usize>)| {
        Some(OpenRows { metric, column: column?, rows: Vec::new() })
    };
    let mut open = Vec::from_iter(columns.into_iter().enumerate().filter_map(open_rows));
    while let Some(line) = input.next_line()? {
        let cells = header.splitter.split(line.bytes);
        if cells.filled_len() == 0 && !cells.has_open_quote || line.bytes == header_text {
            continue;
        }
        if !line.is_terminated && (cells.has_open_quote || cells.len() < 3) {
            line.skip(&mut out.notes, "it is not a whole row");
            break;
        }
        line.warn_if_unterminated(&mut out.notes);
        let name = cells.cell(header.name);
        let level = number::count(cells.cell(header.level)).ok().filter(|&level| {
            level <= open[0].rows.len() as u64 + 1 && !cells.has_open_quote && !name.is_empty()
        });
        let expected = "a line with a name, closed quotes, and a level at most one deeper";
        let level = level.ok_or_else(|| line.expected(expected))? as usize;
        open.iter_mut().try_for_each(|open| open.close_to(level.saturating_sub(1), out))?;
        if level == 0 {
            header.times.iter_mut().for_each(Times::start_process);
            continue;
        }
        check_depth(level)?;
        let name = out.stacks.intern_with(name, || {
            let [module, file, line] =
                header.parts.map(|at| at.map_or(&b""[..], |at| cells.cell(at)));
            let line = number::count(line).ok().and_then(|line| line.try_into().ok()).unwrap_or(0);
            Parts { module, ..Parts::defined_in(file, line) }
        })?;
        let node = out.stacks.child(open[0].rows.last().map_or(NodeId::ROOT, |row| row.0), name)?;
        for OpenRows { metric, column, rows } in &mut open {
            let cell = cells.cell(*column);
            let (value, cell) = match (*metric, &mut header.times) {
                (NS, Some(times)) => times.own(cells),
                (TIME, _) => (hundredths(cell), cell),
                _ => (number::count(cell), cell),
            };
            rows.push((node, out.value(*metric, value, cell, line.number)?.unwrap_or(0)));
        }
    }
    open.iter_mut().try_for_each(|open| open.close_to(0, out))
}
