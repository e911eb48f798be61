//! Builds the tree that is left after filtering and grouping.

use super::options::Options;
use crate::diagnostics::{Result, limits};
use crate::model::{Frame, NodeId, Occurrences, StackEnd, Tree};

/// What becomes of one frame.
pub(super) struct FramePlan {
    /// In the new table.
    pub label: u32,
    pub is_focused: bool,
    pub is_ignored: bool,
    /// Its callers are cut off, except those that are `is_split_root`.
    pub is_root: bool,
    pub is_split_root: bool,
    /// As `is_root`, also where it is not the outermost such frame.
    pub is_base: bool,
    pub is_hidden: bool,
    /// It becomes one with a caller of the same name.
    pub merges_runs: bool,
}

#[derive(Clone, Copy, Default)]
struct Fate {
    is_focused: bool,
    is_ignored: bool,
    is_rooted: bool,
    is_based: bool,
    /// Its own stack is kept, or one below it is.
    is_needed: bool,
}

impl Fate {
    fn is_kept(self) -> bool {
        self.is_focused && self.is_rooted && self.is_based && !self.is_ignored
    }
}

fn fates(tree: &Tree, plans: &[FramePlan], has_bases: bool) -> Vec<Fate> {
    let mut fates = vec![Fate::default(); tree.len()];
    for parent in tree.ids() {
        for child in tree.children(parent) {
            let (above, plan) = (fates[parent.index()], &plans[tree.label(child) as usize]);
            fates[child.index()].is_focused = above.is_focused || plan.is_focused;
            fates[child.index()].is_ignored = above.is_ignored || plan.is_ignored;
            fates[child.index()].is_rooted = above.is_rooted || plan.is_root;
            fates[child.index()].is_based = above.is_based || plan.is_base || !has_bases;
        }
    }
    for node in tree.ids().rev() {
        fates[node.index()].is_needed = fates[node.index()].is_kept()
            || tree.children(node).any(|child| fates[child.index()].is_needed);
    }
    fates
}

/// Fills `new`, which has the planned frames and no stacks.
pub(super) fn reshape(
    old: &Occurrences,
    mut new: Occurrences,
    plans: &[FramePlan],
    options: &Options,
) -> Result<Occurrences> {
    let (tree, max_depth) = (&old.tree, options.max_depth.unwrap_or(usize::MAX));
    let depth_now = if options.reverse { usize::MAX } else { max_depth };
    let (fates, hidden) = (
        fates(tree, plans, !options.base.is_empty()),
        new.intern_frame(Frame::from_folded_name("[hidden]"))?,
    );
    let name_of = new.frames.first_of_each_name();
    let mut merges_runs = vec![false; name_of.len()];
    plans.iter().for_each(|plan| merges_runs[plan.label as usize] |= plan.merges_runs);

    let mut ends = vec![StackEnd::ROOT; tree.len()];
    // For `base`: where the split roots above each old node end.
    let mut split_ends = vec![StackEnd::ROOT; if options.base.is_empty() { 0 } else { tree.len() }];
    // Where each old node's calls go, which needs its frame to remain, and where its weights go.
    let counts_calls = old.columns.iter().any(|column| !column.is_weight());
    let mut call_places = vec![None; if counts_calls { tree.len() } else { 0 }];
    let has_extras = old.columns.len() > 1 || old.sequence.is_some() || old.timeline.is_some();
    let mut weight_places = vec![None; if has_extras { tree.len() } else { 0 }];
    for parent in tree.ids() {
        for child in tree.children(parent).filter(|child| fates[child.index()].is_needed) {
            let (mut at, plan) = (ends[parent.index()], &plans[tree.label(child) as usize]);
            if plan.is_base {
                at = split_ends[parent.index()];
            }
            let above = new.tree.label(at.node) as usize;
            let repeats = plan.merges_runs
                && at.depth > 0
                && merges_runs[above]
                && name_of[above] == name_of[plan.label as usize];
            if !plan.is_hidden && (fates[child.index()].is_rooted || plan.is_split_root) {
                at.depth += usize::from(!repeats || at.depth > depth_now);
                if at.depth <= depth_now {
                    at.node =
                        if repeats { at.node } else { new.tree.child(at.node, plan.label)? };
                    if let Some(place) = call_places.get_mut(child.index()) {
                        *place = Some(at.node);
                    }
                }
            }
            ends[child.index()] = at;
            if !split_ends.is_empty() {
                split_ends[child.index()] =
                    if plan.is_split_root { at } else { split_ends[parent.index()] };
            }
            if old.has_any_weight(child) && fates[child.index()].is_kept() {
                let node = if at.depth > 0 { at.node } else { new.child(NodeId::ROOT, hidden)? };
                if let Some(place) = weight_places.get_mut(child.index()) {
                    *place = Some(node);
                }
                if tree.is_listed(child) {
                    new.tree.add(node, tree.weight(child))?;
                }
            }
        }
    }
    new.add_further(old, &weight_places, &call_places)?;
    if options.reverse { reverse(new, max_depth) } else { Ok(new) }
}

fn reverse(mut old: Occurrences, max_depth: usize) -> Result<Occurrences> {
    // A chain with weight at every level reverses to half the square of its length.
    let rows = old.tree.depth_first().filter(|&(node, _)| old.has_any_weight(node));
    limits::check_growth(
        rows.map(|(_, depth)| max_depth.min(depth + 1) as u64).sum(),
        old.tree.len() as u64,
    )?;
    // In a reversed tree a node is no longer a call.
    let mut new = Occurrences { frames: std::mem::take(&mut old.frames), ..old.emptied() };
    new.keep_further(&Vec::from_iter(
        (1..old.columns.len()).filter(|&at| old.columns[at].is_weight()),
    ));
    new.is_reversed = !old.is_reversed;
    let (mut path, mut places) = (Vec::new(), vec![None; old.tree.len()]);
    for (node, depth) in old.tree.depth_first() {
        path.truncate(depth);
        path.push(old.tree.label(node));
        if old.has_any_weight(node) {
            let mut labels = path.iter().rev().take(max_depth);
            let place = labels.try_fold(NodeId::ROOT, |at, &label| new.tree.child(at, label))?;
            places[node.index()] = Some(place);
            if old.tree.is_listed(node) {
                new.tree.add(place, old.tree.weight(node))?;
            }
        }
    }
    new.add_further(&old, &places, &[]).map(|()| new)
}
