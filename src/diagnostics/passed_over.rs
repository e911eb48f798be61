//! Text that a parser takes for chatter. It may be a second profile, as after `cat a.perf b.csv`,
//! so each paragraph of it is shown to detection.

use super::notes::{Notes, WarningKind};

/// No signature needs more of a paragraph.
const PARAGRAPH_BYTES: usize = 16 << 10;
/// Judging is far slower than parsing, so a huge build log is judged only this far.
const BUDGET_BYTES: usize = 32 << 20;
/// What judging a paragraph costs, however short it is.
const BYTES_PER_PARAGRAPH: usize = 256;

/// Names the format that some text has, unless that is the one given.
pub(crate) type Judge = fn(text: &[u8], own_format: &str) -> Option<&'static str>;

#[derive(Clone, Debug, Default)]
pub(super) struct PassedOver {
    /// With the format that is being read.
    judge: Option<(Judge, &'static str)>,
    paragraph: Vec<u8>,
    first_line: u64,
    last_line: u64,
    spent_bytes: usize,
    /// The first line of the first other profile, and its format.
    found: Option<(u64, &'static str)>,
}

/// It is working state, and no part of what notes say.
impl PartialEq for PassedOver {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for PassedOver {}

impl PassedOver {
    fn end_paragraph(&mut self) {
        if let Some((judge, own)) = self.judge.filter(|_| !self.paragraph.is_empty()) {
            self.spent_bytes += self.paragraph.len() + BYTES_PER_PARAGRAPH;
            self.found =
                self.found.or_else(|| Some((self.first_line, judge(&self.paragraph, own)?)));
        }
        self.paragraph.clear();
    }

    pub fn merge(&mut self, mut other: PassedOver) {
        self.end_paragraph();
        other.end_paragraph();
        self.spent_bytes += other.spent_bytes;
        self.found = self.found.into_iter().chain(other.found).min();
    }
}

impl Notes {
    pub(crate) fn judge_chatter_with(&mut self, judge: Judge, own_format: &'static str) {
        self.passed_over.judge = Some((judge, own_format));
    }

    /// Empty notes for another part of the same input.
    pub(crate) fn fork(&self) -> Self {
        let mut fork = Self::default();
        let PassedOver { judge, spent_bytes, found, .. } = self.passed_over;
        fork.passed_over.judge = judge.filter(|_| found.is_none() && spent_bytes <= BUDGET_BYTES);
        fork
    }

    /// Takes a line, or the start of one, that the parser makes nothing of.
    #[inline(never)]
    pub(crate) fn pass_over(&mut self, text: &[u8], line: u64) {
        let passed = &mut self.passed_over;
        if passed.judge.is_none() || passed.found.is_some() || passed.spent_bytes > BUDGET_BYTES {
            return;
        }
        // An empty line shows as a gap in the numbers. The empty rest of a line must not count as
        // one: whether a parser hands it over depends on where its block ends.
        if text.trim_ascii().is_empty() {
            return;
        }
        if line > passed.last_line + 1 || passed.paragraph.len() > PARAGRAPH_BYTES {
            passed.end_paragraph();
        }
        passed.first_line = if passed.paragraph.is_empty() { line } else { passed.first_line };
        passed.last_line = line;
        passed.paragraph.extend_from_slice(&text[..text.len().min(PARAGRAPH_BYTES)]);
        passed.paragraph.push(b'\n');
    }

    pub(super) fn shift_findings(&mut self, lines: u64) {
        self.passed_over.end_paragraph();
        self.passed_over.found.iter_mut().for_each(|found| found.0 += lines);
    }

    pub(crate) fn warn_of_passed_over(&mut self) {
        self.passed_over.end_paragraph();
        if let Some((line, format)) = std::mem::take(&mut self.passed_over).found {
            let message = format_args!(
                "this seems to start a second profile ({format}), which was not read as one; give each its own file"
            );
            self.warn(WarningKind::MissingWeight, line, message);
        }
    }
}
