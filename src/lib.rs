//! Turns any profiler's or compiler's timing output into folded stacks (`main;parse;lex 42`),
//! the input of every flame graph tool.
//!
//! [`Collapse`] goes from a reader to a writer:
//!
//! ```
//! use collapse_any::collapse::{Collapse, guess};
//!
//! let report = "Function Stack,CPU Time:Self,Module\nmain,0.25,app\n parse,0.042,app\n";
//! let mut folded = Vec::new();
//! guess::Folder::default().collapse(report.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"app`main 250000000\napp`main;app`parse 42000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [`Format::read`] gives the stacks and the warnings as values:
//!
//! ```
//! use collapse_any::{Format, Input, collapse::guess};
//!
//! let report = "Function Stack,CPU Time:Self,Module\nmain,0.25,app\n parse,oops,app\n";
//! let profile = guess::Folder::default().read(Input::new(report.as_bytes())?)?;
//! assert_eq!(profile.stacks.total(), 250_000_000);
//! assert_eq!(profile.notes.warnings()[0].line, Some(3));
//! # Ok::<(), collapse_any::Error>(())
//! ```
//!
//! Each format has a module under [`collapse`]. To add your own, implement [`Format`].

pub mod collapse;
mod detect;
mod diagnostics;
mod engine;
mod input;
mod model;
mod names;
mod output;
mod recording;
mod scan;
pub mod transform;

pub use collapse::Collapse;
pub use diagnostics::{
    Account, Error, ErrorKind, Fraction, Limit, Notes, Result, Unit, Warning, WarningKind,
};
pub use engine::{Builder, Format, Omission, Request, Stacks, Time, Verdict};
pub use input::{Head, Input, Line, SourceOptions, Sources};
pub use model::view;
pub use model::{NameId, NodeId, Occurrences, Profile};
#[cfg(any(feature = "json", feature = "pprof"))]
pub use output::export;
pub use output::report;
/// Compares two profiles: `stack before after`, the input of a differential flame graph.
///
/// ```
/// use collapse_any::differential::{Options, from_readers};
///
/// let mut lines = Vec::new();
/// from_readers(Options::default(), &b"a;b 1\na;c 2\n"[..], &b"a;b 5\n"[..], &mut lines)?;
/// assert_eq!(lines, b"a;b 1 5\na;c 2 0\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub mod differential {
    pub use crate::transform::differential::{Diff, Options, from_files, from_readers};
}

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct ManualExamples;
