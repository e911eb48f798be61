//! heaptrack's recordings. They are streamed, so memory follows the distinct stacks and sizes.
//!
//! ```
//! use collapse_any::collapse::{Collapse, heaptrack};
//!
//! let text = "v 10400 3\nX ./a\ns 4 main\ni 1000 0 1\nt 1 0\na 10 1\n+ 0\n+ 0\n- 0\n+ 0\n# strings: 1\n";
//! let mut folded = Vec::new();
//! heaptrack::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 32\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::diagnostics::{Error, Limit, Result, WarningKind, limits};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::{
    FrameKind, Interner, Metric, NameId, NodeId, Parts, Quantity, StackEnd, UNKNOWN,
};
use crate::names::path::file_name;
use crate::scan::bytes::{is_hex, split_once, words};

declare_format! {
    name: "heaptrack",
    description: "heaptrack",
    command: "heaptrack ./app",
    metrics: &[
        Metric::new("peak", "bytes").of(Quantity::Live),
        Metric::new("leaked", "bytes").of(Quantity::Leaked),
        Metric::new("alloc", "bytes").of(Quantity::Allocated),
        Metric::new("allocations", "allocations"),
    ],
    parts: [Module, File, Line],
}

declare_options! {
    /// `peak` (the default), `leaked`, `alloc` or `allocations`.
    metric,
}

const RAW: &str = "this is heaptrack's raw data, which has no names; record without --raw, or run `heaptrack --interpret FILE` (from 1.5) where it was recorded";

/// The blocks of one size from one stack. All but `size` are numbers of blocks.
#[derive(Clone, Copy, Default)]
struct Site {
    size: u64,
    allocated: u64,
    live: u64,
    /// What `live` was when the heap last reached `peak` bytes. It is noted at the first change after that.
    at_peak: u64,
    peak: u64,
}

#[derive(Default)]
struct Heap {
    sites: Vec<Site>,
    live: u64,
    peak: u64,
    events: u64,
}

impl Heap {
    /// Returns false, and changes nothing, if the site is unknown or the event cannot have happened.
    #[inline(always)]
    fn apply(&mut self, sign: u8, site: u64) -> bool {
        let Some(site) = self.sites.get_mut(site as usize) else { return false };
        if site.peak != self.peak {
            (site.at_peak, site.peak) = (site.live, self.peak);
        }
        match (sign, self.live.checked_add(site.size)) {
            (b'+', Some(live)) => {
                (site.allocated, site.live) = (site.allocated + 1, site.live + 1);
                (self.live, self.peak) = (live, self.peak.max(live));
            }
            (b'-', _) if site.live > 0 => {
                (site.live, self.live) = (site.live - 1, self.live - site.size)
            }
            _ => return false,
        }
        self.events += 1;
        true
    }

    /// Takes the events at the start of `text`, which are nearly all of a file. Returns their length.
    fn apply_all(&mut self, text: &[u8]) -> usize {
        let mut rest = text;
        while let [sign @ (b'+' | b'-'), b' ', digits @ ..] = rest {
            let (site, length) = leading_hex(digits);
            if length == 0 || digits.get(length) != Some(&b'\n') || !self.apply(*sign, site) {
                break;
            }
            rest = &digits[length + 1..];
        }
        text.len() - rest.len()
    }
}

/// The number that `text` starts with, and its length.
#[inline(always)]
fn leading_hex(text: &[u8]) -> (u64, usize) {
    let digits = text.iter().take(16).map_while(|&it| char::from(it).to_digit(16));
    digits.fold((0, 0), |(number, length), digit| (number << 4 | u64::from(digit), length + 1))
}

#[derive(Default)]
struct Parser {
    version: Option<u64>,
    heap: Heap,
    /// The file counts these three from 1, and 0 stands for none.
    strings: Interner,
    /// Where the frames of each address end in `frames`. They are innermost first.
    addresses: Vec<usize>,
    traces: Vec<StackEnd>,
    frames: Vec<NameId>,
    nodes_of_sites: Vec<NodeId>,
    numbers: Vec<u64>,
    steps: u64,
}

impl Parser {
    fn read_address(
        &mut self,
        module: u64,
        places: &[u64],
        out: &mut Builder<'_>,
    ) -> Result<Option<()>> {
        let text = |number: u64| match number.checked_sub(1) {
            Some(at) => (at < self.strings.len() as u64).then(|| self.strings.get(at as u32)),
            None => Some(&b""[..]),
        };
        let places = if places.is_empty() { &[0] } else { places }.chunks(3);
        for (outer, place) in (0..places.len()).rev().zip(places) {
            let [function, file, line] = [0, 1, 2].map(|at| place.get(at).copied().unwrap_or(0));
            let (Some(module), Some(function), Some(file)) =
                (text(module), text(function), text(file))
            else {
                return Ok(None);
            };
            let kind = if outer > 0 { FrameKind::Inlined } else { FrameKind::Code };
            let parts = || Parts { module, file, line: line as u32, kind, ..Parts::default() };
            self.frames.push(match (function, module) {
                ([], []) => out.stacks.intern(UNKNOWN)?,
                ([], _) => out.stacks.intern_with(
                    format!("[{}]", file_name(&String::from_utf8_lossy(module))).as_bytes(),
                    parts,
                )?,
                _ => out.stacks.intern_with(function, parts)?,
            });
        }
        self.addresses.push(self.frames.len());
        Ok(Some(()))
    }

    fn trace(&self, number: u64) -> Option<StackEnd> {
        number
            .checked_sub(1)
            .map_or(Some(StackEnd::ROOT), |at| self.traces.get(at as usize).copied())
    }

    /// `None` if it refers to something that has not been defined, or is no record.
    fn read_record(
        &mut self,
        kind: u8,
        numbers: &[u64],
        out: &mut Builder<'_>,
    ) -> Result<Option<()>> {
        match (kind, numbers) {
            (b'i', &[_, module, ref places @ ..]) => return self.read_address(module, places, out),
            (b't', &[address, caller]) => {
                let end_of = |number: u64| {
                    number
                        .checked_sub(1)
                        .map_or(Some(0), |at| self.addresses.get(at as usize).copied())
                };
                let (Some(caller), Some(start), Some(end)) =
                    (self.trace(caller), end_of(address.saturating_sub(1)), end_of(address))
                else {
                    return Ok(None);
                };
                self.steps += (end - start) as u64;
                limits::check_growth(self.steps, self.traces.len() as u64)?;
                let frames = self.frames[start..end].iter().rev().copied();
                self.traces.push(out.stacks.descend_all(caller, frames)?);
            }
            (b'a', &[size, trace]) => {
                let Some(end) = self.trace(trace) else { return Ok(None) };
                self.nodes_of_sites.push(end.node);
                self.heap.sites.push(Site { size, ..Site::default() });
            }
            (b'+' | b'-', &[site]) => return Ok(self.heap.apply(kind, site).then_some(())),
            _ => return Ok(None),
        }
        Ok(Some(()))
    }

    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        match (line.bytes, self.version) {
            (text, None) => match version_in(text) {
                Some(0) => {
                    return Err(Error::malformed(
                        "this file is older than heaptrack 1.0; record it again",
                    ));
                }
                Some(version) => self.version = Some(version),
                None => out.notes.pass_over(text, line.number),
            },
            ([b'x' | b'm', b' ', ..], _) => return Err(Error::malformed(RAW)),
            ([b'v', b' ', ..], _) => {
                return Err(Error::malformed(
                    "a second recording starts here; fold each file by itself",
                )
                .at_line(line.number));
            }
            // From version 3, a string's length comes first.
            ([b's', b' ', text @ ..], Some(version)) => {
                let text = if version >= 3 {
                    split_once(text, b' ').map_or(&b""[..], |it| it.1)
                } else {
                    text
                };
                self.strings.push_unfindable(text.trim_ascii_end())?;
            }
            ([kind @ (b'i' | b't' | b'a' | b'+' | b'-'), b' ', text @ ..], _) => {
                let mut numbers = std::mem::take(&mut self.numbers);
                numbers.clear();
                numbers.extend(words(text).map(|it| leading_hex(it).0));
                if !words(text).all(is_hex) || self.read_record(*kind, &numbers, out)?.is_none() {
                    return Err(line.expected("a record that fits those before it"));
                }
                self.numbers = numbers;
            }
            ([] | [b'#', ..] | [b'A'] | [b'X' | b'I' | b'S' | b'c' | b'R', b' ', ..], _) => {}
            _ => line.skip(&mut out.notes, "it is no record of heaptrack"),
        }
        Ok(())
    }
}

fn version_in(line: &[u8]) -> Option<u64> {
    let (program, format) = split_once(line.strip_prefix(b"v ")?.trim_ascii(), b' ')?;
    (is_hex(program) && is_hex(format)).then(|| leading_hex(format).0)
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut lines = head.lines();
    let is_found = lines.any(|it| version_in(it).is_some())
        && lines
            .find(|it| !it.is_empty())
            .is_some_and(|it| matches!(it, [b'X' | b'x' | b'I', b' ', ..]));
    Verdict::from_signature(is_found, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut parser, mut has_end) = (Parser::default(), false);
    loop {
        let events = parser.heap.events;
        let length = parser.heap.apply_all(input.unread());
        input.advance_lines(length, parser.heap.events - events);
        let Some(line) = input.next_line()? else { break };
        has_end |= line.bytes.starts_with(b"# strings:");
        if line.is_terminated {
            parser.read_line(&line, out)?;
        }
    }
    if parser.version.is_none() {
        return Err(Error::malformed("found no version line of heaptrack, such as `v 10400 3`"));
    } else if !has_end {
        out.notes.warn(
            WarningKind::Cut,
            input.current_line(),
            "the recording is cut short, so memory that was freed later counts as leaked",
        );
    }
    out.notes.records_read = parser.heap.events;
    for (site, &node) in parser.heap.sites.iter().zip(&parser.nodes_of_sites) {
        let at_peak = if site.peak == parser.heap.peak { site.at_peak } else { site.live };
        let allocated = site.allocated.checked_mul(site.size).ok_or(Limit::Sum)?;
        out.add_each(
            node,
            &[at_peak * site.size, site.live * site.size, allocated, site.allocated],
        )?;
    }
    Ok(())
}
