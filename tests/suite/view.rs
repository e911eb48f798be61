//! The read-only view, against whole strings.

use collapse_any::differential::Diff;
use proptest::prelude::*;

use crate::occurrences::{filled, fold_plainly, samples};
use crate::support::*;

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn nodes_and_rows_match_the_samples(samples in samples()) {
        let stacks = filled(&samples);
        let view = stacks.view();
        let mut folded = String::new();
        view.for_each_row(|stack, node| folded += &format!("{stack} {}\n", node.own()));
        prop_assert_eq!(folded, fold_plainly(&samples));

        let repaired = |frames: &[String]| Vec::from_iter(frames.iter().map(|it| it.replace(';', ":")));
        for path in samples.iter().map(|sample| repaired(&sample.0)) {
            let below = samples.iter().filter(|sample| repaired(&sample.0).starts_with(&path));
            let node = view.find(&path).unwrap();
            prop_assert_eq!(node.total(), below.map(|sample| sample.1).sum::<u64>());
            prop_assert_eq!(node.total(), node.own() + node.children().map(|it| it.total()).sum::<u64>());
            prop_assert!(node.children().map(|child| child.name()).is_sorted());
            prop_assert_eq!(node.parent().unwrap().id(), view.find(&path[..path.len() - 1]).unwrap().id());
        }
        prop_assert!(view.find(["absent"]).is_none() && view.root().parent().is_none());
    }
}

#[test]
fn both_sides_of_a_diff_share_their_nodes_even_where_a_line_moved() {
    let detailed = with(|it| it.detail = collapse_any::collapse::Detail::Lines);
    let script = |frames| format!("app 1 1.0: 5 cycles:\n{frames}\n");
    let before = read_with(&detailed, script("\t1 gone (/x)\n\t2 f (/x)\n  a.c:1\n")).unwrap();
    let after = read_with(&detailed, script("\t2 f (/x)\n  a.c:2\n").repeat(2)).unwrap();
    let diff = Diff::new(before.stacks, after.stacks, Default::default()).unwrap();
    let (before, after) = (diff.before(), diff.after());
    let now = after.find(["app", "f"]).unwrap();
    let then = before.node(now.id()).unwrap();
    assert_eq!([then.own(), then.total(), now.own(), now.total()], [0, 5, 10, 10]);
    assert_eq!((now.frame().file, now.frame().line), (Some("a.c"), None));
    assert_eq!(after.find(["app", "f", "gone"]).unwrap().total(), 0);
}
