//! The lines that name objects, files and functions.

use ahash::HashMap;

use crate::diagnostics::Result;
use crate::engine::Call;
use crate::input::Line;
use crate::model::{Interner, Parts, UNKNOWN};
use crate::scan::bytes::{is_digits, rsplit_once, split_once};
use crate::scan::number;

const OBJECT: usize = 0;
const FILE: usize = 1;
const NAME: usize = 2;

/// The numbers of a function's object, file and name.
type Key = [Option<u32>; 3];

#[derive(Default)]
pub(super) struct Functions {
    pub current: Option<usize>,
    texts: Interner,
    /// The file gives a text a number at its first use, and then writes only that.
    abbreviations: [HashMap<u64, u32>; 3],
    caller: Key,
    callee: Key,
    /// The file of the code at hand, which may have been inlined.
    inlined_file: Option<u32>,
    keys: Vec<Key>,
    numbers: HashMap<Key, usize>,
}

/// `f'2` is `f` inside itself.
fn without_level(name: &[u8]) -> Option<&[u8]> {
    rsplit_once(name, b'\'').filter(|it| is_digits(it.1)).map(|it| it.0)
}

impl Functions {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    fn text(&mut self, kind: usize, value: &[u8], line: &Line<'_>) -> Result<Option<u32>> {
        let value = value.trim_ascii();
        let numbered = value.strip_prefix(b"(").and_then(|it| split_once(it, b')'));
        let id = match numbered.and_then(|(id, text)| Some((number::unsigned(id).ok()?, text))) {
            Some((id, [])) => *self.abbreviations[kind]
                .get(&id)
                .ok_or_else(|| line.expected("a name, since this number has none yet"))?,
            Some((id, text)) => {
                let text = self.texts.intern(text.trim_ascii())?;
                self.abbreviations[kind].insert(id, text);
                text
            }
            None => self.texts.intern(value)?,
        };
        Ok(Some(id))
    }

    fn number(&mut self, key: Key) -> usize {
        *self.numbers.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() - 1
        })
    }

    /// Returns whether `key=value` is a line of this kind.
    pub fn read(&mut self, key: &[u8], value: &[u8], line: &Line<'_>) -> Result<bool> {
        match key {
            b"ob" => self.caller[OBJECT] = self.text(OBJECT, value, line)?,
            b"fl" => (self.caller[FILE], self.inlined_file) = (self.text(FILE, value, line)?, None),
            b"fi" | b"fe" => self.inlined_file = self.text(FILE, value, line)?,
            b"fn" => {
                (self.caller[NAME], self.inlined_file) = (self.text(NAME, value, line)?, None);
                self.current = Some(self.number(self.caller));
            }
            b"cob" => self.callee[OBJECT] = self.text(OBJECT, value, line)?,
            b"cfi" | b"cfl" => self.callee[FILE] = self.text(FILE, value, line)?,
            b"cfn" => self.callee[NAME] = self.text(NAME, value, line)?,
            b"jfi" => _ = self.text(FILE, value, line)?,
            b"jfn" | b"frfn" => _ = self.text(NAME, value, line)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The call that the last lines named. Its object and file hold for it alone.
    pub fn call(&mut self) -> Option<Call> {
        let object = self.callee[OBJECT].take().or(self.caller[OBJECT]);
        let file = self.callee[FILE].take().or(self.inlined_file).or(self.caller[FILE]);
        Some([self.current?, self.number([object, file, Some(self.callee[NAME]?)])])
    }

    pub fn frames(&self) -> impl Iterator<Item = (&[u8], Parts<'_>)> + Clone {
        self.keys.iter().map(|key| {
            let [module, file, name] = key.map(|it| {
                it.map(|it| self.texts.get(it)).filter(|&it| it != b"???").unwrap_or_default()
            });
            let name = without_level(name).unwrap_or(name);
            (
                if name.is_empty() { UNKNOWN.as_bytes() } else { name },
                Parts { module, ..Parts::defined_in(file, 0) },
            )
        })
    }
}
