//! Any number of threads gives the same stacks, warnings and errors.

use std::collections::HashSet;
use std::sync::Mutex;

use collapse_any::*;

use crate::support::*;

#[path = "../../benches/generate/mod.rs"]
mod generate;

fn outcome(result: Result<Profile>) -> std::result::Result<(String, Notes), String> {
    result.map(|profile| (text(&profile.stacks), profile.notes)).map_err(|error| error.to_string())
}

fn generated(format: &str) -> String {
    let mut bytes = Vec::new();
    generate::write(format, 3_000_000, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// Replaces every `period`-th line.
fn damaged(text: &str, period: usize, junk: &str) -> String {
    let line = |(index, line)| if index % period == period - 1 { junk } else { line };
    text.split_inclusive('\n').enumerate().map(line).collect()
}

#[test]
fn generated_profiles_are_clean_and_detected() {
    for format in generate::FORMATS {
        let notes = read(generated(format)).unwrap().notes;
        assert_eq!((&notes.formats[..], notes.warnings()), (&[format][..], &[][..]));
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

    write(120, "pass name,time\na,1s\n");
    write(121, "info, 1, old\n");
    assert!(read(1).unwrap_err().contains("120: weights in nanoseconds") && read(1) == read(4));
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

    fn parse(&self, _: &mut Input<'_>, _: &mut Profile) -> Result<()> {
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
