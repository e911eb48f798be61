//! The two spellings of an OCaml pass profile, and the cells and metrics that they share.

mod cells;
mod metrics;
pub mod ocaml_timings;
pub mod pass_csv;
