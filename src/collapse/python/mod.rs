//! Python's profilers.

mod function;
pub mod importtime;
mod marshal;
pub mod pstats;
#[cfg(feature = "json")]
pub mod pyinstrument;
