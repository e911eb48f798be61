//! What a profile is once it has been read: frames, their tree, and weights.

mod amount;
pub(crate) mod folded_text;
mod frame;

mod frame_table;
mod interner;
mod job;
mod merge;
mod metric;
mod name_convention;
mod occurrences;
pub(crate) mod order;
mod profile;
mod rebuild;
mod recording;
pub(crate) mod timeline;
mod tree;
pub mod view;
mod weights;

pub(crate) use amount::Amount;
#[cfg(any(feature = "json", feature = "pprof"))]
pub(crate) use frame::EMPTY_NAME_FILE;
pub use frame::{Detail, Frame, FrameKind, GroupBy, Part};
pub(crate) use frame::{Parts, Start};
pub(crate) use frame_table::FrameTable;
pub(crate) use interner::{Interner, widen};
pub use job::Job;
pub(crate) use job::length_ns;
pub(crate) use merge::check_counts_per_line;
pub(crate) use metric::{Column, UnitSize};
pub use metric::{Metric, Quantity};
pub use occurrences::{NameId, Occurrences};
pub(crate) use occurrences::{UNKNOWN, check_depth};
pub use profile::Profile;
pub(crate) use recording::Recording;
pub use tree::NodeId;
pub(crate) use tree::{StackEnd, Tree};
