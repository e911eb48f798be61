//! What a profile is once it has been read: frames, their tree, and weights.

pub(crate) mod call_tree;
pub(crate) mod folded_text;
mod frame_cache;
mod interner;
mod metric;
mod occurrences;
pub(crate) mod order;
mod profile;
mod tree;

pub(crate) use frame_cache::{CachedFrame, FrameCache, NewNames, StackEnd};
pub(crate) use interner::Interner;
pub use metric::Metric;
pub use occurrences::{NameId, Occurrences};
pub(crate) use occurrences::{UNKNOWN, check_depth};
pub use profile::Profile;
pub use tree::NodeId;
pub(crate) use tree::Tree;
