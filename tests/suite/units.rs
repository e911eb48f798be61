//! Units, decimals and signs, and which weights may be summed.

use collapse_any::collapse::{formats, guess};
use collapse_any::report::{compare, top};
use collapse_any::{Occurrences, Profile, Result, Unit, differential};

use crate::support::*;

const NINJA: &str = "# ninja log v5\n0\t1000\t1\ta.o\tab\n";
const VTUNE: &str = "Function Stack,CPU Time:Self\nmain,0\n a,0.0004\n a,0.0008\n b,0.0006\n";

fn sum(folder: &guess::Folder, inputs: &[&[u8]]) -> Result<Profile> {
    let mut sum = Profile::default();
    inputs.iter().try_for_each(|input| sum.merge(read_with(folder, input)?)).map(|()| sum)
}

fn table(stacks: &Occurrences) -> String {
    let mut table = Vec::new();
    top::write_table(&top::frames(stacks, top::Order::Own), stacks, None, &mut table).unwrap();
    String::from_utf8(table).unwrap()
}

#[test]
fn decimals_are_kept_exactly() {
    assert_eq!(
        fold("main;a 0.9\nmain;b 1.25\nmain;a 0.9\nmain;a 0.9\nmain 3\n"),
        "main 3\nmain;a 2.7\nmain;b 1.25\n"
    );
    assert_eq!(fold("a;b 0.1\na;b 0.2\na;c 0.000000000001\n"), "a;b 0.3\na;c 0.000000000001\n");
    assert_eq!(read("a;b 0.5\na;b 0.5\n").unwrap().stacks.unit(), &Unit::Unknown);
    assert!(table(&read("a;b 1234.5\na;c 0.25\n").unwrap().stacks).contains("1,234.5 "));
    // The total has room for 18 digits.
    assert_eq!(fold("a;b 100000000000000000.04\na;c 0.4\n"), "a;b 100000000000000000\na;c 0\n");
}

#[test]
fn decimals_do_not_depend_on_threads() {
    let lines: String = (0..300_000).map(|n| format!("main;f{};g 0.25\n", n % 3)).collect();
    let folded = text(&read_with(&with_threads(3), lines + "main 0.001\n").unwrap().stacks);
    assert_eq!(folded, "main 0.001\nmain;f0;g 25000\nmain;f1;g 25000\nmain;f2;g 25000\n");
}

#[test]
fn sums_and_comparisons_take_the_finer_unit() {
    let inputs = [&b"m;a 2\n"[..], b"m;a 0.25\n", b"m;a 0.5\n"];
    let all = sum(&with(|_| ()), &inputs).unwrap();
    assert_eq!((text(&all.stacks).as_str(), all.notes.account().read), ("m;a 2.75\n", 275));

    let [before, after] = ["m;a 2\n", "m;a 2.5\n"].map(|it| read(it).unwrap());
    let comparison = compare::profiles(&before, &after, top::Order::Own).unwrap();
    assert_eq!(comparison.total.percent(), Some(25.0));
    let mut lines = Vec::new();
    let diff = differential::Diff::new(before.stacks, after.stacks, Default::default());
    diff.unwrap().write(&mut lines).unwrap();
    assert_eq!(lines, b"m;a 2 2.5\n");
}

#[test]
fn negative_counts_are_summed_by_stack() {
    let lines = "p;alloc 100\np;alloc -150\np;alloc 200\np;free -256\n";
    assert_eq!(fold_warned(lines, None, "negative, -256"), "p;alloc 150\n");
    assert_eq!(fold("p;a 1\np;a -0.25\n"), "p;a 0.75\n");
}

#[test]
fn folded_text_joins_a_known_unit_only_if_its_own_is_named() {
    let inputs = [NINJA.as_bytes(), b"a.o 2.5\n"];
    assert!(sum(&with(|_| ()), &inputs).unwrap_err().to_string().contains("--unit"));
    let in_ms = with(|it| it.unit = Some("ms".into()));
    assert_eq!(text(&sum(&in_ms, &inputs).unwrap().stacks), "a.o 1002500000\n");
    assert!(sum(&with(|it| it.unit = Some("bytes".into())), &inputs).is_err());
}

#[test]
fn unlike_quantities_are_neither_summed_nor_compared() {
    let refusal = sum(&with(|_| ()), &[NINJA.as_bytes(), VTUNE.as_bytes()]).unwrap_err();
    assert!(refusal.to_string().contains("CPU time cannot be summed or compared with wall time"));
    let [wall, cpu] = [NINJA, VTUNE].map(|it| read(it).unwrap());
    assert!(compare::profiles(&wall, &cpu, top::Order::Own).is_err());

    let shares = fixture("vsprof/made-closing-rules.csv");
    let refusal = sum(&with_metric("time"), &[&shares, &shares]).unwrap_err();
    assert!(refusal.to_string().contains("shares of different runs"));
}

#[test]
fn vtune_loses_no_small_row() {
    assert_eq!(fold(VTUNE), "main;a 1200000\nmain;b 600000\n");
}

#[test]
fn ghc_shares_too_small_to_list_stay_below_their_caller() {
    let mut report = "total time = 10 secs (10000 ticks @ 1000 us)\n\
        COST CENTRE MODULE no. entries %time %alloc %time %alloc\n\n\
        MAIN        MAIN     1       0   0.0    0.0 100.0  100.0\n \
         big        M        2       1  80.0    0.0  80.0    0.0\n \
         wide       M        3       1   0.0    0.0  20.0    0.0\n"
        .to_owned();
    report.extend(
        (0..500).map(|n| format!("  f{n:<9}M        4       1   0.0    0.0   0.0    0.0\n")),
    );
    let expected = [
        ("MAIN.MAIN;M.big", 8_000_000_000),
        ("MAIN.MAIN;M.wide;[too small to list]", 2_000_000_000),
    ];
    assert_eq!(
        rows(&read(report).unwrap().stacks),
        expected.map(|(it, ns)| (it.into(), ns)).into()
    );
}

#[test]
fn vsprof_takes_the_share_where_the_average_is_too_coarse() {
    let csv = "Level,Function Name,Number of Calls,Elapsed Inclusive Time %,Elapsed Exclusive Time %,\
        Avg Elapsed Inclusive Time,Avg Elapsed Exclusive Time\n0,App,0,100.00,0.00,0.00,0.00\n\
        1,main,2,100.00,60.00,500.00,300.00\n2,get,100000,40.00,40.00,0.00,0.00\n";
    assert_eq!(fold(csv), "main 600000000\nmain;get 400000000\n");
    assert_eq!(
        fold("Level,Function Name,Elapsed Exclusive Time\n0,App,0\n1,f,\"1,000.25\"\n"),
        "f 1000250000\n"
    );
}

#[test]
fn tables_say_how_much_idle_weight_is_left_out() {
    let report = "Call graph:\n    100 T\n      90 mach_msg2_trap  (in k)\n      6 read  (in k)\nBinary Images:\n";
    let twice = sum(&with(|_| ()), &[report.as_bytes(); 2]).unwrap().stacks;
    assert_eq!(text(&twice), "T 8\nT;k`read 12\n");
    assert!(table(&twice).ends_with("\nidle, left out: 180 samples (90.0% of all)\n"));
}

#[test]
fn a_root_that_looks_like_a_comment_survives() {
    let mut stacks = Occurrences::new();
    for root in ["#", "# setup", "#<Foo>", "\\# odd", "\\x"] {
        stacks.insert([root], 9).unwrap();
    }
    let written = text(&stacks);
    assert_eq!(written, "\\# 9\n\\# setup 9\n#<Foo> 9\n\\\\# odd 9\n\\x 9\n");
    assert_eq!(rows(&read(written).unwrap().stacks), rows(&stacks));
}

#[test]
fn two_numbers_are_counts_only_if_diff_could_have_written_them() {
    let names = |lines: &str| Vec::from_iter(rows(&read(lines).unwrap().stacks).into_keys());
    let (diff, workers) = ("main;a 10 20\nmain;b 30 5\n", "main;worker 1 20\nmain;worker 2 5\n");
    assert_eq!(names(diff), ["main;a", "main;b"]);
    assert_eq!(names(workers), ["main;worker 1", "main;worker 2"]);
    assert_eq!(names("main;a 10 20\nmain;b 7\n"), ["main;a 10", "main;b"]);
    assert_eq!([fold(diff), fold(workers)], [diff, workers]);
    assert!(refusal(diff.repeat(2)).contains("--format folded"));
}

/// The total that a file states in its own text, in nanoseconds, where folding has coarser units too.
fn stated_total(fixture: &Fixture) -> Option<u64> {
    let text = String::from_utf8_lossy(&fixture.bytes);
    let number_after = |key: &str| {
        let rest = text.split_once(key)?.1.trim_start_matches([' ', '(']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok()
    };
    match fixture.format {
        "ghcprof" if text.contains("ticks     bytes") => {
            Some(number_after("secs")? * number_after("@")? * 1000)
        }
        "ghcprof" => {
            Some(number_after("\"total_ticks\":")? * number_after("\"tick_interval\":")? * 1000)
        }
        "vtune" => {
            let lines = fixture.beside("us.folded")?;
            Some(
                lines
                    .lines()
                    .map(|it| it.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap() * 1000)
                    .sum(),
            )
        }
        _ => None,
    }
}

#[test]
fn the_default_total_is_the_most_exact_measure_of_its_quantity() {
    let mut checked_by_text = 0;
    for fixture in readable_fixtures() {
        let (default, path) = (read(&fixture.bytes).unwrap(), &fixture.path);
        let (total, unit) = (default.stacks.total(), default.stacks.unit());
        assert!(
            ![Unit::Microseconds, Unit::Milliseconds, Unit::Permille].contains(unit),
            "{path:?}"
        );

        let info = formats().iter().find(|it| it.name == fixture.format).unwrap();
        for metric in info.metrics {
            let Ok(other) = read_with(&with_metric(metric.name), &fixture.bytes) else { continue };
            let step = match other.stacks.unit() {
                Unit::Milliseconds => 1_000_000,
                Unit::Microseconds => 1000,
                other if other == unit => 1,
                _ => continue,
            };
            if step > 1
                || (other.stacks.quantity() == default.stacks.quantity()
                    && *unit == Unit::Nanoseconds)
            {
                let rounding = step / 2 * default.stacks.len() as u64;
                assert!(
                    total.abs_diff(other.stacks.total() * step) <= rounding,
                    "{path:?} {metric:?}"
                );
            }
        }
        if let Some(stated) = stated_total(&fixture).filter(|_| fixture.beside("warns").is_none()) {
            assert_eq!(total, stated, "{path:?}");
            checked_by_text += 1;
        }
    }
    assert!(checked_by_text > 12, "{checked_by_text}");
}
