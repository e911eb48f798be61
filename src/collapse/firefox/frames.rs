//! Names the frames of a thread.

use ahash::HashMap;

use super::libraries::{Library, Symbols};
use super::read::{Process, Tables, Thread};
use crate::diagnostics::{Error, Result};
use crate::engine::Stacks;
use crate::model::{NameId, Parts};

pub(super) struct Frames<'a> {
    pub tables: &'a Tables,
    strings: &'a [String],
    libraries: &'a [Library],
    symbols: &'a mut Symbols,
    names: HashMap<usize, NameId>,
}

/// A frame as the profile has it.
#[derive(Default)]
struct Found<'a> {
    name: &'a str,
    module: &'a str,
    file: &'a str,
    line: u32,
    /// Where it is in a library, if it has no name yet.
    offset: Option<(&'a Library, u64)>,
}

fn address(name: &str) -> Option<u64> {
    u64::from_str_radix(name.strip_prefix("0x")?, 16).ok()
}

fn without_number(text: &str) -> Option<(&str, u32)> {
    text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
}

impl<'a> Frames<'a> {
    pub fn new(thread: &'a Thread, process: &'a Process, symbols: &'a mut Symbols) -> Self {
        let (own, shared) = (&thread.tables, &process.shared);
        let tables = if own.stacks.len("frame") > 0 { own } else { shared };
        let strings = if own.strings.is_empty() { &shared.strings } else { &own.strings };
        Self { tables, strings, libraries: &process.libraries, symbols, names: HashMap::default() }
    }

    fn string(&self, index: Option<usize>) -> Option<&'a str> {
        self.strings.get(index?).map(String::as_str)
    }

    /// Gecko writes an address, `name (in library) + 12`, `name (url:line:column)[3]`, or only a name.
    fn of_gecko(&self, location: &'a str) -> Found<'a> {
        let found = Found { name: location, ..Found::default() };
        if let Some(address) = address(location) {
            let offset = self.libraries.iter().find_map(|it| Some((it, it.offset_of(address)?)));
            return Found { module: offset.map_or("", |it| &it.0.name), offset, ..found };
        }
        let Some((name, (place, _))) =
            location.rsplit_once(" (").and_then(|(name, it)| Some((name, it.rsplit_once(')')?)))
        else {
            return found;
        };
        match (place.strip_prefix("in "), without_number(place)) {
            (Some(module), _) => Found { name, module, ..found },
            (_, Some(last)) => {
                let (file, line) = without_number(last.0).unwrap_or(last);
                Found { name, file, line, ..found }
            }
            _ => found,
        }
    }

    fn find(&self, frame: usize) -> Option<Found<'a>> {
        let Tables { frames, functions, resources, .. } = self.tables;
        if let Some(location) = self.string(frames.index("location", frame)) {
            return Some(self.of_gecko(location));
        }
        let function = frames.index("func", frame)?;
        let name = self.string(functions.index("name", function))?;
        let library = functions
            .index("resource", function)
            .and_then(|it| self.libraries.get(resources.index("lib", it)?));
        Some(Found {
            name,
            module: library.map_or("", |it| &it.name),
            file: self.string(functions.index("fileName", function)).unwrap_or_default(),
            line: functions.index("lineNumber", function).map_or(0, |it| it as u32),
            offset: library.zip(
                address(name).map(|it| frames.index("address", frame).map_or(it, |it| it as u64)),
            ),
        })
    }

    pub fn name(&mut self, frame: usize, stacks: &mut Stacks) -> Result<NameId> {
        if let Some(&name) = self.names.get(&frame) {
            return Ok(name);
        }
        let missing = || Error::malformed(format_args!("frame {frame} or its name is missing"));
        let Found { name, module, file, line, offset } = self.find(frame).ok_or_else(missing)?;
        let symbol = offset.map(|(library, offset)| self.symbols.name(library, offset));
        let parts =
            || Parts { module: module.as_bytes(), ..Parts::defined_in(file.as_bytes(), line) };
        let name = stacks.intern_with(symbol.as_deref().unwrap_or(name).as_bytes(), parts)?;
        Ok(*self.names.entry(frame).or_insert(name))
    }
}
