//! A call tree that was copied from Instruments with Deep Copy.
//!
//! ```
//! use collapse_any::collapse::{Collapse, instruments};
//!
//! let text = "Weight\tSelf Weight\t\tSymbol Name\n3.00 ms  100.0%\t1.00 ms\t \tmain\n2.00 ms  66.6%\t2.00 ms\t \t lex\n";
//! let mut folded = Vec::new();
//! instruments::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 1000000\nmain;lex 2000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::{Metric, NodeId, Quantity};
use crate::scan::bytes::{leading_spaces, starts_with_ignoring_case};

declare_format! {
    name: "instruments",
    description: "a Deep Copy from Instruments",
    command: "pbpaste > tree.txt  # after Edit > Deep Copy",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::CpuTime), Metric::new("cycles", "cycles"), Metric::new("bytes", "bytes")],
}

declare_options! {
    /// `time`, `cycles` or `bytes`, whichever the tree has.
    metric,
}

/// For each metric, its units and their sizes.
const UNITS: [&[(&str, u64)]; 3] = [
    &[
        ("ns", 1),
        ("µs", 1000),
        ("μs", 1000),
        ("ms", 1_000_000),
        ("s", 1_000_000_000),
        ("min", 60_000_000_000),
        ("h", 3_600_000_000_000),
    ],
    &[
        ("cycles", 1),
        ("c", 1),
        ("Kc", 1000),
        ("Mc", 1_000_000),
        ("Gc", 1_000_000_000),
        ("Tc", 1_000_000_000_000),
    ],
    &[
        ("Bytes", 1),
        ("Byte", 1),
        ("KB", 1 << 10),
        ("KiB", 1 << 10),
        ("MB", 1 << 20),
        ("MiB", 1 << 20),
        ("GB", 1 << 30),
        ("GiB", 1 << 30),
        ("TB", 1 << 40),
        ("TiB", 1 << 40),
    ],
];

#[derive(Clone, Copy)]
struct Amount {
    metric: usize,
    value: u64,
    rounding: u64,
}

/// Reads `4.93 s  99.9%`, or `4,93 s`. No amount has three decimals, so a mark before three digits groups them.
fn amount(cell: &str, default_unit: &str) -> Option<Amount> {
    let (number, rest) =
        cell.split_at(cell.find(|it| !matches!(it, '0'..='9' | '.' | ',')).unwrap_or(cell.len()));
    let unit = rest.split_whitespace().next().unwrap_or(default_unit);
    let size_in = |(metric, units): (usize, &&[(&str, u64)])| {
        Some((metric, units.iter().find(|it| it.0.eq_ignore_ascii_case(unit))?.1))
    };
    let (metric, size) =
        UNITS.iter().enumerate().find_map(size_in).filter(|_| !number.is_empty())?;
    let decimals =
        number.rsplit_once(['.', ',']).map(|it| it.1.len()).filter(|&it| it != 3).unwrap_or(0);
    let mut digits = number.chars().filter_map(|it| it.to_digit(10));
    let steps = digits.try_fold(0u64, |sum, it| sum.checked_mul(10)?.checked_add(it.into()))?;
    let per_unit = 10u64.checked_pow(decimals as u32)?;
    let value =
        (u128::from(steps) * u128::from(size) + u128::from(per_unit / 2)) / u128::from(per_unit);
    Some(Amount { metric, value: value.try_into().ok()?, rounding: size / per_unit / 2 + 1 })
}

/// Where the cells are. The total is first.
#[derive(Clone, Copy)]
struct Columns {
    own: Option<usize>,
    symbol: usize,
}

fn columns(line: &[u8]) -> Option<Columns> {
    let find = |start| {
        line.split(|&it| it == b'\t')
            .position(|it| starts_with_ignoring_case(it.trim_ascii(), start))
    };
    ["Weight", "Running Time", "Bytes Used"]
        .into_iter()
        .find(|it| starts_with_ignoring_case(line, it))?;
    Some(Columns {
        own: find("Self").filter(|_| find("Bytes Used").is_none()),
        symbol: find("Symbol Name")?,
    })
}

#[derive(Default)]
struct Parser {
    metric: Option<usize>,
    /// Of the outermost rows, and how far rounding can have moved that or the self weights.
    stated: u64,
    rounding: u64,
    outermost_indent: Option<usize>,
}

impl Parser {
    fn read_row(&mut self, columns: Columns, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        let cell = |at| line.text().split('\t').nth(at);
        let (Some(total), Some(symbol)) =
            (cell(0).and_then(|it| amount(it.trim(), "")), cell(columns.symbol))
        else {
            line.skip(&mut out.notes, "it is not a weight and a symbol");
            return Ok(());
        };
        if self.metric.is_none() {
            out.offer_some(INFO.metrics, |it| it == total.metric)?;
            if columns.own.is_none() {
                out.includes_callees(total.metric);
            }
        }
        // Self weights are the more exact, where there are any. Old versions give them without their unit.
        let weight = match columns.own.and_then(cell).map(str::trim) {
            Some("-" | "") => Some(Amount { value: 0, ..total }),
            Some(own) => amount(own, "ms"),
            None => Some(total),
        };
        let metric = *self.metric.get_or_insert(total.metric);
        let weight = weight
            .filter(|it| it.metric == metric || it.value == 0)
            .ok_or_else(|| line.expected("a weight of the same kind as those above"))?;

        let indent = leading_spaces(symbol.as_bytes());
        if self.outermost_indent.is_none_or(|it| indent <= it) {
            (self.stated, self.outermost_indent) =
                (self.stated.saturating_add(total.value), Some(indent));
            self.rounding = self.rounding.saturating_add(total.rounding);
        }
        out.see_rounding(weight.rounding);
        out.notes.records_read += 1;
        let name = out.stacks.intern(symbol.trim())?;
        out.add_row(indent, name, [(metric, weight.value)])
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    Verdict::from_signature(head.lines().any(|it| columns(it).is_some()), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let (mut parser, mut layout) = (Parser::default(), None);
    while let Some(line) = input.next_line()? {
        match (columns(line.bytes), layout) {
            (Some(new), old) if old.is_none_or(|it: Columns| it.own == new.own) => {
                (layout, parser.outermost_indent) = (Some(new), None);
                out.restart_rows(NodeId::ROOT);
            }
            (Some(_), _) => return Err(line.expected("the same columns as in the first tree")),
            (None, Some(columns)) if !line.is_blank() => parser.read_row(columns, &line, out)?,
            _ => out.notes.pass_over(line.bytes, line.number),
        }
    }
    let metric = parser
        .metric
        .ok_or_else(|| Error::malformed("found no rows below a header with `Symbol Name`"))?;
    let Parser { stated, rounding, .. } = parser;
    if layout.is_some_and(|it| it.own.is_some())
        && out.total(metric) < (stated - stated / 100).saturating_sub(rounding)
    {
        out.notes.warn(WarningKind::MissingWeight, None, "the self weights add up to less than the outermost rows; copy the tree with Deep Copy, not Copy");
    }
    Ok(())
}
