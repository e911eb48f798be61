//! `compare`, `callers` and `tree` as values, against sums over the rows of the folded text.

use std::collections::{BTreeMap, BTreeSet};

use collapse_any::report::compare::{self, Comparison, Runs};
use collapse_any::report::top::Order;
use collapse_any::report::tree::Tree;
use collapse_any::transform::{Options, Transform};
use collapse_any::{Occurrences, Profile, Result};
use proptest::prelude::*;

use crate::support::*;

type Stacks = Vec<(Vec<&'static str>, u64)>;

fn stacks() -> impl Strategy<Value = Stacks> {
    let stack = prop::collection::vec(prop::sample::select(&["a", "b", "c", "d"][..]), 1..7);
    prop::collection::vec((stack, 0..40u64), 1..12)
}

fn profile(stacks: &Stacks, reverse: bool) -> Profile {
    let mut map = Occurrences::new();
    stacks.iter().for_each(|(stack, weight)| map.insert(stack, *weight).unwrap());
    let (mut profile, mut options) = (Profile::from(map), Options::default());
    options.reverse = reverse;
    Transform::new(&options).unwrap().apply(&mut profile).unwrap();
    profile
}

fn weight(stacks: &Stacks, holds: impl Fn(&[&str]) -> bool) -> u64 {
    stacks.iter().filter(|(stack, _)| holds(stack)).map(|row| row.1).sum()
}

fn own_and_total(stacks: &Stacks, name: &str) -> (u64, u64) {
    (weight(stacks, |it| it.ends_with(&[name])), weight(stacks, |it| it.contains(&name)))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn compare_sums_each_side(before in stacks(), after in stacks(), reverse: bool) {
        let found = compare::profiles(&profile(&before, reverse), &profile(&after, reverse), Order::Own).unwrap();
        let sums = |name| (name, [own_and_total(&before, name), own_and_total(&after, name)]);
        let expected = ["a", "b", "c", "d"].map(sums).into_iter().filter(|it| it.1 != [(0, 0); 2]);
        let frames = found.frames.iter().map(|it| (&it.name[..], [(it.own.before, it.total.before), (it.own.after, it.total.after)]));
        prop_assert_eq!(BTreeMap::from_iter(frames), BTreeMap::from_iter(expected));
        prop_assert!(found.frames.iter().rev().is_sorted_by_key(|it| it.own.after.abs_diff(it.own.before)));
        prop_assert!(found.frames.iter().all(|it| (it.is_new, it.is_gone) == (it.total.before == 0, it.total.after == 0)));
    }

    #[test]
    #[cfg(feature = "regex")]
    fn a_stack_counts_once_on_an_edge(stacks in stacks(), reverse: bool) {
        let profile = profile(&stacks, reverse);
        let frames = collapse_any::report::callers::Query::new("a|b").unwrap().frames(&profile.stacks);
        prop_assert_eq!(frames.len(), ["a", "b"].iter().filter(|it| own_and_total(&stacks, it).1 > 0).count());
        for frame in frames {
            prop_assert_eq!((frame.own, frame.total), own_and_total(&stacks, frame.name));
            for (list, is_caller) in [(&frame.callers, true), (&frame.callees, false)] {
                let edge = |other| {
                    let call = if is_caller { [other, frame.name] } else { [frame.name, other] };
                    (other, weight(&stacks, |it| it.windows(2).any(|pair| pair == call)))
                };
                let expected = ["a", "b", "c", "d"].map(edge).into_iter().filter(|it| it.1 > 0);
                prop_assert_eq!(BTreeMap::from_iter(list.iter().map(|it| (it.name, it.weight))), BTreeMap::from_iter(expected));
            }
        }
    }

    #[test]
    fn a_tree_shows_or_counts_every_path(stacks in stacks(), share in 0..40u64) {
        let tree = Tree::new(&profile(&stacks, false).stacks, share as f64);
        let all = stacks.iter().filter(|it| it.1 > 0).flat_map(|(stack, _)| (1..=stack.len()).map(|end| stack[..end].to_vec()));
        let total = |path: &[&str]| weight(&stacks, |it| it.starts_with(path));
        let (heavy, light): (BTreeSet<_>, BTreeSet<_>) = all.partition(|path| total(path) * 100 >= share * tree.total);
        let (mut path, mut shown) = (Vec::new(), BTreeSet::new());
        for row in &tree.rows {
            prop_assert!(path.len() <= row.depth || total(&path[..=row.depth]) >= row.total);
            path.truncate(row.depth);
            path.push(&row.name[..]);
            prop_assert_eq!((row.own, row.total), (weight(&stacks, |it| it == path), total(&path)));
            shown.insert(path.clone());
        }
        prop_assert_eq!((shown, tree.left_out_paths), (heavy, light.len()));
        prop_assert_eq!(tree.rows.iter().map(|row| row.own).sum::<u64>() + tree.left_out_weight, tree.total);
    }
}

fn compare_runs(before: &[u64], after: &[u64]) -> Result<Comparison> {
    let (run, mut runs) = (|&weight| profile(&vec![(vec!["f"], weight)], false), Runs::default());
    before.iter().try_for_each(|weight| runs.add_before(&run(weight)))?;
    after.iter().try_for_each(|weight| runs.add_after(&run(weight)))?;
    runs.compare(Order::Own)
}

/// The expected values are those of `scipy.stats.mannwhitneyu` 1.17.1.
#[test]
fn significance_is_scipys() {
    let cases: &[(&[u64], &[u64], f64)] = &[
        (&[1, 2, 3, 4], &[5, 6, 7, 8], 0.02857142857142857),
        (&[10, 13, 15, 19], &[14, 18, 21, 22], 0.2),
        (&[1, 2, 3], &[4, 5, 6, 7, 8], 0.03571428571428571),
        (&[5, 5, 6, 6], &[6, 7, 7, 7], 0.047057446282172885),
        (&[3, 3, 3, 3], &[3, 3, 3, 3], 1.0),
        (&[1, 1, 1, 1], &[2, 2, 2, 2], 0.013123806784370716),
        (&[1, 4, 5, 8], &[2, 3, 6, 7], 1.0),
        (
            &[1, 3, 5, 7, 9, 11, 13, 15, 17],
            &[8, 10, 12, 14, 16, 18, 20, 22, 24],
            0.0272753837615853,
        ),
        (&[2, 9], &[1, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13], 0.641025641025641),
        (
            &[1, 2, 2, 3, 5, 8, 8, 9, 9, 9],
            &[2, 8, 9, 9, 10, 11, 11, 12, 12, 30],
            0.008342732292742003,
        ),
    ];
    for &(before, after, expected) in cases {
        for found in [compare_runs(before, after), compare_runs(after, before)].map(Result::unwrap)
        {
            assert!((found.total.p.unwrap() - expected).abs() < 1e-12, "{found:?}");
            assert_eq!(found.frames[0].own.p, found.total.p);
        }
    }
}

#[test]
fn runs_that_could_never_decide_are_refused() {
    // Of the orderings of 3 and 4 runs, the two extreme ones are 5.7%; of 3 and 5, 3.6%.
    for (before, after, is_enough) in
        [(3, 4, false), (3, 5, true), (1, 39, false), (1, 40, true), (0, 50, false)]
    {
        assert_eq!(compare_runs(&vec![1; before], &vec![2; after]).is_ok(), is_enough);
    }
}

#[test]
fn the_gate_is_exact_and_takes_medians() {
    let rise = compare_runs(&[1000, 999, 1000, 1001], &[1007, 1006, 1007, 9000]).unwrap();
    assert_eq!([0.69, 0.7].map(|it| rise.grew_above(it).unwrap()), [true, false]);
    let halves = compare_runs(&[12, 12, 13, 13], &[15, 15, 15, 15]).unwrap();
    assert_eq!((halves.total.before, halves.total.percent()), (12, Some(20.0)));
    let noise = compare_runs(&[10, 30, 50, 70], &[20, 40, 60, 80]).unwrap();
    assert!(noise.total.percent() == Some(25.0) && !noise.grew_above(5.0).unwrap());
}

#[cfg(feature = "regex")]
#[test]
fn the_suggested_rename_aligns_the_roots() {
    for (before, after) in [
        ("out/a (1)$;typer 3\n", "out/b[2];typer 3\n"),
        ("ci/12/core;typer 3\nci/12/util;parser 2\n", "ci/1/core;typer 3\nci/1/util;parser 2\n"),
        ("ci/1/core;ci 3\nci/1/util;parser 2\n", "ci/core;ci 3\nci/util;parser 2\n"),
    ] {
        let mut sides = [before, after].map(|text| read(text).unwrap());
        let mut options = Options::default();
        options
            .rename
            .extend(compare::profiles(&sides[0], &sides[1], Order::Own).unwrap().aligning_rename);
        sides.iter_mut().for_each(|side| Transform::new(&options).unwrap().apply(side).unwrap());
        assert_eq!(sides.each_ref().map(|side| text(&side.stacks)), [before; 2]);
        assert_eq!(
            compare::profiles(&sides[0], &sides[1], Order::Own).unwrap().aligning_rename,
            None
        );
    }
}

#[test]
fn a_deep_tree_fits_any_screen_and_stays_small() {
    let name = format!("合{}", "long::".repeat(100));
    let stack = |depth| read(format!("{}{name} 1234567\n", "f;".repeat(depth))).unwrap().stacks;
    let written = |depth, columns| {
        let (mut screen, mut text) = (collapse_any::report::Screen::default(), Vec::new());
        screen.columns = columns;
        Tree::new(&stack(depth), 1.0).write(screen, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    };
    for columns in [20, 40, 80, 200] {
        let text = written(90, Some(columns));
        assert!(
            text.lines().all(|line| unicode_width::UnicodeWidthStr::width(line) <= columns),
            "{text}"
        );
        assert!(text.contains("[90] "));
    }
    assert!(written(90_000, None).len() < 90_000 * 300);
}
