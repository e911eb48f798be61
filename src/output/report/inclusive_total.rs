//! A frame's or a call's total, in which a stack counts once however often it recurs.

use std::hash::Hash;

use ahash::HashMap;

use crate::model::view::View;

/// It is summed during a depth-first walk. A subtree adds nothing while one above it is being counted.
#[derive(Clone, Copy, Default)]
pub(super) struct InclusiveTotal {
    pub weight: u64,
    open: u32,
}

impl InclusiveTotal {
    pub fn enter(&mut self, weight: u64) {
        self.weight += if self.open == 0 { weight } else { 0 };
        self.open += 1;
    }

    pub fn leave(&mut self) {
        self.open -= 1;
    }
}

/// Each key that has weight, with its self weight and its total. `key_of` takes the index of a frame.
pub(super) fn sums_by<K: Hash + Eq>(
    view: &View<'_>,
    key_of: impl Fn(usize) -> Option<K>,
) -> Vec<(K, u64, u64)> {
    let mut numbers = HashMap::default();
    let mut number_of = |key| {
        let next = numbers.len() + 1;
        *numbers.entry(key).or_insert(next)
    };
    let by_frame =
        Vec::from_iter((0..view.frames().len()).map(|at| key_of(at).map_or(0, &mut number_of)));
    let (mut path, mut sums) =
        (Vec::new(), vec![(0, InclusiveTotal::default()); numbers.len() + 1]);
    for (node, depth) in view.walk_weighted() {
        path.drain(depth..).for_each(|number: usize| sums[number].1.leave());
        let number = by_frame[node.frame_index().unwrap_or_default()];
        let (own, total) = &mut sums[number];
        *own += node.as_leaf(depth);
        total.enter(node.total());
        path.push(number);
    }
    let all = numbers.into_iter().map(|(key, at)| (key, sums[at].0, sums[at].1.weight));
    all.filter(|it| it.2 > 0).collect()
}
