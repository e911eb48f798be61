//! Every fixture of every registered format.

use collapse_any::collapse::{dtrace, guess, perf, sample, vtune};
use collapse_any::{Collapse, Format, Head, Input, Verdict};

use crate::support::*;

fn folder_for(variant: &str) -> guess::Folder {
    let (mut vtune, mut sample) = (vtune::Options::default(), sample::Options::default());
    let (mut perf, mut dtrace) = (perf::Options::default(), dtrace::Options::default());
    match variant {
        "no-modules" => (vtune.no_modules, sample.no_modules) = (true, true),
        "includeoffset" => dtrace.includeoffset = true,
        "pid" => perf.include_pid = true,
        "tid" => perf.include_tid = true,
        "addrs" => perf.include_addrs = true,
        "kernel" => perf.annotate_kernel = true,
        "jit" => perf.annotate_jit = true,
        "all" => (perf.annotate_kernel, perf.annotate_jit) = (true, true),
        metric => return with_metric(metric),
    }
    let mut folder = guess::Folder::default();
    folder.add(vtune::Folder::from(vtune)).add(sample::Folder::from(sample));
    folder.add(perf::Folder::from(perf)).add(dtrace::Folder::from(dtrace));
    folder
}

#[test]
fn fixtures_fold_to_their_expected_output() {
    for fixture in fixtures() {
        let path = &fixture.path;
        if let Some(word) = fixture.beside("refused") {
            let message = refusal(&fixture.bytes).to_lowercase();
            assert!(message.contains(word.trim()), "{path:?}: {message}");
            continue;
        }
        assert!(!fixture.expectations().is_empty(), "{path:?}");
        for (variant, expected) in fixture.expectations() {
            let mut folder = folder_for(&variant);
            for _reuse in 0..2 {
                let mut folded = Vec::new();
                folder.collapse(&fixture.bytes[..], &mut folded).unwrap();
                assert_eq!(String::from_utf8(folded).unwrap(), expected, "{path:?} {variant}");
            }
        }
    }
}

#[test]
fn only_damaged_fixtures_warn() {
    for fixture in readable_fixtures() {
        let notes = read(&fixture.bytes).unwrap().notes;
        let should_warn = fixture.beside("warns").is_some();
        assert_eq!(notes.warning_count() > 0, should_warn, "{:?}: {notes:#?}", fixture.path);
    }
}

#[test]
fn no_fixture_is_claimed_by_another_format() {
    let folder = guess::Folder::default();
    for fixture in readable_fixtures() {
        let mut input = Input::new(&fixture.bytes[..]).unwrap();
        assert_eq!(folder.detect(&mut input).unwrap().name(), fixture.format);
        let head = Head::new(&fixture.bytes, true);
        for other in folder.formats().filter(|other| other.name() != fixture.format) {
            assert_eq!(other.sniff(&head), Verdict::No, "{} on {:?}", other.name(), fixture.path);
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
        let weight = |line: &str| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap();
        let expected: u64 = fixture.beside("folded").unwrap().lines().map(weight).sum();
        assert_eq!(read(&fixture.bytes).unwrap().stacks.total(), expected, "{:?}", fixture.path);
    }
}

#[test]
fn folded_output_folds_to_itself() {
    for fixture in readable_fixtures() {
        let expected = fixture.beside("folded").unwrap();
        assert!(expected.is_empty() || fold(&expected) == expected, "{:?}", fixture.path);
    }
}
