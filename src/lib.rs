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
//! assert_eq!(folded, b"app`main 250\napp`main;app`parse 42\n");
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
//! assert_eq!(profile.stacks.total(), 250);
//! assert_eq!(profile.notes.warnings()[0].line, Some(3));
//! # Ok::<(), collapse_any::Error>(())
//! ```
//!
//! Each format has a module under [`collapse`]. To add your own, implement [`Format`].

mod call_tree;
pub mod collapse;
pub mod differential;
mod error;
#[cfg(any(feature = "json", feature = "pprof"))]
pub mod export;
mod format;
mod input;
mod limits;
mod message;
mod notes;
mod occurrences;
mod parallel;
mod profile;
pub mod report;
mod scan;
#[cfg(any(feature = "json", feature = "pprof"))]
mod schema;
mod sources;
pub mod transform;
mod unit;

pub use collapse::Collapse;
pub use error::{Error, ErrorKind, Result};
pub use format::{Format, Verdict};
pub use input::{Head, Input, Line};
pub use limits::Limit;
pub use notes::{Notes, Warning, WarningKind};
pub use occurrences::{NameId, NodeId, Occurrences};
pub use profile::Profile;
pub use sources::Sources;
pub use unit::Unit;
