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

use crate::collapse::shared::xml::sniff_root;
use crate::diagnostics::{Error, Result, Unit};
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::call_tree::CallCounts;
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
        let mut row_counts = CallCounts::default();
        let (mut divisor, mut has_all_weights) = (0, true);
        let counts_cycles = rows::read(input, profile, &mut |stack, weight, stacks| {
            row_counts.add(stack, 1);
            has_all_weights &= weight.is_some();
            divisor = greatest_common_divisor(divisor, weight.unwrap_or(0));
            stacks.add(stack, weight.unwrap_or(0))
        })?;

        let tree = &mut profile.stacks.tree;
        match metric {
            "weight" if !has_all_weights => {
                Err(Error::metric(metric, ["relative", "samples"], None))
            }
            "weight" => {
                profile.stacks.unit =
                    if counts_cycles { Unit::named("cycles") } else { Unit::Nanoseconds };
                Ok(())
            }
            "relative" if has_all_weights => {
                tree.ids().try_for_each(|node| tree.set(node, tree.weight(node) / divisor.max(1)))
            }
            _ => tree.ids().try_for_each(|node| tree.set(node, row_counts.get(node))),
        }
    }
}
