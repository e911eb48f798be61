//! Formats that list samples, whose stacks repeat.

use std::io;

use super::{CALL_PATHS, FUNCTIONS, Generator, module, name, native};

impl Generator<'_> {
    /// Call paths, leaf first, as the number of their leaf and their callers, joined.
    pub(super) fn call_paths<Frame: Clone, Callers: FromIterator<Frame>>(
        &mut self,
        caller: impl Fn(usize) -> Frame,
    ) -> Vec<(usize, Callers)> {
        let mut path = Vec::new();
        let mut paths: Vec<_> = (0..CALL_PATHS)
            .map(|_| {
                path.truncate(self.random.next_depth(path.len()) - 1);
                let callers = path.iter().rev().cloned().collect();
                let leaf = self.random.skewed(FUNCTIONS);
                path.push(caller(leaf));
                (leaf, callers)
            })
            .collect();
        (1..paths.len()).for_each(|at| paths.swap(at, self.random.below(at + 1)));
        paths
    }

    pub(super) fn perf(&mut self) -> io::Result<()> {
        let frame = |function: usize, offset: usize| {
            let (address, name) = (0x7f3a_1000_0000 + function * 0x400 + offset, native(function));
            format!(
                "\t{address:16x} {name}+{offset:#x} (/usr/lib/x86_64-linux-gnu/{})\n",
                module(function)
            )
        };
        let paths: Vec<(_, String)> = self.call_paths(|function| frame(function, function % 251));
        self.repeat("", |random, tick| {
            let (leaf, callers) = &paths[random.skewed(CALL_PATHS)];
            let (thread, period) = (leaf % 4, 200_000 + random.below(100_000));
            let (seconds, leaf) = (7000.0 + tick as f64 / 4000.0, frame(*leaf, random.below(200)));
            format!("worker-{thread}  410{thread} [00{thread}] {seconds:.6}: {period:10} cycles:P: \n{leaf}{callers}\n")
        })
    }

    pub(super) fn dtrace(&mut self) -> io::Result<()> {
        let frame = |function: usize, offset: usize| {
            format!("{:14}{}`{}+{offset:#x}\n", "", module(function), name(function, 4, "_"))
        };
        let paths: Vec<(_, String)> = self.call_paths(|function| frame(function, function % 251));
        self.repeat("CPU     ID                    FUNCTION:NAME\n\n", |random, _| {
            let (leaf, callers) = &paths[random.skewed(CALL_PATHS)];
            format!("\n{}{callers}{:17}\n", frame(*leaf, random.below(900)), 1 + random.below(9))
        })
    }

    pub(super) fn bpftrace(&mut self) -> io::Result<()> {
        let frame =
            |function: usize| format!("    {}+{}\n", name(function, 4, "_"), function % 251);
        let paths: Vec<(_, String)> = self.call_paths(frame);
        self.repeat("Attaching 1 probe...\n\n", |random, _| {
            let (leaf, callers) = &paths[random.skewed(CALL_PATHS)];
            format!("@[\n{}{callers}]: {}\n", frame(*leaf), 1 + random.below(9))
        })
    }

    pub(super) fn folded(&mut self) -> io::Result<()> {
        let paths: Vec<(_, String)> = self.call_paths(|function| native(function) + ";");
        let stacks = paths.iter().map(|(leaf, callers)| {
            callers.split_inclusive(';').rev().collect::<String>() + &native(*leaf)
        });
        let stacks = Vec::from_iter(stacks);
        self.repeat("", |random, _| {
            format!("{} {}\n", stacks[random.skewed(CALL_PATHS)], 1 + random.below(9))
        })
    }

    /// A frame or a stack is spelt out once, and referred to after that.
    pub(super) fn xctrace(&mut self) -> io::Result<()> {
        let paths: Vec<(_, String)> = self.call_paths(|function| format!("{function} "));
        let mut is_known = vec![false; FUNCTIONS + CALL_PATHS];
        let start =
            "<?xml version=\"1.0\"?>\n<trace-query-result>\n<node><schema name=\"time-profile\"/>";
        self.repeat(start, |random, number| {
            let mut is_new = |id: usize| !std::mem::replace(&mut is_known[id], true);
            let path = random.skewed(CALL_PATHS);
            let (id, (leaf, callers)) = (FUNCTIONS + path, &paths[path]);
            let stack = if is_new(id) {
                let functions = callers.split_whitespace().filter_map(|it| it.parse().ok());
                let frames = [*leaf].into_iter().chain(functions).map(|id| match is_new(id) {
                    true => format!(r#"<frame id="{id}" name="{}"/>"#, name(id, 4, "_")),
                    false => format!(r#"<frame ref="{id}"/>"#),
                });
                format!(r#"<backtrace id="{id}">{}</backtrace>"#, String::from_iter(frames))
            } else {
                format!(r#"<backtrace ref="{id}"/>"#)
            };
            let weight = match number {
                0 => r#"<weight id="99999" fmt="1.00 ms">1000000</weight>"#,
                _ => r#"<weight ref="99999"/>"#,
            };
            format!(
                "<row><sample-time id=\"{}\">{number}000000</sample-time>{weight}{stack}</row>\n",
                100_000 + number
            )
        })?;
        self.out.write_all(b"</node></trace-query-result>\n")
    }

    /// Half of it is a tree, in which node `n` calls `2n` and `2n + 1`, and half is samples.
    pub(super) fn cpuprofile(&mut self) -> io::Result<()> {
        let (nodes, samples) = (self.bytes_left / 250 + 2, self.bytes_left / 20 + 1);
        let list = |items: Vec<String>| items.join(",");
        let node = |id: usize| {
            let children = (2 * id..nodes.min(2 * id + 2)).map(|child| child.to_string());
            let function = if id == 1 { "(root)".into() } else { name(id, 3, "_") };
            format!(
                r#"{{"id":{id},"callFrame":{{"functionName":"{function}","url":"app.js","lineNumber":{}}},"children":[{}]}}"#,
                id % 900,
                list(children.collect())
            )
        };
        let mut numbers = |from: usize, limit: usize| {
            list(
                (0..samples)
                    .map(|_| (from + self.random.below(limit - from)).to_string())
                    .collect(),
            )
        };
        let (leaves, deltas) = (numbers(2, nodes.max(3)), numbers(900, 1000));
        write!(
            self.out,
            r#"{{"nodes":[{}],"startTime":0,"endTime":{samples}999,"samples":[{leaves}],"timeDeltas":[{deltas}]}}"#,
            list((1..nodes).map(node).collect())
        )
    }
}
