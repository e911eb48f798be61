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

use crate::diagnostics::{Limit, MILLIONTHS, Result, Unit, WarningKind};
use crate::engine::{DEFAULT_NTHREADS, Format, Shard, Verdict, parse_in_shards};
use crate::input::{Head, Input};
use crate::model::{Metric, NodeId, Occurrences, Profile, check_depth};
use crate::scan::bytes::{common_prefix, is_digits, split_once};
use crate::scan::number::{self, Decimal};

const LINES_SNIFFED: usize = 100;

declare_format! {
    name: "folded",
    description: "folded stacks",
    command: "py-spy record -f raw -o out.folded -- python app.py",
    metrics: &[Metric::new("count", "unknown")],
    parts: [Module: "frames must be spelled module`function", File: "frames must be spelled `function (file:line)`, as by py-spy", Line: "frames must be spelled `function (file:line)`, as by py-spy"],
    traits: [HasNoSignature, MayBeEmpty, IsOurOutput],
    threads: nthreads,
}

/// How to read folded stacks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The most threads to use.
    pub nthreads: usize,
    /// `count`, the only one.
    pub metric: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { nthreads: *DEFAULT_NTHREADS, metric: None }
    }
}

struct Row<'a> {
    stack: &'a [u8],
    count: &'a [u8],
    fraction: &'a [u8],
}

/// Takes a line without its trailing white space. `#<Foo>;bar 3` is a stack.
fn is_ignored(text: &[u8]) -> bool {
    matches!(text, [] | [b'#'] | [b'#', b' ', ..])
}

impl<'a> Row<'a> {
    #[inline]
    fn split(text: &'a [u8]) -> Option<Self> {
        let at = text.iter().rposition(|byte| matches!(byte, b' ' | b'\t'))?;
        let (stack, number) = (text[..at].trim_ascii_end(), &text[at + 1..]);
        let (count, fraction) = split_once(number, b'.').unwrap_or((number, b""));
        (!stack.is_empty() && is_digits(count) && fraction.iter().all(u8::is_ascii_digit))
            .then_some(Self { stack, count, fraction })
    }
}

impl Format for Folder {
    fn name(&self) -> &'static str {
        INFO.name
    }

    fn sniff(&self, head: &Head<'_>) -> Verdict {
        let lines = head
            .lines()
            .map(<[u8]>::trim_ascii_end)
            .filter(|text| !is_ignored(text) && !text.strip_prefix(b" ").is_some_and(is_digits));
        let mut rows: Vec<_> = lines.take(LINES_SNIFFED).map(Row::split).collect();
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

    fn parse(&self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        profile.choose_named_metric(self.options.metric.as_deref(), INFO.metrics)?;
        let Metric { name, unit } = Metric::BEFORE;
        let is_asked = profile.request.other_metrics.iter().any(|it| it == name);
        let before = is_asked.then(|| profile.offer_extra(1, name, Unit::named(unit))).flatten();
        let mut parser = Parser { before, ..Parser::default() };
        profile.stacks.sequence = profile.request.order.then(Vec::new);
        let nthreads = if profile.request.order { 1 } else { self.options.nthreads };
        parse_in_shards(&mut parser, input, profile, nthreads)?;
        parser.finish(profile)?;
        match profile.notes.warnings().iter().find(|it| it.kind == WarningKind::BadRecord) {
            Some(first) if profile.notes.records_read == 0 => {
                let error = crate::diagnostics::Error::malformed(format!(
                    "found no folded stack ({})",
                    first.message
                ));
                Err(error.at_line(first.line.unwrap_or(1)))
            }
            _ => Ok(()),
        }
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
    /// The column for the first of two counts. Until the end, that is part of the leaf's name too.
    before: Option<usize>,
}

/// Moves each stack's weights to the node that `place` gives for it and its parent.
fn move_leaves(
    stacks: &mut Occurrences,
    place: impl Fn(&mut Occurrences, NodeId, NodeId) -> Result<NodeId>,
) -> Result<()> {
    let Occurrences { columns, sequence, .. } = stacks.emptied();
    let old = Occurrences {
        tree: stacks.tree.clone(),
        columns: std::mem::replace(&mut stacks.columns, columns),
        sequence: std::mem::replace(&mut stacks.sequence, sequence),
        ..Occurrences::new()
    };
    let mut places = vec![None; old.tree.len()];
    let leaves = || old.tree.ids().zip(old.tree.parents()).filter(|it| old.tree.is_listed(it.0));
    leaves().try_for_each(|(leaf, _)| stacks.tree.set(leaf, 0))?;
    for (leaf, parent) in leaves() {
        let node = place(stacks, leaf, parent)?;
        stacks.tree.add(node, old.tree.weight(leaf))?;
        places[leaf.index()] = Some(node);
    }
    stacks.add_extras_moved(&old, &places)
}

impl Parser {
    fn finish(self, Profile { stacks, notes, .. }: &mut Profile) -> Result<()> {
        if self.before.is_some() && !self.has_one_count && !stacks.is_empty() {
            return move_leaves(stacks, |stacks, leaf, parent| {
                let name = stacks.frames.names.get(stacks.tree.label(leaf));
                let name = Row::split(name).map_or(&b""[..], |row| row.stack).to_vec();
                let name = stacks.intern_folded(&name)?;
                stacks.child(parent, name)
            });
        }
        stacks.columns.clear();
        if !self.has_one_count && notes.records_read > 1 && !stacks.is_empty() {
            let message = "every line ends in two numbers, as the output of `diff` does; the first was taken for part of a name";
            notes.warn(WarningKind::Structure, None, message);
        }
        // heaptrack ends every stack with `;`. Where only some do, it is a frame with an empty name.
        if self.has_closed_stack { Ok(()) } else { move_leaves(stacks, |_, _, parent| Ok(parent)) }
    }

    #[inline]
    fn node(&mut self, stack: &[u8], stacks: &mut Occurrences) -> Result<NodeId> {
        let shared = common_prefix(&self.previous, stack);
        self.path.truncate(self.path.partition_point(|&(end, _)| end < shared));
        self.previous.truncate(shared);
        self.previous.extend_from_slice(&stack[shared..]);
        let (mut start, mut node) =
            self.path.last().map_or((0, Occurrences::ROOT), |it| (it.0 + 1, it.1));
        let first = start;
        for end in
            memchr::memchr_iter(b';', &stack[first..]).map(|at| first + at).chain([stack.len()])
        {
            let name = stacks.intern_folded(&stack[start..end])?;
            node = stacks.tree.child(node, name.0)?;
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

    fn parse(&mut self, input: &mut Input<'_>, profile: &mut Profile) -> Result<()> {
        let Profile { stacks, notes, .. } = profile;
        while let Some(line) = input.next_line()? {
            let text = line.bytes.trim_ascii_end();
            if is_ignored(text) {
                continue;
            }
            let Some(row) = Row::split(text) else {
                match text.strip_prefix(b" ").map(number::unsigned) {
                    // py-spy writes the samples that found no Python frame as an empty stack.
                    Some(Ok(idle)) if line.is_terminated => {
                        notes.records_read += 1;
                        notes.book_read(idle);
                        notes.book_idle(idle, false);
                    }
                    _ => line.skip(notes, "expected a stack and a count"),
                }
                continue;
            };
            line.warn_if_unterminated(notes);
            if row.fraction.iter().any(|&digit| digit != b'0') {
                notes.warn(WarningKind::MissingWeight, line.number, "cut off a count's fraction");
                let fraction = Decimal::parse(&text[text.len() - row.fraction.len() - 1..]);
                notes.book_cut_fraction(
                    fraction.and_then(|(it, _)| it.times(MILLIONTHS).ok()).unwrap_or(0),
                );
            }
            let node = self.node(row.stack, stacks)?;
            let weight = number::unsigned(row.count).map_err(|_| Limit::Sum)?;
            notes.book_read(weight);
            stacks.add(node, weight)?;
            self.has_closed_stack |= !row.stack.ends_with(b";");
            if !self.has_one_count {
                let first = Row::split(row.stack);
                self.has_one_count = first.is_none();
                // A number too long for a count is part of a name.
                if let Some((column, first)) = self.before.zip(first) {
                    let added =
                        number::unsigned(first.count).map(|it| stacks.add_extra(column, node, it));
                    self.has_one_count = !matches!(added, Ok(Ok(())));
                }
            }
            stacks.sequence.iter_mut().for_each(|rows| rows.push((node, weight)));
            notes.records_read += 1;
        }
        Ok(())
    }

    fn fork(&self) -> Option<Self> {
        Some(Self { before: self.before, ..Self::default() })
    }

    fn join(&mut self, fork: Self) -> Result<()> {
        self.has_closed_stack |= fork.has_closed_stack;
        self.has_one_count |= fork.has_one_count;
        Ok(())
    }
}
