//! Builds the tree that is left after filtering.

use super::Options;
use crate::diagnostics::Result;
use crate::model::{NodeId, StackEnd, Tree};

/// What each label matches, by its number.
pub(super) struct Matches {
    pub focus: Vec<bool>,
    pub ignore: Vec<bool>,
    pub hide: Vec<bool>,
    pub hidden_label: u32,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    is_focused: bool,
    is_ignored: bool,
    /// Its own stack is kept, or one below it is.
    is_needed: bool,
}

impl Fate {
    fn is_kept(self) -> bool {
        self.is_focused && !self.is_ignored
    }
}

fn fates(tree: &Tree, matches: &Matches) -> Vec<Fate> {
    let mut fates = vec![Fate::default(); tree.len()];
    for parent in tree.ids() {
        for child in tree.children(parent) {
            let (above, label) = (fates[parent.index()], tree.label(child) as usize);
            fates[child.index()].is_focused = above.is_focused || matches.focus[label];
            fates[child.index()].is_ignored = above.is_ignored || matches.ignore[label];
        }
    }
    for node in tree.ids().rev() {
        fates[node.index()].is_needed = fates[node.index()].is_kept()
            || tree.children(node).any(|child| fates[child.index()].is_needed);
    }
    fates
}

/// Also returns, unless it reverses, the new node of each old one whose frame is still there.
pub(super) fn reshape(
    tree: &Tree,
    matches: &Matches,
    options: &Options,
) -> Result<(Tree, Vec<Option<NodeId>>)> {
    let max_depth = options.max_depth.unwrap_or(usize::MAX);
    let depth_now = if options.reverse { usize::MAX } else { max_depth };
    let fates = fates(tree, matches);
    let mut new = Tree::default();
    let mut places = vec![StackEnd::ROOT; tree.len()];
    let mut frames = vec![None; tree.len()];
    for parent in tree.ids() {
        for child in tree.children(parent).filter(|child| fates[child.index()].is_needed) {
            let (mut at, label) = (places[parent.index()], tree.label(child));
            let repeats = options.collapse_recursion && at.depth > 0 && new.label(at.node) == label;
            if !matches.hide[label as usize] {
                at.depth += usize::from(!repeats || at.depth > depth_now);
                if at.depth <= depth_now {
                    at.node = if repeats { at.node } else { new.child(at.node, label)? };
                    frames[child.index()] = Some(at.node);
                }
            }
            places[child.index()] = at;
            if tree.is_listed(child) && fates[child.index()].is_kept() {
                let node = if at.depth > 0 {
                    at.node
                } else {
                    new.child(NodeId::ROOT, matches.hidden_label)?
                };
                new.add(node, tree.weight(child))?;
            }
        }
    }
    Ok(if options.reverse { (reverse(&new, max_depth)?, Vec::new()) } else { (new, frames) })
}

fn reverse(tree: &Tree, max_depth: usize) -> Result<Tree> {
    let mut reversed = Tree::default();
    let mut path = Vec::new();
    for (node, depth) in tree.depth_first() {
        path.truncate(depth);
        path.push(tree.label(node));
        if tree.is_listed(node) {
            let mut labels = path.iter().rev().take(max_depth);
            let place = labels.try_fold(NodeId::ROOT, |at, &label| reversed.child(at, label))?;
            reversed.add(place, tree.weight(node))?;
        }
    }
    Ok(reversed)
}
