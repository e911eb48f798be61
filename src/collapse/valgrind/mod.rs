//! The tools of Valgrind.

pub mod callgrind;
#[cfg(feature = "json")]
pub mod dhat;
mod frame;
pub mod massif;
