//! The report of macOS `sample`, or of Activity Monitor's "Sample Process".
//!
//! ```
//! use collapse_any::collapse::{Collapse, sample};
//!
//! let report = "Call graph:
//!     90 Thread_77
//!     + 90 main  (in app) + 41  [0x10384b549]
//!     +   60 Doc::save(int)  (in libdoc.dylib) + 10  [0x1037]
//!
//! Total number in stack (recursive counted multiple, when >=5):
//! ";
//! let mut folded = Vec::new();
//! sample::Folder::default().collapse(report.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"Thread_77;app`main 30\nThread_77;app`main;libdoc`Doc::save 60\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Callees, Flag, Omission, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::{FrameKind, Metric, NodeId, Parts, check_depth};
use crate::names::symbol;
use crate::scan::bytes::{join, rsplit_once, split_once};
use crate::scan::number::{self, BadNumber};

const SAMPLES: usize = 0;

const TREE_START: &[u8] = b"Call graph:";
const TREE_ENDS: [&str; 3] = ["Total number in stack", "Sort by top of stack", "Binary Images:"];
/// The calls in which a thread only waits for work. `read` is none: it may be copying a file.
const WAITING: [&str; 15] = [
    "__psynch_cvwait",
    "__select",
    "__semwait_signal",
    "__ulock_wait",
    "__wait4",
    "__workq_kernreturn",
    "kevent",
    "mach_msg_trap",
    "semaphore_wait_trap",
    "__ulock_wait2",
    "kevent64",
    "kevent_id",
    "mach_msg2_trap",
    "poll",
    "semaphore_timedwait_trap",
];
/// inferno leaves out this many of those, and `read`.
const WAITING_FOR_INFERNO: usize = 9;

declare_format! {
    name: "sample",
    description: "macOS sample report",
    command: "sample MyApp 10 -file out.txt",
    metrics: &[Metric::new("samples", "samples")],
    parts: [Module, File: "sample a program that has debug information", Line: "sample a program that has debug information", Thread],
    flags: [
        Flag::NO_MODULES
            => |options, _| options.no_modules = true,
        Flag::switch("keep-idle", "keep waiting threads")
            => |options, _| options.keep_idle = true,
    ],
}

declare_options! {
    /// `samples`, the only one.
    metric,
    /// Name frames `function`, not ``module`function``.
    pub no_modules: bool,
    /// Keep the samples of waiting threads, which otherwise count only in
    /// [`Notes::weight_idle`](crate::Notes::weight_idle).
    pub keep_idle: bool,
}

fn sniff(head: &Head<'_>) -> Verdict {
    let is_signature = |line: &[u8]| {
        line.starts_with(b"Analysis of sampling ") || line.trim_ascii_end() == TREE_START
    };
    Verdict::from_signature(head.lines().take(200).any(is_signature), head)
}

fn parse(options: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    out.notes.seeks_idle = true;
    let mut tree = CallGraph { options, out, open: Vec::new(), name: Vec::new() };
    let (mut has_tree, mut is_in_tree) = (false, false);
    while let Some(line) = input.next_line()? {
        if line.follows_hole {
            tree.distrust_open_nodes();
        }
        if line.bytes.starts_with(TREE_START) {
            if is_in_tree {
                tree.cut(line.number)?;
            }
            (has_tree, is_in_tree) = (true, true);
        } else if TREE_ENDS.iter().any(|end| line.bytes.starts_with(end.as_bytes())) {
            is_in_tree = false;
            tree.close_to(0)?;
        } else if is_in_tree && line.is_terminated && !line.is_blank() {
            tree.read_node(&line)?;
        } else {
            tree.out.notes.pass_over(line.bytes, line.number);
        }
    }
    if !has_tree {
        return Err(Error::malformed("found no `Call graph:` line; the report may be cut"));
    }
    if is_in_tree {
        tree.cut(input.current_line())?;
    }
    if out.total(SAMPLES) == 0 && out.omitted(SAMPLES).idle > 0 {
        let message = "every thread was waiting; --keep-idle shows where";
        out.notes.warn(WarningKind::NoWeight, None, message);
    }
    Ok(())
}

struct OpenNode {
    /// `None` if this line or one above it was unreadable.
    node: Option<NodeId>,
    count: u64,
    /// The sum of the counts of its children so far.
    children: u64,
    /// Some children are unknown, and their samples would be taken for its own.
    lacks_children: bool,
    line: u64,
    is_waiting: bool,
}

struct CallGraph<'a, 'o> {
    options: &'a Options,
    out: &'a mut Builder<'o>,
    open: Vec<OpenNode>,
    name: Vec<u8>,
}

/// Splits `function  (in module) + 41  [0x...]`.
fn function_and_module(text: &[u8]) -> (&[u8], Option<&[u8]>) {
    let Some(at) = memchr::memmem::rfind(text, b" (in ") else { return (text, None) };
    let rest = &text[at + b" (in ".len()..];
    let mut depth = 1;
    let end = rest.iter().position(|&byte| {
        depth += i64::from(byte == b'(') - i64::from(byte == b')');
        depth == 0
    });
    let module = &rest[..end.unwrap_or(rest.len())];
    (&text[..at], Some(module.strip_suffix(b".dylib").unwrap_or(module)))
}

/// The `file:line` that may follow a frame's addresses.
fn source_of(text: &[u8]) -> Option<(&[u8], u32)> {
    let addresses = memchr::memmem::rfind(text, b" [0x")?;
    let (file, line) = rsplit_once(split_once(&text[addresses..], b']')?.1.trim_ascii(), b':')?;
    Some((file, number::line_number(line)))
}

impl CallGraph<'_, '_> {
    fn read_node(&mut self, line: &Line<'_>) -> Result<()> {
        let text = line.bytes.trim_ascii_end().strip_prefix(b"    ");
        let text = text.ok_or_else(|| line.expected("a line that starts with four spaces"))?;
        let indent = text.iter().take_while(|byte| b" +!:|".contains(byte)).count();
        if indent == text.len() || indent % 2 == 1 || indent / 2 > self.open.len() {
            return Err(
                line.expected("a line with a count, at most one level deeper than the last")
            );
        }
        self.close_to(indent / 2)?;
        check_depth(self.open.len() + 1)?;

        let (digits, text) = split_once(&text[indent..], b' ').unwrap_or((&text[indent..], b""));
        let count = if text.is_empty() { Err(BadNumber::Junk) } else { number::unsigned(digits) };
        let count = self.out.value(SAMPLES, count, digits, line.number)?;
        let parent = match self.open.last_mut() {
            Some(parent) => {
                parent.children =
                    parent.children.checked_add(count.unwrap_or(0)).ok_or(Limit::Sum)?;
                parent.lacks_children |= count.is_none();
                parent.node
            }
            // The outermost nodes are threads.
            None => Some(self.out.thread_root(text)?.node),
        };

        let (function, module) = function_and_module(text);
        let function = symbol::repair_rust(symbol::cut_parameters(function).trim_ascii_end());
        let name = match module.filter(|_| !self.options.no_modules) {
            Some(module) => join(module, b'`', &function, &mut self.name),
            None => &function,
        };
        let is_among = |names: &[&str]| names.iter().any(|name| name.as_bytes() == &*function);
        let is_waiting = match self.out.request().inferno_defaults {
            true => is_among(&WAITING[..WAITING_FOR_INFERNO]) || is_among(&["read"]),
            false => is_among(&WAITING),
        };
        let parts = || {
            let (file, line) = source_of(text).unwrap_or_default();
            let kind = if is_waiting { FrameKind::Idle } else { FrameKind::Code };
            Parts {
                function: &function,
                module: module.unwrap_or_default(),
                file,
                line,
                ..Parts::of_kind(kind)
            }
        };
        let node = parent.filter(|_| count.is_some()).map(|parent| {
            let name = self.out.stacks.intern_with(name, parts)?;
            self.out.stacks.child(parent, name)
        });
        self.open.push(OpenNode {
            node: node.transpose()?,
            count: count.unwrap_or(0),
            children: 0,
            lacks_children: false,
            line: line.number,
            is_waiting,
        });
        Ok(())
    }

    fn close_to(&mut self, depth: usize) -> Result<()> {
        let out = &mut *self.out;
        for OpenNode { node, count, children, lacks_children, line, is_waiting } in
            self.open.drain(depth..)
        {
            let Some(node) = node.filter(|_| !lacks_children) else {
                out.omit(Omission::Damaged, SAMPLES, i128::from(count) - i128::from(children));
                continue;
            };
            let own = out.own_weight(
                node,
                SAMPLES,
                count,
                Callees { stated: children, kept: children, rounding: 0 },
                line,
            );
            match (is_waiting, self.options.keep_idle) {
                (false, _) => out.add(node, SAMPLES, own)?,
                (true, true) => out.add_idle(node, SAMPLES, own)?,
                (true, false) => out.omit(Omission::Idle, SAMPLES, own),
            }
        }
        Ok(())
    }

    fn distrust_open_nodes(&mut self) {
        self.open.iter_mut().for_each(|node| node.lacks_children = true);
    }

    fn cut(&mut self, line: u64) -> Result<()> {
        self.out.notes.skip(WarningKind::Cut, line, "the call graph is cut; kept its whole nodes");
        self.distrust_open_nodes();
        self.close_to(0)
    }
}
