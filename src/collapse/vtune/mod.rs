//! Intel VTune top-down reports: CSV with any delimiter, aligned text, or rows copied from the GUI.
//!
//! ```text
//! vtune -report top-down -r RESULT -call-stack-mode all -column "CPU Time:Self,Module" \
//!       -format csv -csv-delimiter comma -report-output profile.csv
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, vtune};
//!
//! let report = r#"Function Stack,CPU Time:Self,Module
//! main,0.250,app
//!  "put<int, char>",0.0104,app
//!  "put<int, char>",0.0104,app
//! "#;
//! let mut folded = Vec::new();
//! vtune::Folder::default().collapse(report.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"app`main 250\napp`main;app`put<int, char> 21\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod rows;
mod scout;
mod table;

use crate::collapse::shared::flags::NO_MODULES;
use crate::diagnostics::{Error, Result};
use crate::engine::DEFAULT_NTHREADS;
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::{Metric, Occurrences, Profile};
use rows::{Columns, Quantity};
use table::HeaderSearch;

declare_format! {
    name: "vtune",
    description: "Intel VTune top-down report",
    command: "vtune -report top-down -r RESULT -call-stack-mode all \
              -column \"CPU Time:Self,Module\" -format csv -csv-delimiter comma",
    metrics: &[
        Metric::new("ms", "milliseconds"),
        Metric::new("us", "microseconds"),
        Metric::new("clockticks", "cycles"),
        Metric::new("bytes", "bytes"),
        Metric::new("allocations", "allocations"),
        Metric::new("instructions", "instructions"),
    ],
    parts: [Module: "add `Module` to the report's -column", File: "add `Source File` to the report's -column", Line: "add `Source File` and `Source Line` to the report's -column"],
    traits: [MeasuresCpuTime],
    threads: nthreads,
    flags: [
        NO_MODULES
            => |options, _| options.no_modules = true,
    ],
}

/// How to fold a VTune report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Name frames `function`, not ``module`function``.
    pub no_modules: bool,
    /// `ms`, `us`, `clockticks`, `bytes`, `allocations` or `instructions`. The default is the
    /// first of these that the report has.
    pub metric: Option<String>,
    /// The most threads to use.
    pub nthreads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { no_modules: false, metric: None, nthreads: *DEFAULT_NTHREADS }
    }
}

/// The name of a metric's columns, before `:Self` or `:Total`.
fn column_of(metric: &str) -> (&'static str, Quantity) {
    match metric {
        "clockticks" => ("Clockticks", Quantity::Count),
        "bytes" => ("Allocation Size", Quantity::Count),
        "allocations" => ("Allocations", Quantity::Count),
        "instructions" => ("Instructions Retired", Quantity::Count),
        _ => ("CPU Time", Quantity::Time),
    }
}

fn refusal(cause: &str) -> Error {
    Error::malformed(format_args!("{cause}; make the report with `{}`", INFO.command))
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let mut search = HeaderSearch::default();
        let is_found = head.lines().next().is_some_and(table::is_warning)
            || head.lines().any(|line| search.feed(line).is_some() || search.saw_flat_table);
        Verdict::from_signature(is_found, head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let mut search = HeaderSearch::default();
        let (table, line) = loop {
            let Some(line) = input.next_line()? else {
                return Err(match search.saw_flat_table {
                    true => {
                        refusal("this is a flat VTune table (hotspots, callstacks or bottom-up)")
                            .into_no_profile()
                    }
                    false => {
                        refusal("found no VTune call tree, which starts with `Function Stack`")
                    }
                });
            };
            if let Some(table) = search.feed(line.bytes) {
                break (table, line.number);
            }
            profile.notes.pass_over(line.bytes, line.number);
        };
        let find = |metric, part| table.column(&format!("{}:{part}", column_of(metric).0));
        let mut offered = INFO.metrics.to_vec();
        offered.retain(|metric| find(metric.name, "Self").is_some());
        if offered.is_empty() {
            return Err(refusal("no column to fold, such as `CPU Time:Self`").at_line(line));
        }
        let metric = profile.choose_named_metric(self.options.metric.as_deref(), &offered)?;
        // `ms` and `us` are one column. As a further metric it needs no rounding.
        let is_other =
            |other: &Metric| other.name == metric || column_of(other.name).0 != column_of(metric).0;
        offered.retain(is_other);
        offered.dedup_by_key(|metric| column_of(metric.name).0);
        let extra = |name| (find(name, "Self").unwrap_or_default(), column_of(name).1);
        offered
            .iter_mut()
            .filter(|it| it.name == "ms" && metric != "ms")
            .for_each(|it| *it = Metric::REAL_TIME);
        let columns = Columns {
            others: INFO
                .metrics
                .iter()
                .filter(|it| find(it.name, "Self").is_some())
                .map(|it| (it.name, extra(it.name)))
                .collect(),
            extras: profile.offer_extras(&offered).into_iter().map(extra).collect(),
            file: table.column("Source File"),
            line: table.column("Source Line"),
            names_modules: !self.options.no_modules,
            quantity: column_of(metric).1,
            weight: find(metric, "Self").unwrap_or_default(),
            total: find(metric, "Total"),
            module: table.column("Module"),
        };
        rows::fold(input, table, &columns, self.options.nthreads, profile)?;
        match metric {
            "us" => round_times(profile, 1000, " us", |ns| ns / 1000 + u64::from(ns % 1000 >= 500)),
            "ms" => {
                round_times(profile, 1_000_000, " ms; use --metric us", |ns| match ns % 1_000_000 {
                    // In this order, exact halves fall as they do in inferno.
                    500_000 => (ns as f64 / 1e9 * 1000.0).round() as u64,
                    rest => ns / 1_000_000 + u64::from(rest > 500_000),
                })
            }
            _ => Ok(()),
        }
    }
}

/// Rounds once, after summing: rounding each row would lose every short one.
fn round_times(
    profile: &mut Profile,
    ns_per_unit: u64,
    remedy: &str,
    round: impl Fn(u64) -> u64,
) -> Result<()> {
    let Profile { stacks: Occurrences { tree, unit, .. }, notes, .. } = profile;
    tree.round_weights(round)?;
    let exact_ns = notes.take_read();
    notes.book_rounding(exact_ns, ns_per_unit, tree.total(), unit, remedy);
    Ok(())
}
