//! Several metrics in one pass, and real time for GHC.

use std::collections::BTreeMap;

use collapse_any::collapse::Detail;
use collapse_any::transform::{self, Transform};
use collapse_any::view::View;
use collapse_any::{Profile, Unit};

use crate::support::*;

fn view_rows(view: &View<'_>) -> BTreeMap<String, u64> {
    let mut rows = BTreeMap::new();
    view.for_each_row(|stack, node| *rows.entry(stack.to_owned()).or_default() += node.own());
    rows.retain(|_, weight| *weight > 0);
    rows
}

fn read_everything(input: impl AsRef<[u8]>) -> Profile {
    read_with(&with(|it| (it.all_metrics, it.detail) = (true, Detail::Lines)), input).unwrap()
}

#[test]
fn each_further_metric_equals_a_pass_of_its_own() {
    let mut options = transform::Options::default();
    (options.reverse, options.collapse_recursion, options.max_depth) = (true, true, Some(3));
    let (mut checked, transforms) = (0, [Transform::default(), Transform::new(&options).unwrap()]);
    for (fixture, transform) in
        fixtures().iter().flat_map(|it| transforms.iter().map(move |t| (it, t)))
    {
        if fixture.beside("refused").is_some() {
            continue;
        }
        let apply =
            |mut profile: Profile| transform.apply(&mut profile).map(|()| profile.stacks).unwrap();
        let all = apply(read_everything(&fixture.bytes));
        assert_eq!(text(&all), text(&apply(read(&fixture.bytes).unwrap())), "{:?}", fixture.path);
        for (metric, unit) in all.other_metrics() {
            let alone = apply(read_with(&with_metric(metric), &fixture.bytes).unwrap());
            assert_eq!(
                view_rows(&all.view_of(metric).unwrap()),
                rows(&alone),
                "{:?} {metric}",
                fixture.path
            );
            assert_eq!(unit, alone.unit(), "{:?} {metric}", fixture.path);
            checked += 1;
        }
    }
    assert!(checked > 200, "{checked}");
}

#[test]
fn a_sum_keeps_only_the_metrics_that_every_input_has() {
    let [mut detailed, short] = ["ghcprof/primes-detail.prof", "ghcprof/primes-p.prof"]
        .map(|it| read_everything(fixture(it)));
    let entries = |profile: &Profile| profile.stacks.view_of("entries").unwrap().root().total();
    let expected = entries(&detailed) + entries(&short);
    detailed.merge(short).unwrap();
    assert_eq!(
        Vec::from_iter(detailed.stacks.other_metrics().map(|it| it.0)),
        ["alloc", "entries"]
    );
    assert_eq!(entries(&detailed), expected);
}

#[test]
fn ghc_in_nanoseconds_is_ticks_or_the_share_of_them_times_their_length() {
    let ns = |input: &[u8]| read_with(&with_metric("ns"), input).unwrap().stacks;
    assert_eq!(ns(&fixture("ghcprof/runs/before.prof")).total(), 1_460_000_000);
    assert_eq!(ns(&fixture("ghcprof/runs/before-10ms.prof")).total(), 5_150_000_000);
    assert_eq!(ns(&fixture("ghcprof/primes-json.prof")).total(), 821_000_000);
    let tree = "COST CENTRE MODULE no. entries %time %alloc %time %alloc\n\n\
                MAIN        MAIN     1       0  25.0    0.0 100.0  100.0\n go         Main     2       1  75.0  100.0  75.0  100.0\n";
    let old = ns(format!("total time = 0.24 secs (12 ticks @ 20 ms)\n{tree}").as_bytes());
    assert_eq!(
        (text(&old).as_str(), old.unit()),
        ("MAIN.MAIN 60000000\nMAIN.MAIN;Main.go 180000000\n", &Unit::Nanoseconds)
    );
    assert!(read_with(&with_metric("ns"), tree).is_err());
}

#[test]
#[cfg(all(feature = "json", feature = "pprof"))]
fn exports_with_everything_fold_back_and_keep_parts_and_metrics() {
    use collapse_any::export;
    let places = |profile: &Profile, has_modules: bool| {
        let view = profile.stacks.view();
        let frames = view.walk().filter(|(node, _)| node.total() > 0).map(|(node, _)| node.frame());
        let place = |it: collapse_any::view::Frame<'_>| {
            format!("{:?}", (it.name, it.file, it.line, it.module.filter(|_| has_modules)))
        };
        frames.map(place).collect::<std::collections::BTreeSet<_>>()
    };
    for fixture in readable_fixtures() {
        let (profile, path) = (read_everything(&fixture.bytes), &fixture.path);
        let expected = rows(&profile.stacks);
        let (mut pprof, mut speedscope) = (Vec::new(), Vec::new());
        export::pprof(&profile, &mut pprof).unwrap();
        export::speedscope(&profile, &mut speedscope).unwrap();
        let (pprof, speedscope) = (read_everything(pprof), read_everything(speedscope));
        assert_eq!(
            [rows(&pprof.stacks), rows(&speedscope.stacks)],
            [expected.clone(), expected],
            "{path:?}"
        );
        assert_eq!(places(&pprof, true), places(&profile, true), "{path:?}");
        assert_eq!(places(&speedscope, false), places(&profile, false), "{path:?}");
        let others = |Profile { stacks, .. }: &Profile| {
            Vec::from_iter(
                stacks.other_metrics().map(|it| view_rows(&stacks.view_of(it.0).unwrap())),
            )
        };
        assert_eq!(others(&pprof), others(&profile), "{path:?}");
    }
}
