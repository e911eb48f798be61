//! Folded stacks as input, so that they can be merged, filtered and compared.
//!
//! ```
//! use collapse_any::collapse::{Collapse, folded};
//!
//! let mut merged = Vec::new();
//! folded::Folder::default().collapse(&b"main;b 1\nmain;a 2\nmain;b 3\n"[..], &mut merged)?;
//! assert_eq!(merged, b"main;a 2\nmain;b 4\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::diagnostics::{Error, Limit, MILLIONTHS, Result, WarningKind};
use crate::engine::{Builder, Omission, Shard, Stacks, Verdict, parse_in_shards};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, check_depth};
use crate::scan::bytes::{common_prefix, is_digits, split_once};
use crate::scan::number::{self, Decimal};

const LINES_SNIFFED: usize = 100;

const COUNT: usize = 0;
const BEFORE: usize = 1;

declare_format! {
    name: "folded",
    description: "folded stacks",
    command: "py-spy record -f raw -o out.folded -- python app.py",
    metrics: &[Metric::new("count", "unknown")],
    parts: [Module: "frames must be spelled module`function", File: "frames must be spelled `function (file:line)`, as by py-spy", Line: "frames must be spelled `function (file:line)`, as by py-spy"],
    properties: [HasNoSignature, MayBeEmpty, IsOurOutput],
    threads: nthreads,
}

declare_options! {
    /// `count`, the only one.
    metric,
    threads: nthreads,
}

struct StackLine<'a> {
    stack: &'a [u8],
    count: &'a [u8],
    fraction: &'a [u8],
}

/// Takes a line without its trailing white space. `#<Foo>;bar 3` is a stack.
fn is_ignored(text: &[u8]) -> bool {
    matches!(text, [] | [b'#'] | [b'#', b' ', ..])
}

impl<'a> StackLine<'a> {
    #[inline]
    fn split(text: &'a [u8]) -> Option<Self> {
        let at = text.iter().rposition(|byte| matches!(byte, b' ' | b'\t'))?;
        let (stack, number) = (text[..at].trim_ascii_end(), &text[at + 1..]);
        let (count, fraction) = split_once(number, b'.').unwrap_or((number, b""));
        (!stack.is_empty() && is_digits(count) && fraction.iter().all(u8::is_ascii_digit))
            .then_some(Self { stack, count, fraction })
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let lines = head
        .lines()
        .map(<[u8]>::trim_ascii_end)
        .filter(|text| !is_ignored(text) && !text.strip_prefix(b" ").is_some_and(is_digits));
    let mut rows: Vec<_> = lines.take(LINES_SNIFFED).map(StackLine::split).collect();
    let is_mid_line = !head.is_whole_input() && !head.text().ends_with(b"\n");
    if is_mid_line && rows.len() < LINES_SNIFFED {
        // A long line that was cut by chance after a number is no evidence.
        rows.pop_if(|last| last.is_none() || head.text().len() > 4096);
    }
    let valid = rows.iter().flatten().count();
    let after_chatter = rows.iter().skip_while(|row| row.is_none()).count();
    let nested = rows.iter().flatten().filter(|row| row.stack.contains(&b';')).count();
    // One stack can be longer than all that detection reads.
    let is_one_stack = || {
        let text = head.text();
        !head.can_grow()
            && is_mid_line
            && rows.is_empty()
            && memchr::memchr_iter(b';', text).nth(100).is_some()
    };
    let is_found = (valid > 0 && valid == rows.len())
        || (nested > 0 && 2 * valid > after_chatter && 10 * valid > rows.len())
        || is_one_stack();
    let verdict = Verdict::from_signature(is_found, head);
    if valid == rows.len() && 2 * nested > valid { verdict } else { verdict.weakened() }
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(&[INFO.metrics[COUNT], Metric::BEFORE])?;
    out.list_zeros();
    let mut parser = Parser::default();
    match out.offer_order() {
        true => parser.parse(input, out)?,
        false => parse_in_shards(&mut parser, input, out)?,
    }
    parser.finish(out)?;
    match out.notes.warnings().iter().find(|it| it.kind == WarningKind::BadRecord) {
        Some(first) if out.notes.records_read == 0 => {
            let error = Error::malformed(format!("found no folded stack ({})", first.message));
            Err(error.at_line(first.line.unwrap_or(1)))
        }
        _ => Ok(()),
    }
}

/// Folded text is usually sorted, so a line shares most of its frames with the one above.
#[derive(Default)]
struct Parser {
    previous: Vec<u8>,
    /// Where each frame of `previous` ends, and its node.
    path: Vec<(usize, NodeId)>,
    /// Some stack does not end in `;`.
    has_closed_stack: bool,
    /// Some stack does not end in a space and a number.
    has_one_count: bool,
}

impl Parser {
    fn finish(self, out: &mut Builder<'_>) -> Result<()> {
        let has_two_counts = !self.has_one_count && out.stacks.tree().len() > 1;
        // Until now, the first of two counts has been part of the leaf's name too.
        if has_two_counts && out.keeps(BEFORE) {
            return out.rename_leaves(|name| {
                Some(StackLine::split(name).map_or(&b""[..], |it| it.stack).to_vec())
            });
        }
        out.choose([COUNT])?;
        if has_two_counts && out.notes.records_read > 1 {
            let message = "every line ends in two numbers, as the output of `diff` does; the first was taken for part of a name";
            out.notes.warn(WarningKind::Structure, None, message);
        }
        // heaptrack ends every stack with `;`. Where only some do, it is a frame with an empty name.
        if self.has_closed_stack { Ok(()) } else { out.rename_leaves(|_| None) }
    }

    #[inline]
    fn node(&mut self, stack: &[u8], stacks: &mut Stacks) -> Result<NodeId> {
        let shared = common_prefix(&self.previous, stack);
        self.path.truncate(self.path.partition_point(|&(end, _)| end < shared));
        self.previous.truncate(shared);
        self.previous.extend_from_slice(&stack[shared..]);
        let (mut start, mut node) =
            self.path.last().map_or((0, NodeId::ROOT), |it| (it.0 + 1, it.1));
        let first = start;
        for end in
            memchr::memchr_iter(b';', &stack[first..]).map(|at| first + at).chain([stack.len()])
        {
            let name = stacks.intern_folded(&stack[start..end])?;
            node = stacks.child(node, name)?;
            self.path.push((end, node));
            check_depth(self.path.len())?;
            start = end + 1;
        }
        Ok(node)
    }
}

impl Shard for Parser {
    fn last_boundary(text: &[u8]) -> Option<usize> {
        memchr::memrchr(b'\n', text).map(|at| at + 1)
    }

    fn parse(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
        while let Some(line) = input.next_line()? {
            let (text, notes) = (line.bytes.trim_ascii_end(), &mut out.notes);
            if is_ignored(text) {
                continue;
            }
            let Some(row) = StackLine::split(text) else {
                match text.strip_prefix(b" ").map(number::unsigned) {
                    // py-spy writes the samples that found no Python frame as an empty stack.
                    Some(Ok(idle)) if line.is_terminated => {
                        notes.records_read += 1;
                        out.omit(Omission::Idle, COUNT, idle);
                    }
                    _ => line.skip(notes, "expected a stack and a count"),
                }
                continue;
            };
            line.warn_if_unterminated(notes);
            if row.fraction.iter().any(|&digit| digit != b'0') {
                notes.warn(WarningKind::MissingWeight, line.number, "cut off a count's fraction");
                let fraction = Decimal::parse(&text[text.len() - row.fraction.len() - 1..]);
                out.omit_fraction(
                    fraction.and_then(|(it, _)| it.times(MILLIONTHS).ok()).unwrap_or(0),
                );
            }
            let node = self.node(row.stack, &mut out.stacks)?;
            let weight = number::unsigned(row.count).map_err(|_| Limit::Sum)?;
            out.add_in_order(node, COUNT, weight)?;
            self.has_closed_stack |= !row.stack.ends_with(b";");
            if !self.has_one_count {
                let first = StackLine::split(row.stack);
                self.has_one_count = first.is_none();
                // A number too long for a count is part of a name.
                if let Some(first) = first.filter(|_| out.keeps(BEFORE)) {
                    let added = number::unsigned(first.count).map(|it| out.add(node, BEFORE, it));
                    self.has_one_count = !matches!(added, Ok(Ok(())));
                }
            }
            out.notes.records_read += 1;
        }
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::default())
    }

    fn join(&mut self, fork: Self) -> Result<()> {
        self.has_closed_stack |= fork.has_closed_stack;
        self.has_one_count |= fork.has_one_count;
        Ok(())
    }
}
