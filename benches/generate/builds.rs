//! What compilers and build tools say of their own time, and GHC's other profiles.

use std::io;

use super::{CALL_PATHS, FUNCTIONS, Generator, name};

impl Generator<'_> {
    pub(super) fn ghc_timings(&mut self) -> io::Result<()> {
        self.repeat("", |random, number| {
            let module = format!("Data.{}", name(number % FUNCTIONS, 3, "."));
            let phases = [
                "Parser",
                "Renamer/typechecker",
                "Desugar",
                "Simplifier",
                "Specialise",
                "Simplifier",
                "CoreTidy",
                "CodeGen",
            ];
            let row = |phase| {
                let (alloc, ms, us) =
                    (random.below(90_000_000), random.below(200), random.below(1000));
                format!(
                    "*** {phase} [{module}]:\n{phase} [{module}]: alloc={alloc} time={ms}.{us:03}\n"
                )
            };
            format!("[{number} of 99999] Compiling {module}\n{}", phases.map(row).concat())
        })
    }

    pub(super) fn ghc_eventlog(&mut self) -> io::Result<()> {
        let mut log = b"hdrbhetb".to_vec();
        for (kind, size) in [(161u16, u16::MAX), (167, u16::MAX), (168, 8)] {
            log.extend(
                [&b"etb\0"[..], &kind.to_be_bytes(), &size.to_be_bytes(), &[0; 8], b"ete\0"]
                    .concat(),
            );
        }
        log.extend([&b"hetehdredatb\0\xa8"[..], &[0; 8], &1_000_000u64.to_be_bytes()].concat());
        let event = |kind: u16, time_ns: usize, payload: &[u8]| {
            [
                &kind.to_be_bytes()[..],
                &(time_ns as u64).to_be_bytes(),
                &(payload.len() as u16).to_be_bytes(),
                payload,
            ]
            .concat()
        };
        for centre in 0..FUNCTIONS.min(self.bytes_left / 200 + 100) as u32 {
            let texts = format!("{}\0Main\0Main.hs:3:1-9\0\0", name(centre as usize, 4, ""));
            log.extend(event(161, 0, &[&centre.to_be_bytes(), texts.as_bytes()].concat()));
        }
        let (centres, mut time_ns) = (FUNCTIONS.min(self.bytes_left / 200 + 100), 0);
        while log.len() < self.bytes_left {
            let path = self.random.skewed(CALL_PATHS);
            let stack = (0..8 + path % 12)
                .rev()
                .map(|depth| ((path >> (20 - depth)) * 31 + depth) % centres);
            let mut payload = [&[0; 12][..], &[stack.len() as u8]].concat();
            payload.extend(stack.flat_map(|centre| (centre as u32).to_be_bytes()));
            time_ns += 1_000_000;
            log.extend(event(167, time_ns, &payload));
        }
        self.out.write_all(&log).and_then(|()| self.out.write_all(&[0xff; 2]))
    }

    pub(super) fn ghc_heap(&mut self) -> io::Result<()> {
        self.repeat(
            "JOB \"app +RTS -hc\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"\n",
            |random, number| {
                let band = |id| {
                    (random.below(9) > 0).then(|| {
                        format!(
                            "({id}){}/main\t{}\n",
                            name(id, 5, "/"),
                            8 + 8 * random.below(50_000)
                        )
                    })
                };
                let bands = String::from_iter((0..500).filter_map(band));
                format!("BEGIN_SAMPLE {number}.0\n{bands}END_SAMPLE {number}.0\n")
            },
        )
    }

    pub(super) fn gcc_time_report(&mut self) -> io::Result<()> {
        self.repeat("", |random, number| {
            let file = name(number % 3000, 3, "/");
            let mut text = format!("[{number}/99999] g++ -ftime-report -c {file}.cc -o {file}.o\n\n{:48}usr           sys          wall           GGC\n", "Time variable");
            for pass in 0..60 {
                let (label, time) = (format!("{}{}", if pass < 4 { "phase " } else { "" }, name(pass, 2, " ")), random.below(99));
                text += &format!(" {label:35}:   0.{time:02} (  2%)   0.01 (  0%)   0.{time:02} (  2%) {:5}k (  1%)\n", random.below(9999));
            }
            text + &format!(" {:35}:  60.00          0.60         60.00          600M\n", "TOTAL")
        })
    }

    /// Builds of 50,000 edges, one after another.
    pub(super) fn ninja_log(&mut self) -> io::Result<()> {
        self.repeat("# ninja log v5\n", |random, number| {
            let (edge, hash) = (number % 50_000, random.below(1 << 30));
            let (end, modified) =
                (9000 + edge * 20, 1_798_214_553_000_000_000 + number * 20_000_000);
            format!(
                "{}\t{end}\t{modified}\tobj/{}.o\t{hash:016x}\n",
                end - 1 - random.below(9000),
                name(edge, 4, "/")
            )
        })
    }

    pub(super) fn cargo_timings(&mut self) -> io::Result<()> {
        self.repeat("<html>\n<title>Cargo Build Timings</title>\nconst UNIT_DATA = [\n", |random, number| {
            let (name, front) = (name(number % FUNCTIONS, 4, "-"), 1 + random.below(98));
            let section = |name, start, end| {
                format!("      [\n        \"{name}\",\n        {{\n          \"start\": {start},\n          \"end\": {end}\n        }}\n      ]")
            };
            let ready = format!("0.{front:02}");
            format!(
                "{}  {{\n    \"i\": {number},\n    \"name\": \"{name}\",\n    \"version\": \"1.0.0\",\n    \"mode\": \"todo\",\n    \"target\": \"\",\n    \
                 \"features\": [],\n    \"start\": {number}.25,\n    \"duration\": 1.5,\n    \"unblocked_units\": [],\n    \"sections\": [\n{},\n{}\n    ]\n  }}",
                if number > 0 { ",\n" } else { "" }, section("frontend", "0.0", &ready[..]), section("codegen", &ready, "1.5"),
            )
        })?;
        self.out.write_all(b"\n];\n</html>\n")
    }
}
