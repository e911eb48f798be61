//! How often comparing runs errs, in seeded simulations. `docs/reports.md` states these rates.

use std::fmt::Write;

use collapse_any::report::compare::{Change, Comparison, Runs};
use collapse_any::report::top::Order;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::read;

const TRIALS: usize = 200;

/// Ten runs a side of 200 frames, each with 3% of normal noise. `hot` has a fifth of the weight, and
/// the others share the rest unevenly. Their callers are frames too.
fn trials(rise: f64) -> impl Iterator<Item = Comparison> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let mut noise = move || {
        let normal =
            (0..12).map(|_| f64::from(random.next_u32()) / 2f64.powi(32)).sum::<f64>() - 6.0;
        1.0 + 0.03 * normal
    };
    let sum: f64 = (1..200).map(|rank| 1.0 / f64::from(rank + 4)).sum();
    let mut run = move |scale: f64| {
        let mut text = format!("main;hot {:.0}\n", 2e6 * scale * noise());
        for rank in 1..200 {
            let weight = 8e6 / sum / f64::from(rank + 4) * noise();
            writeln!(text, "main;part{};f{rank} {weight:.0}", rank % 10).unwrap();
        }
        read(text).unwrap()
    };
    (0..TRIALS).map(move |_| {
        let mut runs = Runs::default();
        for _ in 0..10 {
            runs.add_before(&run(1.0)).unwrap();
            runs.add_after(&run(1.0 + rise)).unwrap();
        }
        runs.compare(Order::Own).unwrap()
    })
}

#[test]
fn identical_programs_seldom_differ_in_anything() {
    let differs = |it: &Comparison| {
        let frames = it.frames.iter().flat_map(|it| [&it.own, &it.total]);
        !frames.chain([&it.total]).all(Change::is_noise) || it.may_have_grown_above(5.0)
    };
    let marked = trials(0.0).filter(differs).count();
    println!("{marked} of {TRIALS} were marked");
    assert!(marked * 20 <= TRIALS);
}

#[test]
fn a_rise_in_one_frame_is_caught_and_lies_in_its_interval() {
    let (mut caught, mut covered) = (0, 0);
    for comparison in trials(0.15) {
        assert!(!comparison.grew_above(5.0).unwrap());
        let grown = comparison.frames_grown_above(5.0, 1.0);
        caught += usize::from(grown.iter().any(|it| it.name == "hot" && !it.total.is_noise()));
        let hot = comparison.frames.iter().find(|it| it.name == "hot").unwrap();
        let [least, most] = hot.total.interval.unwrap();
        covered += usize::from((least..=most).contains(&300_000));
    }
    println!("{caught} of {TRIALS} were caught, and {covered} intervals held the rise");
    assert!(caught * 10 >= TRIALS * 9 && (TRIALS * 92..TRIALS * 99).contains(&(covered * 100)));
}
