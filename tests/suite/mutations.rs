//! Damaged fixtures: no panic, and well-formed output or a clear error.

use collapse_any::collapse::{Collapse, guess};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::invariants::check;
use crate::support::*;

#[test]
fn a_fixture_cut_at_any_line_gives_a_result_or_an_error() {
    for fixture in fixtures().iter().filter(|fixture| fixture.bytes.len() < 5000) {
        for end in (0..fixture.bytes.len()).filter(|&at| fixture.bytes[at] == b'\n') {
            for length in [end.saturating_sub(3), end + 1] {
                check(
                    &[
                        &[format_number(fixture.format), 0, 0, 0, end as u8],
                        &fixture.bytes[..length],
                    ]
                    .concat(),
                );
            }
        }
    }
}

#[test]
fn a_mutated_fixture_gives_a_result_or_an_error() {
    let fixtures = fixtures();
    let insertion = prop::collection::vec(
        prop::sample::select(&b"\n\r\t \0\xff\x1b\"',;<>()[]{}-.09e"[..]),
        0..4,
    );
    let edits = prop::collection::vec((any::<Index>(), 0..12usize, insertion), 1..5);
    proptest!(seeded(3000), |(which: Index, choice in prop::option::weighted(0.2, any::<u8>()), options in prop::option::of(any::<[u8; 3]>()), strategy: u8, edits in edits)| {
        let fixture = which.get(&fixtures);
        let mut bytes = fixture.bytes[..fixture.bytes.len().min(24_000)].to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        let [metric, flags, kept] = options.unwrap_or_default();
        let choices = [choice.unwrap_or(format_number(fixture.format)), metric, flags, kept, strategy];
        check(&[&choices[..], &bytes].concat());
    });
}

#[test]
fn what_is_taken_for_a_second_profile_does_not_depend_on_where_a_block_ends() {
    // Detection holds the head of the input whole, so blocks end only after it.
    let head = "<call function='f' info=''>\n<total time='1.0' />\n</call>\n".repeat(100);
    for between in ["", "\n", " \n ", "\n\n", "\r\n", "\nword\n", "word\n", "\n\0\n"] {
        let text = format!("<timings>\n{head}<note>{between}<trace-query-result>\n</timings>\n");
        for strategy in 0..30 {
            check(&[&[format_number("xml-timings"), 0, 0, 0, strategy], text.as_bytes()].concat());
        }
    }
}

#[test]
fn a_time_that_overflows_is_reported_on_its_own_line() {
    let call = "<call function='f' info=''>\n<total time='1.0' />\n</call>\n";
    for total in ["<total time='600000236451' />", "<total time=\"600000236451\"/>"] {
        for (opened, line) in [("", 302), ("<call function='f' info=''>\n", 303)] {
            let text = format!("<timings>\n{}{opened}{total}\n</call>\n", call.repeat(100));
            let error = guess::Folder::default().collapse(text.as_bytes(), Vec::new()).unwrap_err();
            assert!(error.to_string().starts_with(&format!("line {line}: ")), "{error}");
            for strategy in 0..30 {
                let choices = [format_number("xml-timings"), 0, 0, 0, strategy];
                check(&[&choices, text.as_bytes()].concat());
            }
        }
    }
}
