//! Any number of threads gives the same stacks, warnings and errors.

use std::collections::HashSet;
use std::sync::Mutex;

use collapse_any::*;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::generate;
use crate::support::*;

fn outcome(result: Result<Profile>) -> std::result::Result<(String, Notes), String> {
    result.map(|profile| (text(&profile.stacks), profile.notes)).map_err(|error| error.to_string())
}

fn generated_bytes(format: &str, length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    generate::write(format, length, &mut bytes).unwrap();
    bytes
}

fn generated(format: &str) -> String {
    String::from_utf8(generated_bytes(format, 3_000_000)).unwrap()
}

/// Replaces every `period`-th line.
fn damaged(text: &str, period: usize, junk: &str) -> String {
    let line = |(index, line)| if index % period == period - 1 { junk } else { line };
    text.split_inclusive('\n').enumerate().map(line).collect()
}

#[test]
fn generated_profiles_are_clean_and_detected() {
    for format in collapse::formats().iter().map(|info| info.name) {
        let Profile { notes, stacks, .. } = read(generated_bytes(format, 300_000)).unwrap();
        assert_eq!((&notes.formats[..], notes.warnings()), (&[format][..], &[][..]));
        assert!(stacks.iter().count() > 50, "{format}");
    }
}

/// The reference takes the input in at once, so that only the tolerant reader reads it.
#[test]
fn blocks_threads_and_the_source_change_nothing() {
    let formats =
        ["vtune", "ghcprof", "scala3-profile", "xml-timings", "pass-csv", "perf", "dtrace"];
    let inputs = formats.map(|format| generated_bytes(format, 60_000));
    let insertion =
        prop::collection::vec(prop::sample::select(&b"\n\r \0\xff\"',;</=-.0199"[..]), 0..3);
    let edits = prop::collection::vec(
        (any::<Index>(), prop_oneof![0..3usize, 0..300usize], insertion),
        0..6,
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    proptest!(seeded(700), |(which: Index, edits in edits, crlf in prop::bool::weighted(0.1), metric in 0..6usize,
        lines: bool, threads in 1..6usize, block in prop_oneof![16..600usize, 600..9000usize], is_file: bool)| {
        let (format, mut bytes) = (*which.get(&formats), which.get(&inputs).clone());
        if crlf {
            bytes = String::from_utf8(bytes).unwrap().replace('\n', "\r\n").into();
        }
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + removed), inserted);
        }
        let info = collapse::formats().iter().find(|info| info.name == format).unwrap();
        let read = |nthreads, input: Input| {
            let folder = with(|options| {
                (options.format, options.nthreads) = (Some(format.into()), nthreads);
                options.metric = info.metrics.get(metric).map(|metric| metric.name.into());
                options.detail = if lines { collapse::Detail::Modules } else { collapse::Detail::Names };
            });
            outcome(folder.read(input.named("input")))
        };
        let piped = || Input::new(&bytes[..]).unwrap();
        std::fs::write(&file, &bytes).unwrap();
        let input = if is_file { Input::open(file.path()).unwrap() } else { piped() };
        prop_assert_eq!(read(threads, input.with_read_size(block)), read(1, piped().with_read_size(1 << 20)));
    });
}

#[test]
fn rendering_on_threads_gives_the_same_bytes() {
    let mut stacks = read(generated("vtune")).unwrap().stacks;
    // Rows far longer than those before them overflow a block.
    let long = format!("Total;m{}", "x".repeat(300_000));
    let long = (0..9).map(|leaf| format!("{long};{leaf} 1\n")).collect::<String>();
    stacks
        .merge(&read_with(&with(|it| it.unit = Some("ns".into())), long).unwrap().stacks)
        .unwrap();
    for threads in [2, 3, 16] {
        let mut folded = Vec::new();
        stacks.write_on_threads(threads, &mut folded).unwrap();
        assert!(folded == text(&stacks).as_bytes());
        let error = stacks.write_on_threads(threads, &mut [0; 999_999][..]).unwrap_err();
        assert_eq!(error.kind(), std::io::ErrorKind::WriteZero);
    }
}

#[test]
fn one_large_input() {
    let perf = generated("perf");
    let headers = perf.lines().filter(|line| line.starts_with("worker"));
    let without_chains =
        headers.map(|line| format!("{line}     7f3a10000000 f (/a)\n")).collect::<String>();
    let long_name = format!("\t1 {}`f 1\n", "x".repeat(1 << 20));
    for clean in [fold(&perf), generated("dtrace"), without_chains.repeat(20), perf] {
        let junk = ["-1x\n", "w 1 1.0: 5 faults:\n", "\t1 a\0\0b\n", "é\0\n"]
            .map(|junk| damaged(&clean, 97, junk));
        for input in
            junk.iter().chain([&clean, &damaged(&clean, clean.lines().count() / 3, &long_name)])
        {
            let read = |threads| {
                outcome(
                    with_threads(threads)
                        .read(Input::new(input.as_bytes()).unwrap().with_read_size(9000)),
                )
            };
            let expected = read(1);
            assert!([2, 5].iter().all(|&threads| read(threads) == expected), "{:.200}", input);
        }
    }
}

#[test]
#[cfg(feature = "gzip")]
fn a_large_compressed_input() {
    let packed = crate::input::gzip(generated("pass-csv").as_bytes());
    for length in [packed.len(), packed.len() - 9999] {
        let input = || Input::from_owned(std::io::Cursor::new(packed[..length].to_vec())).unwrap();
        let [one, two] =
            [1, 2].map(|threads| outcome(with_threads(threads).read(input())).unwrap());
        assert!(one == two && one.1.bytes_read > 2_000_000);
    }
}

#[test]
fn many_files() {
    let directory = tempfile::tempdir().unwrap();
    let write = |number: usize, text: &str| {
        std::fs::write(directory.path().join(format!("{number:03}")), text).unwrap()
    };
    (0..200)
        .for_each(|n| write(n, &format!("Function Stack,CPU Time:Self\nf{},1\n g,junk\n", n % 7)));
    write(50, "Not a profile.\n");
    let read = |threads| {
        outcome(with_threads(threads).read_all(&Sources::new([directory.path()]).unwrap()))
    };
    assert!(read(1).is_ok() && read(1) == read(4));

    write(120, "Function Stack,Clockticks:Self\na,1\n");
    write(121, "info, 1, old\n");
    assert!(read(1).unwrap_err().contains("several formats") && read(1) == read(4));
    write(121, "Function Stack,Instructions Retired:Self\na,1\n");
    assert!(read(1).unwrap_err().contains("120: weights in cycles") && read(1) == read(4));
}

static THREADS_SEEN: Mutex<Vec<std::thread::ThreadId>> = Mutex::new(Vec::new());

struct Witness;

impl Format for Witness {
    fn name(&self) -> &'static str {
        "witness"
    }

    fn sniff(&self, _: &Head<'_>) -> Verdict {
        Verdict::Certain
    }

    fn parse(&self, _: &mut Input<'_>, _: &mut Builder<'_>) -> Result<()> {
        THREADS_SEEN.lock().unwrap().push(std::thread::current().id());
        std::thread::sleep(std::time::Duration::from_millis(5));
        Ok(())
    }
}

#[test]
fn a_few_small_inputs_start_no_threads() {
    with_threads(8)
        .add(Witness)
        .read_all(&Sources::new([fixture_path("vsprof")]).unwrap())
        .unwrap();
    let seen: HashSet<_> = THREADS_SEEN.lock().unwrap().iter().copied().collect();
    assert_eq!(seen, [std::thread::current().id()].into());
}

#[test]
#[cfg(feature = "html")]
fn a_page_does_not_depend_on_the_order_in_which_inputs_were_summed() {
    use collapse_any::collapse::Detail;
    let page = |modules: [u32; 3]| {
        let (folder, mut sum) =
            (with(|it| it.detail = Detail::Lines), collapse_any::Profile::default());
        for module in modules {
            let sample =
                format!("app 1 1.0: 5 cycles:\n\t1 f (/lib{module}.so)\n\t2 main (/app)\n\n");
            sum.merge(read_with(&folder, sample).unwrap()).unwrap();
        }
        let mut html = Vec::new();
        collapse_any::report::page::write(&sum, None, &Default::default(), &mut html).unwrap();
        html
    };
    assert!(page([1, 2, 3]) == page([3, 1, 2]));
}

#[test]
#[cfg(all(feature = "html", feature = "pprof"))]
fn the_page_and_pprof_do_not_depend_on_the_threads_that_write_them() {
    let profile = read(generated("pass-csv")).unwrap();
    let written = |nthreads| {
        let (mut options, mut bytes) = (report::page::Options::default(), Vec::new());
        options.nthreads = nthreads;
        report::page::write(&profile, None, &options, &mut bytes).unwrap();
        export::pprof_on_threads(&profile, nthreads, &mut bytes).unwrap();
        bytes
    };
    assert!(written(1) == written(2));
    let failed = export::pprof_on_threads(&profile, 2, &mut [0; 1000][..]).unwrap_err();
    assert!(failed.to_string().contains("write zero"), "{failed}");
}

#[test]
#[cfg(all(feature = "html", feature = "perf-data"))]
fn a_timeline_does_not_depend_on_the_threads_that_read_it() {
    for format in ["perf", "perf-data"] {
        let input = generated_bytes(format, 3_000_000);
        let page = |nthreads, timeline| {
            let folder = with(|it| (it.nthreads, it.timeline) = (nthreads, timeline));
            let (profile, mut html) = (read_with(&folder, &input).unwrap(), Vec::new());
            report::page::write(&profile, None, &Default::default(), &mut html).unwrap();
            html
        };
        let alone = page(1, true);
        assert!(alone == page(4, true) && alone.len() > page(1, false).len() + 1000, "{format}");
    }
}
