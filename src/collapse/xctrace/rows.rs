//! Reads the rows of an export. A value is written once with an `id`, and later as a `ref`.

use std::borrow::Cow;
use std::io::Read;

use quick_xml::errors::IllFormedError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::diagnostics::quote::{self, Excerpt};
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind, limits};
use crate::engine::{Builder, Stacks, skip_weight};
use crate::input::Input;
use crate::model::{Interner, NameId, NodeId, Parts, UNKNOWN, check_depth};
use crate::names::symbol;
use crate::scan::bytes::{count_lines, lines};
use crate::scan::number::{self, Parsed};
use crate::scan::xml;

pub(super) const COMMAND: &str = "xcrun xctrace export --input app.trace \
                                  --xpath '/trace-toc/run/data/table[@schema=\"time-profile\"]'";

/// A row that has a stack.
pub(super) struct Sample<'a> {
    pub stack: NodeId,
    pub weight: Option<u64>,
    pub time_ns: Option<u64>,
    pub thread: &'a [u8],
}

pub(super) type Visit<'a> = dyn FnMut(Sample<'_>, &mut Builder<'_>) -> Result<()> + 'a;

#[derive(Clone, Copy)]
enum Value {
    Frame(NameId),
    /// The root, if it has no frames.
    Stack(NodeId),
    Number(Parsed),
    /// In `Rows::texts`.
    Text(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    Row,
    Frame,
    Backtrace,
    Weight,
    Time,
    Thread,
    Binary,
    Path,
    Other,
}

/// The frame that is being read. Its module and source are elements inside it.
#[derive(Default)]
struct OpenFrame {
    name: Vec<u8>,
    module: Option<u32>,
    file: Option<u32>,
    line: u32,
}

struct Open {
    element: Element,
    id: Option<u32>,
    /// Known before the end tag: from a `ref`, a frame's attributes, or an inner backtrace.
    value: Option<Value>,
    /// Where this element's frames start in `Rows::frames`.
    first_frame: usize,
}

#[derive(Default)]
struct Rows {
    ids: Interner,
    values: Vec<Option<Value>>,
    open: Vec<Open>,
    frames: Vec<NameId>,
    frame: OpenFrame,
    texts: Interner,
    /// The content of the last element that has any of use.
    text: String,
    /// Times are not kept for each row unless they are needed.
    keeps_times: bool,
    row_time_ns: Option<u64>,
    row_thread: Option<u32>,
    row_weight: Option<Parsed>,
    counts_cycles: bool,
}

fn ill_formed(cause: impl ToString) -> Error {
    Error::malformed(format_args!("not well-formed XML: {}", quote::list([cause.to_string()])))
}

/// `id`, `ref`, `name`, `addr`, `fmt` and `line`.
fn attributes<'a>(tag: &'a BytesStart<'_>) -> Result<[Option<Cow<'a, str>>; 6]> {
    let mut found = [const { None }; 6];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(ill_formed)?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(ill_formed)?;
        if let Some(at) = ["id", "ref", "name", "addr", "fmt", "line"]
            .iter()
            .position(|&key| key == attribute.key.0)
        {
            found[at] = Some(value).filter(|value| !value.is_empty());
        }
    }
    Ok(found)
}

impl Rows {
    fn start(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        let element = match tag.name().0 {
            "row" => Element::Row,
            "frame" => Element::Frame,
            "backtrace" | "tagged-backtrace" => Element::Backtrace,
            "weight" | "cycle-weight" => Element::Weight,
            "sample-time" if self.keeps_times => Element::Time,
            "thread" => Element::Thread,
            "binary" => Element::Binary,
            "path" => Element::Path,
            "trace-toc" => {
                let cause = format!("this is the table of contents; export with `{COMMAND}`");
                return Err(Error::malformed(cause).into_no_profile());
            }
            "text-addresses"
                if self.open.last().is_some_and(|it| it.element == Element::Backtrace) =>
            {
                let cause = "the backtraces have no symbols; export with Xcode 14.3 or later";
                return Err(Error::malformed(cause));
            }
            _ => Element::Other,
        };
        let [id, reference, name, address, shown, line] = attributes(tag)?;
        let mut open = Open { element, id: None, value: None, first_frame: self.frames.len() };
        match (element, reference) {
            (Element::Other, _) if tag.name().0 == "source" => {
                self.frame.line = number::line_number(line.unwrap_or_default().as_bytes());
            }
            (Element::Other, _) => {}
            (Element::Row, _) => {
                (self.row_weight, self.row_time_ns, self.row_thread) = (None, None, None)
            }
            (Element::Frame | Element::Backtrace | Element::Weight, Some(reference)) => {
                open.value = Some(self.resolve(&reference, element)?)
            }
            // The stacks and weights are right without these, so a bad reference only loses a part.
            (_, Some(reference)) => open.value = self.resolve(&reference, element).ok(),
            (Element::Thread | Element::Binary, None) => {
                let text = name.or(shown).unwrap_or_default();
                open.value = Some(Value::Text(self.texts.intern(text.as_bytes())?));
            }
            (Element::Time | Element::Path, None) => self.text.clear(),
            (Element::Frame, None) => {
                let mut name = name.or(address).unwrap_or(UNKNOWN.into());
                if name.contains(['\t', '\r', '\n']) {
                    name = name.replace(['\t', '\r', '\n'], " ").into();
                }
                let mut buffer = std::mem::take(&mut self.frame.name);
                symbol::repair_rust(name.as_bytes())[..].clone_into(&mut buffer);
                self.frame = OpenFrame { name: buffer, ..OpenFrame::default() };
            }
            (Element::Weight, None) => {
                self.text.clear();
                self.counts_cycles |= tag.name().0 == "cycle-weight";
            }
            (Element::Backtrace, None) => {}
        }
        if let Some(id) = id.filter(|_| !matches!(element, Element::Other | Element::Row)) {
            open.id = Some(self.ids.intern(id.as_bytes())?);
            self.values.resize(self.ids.len(), None);
        }
        self.open.push(open);
        check_depth(self.open.len().max(self.frames.len()))
    }

    fn resolve(&self, reference: &str, element: Element) -> Result<Value> {
        match (element, self.ids.find(reference.as_bytes()).and_then(|id| self.values[id as usize]))
        {
            (Element::Frame, Some(value @ Value::Frame(_)))
            | (Element::Backtrace, Some(value @ Value::Stack(_)))
            | (Element::Weight | Element::Time, Some(value @ Value::Number(_)))
            | (Element::Thread | Element::Binary | Element::Path, Some(value @ Value::Text(_))) => {
                Ok(value)
            }
            _ => Err(Error::malformed(format!(
                "ref {} was never defined",
                Excerpt(reference.as_bytes())
            ))),
        }
    }

    /// Returns the stack of a row that ends here and has one.
    fn end(&mut self, stacks: &mut Stacks) -> Result<Option<NodeId>> {
        let Some(open) = self.open.pop() else { return Ok(None) };
        let mut frames = self.frames.drain(open.first_frame..);
        let value = match (open.element, open.value) {
            (Element::Row, Some(Value::Stack(stack))) => {
                return Ok(Some(stack).filter(|&stack| stack != NodeId::ROOT));
            }
            (_, Some(value)) => value,
            (Element::Weight | Element::Time, None) => {
                Value::Number(number::unsigned(self.text.trim().as_bytes()))
            }
            (Element::Path, None) => Value::Text(self.texts.intern(self.text.trim().as_bytes())?),
            (Element::Frame, None) => {
                let OpenFrame { name, module, file, line } = &self.frame;
                let [module, file] =
                    [module, file].map(|id| id.map_or(&b""[..], |id| self.texts.get(id)));
                Value::Frame(stacks.intern_with(name, || Parts {
                    module,
                    file,
                    line: *line,
                    ..Parts::default()
                })?)
            }
            (Element::Backtrace, None) => {
                Value::Stack(frames.try_rfold(NodeId::ROOT, |node, name| stacks.child(node, name))?)
            }
            _ => return Ok(None),
        };
        drop(frames);
        if let Some(id) = open.id {
            self.values[id as usize] = Some(value);
        }
        match (self.open.last_mut(), value) {
            (Some(Open { element: Element::Backtrace, .. }), Value::Frame(name)) => {
                self.frames.push(name)
            }
            (
                Some(Open { element: Element::Row | Element::Backtrace, value: parent, .. }),
                Value::Stack(_),
            ) => {
                parent.get_or_insert(value);
            }
            (Some(Open { element: Element::Row, .. }), Value::Number(number)) => match open.element
            {
                Element::Time => self.row_time_ns = number.ok(),
                _ => self.row_weight = Some(number),
            },
            (_, Value::Text(text)) => match open.element {
                Element::Thread => self.row_thread = Some(text),
                Element::Binary => self.frame.module = Some(text),
                _ => self.frame.file = Some(text),
            },
            _ => {}
        }
        Ok(None)
    }

    /// Returns the stack of a row that the event ends.
    fn event(&mut self, event: &Event<'_>, stacks: &mut Stacks) -> Result<Option<NodeId>> {
        match event {
            Event::Start(tag) => self.start(tag)?,
            Event::Empty(tag) => return self.start(tag).and_then(|()| self.end(stacks)),
            Event::End(_) => return self.end(stacks),
            Event::Text(text)
                if self.open.last().is_some_and(|it| {
                    matches!(it.element, Element::Weight | Element::Time | Element::Path)
                }) =>
            {
                self.text.push_str(text);
            }
            _ => {}
        }
        Ok(None)
    }
}

/// What stands outside the document may be another profile. `line` is where the event ends.
fn pass_over(event: &Event<'_>, line: u64, notes: &mut Notes) {
    match event {
        Event::Start(tag) => notes.pass_over(format!("<{}>", tag.name().0).as_bytes(), line),
        Event::Text(text) => {
            let first = line.saturating_sub(count_lines(text.as_bytes()));
            lines(text.as_bytes())
                .zip(first..)
                .for_each(|(text, line)| notes.pass_over(text, line));
        }
        _ => {}
    }
}

/// Returns whether the weights are cycles.
pub(super) fn read(
    input: &mut Input<'_>,
    out: &mut Builder<'_>,
    visit: &mut Visit<'_>,
) -> Result<bool> {
    input.skip_chatter(xml::is_markup, &mut out.notes)?;
    if input.next_visible()?.is_none() {
        return Err(Error::malformed("found no XML"));
    }
    let mut reader = Reader::from_reader(input.take(0));
    let (mut rows, mut buffer) =
        (Rows { keeps_times: out.wants_times(), ..Rows::default() }, Vec::new());
    let is_cut = loop {
        // quick-xml would buffer an event of any size.
        reader.get_mut().set_limit(limits::LINE_BYTES as u64);
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        if reader.get_ref().limit() == 0 {
            return Err(Limit::Line.into());
        }
        let input = reader.get_mut().get_mut();
        let row = match event {
            Ok(Event::Eof) => break !rows.open.is_empty(),
            Ok(event) => {
                if rows.open.is_empty() {
                    pass_over(&event, input.line_ahead(), &mut out.notes);
                }
                rows.event(&event, &mut out.stacks)
            }
            Err(quick_xml::Error::Io(error)) => {
                Err(std::io::Error::new(error.kind(), error).into())
            }
            Err(
                quick_xml::Error::Syntax(_)
                | quick_xml::Error::IllFormed(IllFormedError::UnclosedReference),
            ) if input.look_ahead(1)?.is_empty() => {
                break true;
            }
            Err(error) => Err(ill_formed(error)),
        };
        let Some(stack) = row.map_err(|error| error.at_line(input.line_ahead()))? else { continue };
        match rows.row_weight.transpose() {
            Ok(Some(0)) => {}
            Ok(weight) => {
                out.notes.records_read += 1;
                let thread = rows.row_thread.map_or(&b""[..], |id| rows.texts.get(id));
                visit(Sample { stack, weight, time_ns: rows.row_time_ns, thread }, out)?;
            }
            Err(bad) => skip_weight(bad, rows.text.as_bytes(), input.line_ahead(), &mut out.notes)?,
        }
    };
    if is_cut {
        out.notes.skip(
            WarningKind::Cut,
            input.line_ahead(),
            "the XML ends too early; kept its whole rows",
        );
    }
    Ok(rows.counts_cycles)
}
