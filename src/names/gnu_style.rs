//! Respells a demangled C++ name as GNU's demangler does, which perf uses. Otherwise a recording
//! and the text of `perf script` could not be summed or compared.

const LITERAL_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

/// `(unsigned long)32` becomes `32ul`.
fn with_suffixes(name: String, (cast, suffix): (&str, &str)) -> String {
    let mut pieces = name.split(cast);
    let mut spelled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-');
        match &piece[..piece.len() - rest.len()] {
            "" => spelled.extend([cast, rest]),
            number => spelled.extend([number, suffix, rest]),
        }
    }
    spelled
}

/// `function<T(int)>` becomes `function<T (int)>`.
fn with_spaced_function_types(name: &str) -> String {
    let (mut open, mut spaces) = (Vec::new(), Vec::new());
    for (at, bracket) in name.match_indices(['(', ')']) {
        if bracket == "(" {
            open.push(at);
        } else if let Some(start) = open.pop() {
            let (before, after) = (&name[..start], name[at + 1..].trim_start());
            let follows_type = before.ends_with(|c: char| c.is_alphanumeric() || "_>".contains(c));
            let is_keyword = ["operator", "decltype"].iter().any(|word| before.ends_with(word));
            spaces.extend(
                (follows_type && !is_keyword && after.starts_with(['>', ','])).then_some(start),
            );
        }
    }
    spaces.sort_unstable();
    let starts = std::iter::once(0).chain(spaces.iter().copied());
    let ends = spaces.iter().copied().chain([name.len()]);
    Vec::from_iter(starts.zip(ends).map(|(start, end)| &name[start..end])).join(" ")
}

fn thunk(name: &str) -> Option<String> {
    let (offset, target) = name.strip_prefix("{virtual override thunk({")?.split_once("}, ")?;
    let kind = if offset.starts_with("virtual") { "virtual" } else { "non-virtual" };
    Some(format!("{kind} thunk to {}", target.strip_suffix(")}")?))
}

/// The standard streams have a short name, except in their constructors and destructors.
fn with_stream_name(name: String, symbol: &str) -> String {
    let streams = [("Si", "istream"), ("So", "ostream"), ("Sd", "iostream")];
    let nested = symbol.strip_prefix("_ZNK").or(symbol.strip_prefix("_ZN")).unwrap_or_default();
    let Some((_, short)) = streams.iter().find(|(code, _)| nested.starts_with(code)) else {
        return name;
    };
    let long = format!("std::basic_{short}<char, std::char_traits<char> >");
    match nested.as_bytes().get(2) {
        Some(b'C') => format!("{long}::basic_{short}"),
        Some(b'D') => format!("{long}::~basic_{short}"),
        _ => name.replacen(&long, &format!("std::{short}"), 1),
    }
}

pub(super) fn respell(name: &str, symbol: &str) -> String {
    let name = name.split(" [clone ").next().unwrap_or(name);
    let name = thunk(name).unwrap_or_else(|| name.to_owned());
    let mut name = with_stream_name(name.trim_end_matches(" const").to_owned(), symbol);
    if name.contains('(') {
        name = with_spaced_function_types(&LITERAL_SUFFIXES.into_iter().fold(name, with_suffixes));
    }
    // An empty pack of arguments leaves its comma behind.
    let changes =
        [(", , ", ", "), (", >", ">"), (", )", ")"), ("std::nullptr_t", "decltype(nullptr)")];
    changes.iter().fold(
        name,
        |name, (from, to)| if name.contains(from) { name.replace(from, to) } else { name },
    )
}
