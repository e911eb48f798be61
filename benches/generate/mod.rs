//! Large synthetic profiles. The same arguments give the same bytes.

use std::io::{self, Write};

pub const FORMATS: [&str; 7] =
    ["vtune", "ghcprof", "scala3-profile", "xml-timings", "pass-csv", "perf", "dtrace"];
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
        _ => Err(io::Error::other(format!("no generator for {format}"))),
    }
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

    /// Call paths, leaf first, as the text of their callers and the number of their leaf.
    fn call_paths(&mut self, caller: impl Fn(usize) -> String) -> Vec<(usize, String)> {
        let mut path = Vec::new();
        let mut paths: Vec<_> = (0..CALL_PATHS)
            .map(|_| {
                path.truncate(self.random.next_depth(path.len()) - 1);
                let callers = path.iter().rev().map(String::as_str).collect();
                let leaf = self.random.skewed(FUNCTIONS);
                path.push(caller(leaf));
                (leaf, callers)
            })
            .collect();
        (1..paths.len()).for_each(|at| paths.swap(at, self.random.below(at + 1)));
        paths
    }

    fn perf(&mut self) -> io::Result<()> {
        let frame = |function: usize, offset: usize| {
            let (address, name) = (0x7f3a_1000_0000 + function * 0x400 + offset, native(function));
            format!(
                "\t{address:16x} {name}+{offset:#x} (/usr/lib/x86_64-linux-gnu/{})\n",
                module(function)
            )
        };
        let paths = self.call_paths(|function| frame(function, function % 251));
        self.repeat("", |random, tick| {
            let (leaf, callers) = &paths[random.skewed(CALL_PATHS)];
            let (thread, period) = (leaf % 4, 200_000 + random.below(100_000));
            let (seconds, leaf) = (7000.0 + tick as f64 / 4000.0, frame(*leaf, random.below(200)));
            format!("worker-{thread}  410{thread} [00{thread}] {seconds:.6}: {period:10} cycles:P: \n{leaf}{callers}\n")
        })
    }

    fn dtrace(&mut self) -> io::Result<()> {
        let frame = |function: usize, offset: usize| {
            format!("{:14}{}`{}+{offset:#x}\n", "", module(function), name(function, 4, "_"))
        };
        let paths = self.call_paths(|function| frame(function, function % 251));
        self.repeat("CPU     ID                    FUNCTION:NAME\n\n", |random, _| {
            let (leaf, callers) = &paths[random.skewed(CALL_PATHS)];
            format!("\n{}{callers}{:17}\n", frame(*leaf, random.below(900)), 1 + random.below(9))
        })
    }

    fn vtune(&mut self) -> io::Result<()> {
        let mut depth = 0;
        self.repeat("Function Stack,CPU Time:Self,Module\nTotal,0.0,[Unknown]\n", |random, _| {
            depth = random.next_depth(depth);
            let function = random.skewed(FUNCTIONS);
            let (name, module) = (native(function), module(function));
            let quote = if name.contains(',') { "\"" } else { "" };
            let ms = if random.below(3) == 0 { 1 + random.below(200) } else { 0 };
            let time = if ms == 0 { "0.0".into() } else { format!("0.{ms:03}000") };
            format!("{:depth$}{quote}{name}{quote},{time},{module}\n", "")
        })
    }

    fn ghcprof(&mut self) -> io::Result<()> {
        let line = |label: &str, module: &str, src: &str, numbers: &str| {
            format!("{label:90} {module:26} {src:48} {numbers}\n")
        };
        let row = |label: &str, module: &str, id: usize, ticks: usize| {
            let time = if id == 1 { "0.1" } else { "0.0" };
            let numbers = format!(
                "{id:<7} {:11}    {time}    0.0     0.0    0.0  {ticks:5} {:9}",
                id % 977,
                id % 4093
            );
            line(label, module, "src/Main.hs:12:1-40", &numbers)
        };
        let header = "no.         entries  %time %alloc   %time %alloc  ticks     bytes";
        let start =
            line("COST CENTRE", "MODULE", "SRC", header) + "\n" + &row("MAIN", "MAIN", 1, 0);
        let mut depth = 0;
        self.repeat(&start, |random, number| {
            depth = random.next_depth(depth);
            let centre = random.skewed(FUNCTIONS);
            let label = format!("{:depth$}{}", "", name(centre, 4, ""));
            let ticks = random.below(50).saturating_sub(40);
            row(&label, &format!("Data.{}", name(centre, 1, "")), number + 2, ticks)
        })
    }

    fn scala(&mut self) -> io::Result<()> {
        let mut now = 1_000_000_000_000;
        self.repeat("", |random, run| {
            let target = name(random.below(60), 2, "_");
            let mut text = format!("info, {run}, version, 2, output, out/{target}/classes\n");
            for id in 0..30 {
                let (start, ns) = (now, 100_000 + random.below(20_000_000));
                now += ns;
                if random.below(10) == 0 {
                    text += &format!(
                        "EventType(GC),{start},{},8942, 8964,G1 Young Generation,end of minor GC,\
                         G1 Evacuation Pause,5\n",
                        start + ns / 2
                    );
                }
                let phase = match id % 6 {
                    0 => format!("MegaPhase{{{}}}", name(id, 12, "  ")),
                    _ => name(id, 2, ""),
                };
                text += &format!(
                    "EventType(main),{start},{now},{run},{id},{phase},,0,1,main,{ns},0,{},{},{},51816416 \n",
                    ns / 10 * 9, ns / 10_000_000 * 10_000_000, ns / 24,
                );
            }
            text
        })
    }

    fn xml(&mut self) -> io::Result<()> {
        self.repeat("<timings>\n", |random, _| {
            let (mut text, mut function, depth) =
                (String::new(), random.below(12), 1 + random.below(6));
            for _ in 0..depth {
                function = (function * 7 + random.below(3)) % 300;
                let info = ["", "C20", "Q2V"][function % 3];
                text += &format!("<call function='{}' info='{info}'>\n", name(function, 3, "::"));
            }
            let mut seconds = 0.0;
            for _ in 0..depth {
                seconds += (1 + random.below(99_999)) as f64 / 7e8;
                text += &format!("<total time='{seconds:.16e}' />\n</call>\n");
            }
            text
        })?;
        self.out.write_all(b"</timings>\n")
    }

    fn pass_csv(&mut self) -> io::Result<()> {
        let steps =
            ["flambda2", "cmm", "selection", "cse", "liveness", "regalloc", "emit", "other"];
        self.repeat("pass name,time,alloc,counters\n", |random, number| {
            let file = format!("lib/{}_{number}.ml", name(random.below(FUNCTIONS), 3, "/"));
            let row = |path: &str, ms: usize| {
                let counters =
                    if path.ends_with("regalloc") { "[reload = 57; spill = 19]" } else { "" };
                format!(
                    "file={file}/{path},{}.{:03}s,{}.37MB,{counters}\n",
                    ms / 1000,
                    ms % 1000,
                    ms / 3
                )
            };
            let mut text = row("", 3000) + &row("/generate", 1700);
            for pass in ["/parsing", "/typing", "/transl", "/assemble", "/other"] {
                text += &row(pass, 1 + random.below(200));
            }
            for step in steps {
                text += &row(&format!("/generate/{step}"), 1 + random.below(200));
            }
            text
        })
    }
}
