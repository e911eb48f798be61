//! Splits the rows of a text report's tree.

use crate::scan::bytes::{
    is_digits, leading_spaces, offset_of_column, split_last_word, split_last_words, trim_padding,
    words,
};
use crate::scan::number::{self, BadNumber, Parsed};

/// The places of a row's numbers.
pub(super) const ENTRIES: usize = 1;
pub(super) const OWN_TIME: usize = 2;
pub(super) const OWN_ALLOC: usize = 3;
pub(super) const INHERITED_TIME: usize = 4;
pub(super) const INHERITED_ALLOC: usize = 5;
pub(super) const TICKS: usize = 6;
pub(super) const BYTES: usize = 7;
/// GHC 7 gave the id this many places, and no separator.
const OLD_ID_WIDTH: usize = 6;

/// Where the tree header puts the columns, in characters.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    pub module: usize,
    pub src: Option<usize>,
    id_end: usize,
    pub width: usize,
    pub has_ticks: bool,
}

pub(super) struct CostRow<'a> {
    pub indent: usize,
    pub label: &'a [u8],
    pub module: &'a [u8],
    /// With its padding.
    pub source: &'a [u8],
    pub numbers: [&'a [u8]; 8],
}

/// A percentage with one decimal, as thousandths.
#[inline]
pub(super) fn permille(word: &[u8]) -> Parsed {
    match word {
        [whole @ .., b'.' | b',', tenths @ b'0'..=b'9'] if whole.len() <= 3 => {
            Ok(number::unsigned(whole)? * 10 + u64::from(tenths - b'0'))
        }
        _ => Err(BadNumber::Junk),
    }
}

/// The number at a place of a row.
#[inline(always)]
pub(super) fn value(word: &[u8], place: usize) -> Parsed {
    match place {
        OWN_TIME..=INHERITED_ALLOC => permille(word),
        _ => number::unsigned(word),
    }
}

/// Which of a row's numbers gives a metric, and what to multiply it by.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Measure {
    pub place: usize,
    pub scale: u64,
}

impl Measure {
    #[inline(always)]
    pub fn of(self, word: &[u8]) -> Parsed {
        value(word, self.place)?.checked_mul(self.scale).ok_or(BadNumber::TooLarge)
    }
}

/// By metric.
pub(super) type Measures = [Measure; 8];

#[inline]
pub(super) fn is_module(word: &[u8]) -> bool {
    let name = word.strip_prefix(b":").unwrap_or(word);
    matches!(name, [b'A'..=b'Z' | 0x80..=0xff, ..])
        && !name.iter().fold(false, |found, &byte| found | (byte == b' '))
}

impl Layout {
    pub fn from_header(line: &[u8]) -> Option<Self> {
        let column = |name: &str| memchr::memmem::find(line, name.as_bytes());
        let rest = line.strip_prefix(b"COST CENTRE")?;
        let names: Vec<_> = words(rest).filter(|&word| word != b"SRC").take(10).collect();
        let names = names.join(&b' ');
        let has_ticks = match names.strip_prefix(b"MODULE no. entries %time %alloc %time %alloc")? {
            b"" => false,
            b" ticks bytes" => true,
            _ => return None,
        };
        Some(Self {
            module: column("MODULE")?,
            src: column("SRC"),
            id_end: column("no.")? + "no.".len(),
            width: line.trim_ascii_end().len(),
            has_ticks,
        })
    }

    /// Returns `None` for a line that is not a row.
    #[inline]
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<CostRow<'a>> {
        // Wide numbers push their neighbours, so they are found from the end and not by column.
        let mut numbers: [&[u8]; 8] = Default::default();
        let count = if self.has_ticks { 8 } else { 6 };
        let names = split_last_words(line.trim_ascii_end(), &mut numbers[..count])?;
        // One junk number costs only its own value; more mean that this is no row.
        let percentages = &numbers[OWN_TIME..=INHERITED_ALLOC];
        if percentages.iter().filter(|word| permille(word).is_err()).count() > 1 {
            return None;
        }
        let (label, module, source) = match self.src {
            Some(src) if is_digits(numbers[0]) => self.names_by_column(names, src)?,
            Some(_) => return None,
            None => {
                self.names_without_src(line, names, numbers[0]).map(|it| (it.0, it.1, &b""[..]))?
            }
        };
        let label = trim_padding(label);
        let indent = leading_spaces(label);
        is_module(module).then(|| CostRow {
            indent,
            label: &label[indent..],
            module,
            source,
            numbers,
        })
    }

    #[inline]
    fn names_by_column<'a>(
        &self,
        names: &'a [u8],
        src: usize,
    ) -> Option<(&'a [u8], &'a [u8], &'a [u8])> {
        let (label, rest) = names.split_at(offset_of_column(names, self.module));
        let (module, source) = rest.split_at(offset_of_column(rest, src.checked_sub(self.module)?));
        (label.ends_with(b" ") && module.ends_with(b" "))
            .then(|| (label, trim_padding(module), source))
    }

    fn names_without_src<'a>(
        &self,
        line: &'a [u8],
        names: &'a [u8],
        id: &[u8],
    ) -> Option<(&'a [u8], &'a [u8])> {
        let (label, module) = if is_digits(id) {
            split_last_word(names)?
        } else {
            // The id touches the module. Cut by column, since modules can end in digits too.
            let cut = offset_of_column(line, self.id_end.checked_sub(OLD_ID_WIDTH)?);
            let digits = line.get(cut..names.len() + id.len())?;
            if digits.len() < OLD_ID_WIDTH || !is_digits(digits) {
                return None;
            }
            (names, line.get(names.len()..cut)?)
        };
        (label.len() >= self.module).then_some((label, module))
    }
}
