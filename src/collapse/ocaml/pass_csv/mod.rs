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
mod tokeniser;

pub(crate) use parse::{PassRow, read_rows};

use super::metrics::METRICS;
use crate::diagnostics::Result;
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input};

declare_format! {
    name: "pass-csv",
    description: "OxCaml pass profile, as CSV",
    command: "OCAMLPARAM=_,profile=1,dump-into-csv=1,dump-dir=DIR dune build",
    metrics: METRICS,
    parts: [File],
    roles: crate::engine::Roles::of_pass,
    threads: nthreads,
}

declare_options! {
    /// `time` (the default), `alloc` or `counter:NAME`.
    metric,
    threads: nthreads,
}

fn sniff(head: &Head<'_>) -> Verdict {
    Verdict::from_signature(head.lines().any(parse::is_header), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    fold::fold(input, out)
}
