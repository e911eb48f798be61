//! Pass profiles of the OxCaml compiler, as CSV.
//!
//! ```text
//! OCAMLPARAM=_,profile=1,dump-into-csv=1,dump-dir=DIR dune build
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, pass_csv};
//!
//! let csv = "pass name,time\nfile=a.ml/,0.010s\nfile=a.ml//typing,0.003s\n";
//! let mut folded = Vec::new();
//! pass_csv::Folder::default().collapse(csv.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"a.ml 7000000\na.ml;typing 3000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod fold;
mod parse;
mod scout;

pub(crate) use parse::{Row, read_rows};

use crate::collapse::shared::ocaml_folding::Passes;
use crate::collapse::shared::ocaml_passes::METRICS;
use crate::diagnostics::{Result, WarningKind};
use crate::engine::DEFAULT_NTHREADS;
use crate::engine::{Format, Verdict};
use crate::input::{Head, Input};
use crate::model::Profile;

declare_format! {
    name: "pass-csv",
    description: "OxCaml pass profile, as CSV",
    command: "OCAMLPARAM=_,profile=1,dump-into-csv=1,dump-dir=DIR dune build",
    metrics: METRICS,
    parts: [File],
    threads: nthreads,
}

/// How to fold a pass profile.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// `time` (the default), `alloc` or `counter:NAME`.
    pub metric: Option<String>,
    /// The most threads to use.
    pub nthreads: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { metric: None, nthreads: *DEFAULT_NTHREADS }
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        Verdict::from_signature(head.lines().any(parse::is_header), head)
    }

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let mut passes = Passes::new(self.options.metric.as_deref(), &profile.request);
        let columns = fold::fold(input, &mut passes, self.options.nthreads, profile)?;
        (passes.has_time, passes.has_alloc) = (columns.time > 0, columns.alloc > 0);
        let with_metric = match self.options.metric.as_deref() {
            None | Some("time") => columns.time,
            Some("alloc") => columns.alloc,
            Some(_) => columns.counters,
        };
        if with_metric < columns.headers {
            let message = "some of the joined files lack the metric's column, and add no weight";
            profile.notes.warn(WarningKind::MissingWeight, None, message);
        }
        passes.finish(profile)
    }
}
