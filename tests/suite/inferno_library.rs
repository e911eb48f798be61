//! A program written for inferno's library. Only the first `use` names this crate.

use collapse_any as inferno;

use std::io::{self, BufRead, Write};

use inferno::collapse::{Collapse, DEFAULT_NTHREADS};
use inferno::collapse::{dtrace, ghcprof, guess, perf, recursive, sample, vsprof, vtune, xctrace};
use inferno::differential;

use crate::support::{fixture, fixture_path, fixture_text};

#[track_caller]
fn check(mut folder: impl Collapse, input: &str, expected: &str) {
    let (mut from_reader, mut from_file) = (Vec::new(), Vec::new());
    folder.collapse(io::BufReader::new(&fixture(input)[..]), &mut from_reader).unwrap();
    folder.collapse_file(Some(fixture_path(input)), &mut from_file).unwrap();
    let expected = fixture_text(&format!("{}/{expected}", input.split('/').next().unwrap()));
    assert_eq!(String::from_utf8(from_reader).unwrap(), expected);
    assert_eq!(from_file, expected.as_bytes());
}

fn set<O: Clone + std::fmt::Debug + Default>(change: impl FnOnce(&mut O)) -> O {
    let mut options = O::default();
    change(&mut options);
    options
}

#[test]
fn perf_options() {
    let with = |change: fn(&mut perf::Options)| perf::Folder::from(set(change));
    let (modules, threads) = ("perf/made-kernel-modules.perf", "perf/made-thread-names.perf");
    check(perf::Folder::default(), modules, "made-kernel-modules.folded");
    check(with(|o| o.nthreads = 0), modules, "made-kernel-modules.folded");
    check(with(|o| o.annotate_jit = true), modules, "made-kernel-modules.jit.folded");
    check(with(|o| o.annotate_kernel = true), modules, "made-kernel-modules.kernel.folded");
    check(with(|o| o.include_addrs = true), modules, "made-kernel-modules.addrs.folded");
    check(with(|o| o.include_pid = true), threads, "made-thread-names.pid.folded");
    check(with(|o| o.include_tid = true), threads, "made-thread-names.tid.folded");
    check(
        with(|o| o.event_filter = Some("cpu-clock".to_string())),
        "perf/two-events.perf",
        "reports/second-event.out",
    );

    let script = "app 7 1.5: 1 cycles:\n\t1 c (/a)\n\t2 b (/a)\n\t3 a (/a)\n\n".repeat(2);
    let mut folded = Vec::new();
    with(|o| o.skip_after = vec!["a".into(), "b".into()])
        .collapse(script.as_bytes(), &mut folded)
        .unwrap();
    assert_eq!(folded, b"b;c 2\n");
    assert_eq!(perf::Folder::default().is_applicable(&script), Some(true));
    assert_eq!(dtrace::Folder::default().is_applicable(&script), Some(false));
    assert_eq!(perf::Options::default().nthreads, *DEFAULT_NTHREADS);
}

#[test]
fn every_other_folder() {
    let offsets = set(|o: &mut dtrace::Options| (o.includeoffset, o.nthreads) = (true, 2));
    check(
        dtrace::Folder::from(offsets),
        "dtrace/made-kernel-and-user.stacks",
        "made-kernel-and-user.includeoffset.folded",
    );
    let folder = sample::Folder::from(set(|o: &mut sample::Options| o.no_modules = true));
    check(folder.clone(), "sample/made-names.txt", "made-names.no-modules.folded");
    let folder = vtune::Folder::from(set(|o: &mut vtune::Options| o.no_modules = true));
    check(folder.clone(), "vtune/made-duplicates.csv", "made-duplicates.no-modules.folded");
    use ghcprof::Source::{Bytes, PercentTime, Ticks};
    for (source, variant) in [(PercentTime, ".time"), (Ticks, ".ticks"), (Bytes, ".bytes")] {
        let folder = ghcprof::Folder::from(set(|o: &mut ghcprof::Options| o.source = source));
        check(folder.clone(), "ghcprof/queens-cafs.prof", &format!("queens-cafs{variant}.folded"));
    }
    check(vsprof::Folder::default(), "vsprof/made-closing-rules.csv", "made-closing-rules.folded");
    check(xctrace::Folder::default(), "xctrace/made-names.xml", "made-names.folded");
    let folder = guess::Folder::from(set(|o: &mut guess::Options| o.nthreads = 2));
    check(folder.clone(), "xctrace/made-names.xml", "made-names.folded");
    let mut folder = recursive::Folder::from(set(|o: &mut recursive::Options| o.nthreads = 2));
    check(folder.clone(), "folded/made-recursion.txt", "reports/recursion.out");
    assert_eq!(folder.is_applicable("a;b 1\n"), Some(false));
}

#[test]
fn differential() {
    let (before, after) = ("folded/made-before.txt", "folded/made-after.txt");
    let options = differential::Options { normalize: true, strip_hex: true };
    let (mut from_files, mut from_readers) = (Vec::new(), Vec::new());
    differential::from_files(options, fixture_path(before), fixture_path(after), &mut from_files)
        .unwrap();
    differential::from_readers(
        options,
        &fixture(before)[..],
        &fixture(after)[..],
        &mut from_readers,
    )
    .unwrap();
    assert_eq!(from_files, fixture("folded/reports/diff-normalize-strip-hex.out"));
    assert_eq!(from_readers, from_files);
}

struct Verbatim;

impl Collapse for Verbatim {
    fn collapse<R: BufRead, W: Write>(&mut self, mut reader: R, mut writer: W) -> io::Result<()> {
        io::copy(&mut reader, &mut writer).map(drop)
    }

    fn is_applicable(&mut self, _: &str) -> Option<bool> {
        None
    }
}

#[test]
fn a_callers_own_implementation() {
    check(Verbatim, "folded/made-after.txt", "made-after.txt");
}
