//! What a format is, what is asked of it, and running one over blocks on threads.
//!
//! One thread is the reference: any number gives the same stacks and the same warnings.

mod bad_weight;
mod blocks;
mod builder;
mod call_graph;
mod description;
mod format;
#[cfg(any(feature = "html", feature = "pprof"))]
pub(crate) mod hand_over;
mod ordered;
mod render;
mod request;
mod roles;
pub(crate) mod rows;
pub(crate) mod samples;
mod shards;
pub(crate) mod signature;
mod stopwatch;
mod text_table;
pub(crate) mod threads;
mod trees;

pub(crate) use bad_weight::{Unreadable, skip_row, skip_weight};
pub(crate) use builder::Callees;
pub(crate) use builder::ONE;
pub use builder::{Builder, Omission, Stacks, Time};
pub(crate) use call_graph::{Call, CallGraph, Weights};
pub(crate) use description::Property;
pub use description::{Flag, FormatInfo};
pub(crate) use format::finish_input;
pub use format::{Format, Verdict};
#[cfg(feature = "perf-data")]
pub(crate) use ordered::{Scheduler, Worker, work_in_order};
pub use request::{Request, SplitBy, TimeRange};
pub(crate) use roles::{Roles, RolesOf};
pub(crate) use shards::{Shard, parse_in_shards};
pub use threads::DEFAULT_NTHREADS;
pub(crate) use trees::{Tokeniser, TreeReader, read_tree};
