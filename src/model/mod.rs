//! What a profile is once it has been read: frames, their tree, and weights.

mod columns;
mod context;
pub(crate) mod folded_text;
mod frame;
mod frame_cache;
mod frame_table;
mod interner;
mod job;
mod metric;
mod name_convention;
mod occurrences;
pub(crate) mod order;
mod profile;
mod rebuild;
mod recording;
mod tree;
pub mod view;

pub(crate) use columns::{Column, Weights};
pub(crate) use context::{Context, length_ns};
pub use context::{SplitBy, TimeRange};
pub(crate) use frame::Parts;
pub use frame::{Detail, Frame, FrameKind, GroupBy, Part};
pub(crate) use frame_cache::{CachedFrame, FrameCache, NewNames, StackEnd};
pub(crate) use frame_table::FrameTable;
pub(crate) use interner::{Interner, widen};
pub use job::Job;
pub use metric::Metric;
pub use occurrences::{NameId, Occurrences};
pub(crate) use occurrences::{UNKNOWN, check_depth};
pub use profile::Profile;
pub(crate) use profile::Request;
#[cfg(feature = "pprof")]
pub(crate) use recording::Recording;
pub use tree::NodeId;
pub(crate) use tree::Tree;
