//! Function names by address.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::{Arc, Mutex, PoisonError};

use ahash::HashMap;

/// No name that a linker or a compiler writes is longer, and a damaged table may have no NUL.
const LONGEST_NAME: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(crate) struct Symbol {
    pub start: u64,
    /// For a symbol without a size, how far it may reach.
    pub end: u64,
    /// Where its name starts in the table's text.
    pub name: usize,
    pub has_size: bool,
    /// Of several at one address, the highest gives the name.
    pub rank: u32,
}

#[derive(Default)]
pub(crate) struct SymbolTable {
    symbols: Vec<Symbol>,
    /// Each name ends at a NUL or a line break.
    text: Vec<u8>,
    /// The functions that were asked for, by start. Demangling is slow.
    spelled: Mutex<HashMap<u64, EndAndName>>,
}

type EndAndName = (u64, Arc<[u8]>);

/// Turns a symbol into a name.
pub(crate) type Spelling = fn(&[u8]) -> Cow<'_, [u8]>;

fn name_in(text: &[u8], start: usize) -> &[u8] {
    let rest = text.get(start..).unwrap_or_default();
    let rest = &rest[..rest.len().min(LONGEST_NAME)];
    rest[..memchr::memchr2(0, b'\n', rest).unwrap_or(rest.len())].trim_ascii_end()
}

impl SymbolTable {
    pub fn new(mut symbols: Vec<Symbol>, text: Vec<u8>) -> Self {
        symbols.sort_by_key(|symbol| symbol.start);
        Self { symbols, text, spelled: Mutex::default() }
    }

    /// Chooses among aliases as perf does, so that the names are the same.
    fn spell_best(&self, aliases: &[Symbol], spell: Spelling) -> Option<EndAndName> {
        let class = |symbol: &Symbol| (symbol.has_size, symbol.rank);
        let best = aliases.iter().map(class).max()?;
        let candidates = aliases.iter().filter(|symbol| class(symbol) == best);
        let named = candidates.map(|symbol| (symbol.end, spell(name_in(&self.text, symbol.name))));
        let underscores = |name: &[u8]| name.iter().take_while(|&&byte| byte == b'_').count();
        let (end, name) = named.min_by_key(|(_, name)| (underscores(name), Reverse(name.len())))?;
        Some((end, name.into()))
    }

    /// Where the first symbol of this name starts.
    pub fn start_of(&self, name: &[u8]) -> Option<u64> {
        self.symbols.iter().find(|it| name_in(&self.text, it.name) == name).map(|it| it.start)
    }

    pub fn first_address(&self) -> Option<u64> {
        self.symbols.first().map(|symbol| symbol.start)
    }

    /// Whether assembly code has a label here, which is a symbol without a size.
    pub fn has_label_at(&self, address: u64) -> bool {
        let onwards = &self.symbols[self.symbols.partition_point(|it| it.start < address)..];
        let mut aliases = onwards.iter().take_while(|it| it.start == address).peekable();
        aliases.peek().is_some() && aliases.all(|it| !it.has_size)
    }

    pub fn name_at(&self, address: u64, spell: Spelling) -> Option<Arc<[u8]>> {
        let before = &self.symbols[..self.symbols.partition_point(|it| it.start <= address)];
        let start = before.last()?.start;
        let spelled = || self.spelled.lock().unwrap_or_else(PoisonError::into_inner);
        let known = spelled().get(&start).cloned();
        let (end, name) = known.or_else(|| {
            let best = self.spell_best(before.rsplit(|it| it.start != start).next()?, spell)?;
            spelled().insert(start, best.clone());
            Some(best)
        })?;
        (address < end && !name.is_empty()).then_some(name)
    }
}

pub(crate) fn hex(word: &[u8]) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(word.strip_prefix(b"0x").unwrap_or(word)).ok()?, 16).ok()
}
