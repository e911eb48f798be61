//! GHC's heap profile: a `.hp` file, from `+RTS -hc` or any other breakdown.
//!
//! ```
//! use collapse_any::collapse::{Collapse, ghc_heap};
//!
//! let text = "JOB \"app\"\nBEGIN_SAMPLE 0.1\n(271)go/main\t640\nEND_SAMPLE 0.1\n";
//! let mut folded = Vec::new();
//! ghc_heap::Folder::default().collapse(text.as_bytes(), &mut folded)?;
//! assert_eq!(folded, b"main;go 640\n");
//! # Ok::<(), std::io::Error>(())
//! ```

use super::censuses::{self, Bytes, Censuses};
use crate::diagnostics::{Error, Limit, Notes, Result, WarningKind};
use crate::engine::{Builder, Stacks, Verdict, skip_row};
use crate::input::{Head, Input, Line};
use crate::model::{FrameKind, NodeId, Parts, check_depth};
use crate::scan::bytes::{contains, is_digits, split_once, words};
use crate::scan::number::{self, BadNumber};

declare_format! {
    name: "ghc-heap",
    description: "GHC heap profile (.hp)",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -hc -L200",
metrics: &censuses::METRICS,
}

declare_options! {
    /// `peak` (the largest census; the default) or `mean`.
    metric,
}

/// Stands for the callers that `-L` cut off.
const CUT: &[u8] = b"[cut]";

/// Splits `leaf/caller/...`, where an operator such as `//` may be a name.
fn frames(stack: &[u8]) -> Vec<&[u8]> {
    let (mut frames, mut start) = (Vec::new(), 0);
    let is_word =
        |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_'()\\".contains(&byte);
    for at in memchr::memchr_iter(b'/', stack) {
        if let ([.., before], [after, ..]) = (&stack[start..at], &stack[at + 1..])
            && (is_word(*before)
                || is_word(*after)
                || !matches!([*before, *after], [b'/', _] | [_, b'/'] | [b'<', b'>']))
        {
            frames.push(&stack[start..at]);
            start = at + 1;
        }
    }
    frames.push(&stack[start..]);
    frames
}

#[inline]
fn read_band(line: &Line<'_>, censuses: &mut Censuses, notes: &mut Notes) -> Result<()> {
    let text = line.bytes.trim_ascii();
    let at = text.iter().rposition(|byte| matches!(byte, b'\t' | b' ')).unwrap_or(0);
    let (label, cell) = (text[..at].trim_ascii_end(), text[at..].trim_ascii_start());
    match number::unsigned(cell) {
        Ok(bytes) if !label.is_empty() => censuses.add(label, bytes, notes)?,
        Ok(_) => line.skip(notes, "expected a label and a number of bytes"),
        Err(BadNumber::TooLarge) => return Err(Limit::Sum.into()),
        Err(BadNumber::Junk) => skip_row(cell, line.number, notes),
    }
    Ok(())
}

/// Returns the node of a band, and whether its stack was cut. A set of retainers is no stack.
fn node(label: &[u8], has_retainers: bool, stacks: &mut Stacks) -> Result<(NodeId, bool)> {
    let numbered = label.strip_prefix(b"(").and_then(|rest| split_once(rest, b')'));
    let stack =
        numbered.filter(|(number, stack)| is_digits(number) && !stack.is_empty()).map(|it| it.1);
    let is_cut = stack.is_some_and(|it| it.ends_with(b"..."));
    let Some(stack) = stack.filter(|_| !has_retainers) else {
        return Ok((stacks.child_named(NodeId::ROOT, stack.unwrap_or(label))?, is_cut));
    };
    let (frames, mut node) = (frames(stack), NodeId::ROOT);
    check_depth(frames.len())?;
    if is_cut {
        let cut = stacks.intern_with(CUT, || Parts::of_kind(FrameKind::Placeholder))?;
        node = stacks.child(node, cut)?;
    }
    Ok((frames.into_iter().try_rfold(node, |node, name| stacks.child_named(node, name))?, is_cut))
}

fn sniff(head: &Head<'_>) -> Verdict {
    let has_heading = |text: &[u8]| contains(text, "JOB \"") && contains(text, "\nBEGIN_SAMPLE ");
    Verdict::from_signature(has_heading(head.text()), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut censuses, mut has_begun, mut has_retainers) = (Censuses::default(), false, false);
    while let Some(line) = input.next_line()? {
        let text = line.bytes.trim_ascii();
        if text.starts_with(b"BEGIN_SAMPLE") {
            censuses.begin(Some(line.number), &mut out.notes);
            has_begun = true;
        } else if text.starts_with(b"END_SAMPLE") {
            censuses.end();
        } else if text.starts_with(b"JOB \"") {
            has_retainers = words(text).any(|word| word == b"-hr" || word == b"-hr\"");
            if has_begun {
                return Err(Error::second_profile(INFO.name, line.number));
            }
        } else if text.is_empty() || text.starts_with(b"MARK ") {
        } else if censuses.is_open() {
            read_band(&line, &mut censuses, &mut out.notes)?;
        } else if has_begun && (text.contains(&b'\t') || !line.is_terminated) {
            line.skip(&mut out.notes, "it is in no census");
        } else {
            out.notes.pass_over(line.bytes, line.number);
        }
    }
    if !has_begun {
        return Err(Error::malformed("found no BEGIN_SAMPLE line; run the program with +RTS -hc"));
    }
    censuses.drop_unfinished(&mut out.notes);
    let Bytes { in_cut_stacks, all } =
        censuses.fold(0, out, |label, out| node(label, has_retainers, &mut out.stacks))?;
    if in_cut_stacks > 0 {
        let message = format_args!(
            "{in_cut_stacks} of {all} bytes are in stacks that GHC cut short; run again with a larger -L, such as +RTS -L500"
        );
        out.notes.warn(WarningKind::Structure, None, message);
    }
    Ok(())
}
