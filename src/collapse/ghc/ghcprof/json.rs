//! Folds the report of `+RTS -pj`.
//!
//! GHC 9.0 does not escape quotes or tabs, so a JSON parser would refuse its output. Strings are
//! ended by what follows them instead. Memory follows the number of nodes, since the keys of a
//! reformatted file may come in any order.

use ahash::HashMap;

use super::metrics::{BYTES, CALL_COUNT, ENTRIES, NS, RunTotals, TICKS, check_total};
use crate::collapse::ghc::cost_centre;
use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Stacks};
use crate::input::Input;
use crate::model::{NameId, NodeId, check_depth};
use crate::scan::bytes::{contains, split_once};
use crate::scan::number;

const CENTRE_KEYS: [&str; 5] = ["id", "label", "module", "src_loc", "is_caf"];
const NODE_KEYS: [&str; 5] = ["id", "entries", "alloc", "ticks", "children"];
const TOP_KEYS: [&str; 4] = ["total_ticks", "tick_interval", "cost_centres", "profile"];

/// Enough for a key, with the white space around it.
const KEY_WINDOW: usize = 256;

pub(super) fn is_start(text: &[u8]) -> bool {
    let Some(object) = text.strip_prefix(b"{") else {
        return false;
    };
    // GHC starts with `program`; a tool that sorts or reverses the keys, with one of the others.
    match key_at(object, &["program", "arguments", "profile"]) {
        Some(("profile", length)) => {
            object[length..].trim_ascii_start().strip_prefix(b"{").is_some_and(is_node)
        }
        Some(("program" | "arguments", _)) => {
            contains(text, "\"arguments\"")
                && (text.len() >= KEY_WINDOW || contains(text, "\"rts_arguments\""))
        }
        _ => false,
    }
}

fn is_node(after_brace: &[u8]) -> bool {
    key_at(after_brace, &NODE_KEYS).is_some_and(|(key, _)| !key.is_empty())
}

/// If `text` starts with a key and its colon, returns the key with their length. A key that is not
/// among `keys`, as a later GHC might add, is returned as empty.
fn key_at(text: &[u8], keys: &[&'static str]) -> Option<(&'static str, usize)> {
    let rest = text.trim_ascii_start().strip_prefix(b"\"")?;
    let (name, rest) =
        rest.split_at(rest.iter().position(|&b| !b.is_ascii_alphanumeric() && b != b'_')?);
    let value = rest.strip_prefix(b"\"")?.trim_ascii_start().strip_prefix(b":")?;
    Some((
        keys.iter().copied().find(|key| key.as_bytes() == name).unwrap_or(""),
        text.len() - value.len(),
    ))
}

fn read_key(input: &mut Input<'_>, keys: &[&'static str]) -> Result<Option<&'static str>> {
    input.next_visible()?;
    let found = key_at(input.look_ahead(KEY_WINDOW)?, keys);
    input.advance(found.map_or(0, |(_, length)| length));
    Ok(found.map(|(key, _)| key))
}

/// Reads a number or a keyword. Returns false if the input ends in it.
fn read_word(input: &mut Input<'_>, word: &mut Vec<u8>) -> Result<bool> {
    input.next_visible()?;
    let length = input.find_record(|text| text.iter().position(|byte| b",}]".contains(byte)))?;
    word.clear();
    word.extend_from_slice(input.unread()[..length.unwrap_or(0)].trim_ascii_end());
    input.advance(word.len());
    Ok(length.is_some())
}

/// The length of a cost centre's string, which ends at a quote that the next key follows.
fn string_length(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'"', text).find(|&at| match text[at + 1..].trim_ascii_start() {
        [b',', rest @ ..] => key_at(rest, &CENTRE_KEYS).is_some(),
        [b'}', rest @ ..] => match rest.trim_ascii_start() {
            [b',', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
            rest => rest.starts_with(b"]"),
        },
        _ => false,
    })
}

fn tick_ns(microseconds: &[u8]) -> Option<u64> {
    number::count(microseconds.trim_ascii()).ok()?.checked_mul(1000)
}

/// Decodes JSON's escapes, and keeps any other backslash.
fn unescape(mut text: &[u8], into: &mut Vec<u8>) {
    let code_unit = |text: &[u8]| {
        let digits = str::from_utf8(text.strip_prefix(b"\\u")?.get(..4)?).ok()?;
        u16::from_str_radix(digits, 16).ok()
    };
    into.clear();
    while let [first, rest @ ..] = text {
        let simple = rest.first().and_then(|next| b"\"\\/bfnrt".iter().position(|b| b == next));
        if let (b'\\', Some(index)) = (first, simple) {
            into.push(b"\"\\/\x08\x0c\n\r\t"[index]);
            text = &rest[1..];
        } else if code_unit(text).is_some() {
            let units = std::iter::from_fn(|| code_unit(text).inspect(|_| text = &text[6..]));
            for c in char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)) {
                into.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
            }
        } else {
            into.push(*first);
            text = rest;
        }
    }
}

#[derive(Default)]
struct Node {
    parent: Option<usize>,
    centre: Option<u64>,
    ticks: u64,
    bytes: u64,
    entries: u64,
}

#[derive(Default)]
struct Report {
    stated: RunTotals,
    ticks: u64,
    centres: HashMap<u64, NameId>,
    /// Parents come first.
    nodes: Vec<Node>,
    word: Vec<u8>,
}

/// Each reader returns false where the input is cut, or is not what GHC writes.
impl Report {
    fn read(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<bool> {
        let (mut has_centres, mut has_tree) = (false, false);
        while !(has_centres && has_tree) {
            if !input.skip_to(b'"')? {
                return Ok(false);
            }
            let is_whole = match read_key(input, &TOP_KEYS)? {
                Some("total_ticks") => {
                    read_word(input, &mut self.word)?;
                    self.stated.ticks = number::count(&self.word).ok();
                    true
                }
                Some("tick_interval") => {
                    read_word(input, &mut self.word)?;
                    self.stated.tick_ns = tick_ns(&self.word);
                    true
                }
                Some("cost_centres") if input.eat(b'[')? => {
                    has_centres = true;
                    self.read_centres(input, &mut out.stacks)?
                }
                // An argument, which GHC does not escape, may hold this key too.
                Some("profile")
                    if input.eat(b'{')?
                        && (has_centres || is_node(input.look_ahead(KEY_WINDOW)?)) =>
                {
                    has_tree = true;
                    self.read_tree(input, out)?
                }
                Some(_) => true,
                None => input.eat(b'"').map(|_| true)?,
            };
            if !is_whole {
                return Ok(false);
            }
        }
        if input.eat(b',')? {
            // With sorted keys, the length of a tick comes after the tree.
            let rest = input.look_ahead(16 * KEY_WINDOW)?;
            let after_key = memchr::memmem::find(rest, b"\"tick_interval\"")
                .and_then(|at| split_once(&rest[at..], b':'));
            let digits =
                after_key.and_then(|(_, value)| value.split(|byte| b",}".contains(byte)).next());
            self.stated.tick_ns = self.stated.tick_ns.or(digits.and_then(tick_ns));
            input.skip_to(b'}')?;
        }
        input.eat(b'}')
    }

    fn read_centres(&mut self, input: &mut Input<'_>, stacks: &mut Stacks) -> Result<bool> {
        let [mut label, mut module, mut source, mut scratch] = [const { Vec::new() }; 4];
        while input.eat(b'{')? {
            let mut id = None;
            label.clear();
            module.clear();
            source.clear();
            while let Some(key) = read_key(input, &CENTRE_KEYS)? {
                if input.eat(b'"')? {
                    let Some(length) = input.find_record(string_length)? else {
                        return Ok(false);
                    };
                    match key {
                        "label" => unescape(&input.unread()[..length], &mut label),
                        "module" => unescape(&input.unread()[..length], &mut module),
                        "src_loc" => unescape(&input.unread()[..length], &mut source),
                        _ => {}
                    }
                    input.advance(length + 1);
                } else if read_word(input, &mut self.word)? && key == "id" {
                    id = number::count(&self.word).ok();
                }
                input.eat(b',')?;
            }
            if !input.eat(b'}')? {
                return Ok(false);
            }
            if let Some(id) = id {
                self.centres.insert(
                    id,
                    cost_centre::intern([&module, &label, &source], &mut scratch, stacks)?,
                );
            }
            input.eat(b',')?;
        }
        input.eat(b']')
    }

    /// Starts after the root's `{`.
    fn read_tree(&mut self, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<bool> {
        let mut open = vec![self.nodes.len()];
        self.nodes.push(Node::default());
        // A node counts once it has been read up to its children.
        let mut whole_nodes = self.nodes.len() - 1;
        while let Some(&current) = open.last() {
            match input.next_visible()? {
                Some(b',' | b']') => input.advance(1),
                Some(b'{') => {
                    input.advance(1);
                    open.push(self.nodes.len());
                    check_depth(open.len())?;
                    self.nodes.push(Node { parent: Some(current), ..Node::default() });
                }
                Some(b'}') => {
                    input.advance(1);
                    open.pop();
                    whole_nodes = self.nodes.len();
                }
                _ => match read_key(input, &NODE_KEYS)? {
                    Some("children") if input.eat(b'[')? => whole_nodes = self.nodes.len(),
                    Some(key) if read_word(input, &mut self.word)? => {
                        self.set_number(current, key, input.line_ahead(), out)?;
                    }
                    _ => break,
                },
            }
        }
        self.nodes.truncate(whole_nodes);
        Ok(open.is_empty())
    }

    fn set_number(
        &mut self,
        node: usize,
        key: &str,
        line: u64,
        out: &mut Builder<'_>,
    ) -> Result<()> {
        let (node, parsed) = (&mut self.nodes[node], number::count(&self.word));
        let (field, metric) = match key {
            "ticks" => (&mut node.ticks, if out.is_main(NS) { NS } else { TICKS }),
            "alloc" => (&mut node.bytes, BYTES),
            "entries" => (&mut node.entries, ENTRIES),
            "id" => {
                node.centre = parsed.ok();
                return Ok(());
            }
            _ => return Ok(()),
        };
        *field = out.value(metric, parsed, &self.word, line)?.unwrap_or(0);
        self.ticks = self.ticks.saturating_add(if key == "ticks" { *field } else { 0 });
        Ok(())
    }
}

pub(super) fn fold(input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    let offered = [NS, TICKS, BYTES, ENTRIES, CALL_COUNT];
    out.choose(offered)?;
    let mut report = Report::default();
    let is_whole = report.read(input, out)?;
    input.next_visible()?;
    let line = input.line_ahead();
    if report.nodes.is_empty() {
        let cause = "the JSON report is cut or damaged before the first node of its tree";
        return Err(Error::malformed(cause).at_line(line));
    }

    let tick_ns = report.stated.tick_ns;
    out.choose_anew(offered.into_iter().filter(|&metric| metric != NS || tick_ns.is_some()))?;
    report.stated.set_unit_sizes(out);
    if !is_whole {
        out.notes.skip(
            WarningKind::Cut,
            line,
            "the JSON is cut or damaged here; kept the nodes before",
        );
        input.skip_rest(&mut out.notes)?;
    } else {
        input.skip_rest_after_json(&mut out.notes)?;
    }

    let mut places = Vec::with_capacity(report.nodes.len());
    for &Node { parent, centre, ticks, bytes, entries } in &report.nodes {
        let name = match centre.and_then(|id| report.centres.get(&id)) {
            Some(&name) => name,
            None => {
                let id = centre.map_or("?".into(), |id| id.to_string());
                let message = format_args!("cost centre {id} is not in the table");
                out.notes.warn(WarningKind::Structure, None, message);
                out.stacks.intern(format!("[unknown {id}]"))?
            }
        };
        let place = out.stacks.child(parent.map_or(NodeId::ROOT, |at| places[at]), name)?;
        places.push(place);
        let ns =
            ticks.checked_mul(tick_ns.filter(|_| out.keeps(NS)).unwrap_or(0)).ok_or(Limit::Sum)?;
        for (metric, weight) in offered.into_iter().zip([ns, ticks, bytes, entries, entries]) {
            out.add(place, metric, weight)?;
        }
    }
    check_total(report.stated.ticks, report.ticks, "ticks", &mut out.notes);
    Ok(())
}
