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

use crate::diagnostics::{Error, Limit, MOST_DECIMALS, Result, WarningKind};
use crate::engine::{Builder, ONE, Omission, Shard, Stacks, Verdict, parse_in_shards};
use crate::input::{Head, Input};
use crate::model::folded_text::needs_escape;
use crate::model::{Metric, NodeId, check_depth};
use crate::scan::bytes::{common_prefix, is_digits, split_once};
use crate::scan::number;

const LINES_SNIFFED: usize = 100;

const COUNT: usize = 0;
const BEFORE: usize = 1;

declare_format! {
    name: "folded",
    description: "folded stacks",
    command: "py-spy record -f raw -o out.folded -- python app.py",
    metrics: &[Metric::new("count", "unknown")],
    parts: [Module: "frames must be spelled module`function", File: "frames must be spelled `function (file:line)`, as by py-spy", Line: "frames must be spelled `function (file:line)`, as by py-spy"],
    properties: [HasNoSignature, MayBeEmpty],
    threads: nthreads,
}

declare_options! {
    /// `count`, the only one.
    metric,
    threads: nthreads,
}

struct StackLine<'a> {
    stack: &'a [u8],
    is_negative: bool,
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
        let is_negative = number.starts_with(b"-");
        let number = &number[usize::from(is_negative)..];
        let (count, fraction) = split_once(number, b'.').unwrap_or((number, b""));
        (!stack.is_empty() && is_digits(count) && fraction.iter().all(u8::is_ascii_digit))
            .then_some(Self { stack, is_negative, count, fraction })
    }

    /// What a whole number can hold of its count, and the rest, in parts of `ONE`.
    #[inline]
    fn value(&self) -> Result<(u64, i128)> {
        let whole = number::unsigned(self.count).map_err(|_| Limit::Sum)?;
        if self.fraction.is_empty() && !self.is_negative {
            return Ok((whole, 0));
        }
        let digits =
            self.fraction.iter().chain(std::iter::repeat(&b'0')).take(MOST_DECIMALS as usize);
        let parts = digits.fold(0, |parts, digit| parts * 10 + i128::from(digit - b'0'));
        Ok(if self.is_negative { (0, -i128::from(whole) * ONE - parts) } else { (whole, parts) })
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
    let request = out.request();
    [INFO.metrics[COUNT], Metric::BEFORE].into_iter().for_each(|metric| _ = out.declare(metric));
    // To name the format is to say that a line has one count.
    if request.judge.is_some()
        && request.format.is_none()
        && !request.keep_order
        && !request.inferno_defaults
    {
        out.require(BEFORE);
    }
    out.choose([COUNT, BEFORE])?;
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
    /// Until then, some stack came after one that sorts later.
    is_unsorted: bool,
}

fn without_count(name: &[u8]) -> &[u8] {
    StackLine::split(name).map_or(b"", |it| it.stack)
}

/// Whether two lines would have one stack if their first numbers were counts, as `worker 1 20` and
/// `worker 2 5` would. `diff` never writes that, but folding does, in sorted order.
fn repeats_a_stack(out: &Builder<'_>) -> bool {
    let (stacks, tree) = (&out.stacks, out.stacks.tree());
    let mut leaves = tree.ids().zip(tree.parents()).filter(|it| tree.is_listed(it.0));
    let mut seen = ahash::HashSet::default();
    let is_new =
        |(leaf, parent)| seen.insert((parent, without_count(stacks.name(stacks.leaf(leaf)))));
    !leaves.all(is_new) || (seen.len() as u64) < out.notes.records_read
}

impl Parser {
    fn finish(self, out: &mut Builder<'_>) -> Result<()> {
        let may_have_two = !self.has_one_count && out.keeps(BEFORE) && out.stacks.tree().len() > 1;
        let is_asked = out.request().other_metrics.iter().any(|it| it == Metric::BEFORE.name);
        if may_have_two && (is_asked || !repeats_a_stack(out)) {
            out.settle_decimals()?;
            // Until now, the first of two counts has been part of the leaf's name too.
            return out.rename_leaves(|name| Some(without_count(name).to_vec()));
        }
        if may_have_two && self.is_unsorted {
            return Err(Error::malformed(
                "every line ends in two numbers, but a stack repeats, which `diff` never writes; if the first \
                 number is part of a name, pass --format folded, and otherwise give `diff` the summed profiles",
            ));
        }
        out.choose([COUNT])?;
        out.settle_decimals()?;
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

/// `None` if the stack ends in none. A number too long for a count is part of a name.
fn add_first_count(stack: &[u8], node: NodeId, out: &mut Builder<'_>) -> Option<()> {
    let first = StackLine::split(stack).filter(|it| out.keeps(BEFORE) && !it.is_negative)?;
    let (weight, rest) = first.value().ok()?;
    out.add(node, BEFORE, weight).ok()?;
    if rest == 0 { Some(()) } else { out.add_fraction(node, BEFORE, rest).ok() }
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
            let (weight, mut rest) = row.value()?;
            if rest != 0 && out.request().inferno_defaults {
                if row.is_negative {
                    line.skip(&mut out.notes, "its count is negative");
                    continue;
                }
                out.notes.warn(
                    WarningKind::MissingWeight,
                    line.number,
                    "cut off a count's fraction",
                );
                rest = 0;
            }
            self.is_unsorted |= !self.has_one_count && row.stack < &self.previous[..];
            let is_escaped = row.stack[0] == b'\\' && needs_escape(row.stack);
            let node = self.node(&row.stack[usize::from(is_escaped)..], &mut out.stacks)?;
            out.add_in_order(node, COUNT, weight)?;
            if rest != 0 {
                out.add_fraction(node, COUNT, rest)?;
            }
            self.has_closed_stack |= !row.stack.ends_with(b";");
            if !self.has_one_count {
                self.has_one_count =
                    row.is_negative || add_first_count(row.stack, node, out).is_none();
            }
            out.notes.records_read += 1;
        }
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        self.has_one_count.then(|| Self { has_one_count: true, ..Self::default() })
    }

    fn join(&mut self, fork: Self) -> Result<()> {
        self.has_closed_stack |= fork.has_closed_stack;

        Ok(())
    }
}
