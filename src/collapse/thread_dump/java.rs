//! The lines of `jstack` and of `jcmd Thread.print`.

use memchr::memmem;

use super::row::Row;
use crate::model::Parts;
use crate::scan::bytes::{contains, first_word, rsplit_once, split_once};
use crate::scan::number::line_number;

/// A thread's name and state. A deadlock report names its threads in another way, and so adds none.
pub(super) fn header(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, rest) = rsplit_once(line.strip_prefix(b"\"")?, b'"')?;
    if contains(rest, "prio=") && contains(rest, " tid=") {
        // The threads of the virtual machine itself have no line for their state.
        return Some((name, if contains(rest, " runnable") { b"RUNNABLE" } else { b"WAITING" }));
    }
    // As `ThreadMXBean` prints it.
    let (_, rest) = split_once(&rest[memmem::find(rest, b" Id=")? + 1..], b' ')?;
    Some((name, first_word(rest).0)).filter(|it| it.1.first().is_some_and(u8::is_ascii_uppercase))
}

/// A class loader and a module may come first, as in `app//Main` or `java.base@17/java.lang.Thread`.
fn without_module(method: &[u8]) -> &[u8] {
    let mut slashes = memchr::memrchr_iter(b'/', method);
    // The name of a hidden class, such as a lambda's, has a slash and a number.
    slashes
        .find(|&at| !method.get(at + 1).is_some_and(u8::is_ascii_digit))
        .map_or(method, |at| &method[at + 1..])
}

pub(super) fn row(line: &[u8]) -> Row<'_> {
    if let Some((method, place)) = line.strip_prefix(b"at ").and_then(|it| split_once(it, b'(')) {
        let place = split_once(place, b')').map_or(place, |it| it.0);
        let (file, line) = rsplit_once(without_module(place), b':').unwrap_or_default();
        return Row::Frame(
            without_module(method),
            Parts { file, line: line_number(line), ..Parts::default() },
        );
    }
    match line.strip_prefix(b"java.lang.Thread.State: ") {
        Some(state) => Row::State(first_word(state).0),
        None if line.starts_with(b"- ") => Row::Detail,
        None if line.ends_with(b"\":") || line.starts_with(b"JNI global") => Row::End,
        None => Row::Other,
    }
}
