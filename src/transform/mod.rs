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
mod options;
mod patterns;
pub(crate) mod recursive;
mod rename;
mod reshape;

use std::borrow::Cow;

pub use options::Options;
pub(crate) use patterns::Patterns;
use rename::Renames;
use reshape::FramePlan;

pub use crate::model::GroupBy;

use crate::diagnostics::{ErrorKind, Result};
use crate::model::{FrameTable, Profile};

/// [`Options`], checked and compiled.
#[derive(Clone, Debug, Default)]
pub struct Transform {
    options: Options,
    focus: Patterns,
    ignore: Patterns,
    root: Patterns,
    renames: Renames,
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
            root: Patterns::new(&options.root)?,
            renames: Renames::new(&options.rename)?,
            hide: Patterns::new(&options.hide)?,
        })
    }

    /// Changes the stacks, and counts what it drops in [`weight_filtered`](crate::Notes::weight_filtered).
    pub fn apply(&self, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, unmatched, .. } = profile;
        if self.options.demangle {
            *stacks = demangle::demangled(stacks)?;
        }
        if self.options == (Options { demangle: self.options.demangle, ..Options::default() }) {
            return Ok(());
        }
        grouping::check(self.options.group_by, stacks)?;
        let mut reshaped = stacks.emptied();
        let plans = self.plan(&stacks.frames, &mut reshaped.frames)?;
        if self.options.focus.len() + self.options.root.len() > 0 {
            *unmatched = self.unmatched(&stacks.frames, &reshaped.frames, &plans)?;
        }
        let reshaped = reshape::reshape(stacks, reshaped, &plans, &self.options)?;
        notes.count_filtered(stacks.total() - reshaped.total());
        *stacks = reshaped;
        Ok(())
    }

    /// Matches and groups each distinct frame once.
    fn plan(&self, old: &FrameTable, new: &mut FrameTable) -> Result<Vec<FramePlan>> {
        let Options { group_by, focus, root, base, collapse_recursion, .. } = &self.options;
        let plan = |label| {
            let (frame, group) = (old.get(label), grouping::regroup(*group_by, old, label, new)?);
            let label = self.renames.frame(group, new)?;
            let group = new.names.text(label);
            let name = self.own_name(frame.name)?;
            let matches = |patterns: &Patterns| {
                patterns.is_match(group) || name.as_ref().is_some_and(|it| patterns.is_match(it))
            };
            Ok(FramePlan {
                label,
                is_focused: focus.is_empty() || matches(&self.focus),
                is_ignored: matches(&self.ignore),
                is_root: root.is_empty() || matches(&self.root),
                is_base: base.iter().any(|name| name == group),
                is_split_root: frame.kind.is_split_root(),
                is_hidden: matches(&self.hide),
                merges_runs: !frame.kind.is_split_root()
                    && (*collapse_recursion || matches!(group_by, GroupBy::File | GroupBy::Module)),
            })
        };
        old.names.ids().map(plan).collect()
    }

    /// What patterns match besides the name of the frame's group, if there are groups.
    fn own_name<'a>(&self, name: &'a str) -> Result<Option<Cow<'a, str>>> {
        (self.options.group_by != GroupBy::Function).then(|| self.renames.name(name)).transpose()
    }

    /// The patterns of `focus` and `root` that match no frame.
    fn unmatched(
        &self,
        old: &FrameTable,
        new: &FrameTable,
        plans: &[FramePlan],
    ) -> Result<Vec<String>> {
        let (mut focus, mut root) = (self.focus.clone(), self.root.clone());
        for (label, plan) in old.names.ids().zip(plans) {
            for (patterns, may_match) in [(&mut focus, plan.is_focused), (&mut root, plan.is_root)]
            {
                if may_match && !patterns.is_empty() {
                    patterns.remove_matching(new.names.text(plan.label));
                    self.own_name(old.names.text(label))?
                        .inspect(|it| patterns.remove_matching(it));
                }
            }
        }
        Ok(focus.into_texts().chain(root.into_texts()).collect())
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
