//! Text that a parser takes for chatter. It may be a second profile, as after `cat a.perf b.csv`,
//! so each paragraph of it is shown to detection.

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

    pub fn judged_by(judge: Judge, own_format: &'static str) -> Self {
        Self { judge: Some((judge, own_format)), ..Self::default() }
    }

    pub fn forget_own_format(&mut self) {
        if self.judge.is_some_and(|(_, own)| !own.is_empty()) {
            self.end_paragraph();
            self.judge.iter_mut().for_each(|(_, own)| *own = "");
        }
    }

    fn is_judging(&self) -> bool {
        self.judge.is_some() && self.found.is_none() && self.spent_bytes <= BUDGET_BYTES
    }

    /// For another part of the same input.
    pub fn fork(&self) -> Self {
        Self { judge: self.judge.filter(|_| self.is_judging()), ..Self::default() }
    }

    #[inline(never)]
    pub fn add(&mut self, text: &[u8], line: u64) {
        // An empty line shows as a gap in the numbers. The empty rest of a line must not count as
        // one: whether a parser hands it over depends on where its block ends.
        if !self.is_judging() || text.trim_ascii().is_empty() {
            return;
        }
        if line > self.last_line + 1 || self.paragraph.len() > PARAGRAPH_BYTES {
            self.end_paragraph();
        }
        self.first_line = if self.paragraph.is_empty() { line } else { self.first_line };
        self.last_line = line;
        self.paragraph.extend_from_slice(&text[..text.len().min(PARAGRAPH_BYTES)]);
        self.paragraph.push(b'\n');
    }

    pub fn shift_lines(&mut self, lines: u64) {
        self.end_paragraph();
        self.found.iter_mut().for_each(|found| found.0 += lines);
    }

    /// The first line of the first other profile, and its format.
    pub fn finish(mut self) -> Option<(u64, &'static str)> {
        self.end_paragraph();
        self.found
    }
}
