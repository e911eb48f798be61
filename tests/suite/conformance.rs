//! Every fixture of every registered format.

use collapse_any::collapse::{formats, guess};
use collapse_any::{Collapse, Format, Head, Input, Verdict};

use crate::support::*;

/// A variant is a metric, or one of the format's flags.
fn folder_for(format: &str, variant: &str) -> guess::Folder {
    let info = formats().iter().find(|info| info.name == format).unwrap();
    if info.metrics.iter().any(|metric| metric.name == variant)
        || !info.flags.iter().any(|flag| flag.name == variant)
    {
        return with_metric(variant);
    }
    let mut options = guess::Options::default();
    options.flags = vec![(variant.into(), String::new())];
    options.into()
}

#[test]
fn fixtures_fold_to_their_expected_output() {
    for fixture in fixtures() {
        let path = &fixture.path;
        if let Some(word) = fixture.beside("refused") {
            let message = refusal(&fixture.bytes).to_lowercase();
            assert!(message.contains(word.trim()), "{path:?}: {message}");
        } else {
            assert!(!fixture.expectations().is_empty(), "{path:?}");
        }
        for (variant, expected) in fixture.expectations() {
            let mut folder = folder_for(fixture.format, &variant);
            for _reuse in 0..2 {
                let mut folded = Vec::new();
                folder.collapse(&fixture.bytes[..], &mut folded).unwrap();
                assert_eq!(String::from_utf8(folded).unwrap(), expected, "{path:?} {variant}");
            }
        }
    }
}

#[test]
fn damaged_fixtures_give_the_stated_warning_and_the_others_none() {
    for fixture in readable_fixtures() {
        let input = Input::new(&fixture.bytes[..]).unwrap().named("input");
        let notes = guess::Folder::default().read(input).unwrap().notes;
        let warnings: Vec<_> = notes.warnings().iter().map(ToString::to_string).collect();
        check_warnings(&warnings.join("\n"), fixture.beside("warns"), &fixture.path);
    }
}

#[test]
fn each_fixture_is_detected_and_no_other_format_is_certain() {
    let folder = guess::Folder::default();
    for fixture in readable_fixtures() {
        let mut input = Input::new(&fixture.bytes[..]).unwrap();
        assert_eq!(folder.detect(&mut input).unwrap().name(), fixture.format);
        let head = Head::new(&fixture.bytes, true);
        for other in folder.formats().filter(|other| other.name() != fixture.format) {
            assert_ne!(
                other.sniff(&head),
                Verdict::Certain,
                "{} on {:?}",
                other.name(),
                fixture.path
            );
        }
    }
}

/// In so small a buffer the sample formats go line by line, and are cut into many chunks. So this
/// also holds their fast paths to the plain ones, and three threads to one.
#[test]
fn buffers_of_1_to_64_bytes_give_the_same_result() {
    for fixture in readable_fixtures() {
        let whole = read(&fixture.bytes).unwrap();
        for size in 1..=64 {
            let folder = with_threads(if size % 4 == 0 { 3 } else { 1 });
            let input = Input::new(&fixture.bytes[..]).unwrap().with_read_size(size);
            let profile = folder.read(input).unwrap();
            assert_eq!(text(&profile.stacks), text(&whole.stacks), "{:?} {size}", fixture.path);
            assert_eq!(
                profile.notes.warnings(),
                whole.notes.warnings(),
                "{:?} {size}",
                fixture.path
            );
        }
    }
}

#[test]
fn the_total_is_the_sum_of_the_lines() {
    for fixture in readable_fixtures() {
        let stacks = read(&fixture.bytes).unwrap().stacks;
        let weight = |line: &str| {
            let number = line.rsplit(' ').next().unwrap();
            let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
            let width = stacks.unit().decimals() as usize;
            format!("{whole}{decimals:0<width$}").parse::<u64>().unwrap()
        };
        let expected: u64 = fixture.beside("folded").unwrap().lines().map(weight).sum();
        assert_eq!(stacks.total(), expected, "{:?}", fixture.path);
    }
}

#[test]
fn folded_output_folds_to_itself() {
    for fixture in readable_fixtures() {
        let expected = fixture.beside("folded").unwrap();
        assert!(expected.is_empty() || fold(&expected) == expected, "{:?}", fixture.path);
    }
}

#[test]
fn ranking_settles_rival_claims() {
    let detected = |text: &str| {
        let folder = guess::Folder::default();
        folder.detect(&mut Input::new(text.as_bytes()).unwrap()).map(Format::name).ok()
    };
    assert_eq!(detected("app 12 3.4: 5 cycles: main;f 7\n"), Some("folded"));
    assert_eq!(detected("main 5\napp 12 3.4: a;b 3\n"), Some("folded"));
    assert_eq!(detected("app 12 3.4: sched:wakeup: prio 120\n"), Some("perf"));
    assert_eq!(detected("Time and Allocation Profiling Report;f 1\n"), Some("folded"));
    assert_eq!(detected("go Main 2 1 0.0 0.0 0.0 0.0 5 16\n"), None);
    assert_eq!(detected("{\"a;b\": 12\n"), None);
    assert_eq!(detected("{\"log\": 1\na;b 1\na;c 2\nd 3\n"), Some("folded"));
}
