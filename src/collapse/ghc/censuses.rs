//! The censuses of a heap profile. Each lists the live bytes of some bands, which go by their labels.

use crate::diagnostics::{Limit, Notes, Result, WarningKind};
use crate::engine::Builder;
use crate::model::{Interner, Metric, NodeId, Quantity};

pub(super) const METRICS: [Metric; 2] = [
    Metric::new("peak", "bytes").of(Quantity::Live),
    Metric::new("mean", "bytes").of(Quantity::Live),
];

/// The bytes of the main metric, if that is one of these.
#[derive(Default)]
pub(super) struct Bytes {
    pub in_cut_stacks: u128,
    pub all: u128,
}

#[derive(Default)]
pub(super) struct Censuses {
    labels: Interner,
    last_label: u32,
    /// If a census is open: the line where it began, if there are lines.
    open: Option<Option<u64>>,
    current: Vec<(u32, u64)>,
    current_total: u64,
    peak: Vec<(u32, u64)>,
    peak_total: u64,
    sums: Vec<u128>,
    /// Without the empty ones, which mark the start and the end of the run.
    count: u64,
}

impl Censuses {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn has_any(&self) -> bool {
        self.count > 0
    }

    pub fn begin(&mut self, line: Option<u64>, notes: &mut Notes) {
        self.drop_unfinished(notes);
        self.open = Some(line);
    }

    #[inline]
    pub fn add(&mut self, label: &[u8], bytes: u64, notes: &mut Notes) -> Result<()> {
        let known = self.labels.find_after(self.last_label, label);
        self.last_label = known.map_or_else(|| self.labels.push(label), Ok)?;
        self.current_total = self.current_total.checked_add(bytes).ok_or(Limit::Sum)?;
        self.current.push((self.last_label, bytes));
        notes.records_read += 1;
        Ok(())
    }

    pub fn end(&mut self) {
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
    pub fn drop_unfinished(&mut self, notes: &mut Notes) {
        if let Some(line) = self.open.take() {
            notes.skip(WarningKind::Cut, line, "skipped a census that never ends");
            self.current.clear();
            self.current_total = 0;
        }
    }

    /// `peak` and the next are the numbers of `METRICS`. `node` gives a band's stack, and whether GHC cut it.
    pub fn fold(
        self,
        peak: usize,
        out: &mut Builder<'_>,
        mut node: impl FnMut(&[u8], &mut Builder<'_>) -> Result<(NodeId, bool)>,
    ) -> Result<Bytes> {
        let (mut peaks, count, mean) = (vec![0; self.sums.len()], self.count.max(1), peak + 1);
        self.peak.iter().for_each(|&(label, bytes)| peaks[label as usize] += bytes);
        out.set_scale(mean, count, "");
        let mut main = Bytes::default();
        for ((label, &sum), at_peak) in self.labels.ids().zip(&self.sums).zip(peaks) {
            let (node, is_cut) = node(self.labels.get(label), out)?;
            out.add(node, peak, at_peak)?;
            out.add_exact(node, mean, sum as i128)?;
            let bytes = match out.is_main(peak) {
                true => at_peak.into(),
                false => (sum + u128::from(count / 2)) / u128::from(count),
            };
            main.all += bytes;
            main.in_cut_stacks += if is_cut { bytes } else { 0 };
        }
        Ok(main)
    }
}
