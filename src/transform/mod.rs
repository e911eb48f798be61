//! Filters and other changes to a profile's stacks.
//!
//! ```
//! use collapse_any::transform::{Options, Transform};
//! use collapse_any::{Format, Input, collapse::guess};
//!
//! let mut profile = guess::Folder::default().read(Input::new(&b"main;f;f;g 3\nmain;h 4\n"[..])?)?;
//! let mut options = Options::default();
//! options.collapse_recursion = true;
//! options.max_depth = Some(2);
//! Transform::new(&options)?.apply(&mut profile)?;
//! assert_eq!(profile.stacks.iter().next(), Some(("main;f".to_owned(), 3)));
//! # Ok::<(), collapse_any::Error>(())
//! ```

mod demangle;
pub(crate) mod differential;
mod grouping;
mod patterns;
pub(crate) mod recursive;
mod reshape;

use patterns::Patterns;
use reshape::FramePlan;

pub use crate::model::GroupBy;

use crate::diagnostics::{ErrorKind, Result};
use crate::model::{FrameTable, Profile};

/// What to do to the stacks. The steps happen in the order of these fields.
///
/// Patterns are regular expressions that may match anywhere in a frame's name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Demangle Rust and C++ names. Needs the feature `demangle`.
    pub demangle: bool,
    /// What counts as one frame. The profile must have been read with the same
    /// [`group_by`](crate::collapse::guess::Options::group_by). Patterns then match a frame's own
    /// name, or its group's.
    pub group_by: GroupBy,
    /// Keep only stacks with a frame that matches one of these. Patterns need the feature `regex`.
    pub focus: Vec<String>,
    /// Drop stacks with a frame that matches one of these.
    pub ignore: Vec<String>,
    /// Remove matching frames and keep their weight. A stack with none left becomes `[hidden]`.
    pub hide: Vec<String>,
    /// Make each run of equal frames one frame.
    pub collapse_recursion: bool,
    /// Put the leaf first.
    pub reverse: bool,
    /// Keep only this many frames of each stack, and all of its weight.
    pub max_depth: Option<usize>,
}

/// [`Options`], checked and compiled.
#[derive(Clone, Debug, Default)]
pub struct Transform {
    options: Options,
    focus: Patterns,
    ignore: Patterns,
    hide: Patterns,
}

impl Transform {
    /// Fails on a bad pattern, a depth of 0, or a step whose feature is off.
    pub fn new(options: &Options) -> Result<Self> {
        let invalid = |cause: &str| Err(ErrorKind::InvalidOption(cause.into()).into());
        if options.max_depth == Some(0) {
            return invalid("the maximum depth must be 1 or more");
        }
        if options.demangle && !cfg!(feature = "demangle") {
            return invalid("demangling needs the feature `demangle`");
        }
        Ok(Self {
            options: options.clone(),
            focus: Patterns::new(&options.focus)?,
            ignore: Patterns::new(&options.ignore)?,
            hide: Patterns::new(&options.hide)?,
        })
    }

    /// Changes the stacks, and counts what it drops in [`weight_filtered`](crate::Notes::weight_filtered).
    pub fn apply(&self, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, .. } = profile;
        if self.options.demangle {
            *stacks = demangle::demangled(stacks)?;
        }
        if self.options == (Options { demangle: self.options.demangle, ..Options::default() }) {
            return Ok(());
        }
        grouping::check(self.options.group_by, stacks)?;
        let mut reshaped = stacks.emptied();
        let plans = self.plan(&stacks.frames, &mut reshaped.frames)?;
        let reshaped = reshape::reshape(stacks, reshaped, &plans, &self.options)?;
        notes.book_filtered(stacks.total() - reshaped.total());
        *stacks = reshaped;
        Ok(())
    }

    /// Matches and groups each distinct frame once.
    fn plan(&self, old: &FrameTable, new: &mut FrameTable) -> Result<Vec<FramePlan>> {
        let Options { group_by, focus, collapse_recursion, .. } = &self.options;
        let plan = |label| {
            let (frame, label) = (old.get(label), grouping::regroup(*group_by, old, label, new)?);
            let matches = |patterns: &Patterns| {
                let group = new.names.text(label);
                patterns.is_match(frame.name) || (group != frame.name && patterns.is_match(group))
            };
            Ok(FramePlan {
                label,
                is_focused: focus.is_empty() || matches(&self.focus),
                is_ignored: matches(&self.ignore),
                is_hidden: matches(&self.hide),
                merges_runs: !frame.kind.is_split_root()
                    && (*collapse_recursion || matches!(group_by, GroupBy::File | GroupBy::Module)),
            })
        };
        old.names.ids().map(plan).collect()
    }

    /// For the reports that list rows and build no tree: whether `focus` and `ignore` keep a stack.
    pub(crate) fn keeps<'a>(&self, frames: impl Iterator<Item = &'a [u8]>) -> bool {
        let mut is_focused = self.options.focus.is_empty();
        for frame in
            frames.take_while(|_| !self.options.focus.is_empty() || !self.options.ignore.is_empty())
        {
            let name = String::from_utf8_lossy(frame);
            if self.ignore.is_match(&name) {
                return false;
            }
            is_focused |= self.focus.is_match(&name);
        }
        is_focused
    }
}
