//! Writes a profile in another tool's format. Stacks of weight 0 are left out.
//!
//! ```
//! # #[cfg(feature = "pprof")] {
//! use collapse_any::{Format, Input, collapse::guess, export};
//!
//! let folder = guess::Folder::default();
//! let mut pprof = Vec::new();
//! export::pprof(&folder.read(Input::new(&b"main;parse 42\n"[..])?)?, &mut pprof)?;
//! assert_eq!(folder.read(Input::new(&pprof[..])?)?.stacks.total(), 42);
//! # }
//! # Ok::<(), collapse_any::Error>(())
//! ```

#[cfg(feature = "json")]
mod listing;
#[cfg(feature = "pprof")]
mod pprof;
#[cfg(feature = "pprof")]
mod pprof_samples;
#[cfg(feature = "pprof")]
mod sample_encoder;
#[cfg(feature = "json")]
mod speedscope;

#[cfg(feature = "pprof")]
pub use pprof::{pprof, pprof_on_threads};
#[cfg(feature = "json")]
pub use speedscope::speedscope;
