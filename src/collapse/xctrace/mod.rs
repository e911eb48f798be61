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
//! assert_eq!(folded, b"main;leaf(int) 2\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod rows;

use ahash::HashMap;

use crate::collapse::shared::xml::sniff_root;
use crate::diagnostics::{Limit, Result, Unit};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Profile};

declare_format! {
    name: "xctrace",
    description: "Xcode Instruments time profile",
    command: "xcrun xctrace export --input app.trace \
              --xpath '/trace-toc/run/data/table[@schema=\"time-profile\"]'",
    metrics: &[
        Metric::new("relative", "samples"),
        Metric::new("samples", "samples"),
        Metric::new("weight", "nanoseconds"),
    ],
    parts: [Module, File: "profile a program that has debug information", Line: "profile a program that has debug information", Thread, Time],
    traits: [MeasuresCpuTime],
}

/// How to fold an Instruments export.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// `relative` (the default: weights over their greatest common divisor), `samples` or `weight`.
    pub metric: Option<String>,
}

fn greatest_common_divisor(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        sniff_root(head, &["trace-query-result", "trace-toc"])
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let (mut sums, mut first_ns) = (HashMap::<_, Sums>::default(), None);
        let (mut divisor, mut has_all_weights) = (0, true);
        let Profile { stacks, notes, context, .. } = profile;
        let counts_cycles =
            rows::read(input, context.time_range.is_some(), stacks, notes, &mut |row, stacks| {
                has_all_weights &= row.weight.is_some();
                divisor = greatest_common_divisor(divisor, row.weight.unwrap_or(0));
                first_ns = first_ns.or(row.time_ns);
                let since_first_ns =
                    row.time_ns.zip(first_ns).map_or(0, |(now, first)| now.saturating_sub(first));
                let is_inside =
                    context.time_range.is_none_or(|range| range.contains(since_first_ns.into()));
                let root = context.thread_root(row.thread, stacks)?.node;
                let sums = sums.entry(is_inside.then_some((root, row.stack))).or_default();
                sums.rows += 1;
                sums.weight = sums.weight.checked_add(row.weight.unwrap_or(0)).ok_or(Limit::Sum)?;
                Ok(())
            })?;
        context.has_times = first_ns.is_some();

        let mut offered = INFO.metrics.to_vec();
        offered.pop_if(|_| !has_all_weights);
        offered
            .iter_mut()
            .filter(|it| it.name == "weight" && counts_cycles)
            .for_each(|it| it.unit = "cycles");
        stacks.unit = Unit::Unknown;
        profile.choose_named_metric(Some(metric), &offered)?;
        let wanted = profile.wanted_metrics(metric, &offered);
        let parents = profile.stacks.tree.parents();
        for (place, sums) in sums {
            let weight_in = |metric| match metric {
                "weight" => sums.weight,
                "relative" if has_all_weights => sums.weight / divisor.max(1),
                _ => sums.rows,
            };
            profile.notes.book_read(weight_in(metric));
            let Some((root, stack)) = place else {
                profile.notes.book_filtered(weight_in(metric));
                continue;
            };
            let node = profile.stacks.copy_below(root, stack, &parents)?;
            wanted.iter().try_for_each(|&(metric, column)| {
                profile.stacks.add_to(column, node, weight_in(metric))
            })?;
        }
        Ok(())
    }
}

/// Of the rows with one root and one stack, or of all that are outside the time range.
#[derive(Default)]
struct Sums {
    rows: u64,
    weight: u64,
}
