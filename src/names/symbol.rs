//! Rules for tidying the names of native functions.

use std::borrow::Cow;

use crate::scan::bytes::is_hex;

const RUST_HASH_DIGITS: usize = 16;
const RUST_ESCAPES: [(&str, u8); 8] = [
    ("$SP$", b'@'),
    ("$BP$", b'*'),
    ("$RF$", b'&'),
    ("$LT$", b'<'),
    ("$GT$", b'>'),
    ("$LP$", b'('),
    ("$RP$", b')'),
    ("$C$", b','),
];

/// Splits `name+0x1f` before the `+`.
#[inline]
pub(crate) fn split_offset(symbol: &[u8]) -> (&[u8], &[u8]) {
    let (name, offset) = symbol.split_at(memchr::memrchr(b'+', symbol).unwrap_or(symbol.len()));
    if offset.strip_prefix(b"+0x").is_some_and(is_hex) { (name, offset) } else { (symbol, b"") }
}

/// The character that `text` starts with an escape of, and the escape's length.
fn rust_escape(text: &[u8]) -> Option<(u8, usize)> {
    let digit = |byte: u8| char::from(byte).to_digit(16).filter(|_| !byte.is_ascii_uppercase());
    if let [b'$', b'u', high, low, b'$', ..] = *text {
        let code = (digit(high)? * 16 + digit(low)?) as u8;
        return matches!(code, b' '..=b'~').then_some((code, 5));
    }
    let known = RUST_ESCAPES.iter().find(|(escape, _)| text.starts_with(escape.as_bytes()));
    known.map(|&(escape, byte)| (byte, escape.len()))
}

/// Finishes a legacy Rust name that a C++ demangler left half done, and drops its hash.
pub(crate) fn repair_rust(name: &[u8]) -> Cow<'_, [u8]> {
    let path = name
        .split_last_chunk::<RUST_HASH_DIGITS>()
        .and_then(|(start, hash)| start.strip_suffix(b"::h").filter(|_| is_hex(hash)));
    let Some(mut rest) = path else { return name.into() };
    if rest.starts_with(b"_$") {
        rest = &rest[1..];
    }
    if !rest.iter().any(|byte| b".$".contains(byte)) {
        return rest.into();
    }
    let mut repaired = Vec::with_capacity(rest.len());
    while let Some(&first) = rest.first() {
        let length = match (rest, rust_escape(rest)) {
            ([b'.', b'.', ..], _) => {
                repaired.extend_from_slice(b"::");
                2
            }
            ([b'$', ..], None) => break,
            (_, escape) => {
                let (byte, length) = escape.unwrap_or((first, 1));
                repaired.push(byte);
                length
            }
        };
        rest = &rest[length..];
    }
    repaired.extend_from_slice(rest);
    repaired.into()
}

/// Ends a name before its parameter list, without mistaking templates, operators, Go's
/// `(*Type)` or `(anonymous namespace)` for one.
pub(crate) fn cut_parameters(name: &[u8]) -> &[u8] {
    let mut depth = 0isize;
    let mut is_in_operator = false;
    for (at, &byte) in name.iter().enumerate() {
        let before = &name[..at];
        is_in_operator =
            b"<>-=".contains(&byte) && (is_in_operator || before.ends_with(b"operator"));
        match byte {
            _ if is_in_operator => {}
            b'(' if depth == 0
                && !matches!(before, [] | [.., b'.'])
                && !name[at..].starts_with(b"(anonymous namespace)") =>
            {
                return before;
            }
            b'<' | b'{' | b'[' | b'(' => depth += 1,
            b'>' if before.ends_with(b"-") => {}
            b'>' | b'}' | b']' | b')' => depth -= 1,
            _ => {}
        }
    }
    name
}

/// Splits a JIT's `caller->inlined`, but not `operator->` or `fn() -> T`.
pub(crate) fn inlined_pieces(name: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut next_start = Some(0);
    std::iter::from_fn(move || {
        let start = next_start?;
        let arrow = memchr::memchr_iter(b'-', &name[start..]).map(|at| start + at).find(|&at| {
            let (before, after) = name.split_at(at);
            after.starts_with(b"->") && !before.ends_with(b" ") && !before.ends_with(b"operator")
        });
        next_start = arrow.map(|at| at + 2);
        Some(&name[start..arrow.unwrap_or(name.len())])
    })
}

/// Drops the `L` of a JVM class signature, as in `Ljava/io/File;::list`.
pub(crate) fn without_class_marker(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"L").filter(|class| class.contains(&b'/')).unwrap_or(name)
}

/// Where the bracket is that balances the one that `text` ends with.
#[inline]
pub(crate) fn opening_bracket(text: &[u8], open: u8, close: u8) -> Option<usize> {
    let mut depth = 1usize;
    memchr::memrchr2_iter(open, close, text.strip_suffix(&[close])?).find(|&at| {
        depth = if text[at] == open { depth - 1 } else { depth + 1 };
        depth == 0
    })
}
