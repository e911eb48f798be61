//! The other formats that spell out a call tree.

use std::io;

use super::{FUNCTIONS, Generator, Random, module, name, native};

/// A call, and the weight of its subtree.
struct Call {
    depth: usize,
    function: usize,
    own: usize,
    total: usize,
}

/// A small tree, each call before its callees. Trees of different `root` numbers overlap less.
fn calls(random: &mut Random, root: usize) -> Vec<Call> {
    let (mut calls, mut open) = (Vec::<Call>::new(), Vec::<usize>::new());
    for at in 0..40 {
        let depth = if at == 0 { 0 } else { random.next_depth(open.len() - 1) };
        open.truncate(depth);
        let function = open.last().map_or(root, |&caller| calls[caller].function * 7 + at % 3);
        let own = 1 + random.below(50);
        open.push(at);
        calls.push(Call { depth, function: function % FUNCTIONS, own, total: 0 });
        open.iter().for_each(|&call| calls[call].total += own);
    }
    calls
}

impl Generator<'_> {
    fn trees(&mut self, start: &str, mut row: impl FnMut(&Call) -> String) -> io::Result<()> {
        self.repeat(start, |random, number| {
            calls(random, number % 40).iter().map(&mut row).collect()
        })
    }

    pub(super) fn vsprof(&mut self) -> io::Result<()> {
        let header = "Level,Function Name,Inclusive Samples,Exclusive Samples,Module Name,\n";
        self.trees(header, |&Call { depth, function, own, total }| {
            format!("{depth},\"{}\",{total},{own},\"{}\",\n", native(function), module(function))
        })
    }

    pub(super) fn sample(&mut self) -> io::Result<()> {
        let start = "Analysis of sampling app (pid 501) every 1 millisecond\n\nCall graph:\n";
        self.trees(start, |&Call { depth, function, total, .. }| match depth {
            0 => format!("    {total} Thread_{function}\n"),
            _ => format!(
                "    {}{total} {}  (in {}) + 12  [0x100013f10]\n",
                "+ ".repeat(depth),
                name(function, 4, "_"),
                module(function)
            ),
        })?;
        self.out.write_all(b"\nTotal number in stack (recursive counted multiple, when >=5):\n")
    }

    pub(super) fn ocaml_timings(&mut self) -> io::Result<()> {
        self.trees("", |&Call { depth, function, total, .. }| {
            let (seconds, ms, ending) =
                (total / 1000, total % 1000, if depth == 0 { ".ml" } else { "" });
            format!("{}{seconds}.{ms:03}s {}{ending}\n", "  ".repeat(depth), name(function, 3, "_"))
        })
    }

    /// As clang writes it: one line, and each span after those inside it.
    pub(super) fn chrome_trace(&mut self) -> io::Result<()> {
        let mut now = 0;
        self.repeat(r#"{"traceEvents":["#, |random, number| {
            let (mut text, mut open) = (String::new(), Vec::new());
            for Call { depth, function, own, total } in calls(random, number % 40) {
                text.extend(open.drain(depth..).rev());
                open.push(format!(
                    r#"{{"pid":1,"tid":1,"ph":"X","ts":{now},"dur":{total},"name":"InstantiateFunction","args":{{"detail":"{}"}}}},"#,
                    native(function)
                ));
                now += own;
            }
            text.extend(open.into_iter().rev());
            text
        })?;
        self.out.write_all(
            br#"{"pid":1,"tid":1,"ph":"M","name":"process_name","args":{"name":"clang"}}]}"#,
        )
    }
}
