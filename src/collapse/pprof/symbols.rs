//! Follows a profile's references, to its strings and from its locations to frames.

use std::collections::hash_map::Entry;

use ahash::HashMap;

use super::pruning::Pruning;
use super::schema::{Function, Location, Tables, missing};
use crate::diagnostics::{Result, limits};
use crate::engine::Stacks;
use crate::engine::samples::{CachedFrame, FrameCache};
use crate::model::{EMPTY_NAME_FILE, FrameKind, NodeId, Parts, StackEnd, UNKNOWN};

/// Resolves references, each location once.
pub(super) struct Symbols<'a> {
    tables: &'a Tables,
    locations: HashMap<u64, usize>,
    functions: HashMap<u64, usize>,
    mappings: HashMap<u64, usize>,
    pruning: Option<Pruning>,
    cache: FrameCache,
    resolved: HashMap<u64, Resolved>,
    /// Where a location with many inlined frames leads from a node.
    long_steps: HashMap<(NodeId, u64), StackEnd>,
    /// Whether the leaf of the last stack has a name.
    pub has_named_leaf: bool,
}

/// Past this many inlined frames, a look-up is quicker than walking them.
const MOST_FRAMES_WALKED: usize = 16;

#[derive(Clone, Copy)]
struct Resolved {
    frames: CachedFrame,
    lines: usize,
    /// How many of its frames, outermost first, come before one that `drop_frames` names.
    kept_lines: usize,
    is_named: bool,
}

impl<'a> Symbols<'a> {
    pub fn new(tables: &'a Tables, pruning: Option<Pruning>) -> Self {
        Self {
            tables,
            pruning,
            cache: FrameCache::default(),
            resolved: HashMap::default(),
            long_steps: HashMap::default(),
            has_named_leaf: true,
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
        Ok(match (self.tables.string(function.name)?, self.tables.string(function.system_name)?) {
            ([], []) => (self.tables.string(function.filename)? == EMPTY_NAME_FILE.as_bytes())
                .then_some(b""),
            ([], name) | (name, _) => Some(name),
        })
    }

    fn module_of(&self, location: &Location) -> Result<&'a [u8]> {
        let mapping = self.mappings.get(&location.mapping_id).map(|&at| &self.tables.mappings[at]);
        mapping.map_or(Ok(b""), |mapping| self.tables.string(mapping.filename))
    }

    fn name_of_unnamed(&self, location: &Location) -> Result<Vec<u8>> {
        Ok(match self.module_of(location)?.rsplit(|&byte| byte == b'/').next() {
            None | Some([]) => UNKNOWN.into(),
            Some(base) => [b"[", base, b"]"].concat(),
        })
    }

    fn resolve(&mut self, id: u64, stacks: &mut Stacks) -> Result<Resolved> {
        if let Some(&known) = self.resolved.get(&id) {
            return Ok(known);
        }
        let location = &self.tables.locations
            [*self.locations.get(&id).ok_or_else(|| missing("location", id))?];
        let lines = location.lines.iter().rev().map(|line| (line.function_id, line.line));
        let mut frames = Vec::new();
        for (function, line) in lines.chain(location.lines.is_empty().then_some((0, 0))) {
            let function = self.function(function)?;
            let file = function.and_then(|it| self.tables.string(it.filename).ok());
            let file = file.filter(|&it| it != EMPTY_NAME_FILE.as_bytes()).unwrap_or_default();
            let parts = Parts {
                module: self.module_of(location).unwrap_or_default(),
                kind: if frames.is_empty() { FrameKind::Code } else { FrameKind::Inlined },
                ..Parts::defined_in(file, line.try_into().unwrap_or(0))
            };
            frames.push((function.map(|it| self.name_of(it)).transpose()?.flatten(), parts));
        }
        let drops = |name: Option<&[u8]>| {
            self.pruning.as_ref().zip(name).is_some_and(|(it, name)| it.drops(name))
        };
        let kept_lines = frames.iter().position(|frame| drops(frame.0)).unwrap_or(frames.len());
        // A location whose outermost frame is dropped stays whole if it is the root of a stack.
        let shown = if kept_lines == 0 { &frames[..] } else { &frames[..kept_lines] };
        let unnamed = if frames.iter().any(|it| it.0.is_none()) {
            self.name_of_unnamed(location)?
        } else {
            Vec::new()
        };
        let cached = self.cache.get_or_add(&id.to_le_bytes(), stacks, |names| {
            shown
                .iter()
                .try_for_each(|&(name, parts)| names.push_with(name.unwrap_or(&unnamed), || parts))
        })?;
        let resolved = Resolved {
            frames: cached,
            lines: frames.len(),
            kept_lines,
            is_named: unnamed.is_empty(),
        };
        self.resolved.insert(id, resolved);
        Ok(resolved)
    }

    /// Follows a sample's locations, which are leaf first, down from `at`.
    pub fn follow(
        &mut self,
        mut at: StackEnd,
        locations: &[u64],
        stacks: &mut Stacks,
    ) -> Result<NodeId> {
        let mut has_kept_any = false;
        self.has_named_leaf = true;
        for &id in locations.iter().rev() {
            let Resolved { frames, lines, kept_lines, is_named } = self.resolve(id, stacks)?;
            if kept_lines == 0 && has_kept_any {
                break;
            }
            self.has_named_leaf = is_named;
            if lines <= MOST_FRAMES_WALKED {
                self.cache.descend(&mut at, frames, stacks)?;
            } else {
                at = match self.long_steps.entry((at.node, id)) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        *new.insert(self.cache.descend(&mut at, frames, stacks).map(|()| at)?)
                    }
                };
                limits::check_growth(
                    stacks.tree().len() as u64,
                    (self.long_steps.len() + self.resolved.len()) as u64,
                )?;
            }
            if (1..lines).contains(&kept_lines) {
                break;
            }
            has_kept_any |= kept_lines > 0;
        }
        if locations.is_empty() { stacks.unknown_below(at.node) } else { Ok(at.node) }
    }
}
