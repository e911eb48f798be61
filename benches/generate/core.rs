//! The five core formats.

use std::io;

use super::{FUNCTIONS, Generator, module, name, native};

const SCALA_HEADERS: &str = "header(main/background),startNs,endNs,runId,phaseId,phaseName,purpose,\
    task-count,threadId,threadName,runNs,idleNs,cpuTimeNs,userTimeNs,allocatedByte,heapSize\n\
    header(GC),startNs,endNs,startMs,endMs,name,action,cause,threads\n";

impl Generator<'_> {
    pub(super) fn vtune(&mut self) -> io::Result<()> {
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

    pub(super) fn ghcprof(&mut self) -> io::Result<()> {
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

    pub(super) fn scala(&mut self) -> io::Result<()> {
        let mut now = 1_000_000_000_000;
        self.repeat("", |random, run| {
            let target = name(random.below(60), 2, "_");
            let mut text = format!("info, {run}, version, 2, output, out/{target}/classes\n") + SCALA_HEADERS;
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

    pub(super) fn xml(&mut self) -> io::Result<()> {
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

    pub(super) fn pass_csv(&mut self) -> io::Result<()> {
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
            let mut text = row("", 3000);
            for pass in ["/parsing", "/typing", "/transl"] {
                text += &row(pass, 1 + random.below(200));
            }
            text += &row("/generate", 1700);
            for step in steps {
                text += &row(&format!("/generate/{step}"), 1 + random.below(200));
            }
            for pass in ["/assemble", "/other"] {
                text += &row(pass, 1 + random.below(200));
            }
            text
        })
    }
}
