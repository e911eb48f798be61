//! Removes from a name what differs between the samples or the runs of one function.

use std::borrow::Cow;

use crate::scan::bytes::{is_digits, is_hex};

/// Without the `+0x1f` or `+12` that it ends in.
pub(crate) fn without_offset(name: &str) -> &str {
    let Some((symbol, offset)) = name.rsplit_once('+') else { return name };
    let is_offset = match offset.strip_prefix("0x") {
        Some(digits) => is_hex(digits.as_bytes()),
        // Words such as `retry n+1` are no symbol.
        None => {
            let is_symbol = !symbol.contains(' ') || symbol.contains(['(', '<', '[']);
            is_symbol && is_digits(offset.as_bytes())
        }
    };
    let ends_well = !symbol.ends_with(['+', ' ']) || symbol.contains("operator+");
    if is_offset && !symbol.is_empty() && ends_well { symbol } else { name }
}

/// Splits the `ADDRESS function+12 (module)` of bpftrace's `ustack(perf)`.
pub(crate) fn split_addressed(name: &str) -> Option<(&str, &str)> {
    let (address, rest) = name.strip_suffix(')')?.split_once(' ')?;
    let is_address = address.len() >= 4 && is_hex(address.as_bytes());
    let rest = rest.strip_suffix(" (deleted)").unwrap_or(rest);
    rest.rsplit_once(" (").filter(|(function, module)| {
        is_address && (module.starts_with(['/', '[']) || without_offset(function) != *function)
    })
}

/// Whether it ends as the name of a source file does, or is one of Python's, such as `<string>`.
pub(crate) fn is_source_file(text: &str) -> bool {
    let is_extension = |it: &str| {
        it.starts_with(char::is_alphabetic) && it.chars().all(|c| c.is_alphanumeric() || c == '+')
    };
    let is_script = text.contains(['/', '\\']) && !text.contains([':', ' ']);
    is_script || text.starts_with('<') || text.rsplit_once('.').is_some_and(|it| is_extension(it.1))
}

/// Without the line of rbspy's `function - file:line`.
pub(crate) fn without_ruby_line(name: &str) -> &str {
    let has_line = |(start, line): &(&str, &str)| {
        is_digits(line.as_bytes())
            && start.rsplit_once(" - ").is_some_and(|it| is_source_file(it.1))
    };
    name.rsplit_once(':').filter(has_line).map_or(name, |it| it.0)
}

/// The text after a counter, an address or a hash, such as `$89`, `+0x7f01` or `.5011`.
fn after_number(text: &str) -> Option<&str> {
    let number = text.strip_prefix(['$', '+', '.', '/'])?;
    let rest = match number.strip_prefix("0x").or_else(|| number.strip_prefix("x0")) {
        Some(digits) => digits.trim_start_matches(|c: char| c.is_ascii_hexdigit()),
        None => number.trim_start_matches(|c: char| c.is_ascii_digit()),
    };
    (rest.len() < number.len() && !rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

/// Where the numbers start that the JVM gave to a class that it made as it ran.
fn start_of_class_numbers(name: &str) -> Option<usize> {
    const ADDRESS_DIGITS: usize = 16;
    let after = |marker: &str| name.find(marker).map(|at| at + marker.len());
    let form = || {
        let kind = &name[after("LambdaForm$")?..];
        Some(name.len() - kind.trim_start_matches(|c: char| c.is_ascii_alphabetic()).len())
    };
    // Any other hidden class is known by its address, which a method follows.
    let hidden = || {
        let at = name.find("0x0000")?.checked_sub(1)?;
        let rest = after_number(name.get(at..)?)?;
        (name.len() - rest.len() == at + 3 + ADDRESS_DIGITS && rest.starts_with(['.', ':']))
            .then_some(at)
    };
    after("$$Lambda").or_else(form).or_else(hidden)
}

/// `W$$Lambda$89+0x00007f8cb40bb778.501187768.run` is `W$$Lambda.run` in every run and version of Java.
pub(crate) fn without_class_numbers(name: &str) -> Cow<'_, str> {
    let may_have_any = memchr::memchr2(b'$', b'x', name.as_bytes()).is_some();
    let Some(start) = may_have_any.then(|| start_of_class_numbers(name)).flatten() else {
        return name.into();
    };
    let rests = std::iter::successors(after_number(&name[start..]), |rest| after_number(rest));
    rests.last().map_or(name.into(), |rest| [&name[..start], rest].concat().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_lose_only_the_numbers_of_one_run() {
        for numbers in [
            "$54.73181251",
            "$887/1827771163",
            "$89+0x00007f8cb40bb778.501187768",
            "$92/0x0000000800c03000",
            "$x00007fd5410e0c68",
            ".0x0000000056040a10",
            "+0x00007f8cb40bb778",
        ] {
            for class in ["p/W$$Lambda", "java.lang.invoke.LambdaForm$DMH"] {
                let name = format!("{class}{numbers}.accept");
                assert_eq!(without_class_numbers(&name), format!("{class}.accept"));
            }
        }
        assert_eq!(
            without_class_numbers("W$$TypeSwitch/0x00007f8cb40bb778.do"),
            "W$$TypeSwitch.do"
        );
        for name in ["W.lambda$main$0", "W$1.run", "LambdaForm$Name.<init>", "0x00007f8cb40bb778"] {
            assert_eq!(without_class_numbers(name), name);
        }
    }

    #[test]
    fn only_symbols_have_offsets() {
        for symbol in ["fib", "libc`read", "f(int, int)", "A::operator+", "A::operator++"] {
            assert_eq!(without_offset(&format!("{symbol}+12")), symbol);
            assert_eq!(without_offset(&format!("{symbol}+0x1f")), symbol);
        }
        for name in ["c++11", "retry n+1", "+1", "a+b", "f+", "f+0x"] {
            assert_eq!(without_offset(name), name);
        }
    }
}
