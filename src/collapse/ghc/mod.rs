//! GHC's formats, and the cost centres that they share.

mod censuses;
mod cost_centre;
pub mod ghc_eventlog;
pub mod ghc_heap;
pub mod ghc_timings;
pub mod ghcprof;
