//! Where weight goes: each way of losing or gaining some is booked, and said when it matters.

use collapse_any::differential::{self, Diff};
use collapse_any::{Account, Profile};

use crate::support::*;

/// Read, kept, skipped, idle, filtered and adjusted.
fn books(profile: &Profile) -> [i128; 6] {
    let Account { read, skipped, idle, filtered, adjusted, .. } = profile.notes.account();
    [read, profile.stacks.total().into(), skipped, idle, filtered, adjusted]
}

fn call(name: &str, inside: &str, seconds: &str) -> String {
    format!("<call function='{name}' info=''>\n{inside}<total time='{seconds}' />\n</call>\n")
}

#[test]
fn a_time_range_changes_what_is_kept_and_not_what_was_read() {
    let mut compared = 0;
    for fixture in readable_fixtures() {
        let info = collapse_any::collapse::formats().iter().find(|it| it.name == fixture.format);
        for metric in info.unwrap().metrics.iter().map(|metric| metric.name) {
            let books_in = |range: Option<&str>| {
                let range = range.map(|range| range.parse().unwrap());
                let folder = with(|it| (it.metric, it.time_range) = (Some(metric.into()), range));
                read_with(&folder, &fixture.bytes).ok().map(|profile| books(&profile))
            };
            if let [Some(all), Some(early), Some(late)] =
                [None, Some("..0.01"), Some("0.01..")].map(books_in)
            {
                assert_eq!(
                    [early[0], late[0], early[1] + late[1]],
                    [all[0], all[0], all[1]],
                    "{:?} {metric}",
                    fixture.path
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 20);
}

#[test]
fn a_callee_that_outlasts_its_caller_is_booked_as_added() {
    let xml = format!("<timings>\n{}</timings>\n", call("main", &call("f", "", "5"), "1"));
    assert_eq!(fold_warned(&xml, 7, "added 4000000000 nanoseconds"), "main;f 5000000000\n");
    assert_eq!(books(&read(xml).unwrap()), [1, 5, 0, 0, 0, -4].map(|s| s * 1_000_000_000));
}

#[test]
fn the_producers_rounding_is_booked_without_a_warning() {
    let callees = call("f", "", "0.500001") + &call("g", "", "0.500001");
    let xml = format!("<timings>\n{}</timings>\n", call("main", &callees, "1"));
    assert_eq!(fold(&xml), "main;f 500001000\nmain;g 500001000\n");
    assert_eq!(read(xml).unwrap().notes.account().adjusted, -2000);

    let csv = "pass name,time\nfile=a.ml/,0.003s\nfile=a.ml//x,0.002s\nfile=a.ml//y,0.002s\n";
    assert_eq!(fold(csv), "a.ml;x 1500000\na.ml;y 1500000\n");
    assert_eq!(books(&read(csv).unwrap()), [4_000_000, 3_000_000, 0, 0, 0, 1_000_000]);
}

#[test]
fn passes_that_exceed_their_file_are_booked_as_left_out() {
    let csv = "pass name,time\nfile=a.ml/,0.010s\nfile=a.ml//typing,10.000s\n";
    assert_eq!(fold_warned(csv, None, "left out 9990000000"), "a.ml;typing 10000000\n");
}

#[test]
fn a_second_total_is_skipped_with_its_amount() {
    let xml = format!("<timings>\n{}</timings>\n", call("main", "<total time='1' />\n", "2"));
    assert_eq!(fold_warned(&xml, 4, "2000000000 ns"), "main 1000000000\n");
    assert_eq!(books(&read(xml).unwrap()), [3, 1, 2, 0, 0, 0].map(|s| s * 1_000_000_000));
}

#[test]
fn an_empty_stack_of_py_spy_is_idle() {
    assert_eq!(fold("a;b 3\n 4\n"), "a;b 3\n");
    assert_eq!(books(&read("a;b 3\n 4\n").unwrap()), [7, 3, 0, 4, 0, 0]);
}

#[test]
fn normalized_lines_warn_when_they_lose_weight() {
    let many: String = (0..1000).map(|n| format!("a;f{n} 1\n")).collect();
    let warnings = |after: &str| {
        let options = differential::Options { normalize: true, strip_hex: false };
        let diff = Diff::new(read(&many).unwrap().stacks, read(after).unwrap().stacks, options);
        diff.unwrap().notes_on_lines().warnings().to_vec()
    };
    assert!(warnings("a;b 3\n")[0].message.contains("keep only 0 of 3"));
    assert_eq!(warnings("a;b 3000\n"), []);
}
