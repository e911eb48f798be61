//! Renames the frames of one profile.

use std::borrow::Cow;

use super::site::{ANONYMOUS, Site, tidy_file};
use crate::diagnostics::Result;
use crate::model::{Frame, FrameTable, GroupBy, Interner, Occurrences};

/// What to call the functions of one profile, as a [`Survey`](super::Survey) found.
#[derive(Clone, Debug, Default)]
pub struct Functions {
    /// The names, and the keys, of the sites that cannot be named on their own.
    names: Interner,
    keys: Interner,
    /// By key.
    titles: Vec<String>,
    /// Some frame needs another name, though it may be in neither list.
    pub(super) has_changes: bool,
}

/// A frame whose name or file changes.
pub(in crate::transform) struct Renamed<'a> {
    old: Frame<'a>,
    /// With a place, if it needs one.
    title: Cow<'a, str>,
    name: Cow<'a, str>,
    file: Option<Cow<'a, str>>,
}

impl Renamed<'_> {
    /// A line, a file or a module says itself where it is, so its frame gets no place.
    pub fn frame(&self, group_by: GroupBy) -> Frame<'_> {
        let is_grouped = group_by.part().is_some_and(|part| self.old.has(part));
        let name = if is_grouped { &self.name } else { &self.title };
        let is_kept = self.name.contains(self.old.function);
        let function = if is_kept { self.old.function } else { &self.name };
        Frame { name, function, file: self.file.as_deref(), ..self.old }
    }

    pub fn names(&self) -> [&str; 2] {
        [&self.title, &self.name]
    }
}

impl Functions {
    pub(super) fn insert(&mut self, site: &Site<'_>, title: String) -> Result<()> {
        self.has_changes = true;
        self.names.intern(site.name.as_bytes())?;
        if self.keys.intern(&site.key())? as usize == self.titles.len() {
            self.titles.push(title);
        }
        Ok(())
    }

    /// `None` if the frame stays as it is.
    pub(in crate::transform) fn of<'a>(
        &'a self,
        frames: &'a FrameTable,
        label: u32,
    ) -> Option<Renamed<'a>> {
        let (site, old) = (Site::of(&frames.get(label)), frames.get_or_infer(label));
        let key = self.names.find(site.name.as_bytes()).and_then(|_| self.keys.find(&site.key()));
        let title = match key {
            Some(key) => Cow::from(&self.titles[key as usize]),
            None if site.name == ANONYMOUS => old.name.into(),
            None => site.name.clone(),
        };
        let file = old.file.map(tidy_file);
        let is_changed = title != old.name || file.as_deref() != old.file;
        let name = if site.name == ANONYMOUS { title.clone() } else { site.name };
        is_changed.then_some(Renamed { old, title, name, file })
    }

    pub(in crate::transform) fn rename(&self, stacks: &mut Occurrences) -> Result<()> {
        if !self.has_changes {
            return Ok(());
        }
        stacks.relabel(|old, label, new| match self.of(old, label) {
            Some(renamed) => {
                let frame = renamed.frame(GroupBy::Function);
                new.intern_parts(frame.name.as_bytes(), &frame.into())
            }
            None => new.adopt_one(old, label),
        })
    }
}
