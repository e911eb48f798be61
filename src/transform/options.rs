//! What a transform is asked to do.

use crate::model::GroupBy;

/// What to do to the stacks. The steps happen in the order of these fields.
///
/// Patterns are regular expressions that may match anywhere in a frame's name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Demangle Rust and C++ names. Needs the feature `demangle`.
    pub demangle: bool,
    /// What counts as one frame. The profile must have been read with the same
    /// [`group_by`](crate::Request::group_by). Patterns then match a frame's own
    /// name, or its group's.
    pub group_by: GroupBy,
    /// Replace each match of a pattern with a text, in which `$1` is a group and `$$` a dollar sign.
    pub rename: Vec<(String, String)>,
    /// Keep only stacks with a frame that matches one of these. Patterns need the feature `regex`.
    pub focus: Vec<String>,
    /// Drop stacks with a frame that matches one of these.
    pub ignore: Vec<String>,
    /// Keep only stacks with a frame that matches one of these, from the outermost such frame on.
    /// The roots that splitting adds stay.
    pub root: Vec<String>,
    /// As `root`, but for frames with exactly one of these names, and from the innermost on.
    pub base: Vec<String>,
    /// Remove matching frames and keep their weight. A stack with none left becomes `[hidden]`.
    pub hide: Vec<String>,
    /// Make each run of equal frames one frame.
    pub collapse_recursion: bool,
    /// Put the leaf first.
    pub reverse: bool,
    /// Keep only this many frames of each stack, and all of its weight.
    pub max_depth: Option<usize>,
}
