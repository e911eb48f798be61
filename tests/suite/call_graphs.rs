//! Stacks that are made from single calls.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use collapse_any::report::tree::Tree;
use proptest::prelude::*;

use crate::support::*;

type Stacks = Vec<(Vec<usize>, u64)>;

#[derive(Debug, Default, PartialEq)]
struct Sums {
    own: BTreeMap<usize, u64>,
    totals: BTreeMap<usize, u64>,
    calls: BTreeMap<(usize, usize), u64>,
}

fn sums(stacks: &Stacks) -> Sums {
    let mut sums = Sums::default();
    for (stack, weight) in stacks {
        *sums.own.entry(stack[stack.len() - 1]).or_default() += weight;
        BTreeSet::from_iter(stack)
            .into_iter()
            .for_each(|&it| *sums.totals.entry(it).or_default() += weight);
        stack.windows(2).for_each(|it| *sums.calls.entry((it[0], it[1])).or_default() += weight);
    }
    sums
}

fn callgrind(sums: &Sums) -> String {
    let mut text = "events: Ir\n".to_owned();
    sums.own.iter().for_each(|(function, cost)| writeln!(text, "fn={function}\n1 {cost}").unwrap());
    sums.calls.iter().for_each(|((from, to), cost)| {
        writeln!(text, "fn={from}\ncfn={to}\ncalls=1 1\n1 {cost}").unwrap()
    });
    text
}

fn unfolded(sums: &Sums) -> Stacks {
    let rows = rows(&read(callgrind(sums)).unwrap().stacks);
    rows.into_iter()
        .map(|(stack, weight)| (stack.split(';').map(|it| it.parse().unwrap()).collect(), weight))
        .collect()
}

fn stacks() -> impl Strategy<Value = Stacks> {
    let weight = prop_oneof![1..10u64, 1..1_000_000_000u64];
    prop::collection::vec((prop::collection::vec(0..12usize, 1..8), weight), 1..40)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn without_cycles_every_figure_is_exact(mut stacks in stacks()) {
        for (stack, _) in &mut stacks {
            stack.sort();
            stack.dedup();
        }
        let expected = sums(&stacks);
        prop_assert_eq!(sums(&unfolded(&expected)), expected);
    }

    #[test]
    fn cycles_keep_self_weights_and_all_that_is_around_them(mut stacks in stacks()) {
        for (at, (stack, _)) in stacks.iter_mut().enumerate() {
            stack.splice(..0, [100, 101 + at % 3]);
            stack.extend((at % 2 == 0).then_some(200 + at % 3));
        }
        let expected = sums(&stacks);
        let found = sums(&unfolded(&expected));
        prop_assert_eq!(&found.own, &expected.own);
        prop_assert!(found.totals.range(100..).eq(expected.totals.range(100..)));
        for (call, weight) in &found.calls {
            prop_assert!(expected.calls.get(call).is_some_and(|it| it == weight || call.0.max(call.1) < 100));
        }
    }
}

#[test]
fn dense_graphs_and_ladders_give_few_stacks() {
    let dense = Vec::from_iter(
        (0..100).flat_map(|a| (0..100).map(move |b| (vec![999, a, b, (a * b + 7) % 100], 1000))),
    );
    // Each rung doubles the number of paths.
    let ladder =
        Vec::from_iter((0..4).map(|seed| {
            ((0..100).map(|rung| 2 * rung + (seed >> (rung % 2) & 1)).collect(), 1 << 40)
        }));
    for (stacks, most) in [(dense, 100_000), (ladder, 5000)] {
        let (expected, found) = (sums(&stacks), unfolded(&sums(&stacks)));
        assert!(found.len() < most, "{}", found.len());
        assert_eq!(sums(&found).own, expected.own);
    }
}

#[test]
fn only_frames_below_a_shared_function_are_marked() {
    let stacks = read(fixture("pstats/made-two-callers.pstats")).unwrap().stacks;
    let marked = Vec::from_iter(
        Tree::new(&stacks, 0.0).rows.into_iter().filter(|it| it.is_estimated).map(|it| it.name),
    );
    assert_eq!(marked, ["<built-in method time.sleep>"; 2]);
    let mut svg = Vec::new();
    collapse_any::report::flamegraph::write(&stacks, &Default::default(), &mut svg).unwrap();
    assert_eq!(String::from_utf8(svg).unwrap().matches(" data-estimated=").count(), 2);
}
