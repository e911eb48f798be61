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
#[doc(hidden)]
pub mod differential;
mod patterns;
#[doc(hidden)]
pub mod recursive;
mod reshape;

use patterns::Patterns;
use reshape::Matches;

use crate::diagnostics::{ErrorKind, Result};
use crate::model::call_tree::{CallCounts, CallTree, frame_name};
use crate::model::{Interner, Profile};

/// What to do to the stacks. The steps happen in the order of these fields.
///
/// Patterns are regular expressions that may match anywhere in a frame's name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Demangle Rust and C++ names. Needs the feature `demangle`.
    pub demangle: bool,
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
        let Profile { stacks, notes, call_tree, .. } = profile;
        if self.options.demangle {
            *stacks = stacks.renamed(demangle::demangle)?;
            *call_tree = call_tree.take().map(|it| it.renamed(demangle::demangle)).transpose()?;
        }
        if self.options == (Options { demangle: self.options.demangle, ..Options::default() }) {
            return Ok(());
        }
        let before = stacks.total();
        let matches = self.match_names(&mut stacks.names)?;
        stacks.tree = reshape::reshape(&stacks.tree, &matches, &self.options)?.0;
        notes.weight_filtered += before - stacks.total();

        // In a reversed tree a node is no longer a call.
        if let Some(CallTree { mut sites, tree, calls }) =
            call_tree.take().filter(|_| !self.options.reverse)
        {
            let (reshaped, places) =
                reshape::reshape(&tree, &self.match_names(&mut sites)?, &self.options)?;
            let mut moved = CallCounts::default();
            for (node, place) in tree.ids().zip(places) {
                place.inspect(|&place| moved.add(place, calls.get(node)));
            }
            *call_tree = Some(CallTree { sites, tree: reshaped, calls: moved });
        }
        Ok(())
    }

    /// Matches each distinct name once, as folded text spells it.
    fn match_names(&self, names: &mut Interner) -> Result<Matches> {
        let hidden_label = names.intern(b"[hidden]")?;
        let [mut focus, mut ignore, mut hide] = [const { Vec::new() }; 3];
        for id in names.ids() {
            let name = frame_name(names.text(id)).replace(';', ":");
            focus.push(self.options.focus.is_empty() || self.focus.is_match(&name));
            ignore.push(self.ignore.is_match(&name));
            hide.push(self.hide.is_match(&name));
        }
        Ok(Matches { focus, ignore, hide, hidden_label })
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
