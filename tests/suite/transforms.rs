//! Filters and diff, against the same steps on lists of strings.

use collapse_any::differential::{self, Diff};
use collapse_any::transform::{Options, Transform};
use collapse_any::{Occurrences, Profile};
use proptest::prelude::*;

use crate::occurrences::{Samples, filled, fold_plainly};
use crate::support::*;

fn samples() -> impl Strategy<Value = Samples> {
    prop::collection::vec((prop::collection::vec("[a-d]", 1..7), 0..1000u64), 0..30)
}

fn options() -> impl Strategy<Value = Options> {
    let patterns = || {
        prop::collection::vec(
            "[a-d]".prop_map(String::from),
            0..if cfg!(feature = "regex") { 3 } else { 1 },
        )
    };
    (patterns(), patterns(), patterns(), any::<[bool; 2]>(), prop::option::of(1..5usize)).prop_map(
        |(focus, ignore, hide, [collapse_recursion, reverse], max_depth)| {
            let mut options = Options::default();
            (options.focus, options.ignore, options.hide) = (focus, ignore, hide);
            (options.collapse_recursion, options.reverse, options.max_depth) =
                (collapse_recursion, reverse, max_depth);
            options
        },
    )
}

fn apply(stacks: Occurrences, options: &Options) -> Profile {
    let mut profile = Profile::from(stacks);
    Transform::new(options).unwrap().apply(&mut profile).unwrap();
    profile
}

fn apply_plainly(mut samples: Samples, options: &Options) -> Samples {
    samples.retain(|(frames, _)| {
        let has = |names: &[String]| frames.iter().any(|frame| names.contains(frame));
        (options.focus.is_empty() || has(&options.focus)) && !has(&options.ignore)
    });
    for (frames, _) in &mut samples {
        frames.retain(|frame| !options.hide.contains(frame));
        frames.extend(frames.is_empty().then(|| "[hidden]".to_owned()));
        frames.dedup_by(|a, b| options.collapse_recursion && a == b);
        if options.reverse {
            frames.reverse();
        }
        frames.truncate(options.max_depth.unwrap_or(usize::MAX));
    }
    samples
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn filters_match_their_plain_twin(samples in samples(), options in options()) {
        let profile = apply(filled(&samples), &options);
        prop_assert_eq!(profile.stacks.total() + profile.notes.weight_filtered, filled(&samples).total());
        prop_assert_eq!(text(&profile.stacks), fold_plainly(&apply_plainly(samples, &options)));
    }

    #[test]
    fn reshaping_conserves_the_total(samples in samples(), mut options in options()) {
        (options.focus, options.ignore) = Default::default();
        prop_assert_eq!(apply(filled(&samples), &options).stacks.total(), filled(&samples).total());
    }

    #[test]
    fn each_column_of_a_diff_is_its_profile(before in samples(), after in samples()) {
        let mut lines = Vec::new();
        Diff::new(filled(&before), filled(&after), Default::default()).unwrap().write(&mut lines).unwrap();
        let column = |own: &Samples, other: &Samples| {
            let zeros = other.iter().map(|(frames, _)| (frames.clone(), 0));
            fold_plainly(&own.iter().cloned().chain(zeros).collect::<Samples>())
        };
        let (left, right) = (column(&before, &after), column(&after, &before));
        let join = |(left, right): (&str, &str)| format!("{left} {}\n", right.rsplit(' ').next().unwrap());
        prop_assert_eq!(String::from_utf8(lines).unwrap(), left.lines().zip(right.lines()).map(join).collect::<String>());
    }
}

#[test]
fn normalizing_is_exact_for_large_counts() {
    let options = differential::Options { normalize: true, strip_hex: false };
    let mut lines = Vec::new();
    differential::from_readers(
        options,
        &b"a 1\nb 2\n"[..],
        &b"a 18446744073709551615\n"[..],
        &mut lines,
    )
    .unwrap();
    assert_eq!(lines, b"a 6148914691236517205 18446744073709551615\nb 12297829382473034410 0\n");
}

#[test]
#[cfg(feature = "demangle")]
fn demangling_keeps_modules_and_marks_and_merges_equal_names() {
    let folded = "_ZN3std2rt10lang_start17h0123456789abcdefE;_RNvCs1234_7mycrate3foo 1\n\
                  app`_ZN3geo3Box4fillEi_[k] 2\napp`_ZN3geo3Box4fillEd_[k] 3\n_Zebra;_Znwm@plt 4\n";
    let mut options = Options::default();
    options.demangle = true;
    let expected =
        "_Zebra;operator new@plt 4\napp`geo::Box::fill_[k] 5\nstd::rt::lang_start;mycrate::foo 1\n";
    assert_eq!(text(&apply(read(folded).unwrap().stacks, &options).stacks), expected);
}
