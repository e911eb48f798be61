//! Follows a profile's references, to its strings and from its locations to frames.

use std::borrow::Cow;

use ahash::HashMap;

use super::schema::{Function, Location, Tables};
use crate::collapse::shared::interchange::EMPTY_NAME_FILE;
use crate::diagnostics::{Error, Result};
use crate::model::{CachedFrame, FrameCache, FrameKind, Occurrences, Parts, UNKNOWN};

fn missing(what: &str, id: impl std::fmt::Display) -> Error {
    Error::malformed(format_args!("the profile refers to {what} {id}, which is missing"))
}

pub(super) fn string(tables: &Tables, index: i64) -> Result<&[u8]> {
    let found = usize::try_from(index).ok().and_then(|index| tables.strings.get(index));
    found.map(Vec::as_slice).ok_or_else(|| missing("string", index))
}

/// Resolves references, each location once.
pub(super) struct Symbols<'a> {
    tables: &'a Tables,
    locations: HashMap<u64, usize>,
    functions: HashMap<u64, usize>,
    mappings: HashMap<u64, usize>,
}

impl<'a> Symbols<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        Self {
            tables,
            locations: tables.locations.iter().map(|it| it.id).zip(0..).collect(),
            functions: tables.functions.iter().map(|it| it.id).zip(0..).collect(),
            mappings: tables.mappings.iter().map(|it| it.id).zip(0..).collect(),
        }
    }

    fn function(&self, id: u64) -> Result<Option<&'a Function>> {
        match self.functions.get(&id) {
            Some(&at) => Ok(Some(&self.tables.functions[at])),
            None if id == 0 => Ok(None),
            None => Err(missing("function", id)),
        }
    }

    fn name_of(&self, function: &Function) -> Result<Option<&'a [u8]>> {
        Ok(
            match (string(self.tables, function.name)?, string(self.tables, function.system_name)?)
            {
                ([], []) => (string(self.tables, function.filename)? == EMPTY_NAME_FILE.as_bytes())
                    .then_some(b""),
                ([], name) | (name, _) => Some(name),
            },
        )
    }

    fn module_of(&self, location: &Location) -> Result<&'a [u8]> {
        let mapping = self.mappings.get(&location.mapping_id).map(|&at| &self.tables.mappings[at]);
        mapping.map_or(Ok(b""), |mapping| string(self.tables, mapping.filename))
    }

    fn name_of_unnamed(&self, location: &Location) -> Result<Vec<u8>> {
        Ok(match self.module_of(location)?.rsplit(|&byte| byte == b'/').next() {
            None | Some([]) => UNKNOWN.into(),
            Some(base) => [b"[", base, b"]"].concat(),
        })
    }

    pub fn frame(
        &self,
        id: u64,
        cache: &mut FrameCache,
        stacks: &mut Occurrences,
    ) -> Result<CachedFrame> {
        cache.get_or_add(&id.to_le_bytes(), stacks, |names| {
            let at = self.locations.get(&id).ok_or_else(|| missing("location", id))?;
            let location = &self.tables.locations[*at];
            let lines = location.lines.iter().rev().map(|line| (line.function_id, line.line));
            for (index, (id, line)) in
                lines.chain(location.lines.is_empty().then_some((0, 0))).enumerate()
            {
                let function = self.function(id)?;
                let name = match function.map(|it| self.name_of(it)).transpose()?.flatten() {
                    Some(name) => Cow::from(name),
                    None => self.name_of_unnamed(location)?.into(),
                };
                names.push_with(&name, || {
                    let file = function.and_then(|it| string(self.tables, it.filename).ok());
                    Parts {
                        module: self.module_of(location).unwrap_or_default(),
                        file: file
                            .filter(|&it| it != EMPTY_NAME_FILE.as_bytes())
                            .unwrap_or_default(),
                        line: line.try_into().unwrap_or(0),
                        ..Parts::of_kind(if index > 0 {
                            FrameKind::Inlined
                        } else {
                            FrameKind::Code
                        })
                    }
                })?;
            }
            Ok(())
        })
    }
}
