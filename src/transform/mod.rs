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
mod functions;
mod grouping;
mod options;
mod patterns;
pub(crate) mod recursive;
mod rename;
mod reshape;

pub use functions::{Functions, Survey};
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
        self.apply_with(None, profile)
    }

    /// An empty survey, whose names suit these options.
    pub fn survey(&self) -> Survey {
        Survey::new(self.options.demangle)
    }

    /// As `apply`, but each frame first gets the name of its function. Patterns match that name, also
    /// without the place that was added to it, and the name that the frame had.
    pub fn apply_by_function(&self, functions: &Functions, profile: &mut Profile) -> Result<()> {
        self.apply_with(Some(functions), profile)
    }

    fn apply_with(&self, functions: Option<&Functions>, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, unmatched, .. } = profile;
        if self.options.demangle {
            stacks.relabel(demangle::demangled)?;
        }
        if self.options == (Options { demangle: self.options.demangle, ..Options::default() }) {
            return functions.map_or(Ok(()), |functions| functions.rename(stacks));
        }
        grouping::check(self.options.group_by, stacks)?;
        let mut reshaped = stacks.emptied();
        let mut unused = [self.focus.clone(), self.root.clone()];
        let plan =
            |label| self.plan(functions, &stacks.frames, label, &mut reshaped.frames, &mut unused);
        let plans = stacks.frames.names.ids().map(plan).collect::<Result<Vec<_>>>()?;
        if self.options.focus.len() + self.options.root.len() > 0 {
            *unmatched = unused.into_iter().flat_map(Patterns::into_texts).collect();
        }
        let reshaped = reshape::reshape(stacks, reshaped, &plans, &self.options)?;
        notes.count_filtered(stacks.total() - reshaped.total());
        *stacks = reshaped;
        Ok(())
    }

    /// Matches and groups one distinct frame, and removes the patterns that it matches from `unused`.
    fn plan(
        &self,
        functions: Option<&Functions>,
        old: &FrameTable,
        label: u32,
        new: &mut FrameTable,
        unused: &mut [Patterns; 2],
    ) -> Result<FramePlan> {
        let Options { group_by, focus, root, base, collapse_recursion, .. } = &self.options;
        let frame = old.get(label);
        let function = functions.and_then(|it| it.of(old, label));
        let named = function.as_ref().map_or(frame, |it| it.frame(*group_by));
        let group = match grouping::regroup(*group_by, named, new)? {
            Some(group) => group,
            None if function.is_some() => new.intern_parts(named.name.as_bytes(), &named.into())?,
            None => new.adopt_one(old, label)?,
        };
        let label = self.renames.frame(group, new)?;
        let group = new.names.text(label);

        // What patterns match besides the name that is shown.
        let mut others = Vec::from_iter(function.iter().flat_map(|it| it.names()));
        others.extend((function.is_some() || *group_by != GroupBy::Function).then_some(frame.name));
        let others = others.iter().map(|it| self.renames.name(it)).collect::<Result<Vec<_>>>()?;
        let names = || [group].into_iter().chain(others.iter().map(|it| &**it));
        let matches = |patterns: &Patterns| names().any(|name| patterns.is_match(name));
        for patterns in unused {
            names().for_each(|name| patterns.remove_matching(name));
        }
        let is_base = |name: &String| match group_by {
            GroupBy::Function => names().any(|it| it == name),
            _ => name == group,
        };
        Ok(FramePlan {
            label,
            is_focused: focus.is_empty() || matches(&self.focus),
            is_ignored: matches(&self.ignore),
            is_root: root.is_empty() || matches(&self.root),
            is_base: base.iter().any(is_base),
            is_split_root: frame.kind.is_split_root(),
            is_hidden: matches(&self.hide),
            merges_runs: !frame.kind.is_split_root()
                && (*collapse_recursion || matches!(group_by, GroupBy::File | GroupBy::Module)),
        })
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
