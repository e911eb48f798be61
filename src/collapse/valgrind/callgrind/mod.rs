//! The call graphs of callgrind and Xdebug, and cachegrind's flat profiles.
//!
//! ```
//! use collapse_any::collapse::{Collapse, callgrind};
//!
//! let text = "events: Ir\nfn=main\n1 5\ncfn=parse\ncalls=2 10\n2 30\nfn=parse\n10 30\n";
//! let mut folded = Vec::new();
//! callgrind::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 5\nmain;parse 30\n");
//! # Ok::<(), std::io::Error>(())
//! ```

mod costs;
mod functions;

use crate::diagnostics::{Error, Result, WarningKind};
use crate::engine::{Builder, CallGraph, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::Metric;
use crate::scan::bytes::{first_word, words};
use crate::scan::number;
use costs::{Costs, Owner};
use functions::Functions;

declare_format! {
    name: "callgrind",
    description: "callgrind, cachegrind and Xdebug",
    command: "valgrind --tool=callgrind ./app",
    metrics: &[Metric::new("EVENT", "unknown")],
    parts: [Module, File, Calls],
}

declare_options! {
    /// One of the file's events, such as `Ir`. The default is the first.
    metric,
}

#[derive(Default)]
struct Parser {
    functions: Functions,
    costs: Costs,
    /// The call whose cost comes next.
    call: Option<usize>,
    /// callgrind ends each part with a sum, so its lack shows a cut.
    is_from_callgrind: bool,
    /// yappi leaves out the last line break.
    is_from_yappi: bool,
    has_costs_since_totals: bool,
    stated_total: u64,
}

impl Parser {
    fn read_cost(&mut self, line: &Line<'_>) -> Result<()> {
        let function =
            self.functions.current.ok_or_else(|| line.expected("`fn=` before a cost"))?;
        self.has_costs_since_totals = true;
        self.costs.add(self.call.take().map_or(Owner::Function(function), Owner::Call), line)
    }

    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        let text = line.bytes.trim_ascii_start();
        if matches!(text, [b'0'..=b'9' | b'+' | b'-' | b'*', ..]) && self.costs.has_events() {
            return self.read_cost(line);
        }
        let (key, value) =
            text.split_at(text.iter().take_while(|it| it.is_ascii_alphabetic()).count());
        let first_number = || {
            number::unsigned(first_word(value[1..].trim_ascii()).0)
                .map_err(|_| line.expected("a count"))
        };
        match (key, value) {
            ([], [] | [b'#', ..]) => {}
            _ if self.call.is_some() => return Err(line.expected("the cost of the call above")),
            (b"calls", [b'=', ..]) => {
                let call = self
                    .functions
                    .call()
                    .ok_or_else(|| line.expected("`fn=` and `cfn=` before a call"))?;
                self.call = Some(self.costs.count_call(call, first_number()?));
            }
            (b"jump" | b"jcnd", [b'=', ..]) => {}
            (_, [b'=', name @ ..]) if self.functions.read(key, name, line)? => {}
            (b"events", [b':', names @ ..]) => self.costs.set_events(names, line, out)?,
            (b"positions", [b':', names @ ..]) => self.costs.positions = words(names).count(),
            (b"creator", [b':', name @ ..]) => {
                [self.is_from_callgrind, self.is_from_yappi] =
                    ["callgrind", "yappi"].map(|it| name.trim_ascii().starts_with(it.as_bytes()))
            }
            (b"totals", [b':', ..]) => {
                self.stated_total = self.stated_total.saturating_add(first_number()?);
                self.has_costs_since_totals = false;
            }
            (b"version", [b':', ..]) => self.functions.current = None,
            (
                b"cmd" | b"desc" | b"event" | b"part" | b"pid" | b"summary" | b"thread",
                [b':', ..],
            ) => {}
            _ if self.functions.current.is_some() => {
                line.skip(&mut out.notes, "it is neither a name nor a cost")
            }
            _ => out.notes.pass_over(line.bytes, line.number),
        }
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut lines = head.lines();
    let is_found = lines.any(|it| it.starts_with(b"events:"))
        && lines.any(|it| it.starts_with(b"fn=") || it.starts_with(b"totals:"));
    Verdict::from_signature(is_found, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut parser = Parser::default();
    parser.costs.positions = 1;
    while let Some(line) = input.next_line()? {
        if line.is_terminated {
            parser.read_line(&line, out)?;
        } else if parser.read_line(&line, out).is_err()
            || !(parser.is_from_yappi || line.bytes.contains(&b':'))
        {
            line.warn_if_unterminated(&mut out.notes);
        }
    }
    let Parser { functions, mut costs, stated_total, .. } = parser;
    if !costs.has_events() {
        return Err(Error::malformed("found no `events:` line"));
    } else if parser.call.is_some() || (parser.is_from_callgrind && parser.has_costs_since_totals) {
        out.notes.warn(
            WarningKind::Cut,
            input.current_line(),
            "the input ends before its `totals:` line, so functions are missing",
        );
    } else if let Some(total) =
        costs.first_total().filter(|&it| parser.is_from_callgrind && it != stated_total)
    {
        out.notes.warn(
            WarningKind::MissingWeight,
            None,
            format_args!("the costs add up to {total}, but `totals:` states {stated_total}"),
        );
    }
    let calls = costs.take_calls(functions.len());
    let graph = CallGraph::new(functions.frames(), calls, out)?;
    costs.fold(&graph, out)
}
