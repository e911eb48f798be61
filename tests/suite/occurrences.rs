//! `Occurrences` against whole strings in an ordered map.

use std::collections::BTreeMap;

use collapse_any::{ErrorKind, Limit, Occurrences, Unit};
use proptest::prelude::*;

use crate::support::*;

pub type Samples = Vec<(Vec<String>, u64)>;

/// Names on both sides of `;`, so that shared prefixes and duplicates are common.
pub fn samples() -> impl Strategy<Value = Samples> {
    let name = "(a|a b|a:|a<|a;|aaaaaaaaaaaa)[a .<]{0,2}|";
    prop::collection::vec((prop::collection::vec(name, 1..5), 0..1000u64), 0..80)
}

pub fn filled(samples: &[(Vec<String>, u64)]) -> Occurrences {
    let mut stacks = Occurrences::new();
    samples.iter().for_each(|(frames, weight)| stacks.insert(frames, *weight).unwrap());
    stacks
}

pub fn fold_plainly(samples: &[(Vec<String>, u64)]) -> String {
    let mut rows = BTreeMap::<String, u64>::new();
    for (frames, weight) in samples {
        let frames: Vec<_> = frames.iter().map(|frame| frame.replace(';', ":")).collect();
        *rows.entry(frames.join(";")).or_default() += weight;
    }
    rows.iter().map(|(stack, weight)| format!("{stack} {weight}\n")).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn writing_and_iterating_match_an_ordered_map(samples in samples()) {
        let (stacks, expected) = (filled(&samples), fold_plainly(&samples));
        prop_assert_eq!(&text(&stacks), &expected);
        let iterated: String = stacks.iter().map(|(stack, n)| format!("{stack} {n}\n")).collect();
        prop_assert_eq!(&iterated, &expected);
        prop_assert_eq!(stacks.len(), expected.lines().count());
        prop_assert_eq!(stacks.total(), samples.iter().map(|sample| sample.1).sum::<u64>());
    }

    #[test]
    fn merging_is_associative_and_commutative(a in samples(), b in samples(), c in samples()) {
        let merged = |mut left: Occurrences, right: Occurrences| left.merge(&right).map(|()| left).unwrap();
        let expected = fold_plainly(&[&a[..], &b, &c].concat());
        prop_assert_eq!(&text(&merged(merged(filled(&a), filled(&b)), filled(&c))), &expected);
        prop_assert_eq!(&text(&merged(filled(&a), merged(filled(&b), filled(&c)))), &expected);
        prop_assert_eq!(&text(&merged(filled(&c), merged(filled(&b), filled(&a)))), &expected);
    }
}

#[test]
fn names_cannot_break_the_folded_text() {
    let mut stacks = Occurrences::new();
    stacks.insert([&b"a;b"[..], b"c\r\nd\ne", b"\xff\0"], 1).unwrap();
    stacks.insert::<[&str; 0]>([], 2).unwrap();
    assert_eq!(text(&stacks), "[unknown] 2\na:b;c d e;\u{FFFD}\u{FFFD} 1\n");
}

#[test]
fn a_failed_merge_changes_nothing() {
    let [mut time, mut bytes] = [(); 2].map(|()| filled(&[(vec!["a".into()], 1 << 63)]));
    let error = time.merge(&bytes).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Limit(Limit::Sum)));

    bytes = filled(&[(vec!["b".into()], 1)]);
    time.set_unit(Unit::Nanoseconds).unwrap();
    bytes.set_unit(Unit::Bytes).unwrap();
    let message = time.merge(&bytes).unwrap_err().to_string();
    assert!(message.contains("nanoseconds") && message.contains("bytes"), "{message}");
    assert_eq!(text(&time), "a 9223372036854775808\n");
}

#[test]
fn an_id_that_is_out_of_range_is_an_error_and_changes_nothing() {
    let mut larger = filled(&[(vec!["a".into(), "b".into()], 1)]);
    let name = larger.intern("c").unwrap();
    let node = larger.child(Occurrences::ROOT, name).unwrap();
    let mut smaller = filled(&[(vec!["x".into()], 1)]);
    assert!(smaller.child(Occurrences::ROOT, name).is_err());
    assert!(smaller.add(node, 1).is_err());
    assert_eq!(text(&smaller), "x 1\n");
}
