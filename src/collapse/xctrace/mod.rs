//! The XML that Xcode Instruments exports from the Time Profiler or the CPU Profiler.
//!
//! Any later row may refer to a frame or a backtrace, so memory also follows their number.
//!
//! ```
//! use collapse_any::collapse::{Collapse, xctrace};
//!
//! let xml = r#"<trace-query-result><node>
//! <row><weight id="1">1000000</weight>
//!   <backtrace id="2"><frame id="3" name="leaf(int)"/><frame id="4" name="main"/></backtrace></row>
//! <row><weight ref="1"/><backtrace ref="2"/></row>
//! </node></trace-query-result>"#;
//! let mut folded = Vec::new();
//! xctrace::Folder::default().collapse(xml.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;leaf(int) 2000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod rows;

use ahash::HashMap;

use crate::diagnostics::{Limit, Result, Unit};
use crate::engine::{Builder, Time, Verdict, signature};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Quantity, UnitSize};
use crate::scan::number::common_divisor;

declare_format! {
    name: "xctrace",
    description: "Xcode Instruments time profile",
    command: rows::COMMAND,
    metrics: &[
        Metric::new("weight", "nanoseconds").of(Quantity::CpuTime), Metric::new("samples", "samples"), Metric::new("relative", "samples").infernos(),
    ],
    parts: [Module, File: "profile a program that has debug information", Line: "profile a program that has debug information", Thread, Time],
}

declare_options! {
    /// `weight` (the default), `samples`, or `relative`: weights over their greatest common divisor.
    metric,
}

const WEIGHT: usize = 0;
const SAMPLES: usize = 1;
const RELATIVE: usize = 2;
/// What `relative` means if some row has no weight.
const RELATIVE_ROWS: usize = 3;

fn sniff(head: &Head<'_>) -> Verdict {
    signature::xml_root(head, &["trace-query-result", "trace-toc"])
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    [WEIGHT, SAMPLES, RELATIVE, RELATIVE]
        .into_iter()
        .for_each(|at| _ = out.declare(INFO.metrics[at]));
    let values = |rows, weight| [weight, rows, weight, rows];
    // For each root and stack: the number under which it is plotted, and the count and weight of its rows.
    let mut sums = HashMap::<_, (usize, u64, u64)>::default();
    let (mut divisor, mut has_all_weights) = (0, true);
    let counts_cycles = rows::read(input, out, &mut |row, out| {
        let weight = row.weight.unwrap_or(0);
        has_all_weights &= row.weight.is_some();
        divisor = common_divisor(divisor, weight);
        let root = out.thread_root(row.thread)?.node;
        let (time, next) = (Time::at_unsigned(row.time_ns), sums.len());
        if !out.excludes(&time, &values(1, weight)) {
            let sum = sums.entry((root, row.stack)).or_insert((next, 0, 0));
            *sum = (sum.0, sum.1 + 1, sum.2.checked_add(weight).ok_or(Limit::Sum)?);
            // A relative weight is known only in the end.
            out.plot_each(sum.0, &[weight, 1], &time)?;
        }
        Ok(())
    })?;

    if counts_cycles {
        out.set_unit(WEIGHT, Unit::named("cycles"), Quantity::Unknown);
    }
    out.set_scale(RELATIVE, divisor.max(1), "");
    let size =
        UnitSize { size: divisor, subject: "the runs' sampling intervals", remedy: "weight" };
    [SAMPLES, RELATIVE].into_iter().for_each(|it| {
        out.set_unit_size(it, Some(size).filter(|_| has_all_weights && !counts_cycles))
    });
    match has_all_weights {
        true => out.choose([WEIGHT, SAMPLES, RELATIVE])?,
        false => out.choose([SAMPLES, RELATIVE_ROWS])?,
    };
    let parents = out.stacks.tree().parents();
    let mut nodes = vec![NodeId::ROOT; sums.len()];
    for ((root, stack), (number, rows, weight)) in sums {
        let node = out.stacks.copy_below(root, stack, &parents)?;
        out.add_each(node, &values(rows, weight))?;
        nodes[number] = node;
    }
    out.move_plots(&nodes);
    Ok(())
}
