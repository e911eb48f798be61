//! Reads a profile's JSON, in the current form (`nodes`) and the old one (`head`).

use super::profile::{Node, Parent, V8Profile};
use crate::diagnostics::{Limit, Result, limits};
use crate::engine::Stacks;
use crate::input::json::Json;
use crate::model::{FrameKind, NameId, Parts, UNKNOWN};
use crate::scan::json::Number;

const PROFILE_KEYS: [&str; 6] =
    ["nodes", "head", "startTime", "samples", "timeDeltas", "timestamps"];
const FRAME_KEYS: [&str; 4] = ["functionName", "url", "lineNumber", "columnNumber"];
const NODE_KEYS: [&str; 11] = [
    "id",
    "callFrame",
    "hitCount",
    "parent",
    "children",
    "selfSize",
    "functionName",
    "url",
    "lineNumber",
    "columnNumber",
    "positionTicks",
];

/// A node whose closing brace has not been read.
#[derive(Default)]
struct OpenNode {
    index: usize,
    function: Vec<u8>,
    url: Vec<u8>,
    line: i64,
    column: Option<i64>,
    /// A `callFrame` counts lines and columns from 0, and the old form from 1.
    has_call_frame: bool,
    is_in_children: bool,
}

impl OpenNode {
    fn read_frame_key(&mut self, json: &mut Json<'_, '_>, key: &str) -> Result<()> {
        match key {
            "functionName" => self.function = json.text()?.into_owned(),
            "url" => self.url = json.text()?.into_owned(),
            "columnNumber" => self.column = lenient_integer(json)?,
            _ => self.line = json.optional_integer("a line number")?.unwrap_or(0),
        }
        Ok(())
    }

    fn intern(self, frames: &mut Stacks) -> Result<NameId> {
        let file = self.url.rsplit(|&byte| byte == b'/').next().unwrap_or_default();
        let line = self.line.saturating_add(self.has_call_frame.into());
        let name = match (self.function.is_empty(), self.url.is_empty()) {
            (false, _) => self.function,
            (true, true) => b"(anonymous)".into(),
            (true, false) => format!("(anonymous {}:{line})", String::from_utf8_lossy(file)).into(),
        };
        let kind = match &name[..] {
            b"(garbage collector)" => FrameKind::Collector,
            b"(idle)" => FrameKind::Idle,
            _ => FrameKind::Code,
        };
        let column = self.column.map_or(0, |it| it.saturating_add(self.has_call_frame.into()));
        let [line, column] = [line, column].map(|it| it.try_into().unwrap_or(0));
        // A built-in function has no file, and that tells it from a script's of the same name.
        let start = Some([line, column]);
        let parts = || Parts { file: &self.url, line, start, ..Parts::of_kind(kind) };
        frames.intern_with(&name, parts)
    }
}

/// For a value that folding does not need, so that a bad one refuses nothing.
fn lenient_integer(json: &mut Json<'_, '_>) -> Result<Option<i64>> {
    Ok(Number::parse(json.value()?).and_then(|number| number.scaled(1)))
}

impl V8Profile {
    /// Adds the profile, or the chunk of one, that comes next.
    pub fn read(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        json.for_each_key(&PROFILE_KEYS, |json, key| match key {
            "nodes" => json.for_each_item(|json| self.read_node(json)),
            "head" => self.read_node(json),
            "startTime" => json.value().map(|time| self.start_us = Number::parse(time)),
            "samples" => json.for_each_item(|json| {
                json.scaled("a node's id", 1).map(|id| self.samples.push(id))
            }),
            "timeDeltas" => self.read_deltas(json),
            _ => json
                .for_each_item(|json| json.scaled("a time", 1000).map(|ns| self.times_ns.push(ns))),
        })
    }

    pub fn read_deltas(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        json.for_each_item(|json| {
            let previous = self.times_ns.last().copied().unwrap_or(0);
            self.times_ns
                .push(previous.checked_add(json.scaled("a time", 1000)?).ok_or(Limit::Sum)?);
            Ok(())
        })
    }

    /// Reads the line of each sample of a trace's chunk, whose first sample is `first`.
    pub fn read_lines(&mut self, json: &mut Json<'_, '_>, first: usize) -> Result<()> {
        let Some(lines) = &mut self.lines else { return json.skip_value() };
        let read: Vec<u32> = serde_json::from_slice(json.value()?).unwrap_or_default();
        lines.of_samples.resize(first, 0);
        lines.of_samples.extend(read);
        Ok(())
    }

    fn read_ticks(&mut self, json: &mut Json<'_, '_>, node: usize) -> Result<()> {
        let Some(lines) = &mut self.lines else { return json.skip_value() };
        lines.ticks.insert(node, serde_json::from_slice(json.value()?).unwrap_or_default());
        Ok(())
    }

    fn open_node(&mut self, json: &mut Json<'_, '_>, open: &mut Vec<OpenNode>) -> Result<()> {
        if open.len() > limits::DEPTH {
            return Err(Limit::Depth.into());
        }
        if json.enter(b'{')? {
            let parent = open.last().map_or(Parent::None, |parent| Parent::Index(parent.index));
            open.push(OpenNode { index: self.nodes.len(), ..OpenNode::default() });
            let name = self.frames.intern(UNKNOWN.as_bytes())?;
            self.nodes.push(Node { id: None, name, parent, hits: 0 });
        }
        Ok(())
    }

    /// Reads a node and, in the old form, all that are nested in it.
    pub(super) fn read_node(&mut self, json: &mut Json<'_, '_>) -> Result<()> {
        let mut open = Vec::new();
        self.open_node(json, &mut open)?;
        while let Some(current) = open.last_mut() {
            let index = current.index;
            if current.is_in_children {
                current.is_in_children = json.has_item()?;
                if current.is_in_children && json.peek()? == b'{' {
                    self.open_node(json, &mut open)?;
                } else if current.is_in_children {
                    self.child_links.push((json.scaled("a node's id", 1)?, index));
                }
                continue;
            }
            let node = &mut self.nodes[index];
            match json.next_key(&NODE_KEYS)? {
                Some("id") => node.id = json.optional_integer("a node's id")?,
                Some("parent") => {
                    node.parent =
                        json.optional_integer("a node's id")?.map_or(node.parent, Parent::Id)
                }
                Some("hitCount") => {
                    let hits = json.optional_integer("a count")?.unwrap_or(0);
                    node.hits = hits.try_into().map_err(|_| json.error("a negative hitCount"))?;
                }
                Some("positionTicks") => self.read_ticks(json, index)?,
                Some("children") => current.is_in_children = json.enter(b'[')?,
                Some("selfSize") if self.is_of_heap => node.hits = json.count("a size")?,
                Some("selfSize") => {
                    return Err(json.error("this is a V8 heap profile, and not one of the CPU"));
                }
                Some("callFrame") => {
                    current.has_call_frame = true;
                    json.for_each_key(&FRAME_KEYS, |json, key| current.read_frame_key(json, key))?;
                }
                Some(key) => current.read_frame_key(json, key)?,
                None => node.name = open.pop().unwrap_or_default().intern(&mut self.frames)?,
            }
        }
        Ok(())
    }
}
