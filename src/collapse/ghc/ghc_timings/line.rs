//! One line of the output.

use crate::diagnostics::Result;
use crate::scan::bytes::{contains, is_digits, rsplit_once};
use crate::scan::number::{self, BadNumber, Decimal};

#[derive(Clone, Copy)]
pub(super) struct Phase<'a> {
    pub name: &'a [u8],
    /// Empty if it has none. `[expr]` and `[Ghci1]` of a splice are none, and stay in the name.
    pub module: &'a [u8],
    /// The file that it wrote, which some phases name in place of their module.
    pub interface: &'a [u8],
}

pub(super) enum Entry<'a> {
    /// `*** Parser [Main]:`. One whose name takes several lines is passed over: it holds no others.
    Start(Phase<'a>),
    /// `Parser [Main]: alloc=1466808 time=1.161`, with the time and the allocation.
    End(Phase<'a>, [&'a [u8]; 2]),
    Damaged,
    /// What GHC prints between the rows.
    Progress,
    Other,
}

/// GHC makes up a module for each splice: `Ghci1`, or from 9.10 on such as `GhciI2Wg`.
fn is_of_splice(phase: &[u8], module: &[u8]) -> bool {
    module.strip_prefix(b"Ghci").is_some_and(|rest| {
        is_digits(rest) || (rest.starts_with(b"I") && contains(phase, "ByteCode"))
    })
}

impl<'a> Phase<'a> {
    #[inline]
    pub fn of(text: &'a [u8]) -> Self {
        let parts = text.strip_suffix(b"]").and_then(|text| rsplit_once(text, b'['));
        match parts {
            Some((name, interface)) if name == b"WriteIface " => {
                Self { name: name.trim_ascii_end(), module: b"", interface }
            }
            Some((name, module @ [first, ..]))
                if !first.is_ascii_lowercase() && !is_of_splice(name, module) =>
            {
                Self { name: name.trim_ascii_end(), module, interface: b"" }
            }
            _ => Self { name: text, module: b"", interface: b"" },
        }
    }
}

/// Stack puts `package> ` before each line.
#[inline]
pub(super) fn without_package(line: &[u8]) -> &[u8] {
    let name =
        line.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
    line[name..].trim_ascii_start().strip_prefix(b"> ").filter(|_| name > 0).unwrap_or(line)
}

impl<'a> Entry<'a> {
    #[inline]
    pub fn of(line: &'a [u8]) -> Self {
        let line = without_package(line.trim_ascii());
        if let Some(name) = line.strip_prefix(b"*** ") {
            return match name.strip_suffix(b":") {
                Some(name) if !name.starts_with(b"Deleting") => Self::Start(Phase::of(name)),
                _ => Self::Progress,
            };
        }
        let row = || {
            let (rest, time) = rsplit_once(line, b'=')?;
            let (rest, alloc) = rsplit_once(rest.strip_suffix(b" time")?, b'=')?;
            Some(Self::End(Phase::of(rest.strip_suffix(b": alloc")?), [time, alloc]))
        };
        row().unwrap_or_else(|| match line {
            _ if contains(line, "alloc=") => Self::Damaged,
            [b'[', ..] | [.., b',' | b':'] => Self::Progress,
            _ => Self::Other,
        })
    }
}

/// Nanoseconds and bytes, or else the cell that is at fault.
#[inline]
pub(super) fn weights([time, alloc]: [&[u8]; 2]) -> Result<[u64; 2], (BadNumber, &[u8])> {
    let ns = match Decimal::parse(time) {
        Some((ms, [])) => ms.shifted(6),
        _ => Err(BadNumber::Junk),
    };
    Ok([ns.map_err(|bad| (bad, time))?, number::unsigned(alloc).map_err(|bad| (bad, alloc))?])
}
