//! pyinstrument's JSON, and its saved sessions.
//!
//! ```
//! use collapse_any::collapse::{Collapse, pyinstrument};
//!
//! let json = r#"{"root_frame": {"function": "main", "time": 0.5, "children": [{"function": "nap", "time": 0.2}]}}"#;
//! let mut folded = Vec::new();
//! pyinstrument::Folder::default().collapse(json.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main 300000000\nmain;nap 200000000\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::function::{name_of, parts_of};
use crate::diagnostics::{Error, Result};
use crate::engine::{Builder, Verdict, signature};
use crate::input::json::Json;
use crate::input::{Head, Input};
use crate::model::{Interner, Metric, NameId, NodeId, Quantity, StackEnd, check_depth};

declare_format! {
    name: "pyinstrument",
    description: "pyinstrument",
    command: "pyinstrument -r json -o app.json app.py",
    metrics: &[Metric::new("time", "nanoseconds").of(Quantity::WallTime)],
    parts: [File, Line],
}

declare_options! {
    /// `time`, which is the only one.
    metric,
}

const SELF: &str = "[self]";
/// The tree's times have six decimals.
const ROUNDING_NS: u64 = 500;

#[derive(Default)]
struct Frame {
    function: String,
    class: String,
    file: String,
    line: u32,
}

impl Frame {
    /// A session has the function, file and line between NULs, and then attributes that each start with a letter.
    fn parse(text: &str) -> Self {
        let mut attributes = text.split('\x01');
        let mut fields = attributes.next().unwrap_or_default().split('\0');
        let [function, file, line] = [(); 3].map(|()| fields.next().unwrap_or_default());
        let class = attributes.find_map(|it| it.strip_prefix('c')).unwrap_or_default();
        Self {
            function: function.into(),
            class: class.into(),
            file: file.into(),
            line: line.parse().unwrap_or(0),
        }
    }

    fn intern(&self, out: &mut Builder<'_>) -> Result<NameId> {
        let dot = if self.class.is_empty() { "" } else { "." };
        let name = format!("{}{dot}{}", self.class, name_of(&self.function, &self.file, self.line));
        out.stacks.intern_with(name.as_bytes(), || parts_of(&self.file, self.line))
    }
}

fn nanoseconds(json: &mut Json<'_, '_>) -> Result<u64> {
    let ns = json.scaled("a time", 1_000_000_000)?;
    ns.try_into().map_err(|_| json.error("a time is negative"))
}

fn read_tree(json: &mut Json<'_, '_>, out: &mut Builder<'_>) -> Result<()> {
    const KEYS: [&str; 6] = ["function", "class_name", "file_path", "line_no", "time", "children"];
    // A frame's name may follow its children. `open` has whether each is among them.
    let (mut rows, mut open) = (Vec::<(usize, Frame, u64)>::new(), Vec::new());
    let mut is_at_frame = true;
    loop {
        if is_at_frame && json.enter(b'{')? {
            check_depth(open.len())?;
            rows.push((open.len(), Frame::default(), 0));
            open.push((rows.len() - 1, false));
        }
        let Some((at, is_in_children)) = open.last_mut() else { break };
        is_at_frame = *is_in_children && json.has_item()?;
        if std::mem::replace(is_in_children, is_at_frame) {
            continue;
        }
        let (_, frame, ns) = &mut rows[*at];
        match json.next_key(&KEYS)? {
            Some("function") => frame.function = json.string()?,
            Some("class_name") => frame.class = json.string()?,
            Some("file_path") => frame.file = json.string()?,
            Some("line_no") => {
                frame.line = json.optional_integer("a line")?.unwrap_or(0).try_into().unwrap_or(0)
            }
            Some("time") => *ns = nanoseconds(json)?,
            Some(_) => *is_in_children = json.enter(b'[')?,
            None => _ = open.pop(),
        }
    }
    out.includes_callees(0);
    out.see_rounding(ROUNDING_NS);
    for (depth, frame, ns) in rows.iter().filter(|it| it.1.function != SELF || it.0 == 0) {
        let name = frame.intern(out)?;
        out.add_row(*depth, name, [(0, *ns)])?;
        out.notes.records_read += 1;
    }
    Ok(())
}

fn read_records(json: &mut Json<'_, '_>, out: &mut Builder<'_>) -> Result<()> {
    let (mut texts, mut frames, mut stack) = (Interner::default(), Vec::new(), Vec::new());
    json.for_each_item(|json| {
        stack.clear();
        if !(json.enter(b'[')? && json.has_item()?) {
            return Err(json.error("expected a stack and its time"));
        }
        // The command's own frames come before the program's, as do those with which it starts that.
        let mut is_starting = false;
        json.for_each_item(|json| {
            let id = texts.intern(&json.text()?)?;
            if id as usize == frames.len() {
                let frame = Frame::parse(&String::from_utf8_lossy(texts.get(id)));
                frames.push((frame.intern(out)?, frame.file.replace('\\', "/")));
            }
            match &frames[id as usize] {
                (_, file) if file.ends_with("/pyinstrument/__main__.py") => {
                    stack.clear();
                    is_starting = true;
                }
                (_, file)
                    if is_starting && (file.starts_with('<') || file.ends_with("/runpy.py")) => {}
                (_, file) if file == "<thread>" => {}
                &(name, _) => {
                    is_starting = false;
                    stack.push(name);
                }
            }
            Ok(())
        })?;
        json.has_item()?;
        let ns = nanoseconds(json)?;
        while json.has_item()? {
            json.skip_value()?;
        }
        stack.pop_if(|it| out.stacks.name(*it) == SELF.as_bytes());
        let node = match stack[..] {
            [] if is_starting => out.stacks.child_named(NodeId::ROOT, b"[pyinstrument]")?,
            _ => out.stacks.descend_all(StackEnd::ROOT, stack.iter().copied())?.node,
        };
        out.notes.records_read += 1;
        out.add(node, 0, ns)
    })
}

fn sniff(head: &Head<'_>) -> Verdict {
    signature::in_json(head, |json| {
        Ok(json.enter(b'{')? && json.next_key(&["root_frame", "frame_records"])?.is_some())
    })
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut json, mut has_frames) = (Json::new(input, &mut out.notes)?, false);
    json.for_each_key(&["root_frame", "frame_records"], |json, key| {
        match (std::mem::replace(&mut has_frames, true), key) {
            (true, _) => Err(json.error("the profile has its frames twice")),
            (_, "root_frame") => read_tree(json, out),
            _ => read_records(json, out),
        }
    })?;
    json.finish(&mut out.notes)?;
    if has_frames { Ok(()) } else { Err(Error::malformed("the profile's `root_frame` is missing")) }
}
