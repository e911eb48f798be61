//! The list of functions that a JIT compiler writes, in lines of `START SIZE NAME`.

use std::collections::BTreeMap;

use super::table::{Symbol, SymbolTable, hex};
use crate::scan::bytes::{first_word, lines};

/// Code that is compiled later takes addresses over, so a function keeps only those that no later
/// line claims.
pub(super) fn read(text: Vec<u8>) -> SymbolTable {
    let function = |line: &[u8]| {
        let (start, rest) = first_word(line);
        let (size, name) = first_word(rest);
        let name = text.element_offset(name.trim_ascii_start().first()?)?;
        let (start, size) = (hex(start)?, hex(size)?);
        Some(Symbol { start, end: start.saturating_add(size), name, has_size: true, rank: 0 })
    };
    let functions = Vec::from_iter(lines(&text).filter_map(function));
    // The start of each claimed range, by its end. Ranges that meet are joined, so that none is
    // passed over twice.
    let (mut claimed, mut symbols) = (BTreeMap::<u64, u64>::new(), Vec::new());
    for function in functions.into_iter().rev().filter(|it| it.start < it.end) {
        let (mut joined, mut free) = (function.start..function.end, function.start);
        while let Some((&end, &start)) = claimed.range(function.start..).next()
            && start <= function.end
        {
            symbols.extend((free < start).then_some(Symbol {
                start: free,
                end: start,
                ..function
            }));
            (joined, free) = (joined.start.min(start)..joined.end.max(end), end);
            claimed.remove(&end);
        }
        symbols.extend((free < function.end).then_some(Symbol { start: free, ..function }));
        claimed.insert(joined.end, joined.start);
    }
    SymbolTable::new(symbols, text)
}
