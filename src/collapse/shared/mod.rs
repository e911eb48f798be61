//! What several formats share. A format imports from here, and never from another format.

pub(super) mod batch;
pub(super) mod cost_centre;
pub(super) mod flags;
pub(super) mod grafter;
#[cfg(any(feature = "json", feature = "pprof"))]
pub(crate) mod interchange;
#[cfg(feature = "json")]
pub(super) mod json;
pub(crate) mod mangled;
pub(super) mod memo;
pub(super) mod name_cache;
pub(super) mod ocaml_folding;
pub(super) mod ocaml_passes;
pub(super) mod open_stack;
pub(super) mod outline;
pub(super) mod paragraph;
pub(super) mod perf;
pub(super) mod row_metrics;
pub(super) mod signed_sums;
pub(crate) mod symbol;
#[cfg(feature = "json")]
pub(super) mod v8;
pub(super) mod weights;
pub(super) mod xml;
