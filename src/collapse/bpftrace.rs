//! Stack maps as bpftrace prints them.
//!
//! ```text
//! bpftrace -e 'profile:hz:99 { @[kstack, ustack, comm] = count(); }' > out.txt
//! ```
//!
//! ```
//! use collapse_any::collapse::{Collapse, bpftrace};
//!
//! let map = "@[\n    vfs_read+157\n, \n    read+18\n    main+52\n, cat]: 7\n";
//! let mut folded = Vec::new();
//! bpftrace::Folder::default().collapse(map.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"cat;main+52;read+18;vfs_read+157 7\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use crate::diagnostics::{Error, Notes, Result, Unit, WarningKind};
use crate::engine::{Builder, Verdict};
use crate::input::{Head, Input, Line};
use crate::model::{Column, Interner, Metric, NameId, NodeId, Parts, check_depth};
use crate::names::symbol;
use crate::scan::bytes::{is_digits, is_hex, rsplit_once, split_once};
use crate::scan::number::{self, BadNumber};

declare_format! {
    name: "bpftrace",
    description: "bpftrace stack maps",
    command: "bpftrace -e 'profile:hz:99 { @[kstack, ustack, comm] = count(); }'",
    metrics: &[Metric::new("MAP", "unknown")],
    parts: [Module: "print stacks with `ustack(perf)`"],
}

declare_options! {
    /// A map's name without its `@`; the bare `@` is `unnamed`. The default is the first with stacks.
    metric,
}

/// Splits `@name[rest`.
fn opening(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = line.strip_prefix(b"@")?;
    let length =
        text.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    Some((
        if length == 0 { b"unnamed" } else { &text[..length] },
        text[length..].strip_prefix(b"[")?,
    ))
}

/// Splits `key]: value`.
fn closing(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let at = memchr::memmem::rfind(text, b"]:")?;
    matches!(text[at + 2..], [] | [b' ', ..]).then(|| (&text[..at], text[at + 2..].trim_ascii()))
}

/// Reads `function+12`, or the `ADDRESS function+12 (module)` of `ustack(perf)`.
fn parts_of(frame: &[u8]) -> Parts<'_> {
    let (function, module) =
        match (split_once(frame, b' '), symbol::opening_bracket(frame, b'(', b')')) {
            (Some((address, _)), Some(at))
                if is_hex(address) && at > address.len() + 1 && frame[at - 1] == b' ' =>
            {
                (&frame[address.len() + 1..at - 1], &frame[at + 1..frame.len() - 1])
            }
            _ => (frame, &b""[..]),
        };
    let without_offset = rsplit_once(function, b'+').filter(|(_, offset)| is_digits(offset));
    Parts { function: without_offset.map_or(function, |it| it.0), module, ..Parts::default() }
}

/// A piece of a record key, spelled as the same piece of a tuple would be.
fn record_values(piece: &[u8], is_last: bool) -> Vec<u8> {
    let mut rest = piece.strip_prefix(b"{ ").unwrap_or(piece);
    if is_last {
        rest = rest.strip_suffix(b" }").unwrap_or(rest);
    }
    let mut values = Vec::new();
    while !rest.is_empty() {
        let next = memchr::memmem::find(&rest[1..], b", .").map_or(rest.len(), |at| at + 1);
        let field = rest[..next].strip_prefix(b", ").unwrap_or(&rest[..next]);
        values.extend_from_slice(b", ");
        values.extend_from_slice(
            split_once(field, b'=').map_or(field, |(_, value)| value.trim_ascii()),
        );
        rest = &rest[next..];
    }
    values
}

fn is_between_frames(line: &[u8]) -> bool {
    matches!(line, [b',' | b']', ..] | [b' ', b'}', b']', ..])
}

#[derive(Default)]
struct Map {
    entries: u64,

    has_stacks: bool,
    is_offered: bool,
    /// Of values that are not integers. They matter only in a map of stacks.
    notes: Notes,
}

#[derive(Default)]
struct Parser {
    names: Interner,
    /// Each is the metric of its number.
    maps: Vec<Map>,
    /// The maps that can be folded, in the order in which that became known.
    offered: Vec<u32>,
    /// The map of the entry that is being read, and the line that it started on.
    open: Option<(u32, u64)>,
    /// The open entry's key is `{ .field = value, ... }`.
    is_record: bool,
    labels: Vec<NameId>,
    frames: Vec<NameId>,
}

impl Parser {
    fn read_line(&mut self, line: &Line<'_>, out: &mut Builder<'_>) -> Result<()> {
        let opened = opening(line.bytes);
        if opened.is_some() || line.follows_hole {
            self.drop_entry(&mut out.notes);
        }
        line.warn_if_unterminated(&mut out.notes);
        let key = match opened {
            Some((name, key)) => {
                let id = self.names.intern(name)?;
                if id as usize == self.maps.len() {
                    out.declare_named(Column::new(self.names.text(id), Unit::Unknown));
                    self.maps.push(Map::default());
                }
                self.open = Some((id, line.number));
                self.is_record = false;
                self.labels.clear();
                self.frames.clear();
                key
            }
            None if self.open.is_none() || line.is_blank() => {
                out.notes.pass_over(line.bytes, line.number);
                return Ok(());
            }
            None if is_between_frames(line.bytes) => line.bytes,
            None => {
                let frame = line.bytes.trim_ascii();
                self.frames.push(out.stacks.intern_with(frame, || parts_of(frame))?);
                return check_depth(self.frames.len() + self.labels.len());
            }
        };
        let (mut label, value) =
            closing(key).map_or((key, None), |(key, value)| (key, Some(value)));
        self.is_record |= opened.is_some() && label.starts_with(b"{ .");
        let values;
        if self.is_record {
            values = record_values(label, value.is_some());
            label = &values;
        }
        while let [b',' | b' ', rest @ ..] | [rest @ .., b',' | b' '] = label {
            label = rest;
        }
        if !label.is_empty() {
            self.labels.push(out.stacks.intern(label)?);
            check_depth(self.frames.len() + self.labels.len())?;
        }
        value.map_or(Ok(()), |value| self.close(value, line.number, out))
    }

    fn drop_entry(&mut self, notes: &mut Notes) {
        if let Some((_, line)) = self.open.take() {
            notes.skip(WarningKind::Cut, line, "skipped an entry that never ends");
        }
    }

    fn close(&mut self, value: &[u8], line: u64, out: &mut Builder<'_>) -> Result<()> {
        let Some((id, _)) = self.open.take() else { return Ok(()) };
        let map = &mut self.maps[id as usize];
        map.has_stacks |= !self.frames.is_empty();
        let (sign, digits) = value.strip_prefix(b"-").map_or((1i128, value), |digits| (-1, digits));
        let value = match number::unsigned(digits) {
            Ok(magnitude) => sign * i128::from(magnitude),
            // Refused later, and only if this map is the one folded.
            Err(BadNumber::TooLarge) => sign << 65,
            Err(BadNumber::Junk) => {
                map.notes.skip(
                    WarningKind::BadWeight,
                    line,
                    "skipped an entry whose value is not an integer",
                );
                return Ok(());
            }
        };
        if !self.frames.is_empty() && !std::mem::replace(&mut map.is_offered, true) {
            self.offered.push(id);
        }
        let mut names = self.labels.iter().chain(self.frames.iter().rev());
        let node = names.try_fold(NodeId::ROOT, |node, &name| out.stacks.child(node, name))?;
        map.entries += 1;
        out.add_exact(node, id as usize, value)
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let mut lines = head.lines();
    let is_found = lines.any(|line| opening(line).is_some_and(|(_, key)| closing(key).is_none()))
        && lines.any(|line| is_between_frames(line) && closing(line).is_some());
    Verdict::from_signature(is_found, head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let mut parser = Parser::default();
    while let Some(line) = input.next_line()? {
        parser.read_line(&line, out)?;
    }
    parser.drop_entry(&mut out.notes);
    let Parser { mut maps, offered, .. } = parser;
    if offered.is_empty() {
        return Err(Error::malformed(
            "found no map of stacks with integer values; use count() or sum()",
        ));
    }
    let main = out.choose(offered.into_iter().map(|id| id as usize))?;
    for map in maps.iter_mut().filter(|map| map.has_stacks) {
        out.notes.interleave(std::mem::take(&mut map.notes));
    }
    out.notes.records_read = maps[main].entries;
    Ok(())
}
