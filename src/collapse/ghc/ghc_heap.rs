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

use crate::diagnostics::{Error, Limit, Result, WarningKind};
use crate::engine::{Builder, Stacks, Verdict, skip_row};
use crate::input::{Head, Input, Line};
use crate::model::{FrameKind, Interner, Metric, NodeId, Parts, Quantity, check_depth};
use crate::scan::bytes::{contains, is_digits, split_once, words};
use crate::scan::number::{self, BadNumber};

declare_format! {
    name: "ghc-heap",
    description: "GHC heap profile (.hp)",
    command: "ghc -prof -fprof-auto -rtsopts Main.hs && ./Main +RTS -hc -L200",
    metrics: &[Metric::new("peak", "bytes").of(Quantity::Live), Metric::new("mean", "bytes").of(Quantity::Live)],
}

declare_options! {
    /// `peak` (the largest census; the default) or `mean`.
    metric,
}

const PEAK: usize = 0;
const MEAN: usize = 1;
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

/// A census lists the bytes of each band. A band goes by the number of its label.
#[derive(Default)]
struct Censuses {
    labels: Interner,
    last_label: u32,
    /// The line where the open census began.
    open: Option<u64>,
    current: Vec<(u32, u64)>,
    current_total: u64,
    peak: Vec<(u32, u64)>,
    peak_total: u64,
    sums: Vec<u128>,
    /// Without the empty ones, which mark the start and the end of the run.
    count: u64,
    /// Its labels are sets of retainers, and not stacks.
    has_retainers: bool,
}

impl Censuses {
    #[inline]
    fn read_band(&mut self, line: &Line<'_>, text: &[u8], out: &mut Builder<'_>) -> Result<()> {
        let at = text.iter().rposition(|byte| matches!(byte, b'\t' | b' ')).unwrap_or(0);
        let (label, cell) = (text[..at].trim_ascii_end(), text[at..].trim_ascii_start());
        match number::unsigned(cell) {
            Ok(bytes) if !label.is_empty() => {
                let known = self.labels.find_after(self.last_label, label);
                self.last_label = known.map_or_else(|| self.labels.push(label), Ok)?;
                self.current_total = self.current_total.checked_add(bytes).ok_or(Limit::Sum)?;
                self.current.push((self.last_label, bytes));
                out.notes.records_read += 1;
            }
            Ok(_) => line.skip(&mut out.notes, "expected a label and a number of bytes"),
            Err(BadNumber::TooLarge) => return Err(Limit::Sum.into()),
            Err(BadNumber::Junk) => skip_row(cell, line.number, &mut out.notes),
        }
        Ok(())
    }

    fn end(&mut self) {
        self.sums.resize(self.labels.len(), 0);
        self.current
            .iter()
            .for_each(|&(label, bytes)| self.sums[label as usize] += u128::from(bytes));
        self.count += u64::from(!self.current.is_empty());
        if self.current_total > self.peak_total {
            self.peak_total = self.current_total;
            std::mem::swap(&mut self.peak, &mut self.current);
        }
        self.current.clear();
        (self.open, self.current_total) = (None, 0);
    }

    /// Half a census would pass for a smaller heap.
    fn drop_unfinished(&mut self, out: &mut Builder<'_>) {
        if let Some(line) = self.open.take() {
            out.notes.skip(WarningKind::Cut, line, "skipped a census that never ends");
            self.current.clear();
            self.current_total = 0;
        }
    }

    /// Returns the node of a band, and whether its stack was cut.
    fn node(&self, label: &[u8], stacks: &mut Stacks) -> Result<(NodeId, bool)> {
        let numbered = label.strip_prefix(b"(").and_then(|rest| split_once(rest, b')'));
        let stack = numbered
            .filter(|(number, stack)| is_digits(number) && !stack.is_empty())
            .map(|it| it.1);
        let is_cut = stack.is_some_and(|it| it.ends_with(b"..."));
        let Some(stack) = stack.filter(|_| !self.has_retainers) else {
            return Ok((stacks.child_named(NodeId::ROOT, stack.unwrap_or(label))?, is_cut));
        };
        let (frames, mut node) = (frames(stack), NodeId::ROOT);
        check_depth(frames.len())?;
        if is_cut {
            let cut = stacks.intern_with(CUT, || Parts::of_kind(FrameKind::Placeholder))?;
            node = stacks.child(node, cut)?;
        }
        Ok((
            frames.into_iter().try_rfold(node, |node, name| stacks.child_named(node, name))?,
            is_cut,
        ))
    }

    fn fold(self, out: &mut Builder<'_>) -> Result<()> {
        let (mut peaks, count) = (vec![0; self.sums.len()], self.count.max(1));
        self.peak.iter().for_each(|&(label, bytes)| peaks[label as usize] += bytes);
        out.set_scale(MEAN, count, "");
        let (mut cut_bytes, mut all_bytes) = (0, 0);
        for ((label, &sum), peak) in self.labels.ids().zip(&self.sums).zip(peaks) {
            let (node, is_cut) = self.node(self.labels.get(label), &mut out.stacks)?;
            out.add(node, PEAK, peak)?;
            out.add_exact(node, MEAN, sum as i128)?;
            let bytes = if out.is_main(PEAK) {
                peak.into()
            } else {
                (sum + u128::from(count / 2)) / u128::from(count)
            };
            (cut_bytes, all_bytes) =
                (cut_bytes + if is_cut { bytes } else { 0 }, all_bytes + bytes);
        }
        if cut_bytes > 0 {
            let message = format_args!(
                "{cut_bytes} of {all_bytes} bytes are in stacks that GHC cut short; run again with a larger -L, such as +RTS -L500"
            );
            out.notes.warn(WarningKind::Structure, None, message);
        }
        Ok(())
    }
}

fn sniff(head: &Head<'_>) -> Verdict {
    let has_heading = |text: &[u8]| contains(text, "JOB \"") && contains(text, "\nBEGIN_SAMPLE ");
    Verdict::from_signature(has_heading(head.text()), head)
}

fn parse(_: &Options, input: &mut Input<'_>, out: &mut Builder<'_>) -> Result<()> {
    out.offer(INFO.metrics)?;
    let (mut censuses, mut has_begun) = (Censuses::default(), false);
    while let Some(line) = input.next_line()? {
        let text = line.bytes.trim_ascii();
        if text.starts_with(b"BEGIN_SAMPLE") {
            censuses.drop_unfinished(out);
            (censuses.open, has_begun) = (Some(line.number), true);
        } else if text.starts_with(b"END_SAMPLE") {
            censuses.end();
        } else if text.starts_with(b"JOB \"") {
            censuses.drop_unfinished(out);
            censuses.has_retainers = words(text).any(|word| word == b"-hr" || word == b"-hr\"");
            if has_begun {
                return Err(Error::second_profile(INFO.name, line.number));
            }
        } else if text.is_empty() || text.starts_with(b"MARK ") {
        } else if censuses.open.is_some() {
            censuses.read_band(&line, text, out)?;
        } else if has_begun && (text.contains(&b'\t') || !line.is_terminated) {
            line.skip(&mut out.notes, "it is in no census");
        } else {
            out.notes.pass_over(line.bytes, line.number);
        }
    }
    if !has_begun {
        return Err(Error::malformed("found no BEGIN_SAMPLE line; run the program with +RTS -hc"));
    }
    censuses.drop_unfinished(out);
    censuses.fold(out)
}
