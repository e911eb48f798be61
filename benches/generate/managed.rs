//! Call graphs, memory profiles, thread dumps, and the samplers of managed languages.

use std::fmt::Write as _;
use std::io;

use super::{Generator, name};

/// A function, its caller's place in the list, and its depth.
type Row = (usize, Option<usize>, usize);

fn function(number: usize) -> String {
    name(number, 4, "_")
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|it| it.to_string())).join(",")
}

fn leaf_first(rows: &[Row], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(at), |&it| rows[it].1)
}

impl Generator<'_> {
    /// A tree, callers first, with a row for about every `row_bytes` of the file.
    fn random_tree(&mut self, row_bytes: usize) -> Vec<Row> {
        let (mut rows, mut path, mut depth) = (vec![(0, None, 0)], vec![0], 0);
        for at in 1..(self.bytes_left / row_bytes).clamp(2, 300_000) {
            depth = self.random.next_depth(depth);
            path.truncate(depth);
            rows.push((self.random.skewed(super::FUNCTIONS), path.last().copied(), path.len()));
            path.push(at);
        }
        rows
    }

    /// The weight of each row with all below it, if each has 100 of its own.
    fn totals_in(rows: &[Row]) -> Vec<usize> {
        let mut totals = vec![100; rows.len()];
        for (at, caller) in rows.iter().enumerate().rev().filter_map(|(at, it)| Some((at, it.1?))) {
            totals[caller] += totals[at];
        }
        totals
    }

    pub(super) fn managed(&mut self, format: &str) -> io::Result<()> {
        let mut text = String::new();
        let written = match format {
            "pstats" => return self.pstats(),
            "rustc-self-profile" => return self.rustc_self_profile(),
            "callgrind" => self.callgrind(&mut text),
            "massif" => self.massif(&mut text),
            "heaptrack" => self.heaptrack(&mut text),
            "thread-dump" => self.thread_dump(&mut text),
            "importtime" | "instruments" => self.indented_times(format, &mut text),
            "heapprofile" | "pyinstrument" => self.nested_json(format, &mut text),
            "dhat" | "firefox" | "stackprof" => self.tables_in_json(format, &mut text),
            _ => return Err(io::Error::other(format!("no generator for {format}"))),
        };
        written.map_err(io::Error::other)?;
        self.out.write_all(text.as_bytes())
    }

    fn pstats(&mut self) -> io::Result<()> {
        let (rows, mut bytes) = (self.random_tree(160), vec![b'{']);
        let integer = |it: usize| [&b"i"[..], &(it as i32).to_le_bytes()].concat();
        let text = |it: &str| [&[b'z', it.len() as u8], it.as_bytes()].concat();
        let key = |at: usize| {
            [b")\x03".into(), text("a.py"), integer(at + 1), text(&function(rows[at].0))].concat()
        };
        for (at, total) in Self::totals_in(&rows).into_iter().enumerate() {
            let seconds =
                [100, total].map(|it| [&b"g"[..], &(it as f64 / 1e6).to_le_bytes()].concat());
            let figures = [integer(1), integer(1), seconds.concat()].concat();
            let caller = rows[at].1.map(|it| [key(it), b")\x04".into(), figures.clone()].concat());
            bytes.extend(
                [&key(at)[..], b")\x05", &figures, b"{", &caller.unwrap_or_default(), b"0"]
                    .concat(),
            );
        }
        bytes.push(b'0');
        self.out.write_all(&bytes)
    }

    fn rustc_self_profile(&mut self) -> io::Result<()> {
        let (rows, mut strings) = (self.random_tree(60), b"MMSD\x09\0\0\0Query\xff".to_vec());
        let (mut events, mut ends) = (Vec::new(), Vec::new());
        for ((number, _, depth), total) in rows.iter().zip(Self::totals_in(&rows)) {
            ends.truncate(depth + 1);
            let start = ends.get(*depth).copied().unwrap_or(0);
            ends.truncate(*depth);
            ends.extend([start + total, start + 50]);
            let ids = [8, strings.len() as u64].map(|it| (it + 100_000_003).to_le_bytes());
            let numbers = [1, start, start + total, 0].map(|it| (it as u32).to_le_bytes());
            events.push((start + total, [ids.as_flattened(), numbers.as_flattened()].concat()));
            strings.extend(function(*number).bytes().chain([0xff]));
        }
        events.sort();
        let events =
            b"MMES\x09\0\0\0".iter().chain(events.iter().flat_map(|it| &it.1)).copied().collect();
        self.out.write_all(b"MMPD\x09\0\0\0")?;
        [events, strings].iter().zip(0..).try_for_each(|(page, kind)| {
            self.out.write_all(&[&[kind][..], &(page.len() as u32).to_le_bytes(), page].concat())
        })
    }

    fn callgrind(&mut self, text: &mut String) -> std::fmt::Result {
        let rows = self.random_tree(140);
        writeln!(text, "version: 1\nevents: Ir")?;
        for (&(number, caller, _), total) in rows.iter().zip(Self::totals_in(&rows)) {
            writeln!(text, "fn={}\n3 40\n+1 30\n+2 20\n-1 10", function(number))?;
            if let Some(caller) = caller {
                writeln!(
                    text,
                    "fn={}\ncfn={}\ncalls=1 3\n7 {total}",
                    function(rows[caller].0),
                    function(number)
                )?;
            }
        }
        Ok(())
    }

    fn massif(&mut self, text: &mut String) -> std::fmt::Result {
        let rows = self.random_tree(80);
        let (totals, mut callers) = (Self::totals_in(&rows), vec![0; rows.len()]);
        rows.iter().filter_map(|it| it.1).for_each(|it| callers[it] += 1);
        writeln!(text, "time_unit: i\nsnapshot=0\nmem_heap_B={}\nheap_tree=peak", totals[0])?;
        rows.iter().enumerate().try_for_each(|(at, &(number, _, depth))| {
            writeln!(
                text,
                "{:depth$}n{}: {} 0x{at:X}: {} (a.c:4)",
                "",
                callers[at],
                totals[at],
                function(number)
            )
        })
    }

    fn heaptrack(&mut self, text: &mut String) -> std::fmt::Result {
        let rows = self.random_tree(2000);
        writeln!(text, "v 10400 3\nX ./app")?;
        for (at, &(number, caller, _)) in (1..).zip(&rows) {
            let (name, caller) = (function(number), caller.map_or(0, |it| it + 1));
            writeln!(
                text,
                "s {:x} {name}\ni {at:x} 0 {at:x}\nt {at:x} {caller:x}\na 40 {at:x}\n+ {:x}",
                name.len(),
                at - 1
            )?;
        }
        while text.len() < self.bytes_left {
            writeln!(text, "+ {0:x}\n- {0:x}", self.random.skewed(rows.len()))?;
        }
        writeln!(text, "# strings: {}", rows.len())
    }

    fn thread_dump(&mut self, text: &mut String) -> std::fmt::Result {
        let rows = self.random_tree(1000);
        while text.len() < self.bytes_left {
            writeln!(
                text,
                "\n\"worker\" #9 prio=5 tid=0x1 nid=0x2 runnable\n   java.lang.Thread.State: RUNNABLE"
            )?;
            leaf_first(&rows, self.random.below(rows.len())).try_for_each(|it| {
                writeln!(text, "\tat app.Main.{}(Main.java:7)", function(rows[it].0))
            })?;
        }
        Ok(())
    }

    fn indented_times(&mut self, format: &str, text: &mut String) -> std::fmt::Result {
        let rows = self.random_tree(90);
        let mut rows = rows
            .iter()
            .zip(Self::totals_in(&rows))
            .map(|(it, total)| (function(it.0), it.2, total));
        if format == "importtime" {
            return rows.rev().try_for_each(|(name, depth, total)| {
                writeln!(text, "import time: 100 | {total} | {}{name}", "  ".repeat(depth))
            });
        }
        writeln!(text, "Weight\tSelf Weight\t\tSymbol Name")?;
        rows.try_for_each(|(name, depth, total)| {
            writeln!(text, "{total}.00 ms  0.0%\t100.00 ms\t \t{:depth$}{name}", "")
        })
    }

    fn nested_json(&mut self, format: &str, text: &mut String) -> std::fmt::Result {
        let (rows, is_heap, mut open) = (self.random_tree(90), format == "heapprofile", 0);
        *text += if is_heap { r#"{"head":"# } else { r#"{"root_frame":"# };
        for (&(number, _, depth), total) in rows.iter().zip(Self::totals_in(&rows)) {
            let (name, comma) = (function(number), if depth < open { "," } else { "" });
            write!(text, "{}{comma}", "]}".repeat(open - depth))?;
            match is_heap {
                true => write!(
                    text,
                    r#"{{"callFrame":{{"functionName":"{name}"}},"selfSize":100,"children":["#
                )?,
                false => write!(
                    text,
                    r#"{{"function":"{name}","file_path":"a.py","line_no":3,"time":{total},"children":["#
                )?,
            }
            open = depth + 1;
        }
        write!(text, "{}}}", "]}".repeat(open))
    }

    fn tables_in_json(&mut self, format: &str, text: &mut String) -> std::fmt::Result {
        let rows = self.random_tree(if format == "firefox" { 400 } else { 200 });
        let (all, names) = (
            || 0..rows.len(),
            Vec::from_iter(rows.iter().map(|it| format!("\"{}\"", function(it.0)))),
        );
        match format {
            "dhat" => {
                let points = all().map(|at| {
                    format!(
                        r#"{{"tb":100,"tbk":2,"gb":50,"eb":0,"fs":[{}]}}"#,
                        list(leaf_first(&rows, at))
                    )
                });
                write!(
                    text,
                    r#"{{"dhatFileVersion":2,"pps":[{}],"ftbl":[{}]}}"#,
                    list(points),
                    list(names)
                )
            }
            "stackprof" => {
                let frames = all().map(|at| format!(r#""{at}":{{"name":{}}}"#, names[at]));
                let stack = |at: usize| {
                    format!(
                        "{},{},3",
                        rows[at].2 + 1,
                        list(Vec::from_iter(leaf_first(&rows, at)).iter().rev())
                    )
                };
                write!(
                    text,
                    r#"{{"mode":"cpu","interval":1000,"gc_samples":0,"frames":{{{}}},"raw":[{}]}}"#,
                    list(frames),
                    list(all().map(stack))
                )
            }
            _ => {
                let prefixes =
                    list(rows.iter().map(|it| it.1.map_or("null".into(), |it| it.to_string())));
                let (samples, numbers) = (
                    list((0..60 * rows.len()).map(|_| self.random.below(rows.len()))),
                    list(all()),
                );
                write!(
                    text,
                    r#"{{"meta":{{"interval":1}},"threads":[{{"stringArray":[{}],"funcTable":{{"name":[{numbers}]}},"#,
                    list(names)
                )?;
                write!(
                    text,
                    r#""frameTable":{{"func":[{numbers}]}},"stackTable":{{"frame":[{numbers}],"prefix":[{prefixes}]}},"#
                )?;
                write!(text, r#""samples":{{"stack":[{samples}]}}}}]}}"#)
            }
        }
    }
}
