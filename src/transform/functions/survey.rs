//! Finds which frames of some profiles are one function.

use ahash::{HashMap, HashSet};

use super::naming::Functions;
use super::row::{Place, Row, Stated};
use super::site::{ANONYMOUS, Site};
use super::{places, starts, titles};
use crate::diagnostics::Result;
use crate::model::{FrameTable, Interner, Profile};
use crate::transform::demangle::demangled;

/// The distinct frames of the profiles that are to name their functions alike. It holds no stacks.
///
/// ```
/// use collapse_any::transform::Transform;
/// use collapse_any::{Format, Input, Request, collapse::guess};
///
/// let mut request = Request::default();
/// request.by_function = true;
/// let text = b"main (a.py:9);run (a.py:2) 1\nmain (a.py:9);run (a.py:3) 2\nrun (b.py:2) 4\n";
/// let mut profile = guess::Folder::from(request).read(Input::new(&text[..])?)?;
///
/// let transform = Transform::default();
/// let mut survey = transform.survey();
/// survey.add(&profile)?;
/// transform.apply_by_function(&survey.finish()?[0], &mut profile)?;
/// let stacks = Vec::from_iter(profile.stacks.iter());
/// assert_eq!(stacks, [("main;run (a.py)".into(), 3), ("run (b.py)".into(), 4)]);
/// # Ok::<(), collapse_any::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Survey {
    demangles: bool,
    names: Interner,
    /// Modules and files.
    texts: Interner,
    /// Those of each profile are together, and sorted.
    rows: Vec<Row>,
    functions: Vec<Functions>,
}

impl Survey {
    pub(in crate::transform) fn new(demangles: bool) -> Self {
        Self { demangles, ..Self::default() }
    }

    /// Adds a profile that was read [by function](crate::Request::by_function). Where profiles
    /// differ in a function's file or line, those of the last are shown.
    pub fn add(&mut self, profile: &Profile) -> Result<()> {
        let (mut frames, mut readable) = (&profile.stacks.frames, FrameTable::default());
        if self.demangles {
            frames.names.ids().try_for_each(|it| demangled(frames, it, &mut readable).map(drop))?;
            frames = &readable;
        }
        let (mut rows, mut functions) = (Vec::new(), Functions::default());
        // A compiler's passes have the file or module that they ran for, which is then a frame too.
        let mut subjects = HashSet::default();
        for label in frames.names.ids() {
            let frame = frames.get(label);
            let site = Site::of(&frame);
            let Site { start, is_inlined, .. } = site;
            functions.has_changes |= site.name != frame.name;
            if site.module.is_none() && site.file.is_none() {
                continue;
            }
            let [module, file] = [site.module, site.file.as_deref()]
                .map(|text| text.map(|text| self.texts.intern(text.as_bytes())).transpose());
            let stated = Stated { module: module?, file: file?, start, is_inlined };
            subjects.extend(stated.module.filter(|_| frame.module == Some(frame.name)));
            subjects.extend(stated.file.filter(|_| frame.file == Some(frame.name)));
            let (name, profile) = (self.names.intern(site.name.as_bytes())?, self.functions.len());
            rows.push(Row { name, profile, place: None, start, number: 0, stated });
        }
        for Row { place, stated, .. } in &mut rows {
            let stated = stated.file.map(Place::File).or(stated.module.map(Place::Module));
            *place = stated.filter(|it| !subjects.contains(&it.text()));
        }
        rows.sort_unstable();
        rows.dedup();
        let needs_parts = |rows: &&mut [Row]| rows.len() > 1 || rows[0].stated.is_inlined;
        rows.chunk_by_mut(|a, b| a.name == b.name).filter(needs_parts).for_each(complete);
        self.rows.append(&mut rows);
        self.functions.push(functions);
        Ok(())
    }

    /// The functions of each profile, in the order in which those were added.
    pub fn finish(self) -> Result<Vec<Functions>> {
        let Self { names, texts, mut rows, mut functions, .. } = self;
        let anonymous = names.find(ANONYMOUS.as_bytes());
        if functions.len() > 1 {
            places::align(&mut rows, &texts);
        }
        starts::align(&mut rows, anonymous);
        rows.sort_unstable_by_key(|row| (row.name, row.profile));
        for rows in rows.chunk_by(|a, b| a.name == b.name) {
            if rows.len() == 1 && Some(rows[0].name) != anonymous {
                continue;
            }
            let name = names.text(rows[0].name);
            for (row, title) in rows.iter().zip(titles::of(name, rows, &texts)) {
                let Stated { module, file, start, is_inlined } = row.stated;
                let [module, file] = [module, file].map(|it| it.map(|id| texts.text(id)));
                let (name, file) = (name.into(), file.map(Into::into));
                let site = Site { name, module, file, start, is_inlined };
                functions[row.profile].insert(&site, title)?;
            }
        }
        Ok(functions)
    }
}

/// Gives the sites of one name and profile the parts that they lack, where the others leave no doubt.
fn complete(rows: &mut [Row]) {
    // By file and by module: the one function that is known to be there, or `None` if several are.
    let mut known = HashMap::default();
    let mut note = |key: Place, row: &Row| {
        let function = Some((row.place, row.start));
        let entry = known.entry(key).or_insert(function);
        *entry = entry.filter(|_| *entry == function);
    };
    let mut has_own_code = HashSet::default();
    for row in rows.iter() {
        match row.place {
            Some(file @ Place::File(_)) => {
                (row.start[0] > 0).then(|| note(file, row));
                row.stated.module.inspect(|&module| note(Place::Module(module), row));
            }
            Some(module) if !row.stated.is_inlined => _ = has_own_code.insert(module),
            _ => {}
        }
    }
    for row in rows.iter_mut().filter(|row| row.start[0] == 0) {
        match row.place.map(|place| (place, known.get(&place))) {
            Some((_, Some(&Some(function)))) => (row.place, row.start) = function,
            // An inlined function's module is that of its caller.
            Some((module @ Place::Module(_), _)) if !has_own_code.contains(&module) => {
                row.place = None;
            }
            _ => {}
        }
    }
}
