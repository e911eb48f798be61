//! Large synthetic profiles. The same arguments give the same bytes.

mod builds;
mod core;
#[cfg(feature = "jfr")]
pub mod jfr;
mod managed;
#[cfg(feature = "perf-data")]
#[allow(dead_code, reason = "only the tests write some kinds of record")]
pub mod perf_data;
mod sampled;
mod trees;

use std::io::{self, Write};

const WORDS: [&str; 24] = [
    "alloc", "batch", "buffer", "cache", "column", "compile", "decode", "encode", "filter",
    "flush", "graph", "index", "insert", "layout", "lookup", "merge", "parse", "query", "render",
    "resolve", "scope", "stream", "token", "visit",
];
const FUNCTIONS: usize = 20_000;
const CALL_PATHS: usize = 30_000;
const USUAL_DEPTH: usize = 22;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    /// Low numbers are common, as hot functions are.
    fn skewed(&mut self, limit: usize) -> usize {
        ((self.below(1 << 20) as f64 / f64::from(1 << 20)).powi(3) * limit as f64) as usize
    }

    /// The depth of the next row in a top-down walk.
    fn next_depth(&mut self, depth: usize) -> usize {
        match self.below(100) < if depth < USUAL_DEPTH { 75 } else { 45 } {
            true => depth + 1,
            false => depth.saturating_sub(self.below(4)).max(1),
        }
    }
}

/// A name of `count` words, distinct for each `number` that they can hold.
fn name(number: usize, count: u32, joint: &str) -> String {
    let word = |place| WORDS[number / WORDS.len().pow(place) % WORDS.len()];
    (0..count).map(word).collect::<Vec<_>>().join(joint)
}

fn native(number: usize) -> String {
    let template = if number.is_multiple_of(4) { "<Node, std::allocator<Node>>" } else { "" };
    format!("{}{template}::{}", name(number, 3, "::"), name(number / 576, 2, "_"))
}

fn module(number: usize) -> String {
    format!("lib{}.so", name(number % 40, 2, "_"))
}

/// Writes whole records until it has written `bytes`.
struct Generator<'a> {
    out: &'a mut dyn Write,
    bytes_left: usize,
    random: Random,
}

pub fn write(format: &str, bytes: usize, out: &mut dyn Write) -> io::Result<()> {
    let mut generator = Generator { out, bytes_left: bytes, random: Random(1) };
    match format {
        "vtune" => generator.vtune(),
        "ghcprof" => generator.ghcprof(),
        "scala3-profile" => generator.scala(),
        "xml-timings" => generator.xml(),
        "pass-csv" => generator.pass_csv(),
        "perf" => generator.perf(),
        "dtrace" => generator.dtrace(),
        "bpftrace" => generator.bpftrace(),
        "folded" => generator.folded(),
        "xctrace" => generator.xctrace(),
        "cpuprofile" => generator.cpuprofile(),
        "vsprof" => generator.vsprof(),
        "sample" => generator.sample(),
        "ocaml-timings" => generator.ocaml_timings(),
        "ghc-timings" => generator.ghc_timings(),
        "ghc-eventlog" => generator.ghc_eventlog(),
        "ghc-heap" => generator.ghc_heap(),
        "gcc-time-report" => generator.gcc_time_report(),
        "ninja-log" => generator.ninja_log(),
        "cargo-timings" => generator.cargo_timings(),
        "chrome-trace" => generator.chrome_trace(),
        #[cfg(feature = "jfr")]
        "jfr" => generator.jfr(),
        #[cfg(feature = "perf-data")]
        "perf-data" => generator.perf_data(),
        #[cfg(feature = "pprof")]
        "pprof" => Ok(collapse_any::export::pprof(&tree_of(bytes)?, generator.out)?),
        #[cfg(feature = "json")]
        "speedscope" => Ok(collapse_any::export::speedscope(&tree_of(bytes)?, generator.out)?),
        _ => generator.managed(format),
    }
}

/// What an export of roughly `bytes` is made from.
#[cfg(any(feature = "json", feature = "pprof"))]
fn tree_of(bytes: usize) -> io::Result<collapse_any::Profile> {
    use collapse_any::{Format, Input, collapse::vtune};
    let mut text = Vec::new();
    write("vtune", bytes, &mut text)?;
    Ok(vtune::Folder::default().read(Input::new(&text[..])?)?)
}

impl Generator<'_> {
    fn repeat(
        &mut self,
        start: &str,
        mut record: impl FnMut(&mut Random, usize) -> String,
    ) -> io::Result<()> {
        self.out.write_all(start.as_bytes())?;
        let mut number = 0;
        while self.bytes_left > 0 {
            let text = record(&mut self.random, number);
            self.bytes_left = self.bytes_left.saturating_sub(text.len());
            self.out.write_all(text.as_bytes())?;
            number += 1;
        }
        Ok(())
    }
}
