//! The rows of a tree. One function adds them, whether a reader gives them singly or a tokeniser
//! has found thousands.

use super::state::Builder;
use crate::diagnostics::{Result, limits};
use crate::engine::rows::{Demand, Row, RowRange, Rows};
use crate::model::{Frame, NameId, NodeId};

impl Builder<'_> {
    /// Adds one row of an indented tree, with a value for each metric that was [offered](Self::offer).
    /// Its parent is the nearest earlier row with less indentation. The values are the row's own,
    /// unless a metric [includes the callees](Self::includes_callees).
    pub fn row<'f>(
        &mut self,
        indent: usize,
        frame: impl Into<Frame<'f>>,
        values: &[u64],
    ) -> Result<()> {
        self.start_record(values)?;
        let name = self.stacks.intern_frame(frame.into())?;
        self.add_row(indent, name, values.iter().copied().enumerate())
    }

    /// As `row`, with the metric of each value. The reader counts the record.
    #[inline]
    pub(crate) fn add_row(
        &mut self,
        indent: usize,
        name: NameId,
        values: impl IntoIterator<Item = (usize, u64)>,
    ) -> Result<()> {
        let mut rows = std::mem::take(&mut self.single_row);
        rows.clear();
        rows.push(0, name.0);
        values
            .into_iter()
            .for_each(|(metric, weight)| rows.put(0, metric, self.demand(metric), weight));
        let all = rows.range(0..1, 0..rows.further.len(), 0..rows.sums.len());
        let depth = self.outline.depth_at(indent);
        self.add_rows(&rows, all, depth)?;
        (self.outline.indents[depth], self.single_row) = (indent, rows);
        Ok(())
    }

    /// Adds rows whose labels are known. The first goes at `depth`, below the rows that are open.
    pub(in crate::engine) fn add_rows(
        &mut self,
        rows: &Rows,
        range: RowRange,
        depth: usize,
    ) -> Result<()> {
        let Self { outline, stacks, totals, row_nodes, .. } = self;
        let counts_repeats = !totals.metrics.is_empty();
        row_nodes.clear();
        outline.add(
            &rows.list[range.rows],
            range.outermost,
            depth,
            &mut stacks.all.tree,
            #[inline(always)]
            |row, node, was_listed| {
                if counts_repeats && was_listed && row.is_listed {
                    totals.see_repeat(node);
                }
                if row.has_further {
                    row_nodes.push(node);
                }
            },
        )?;
        let mut rows_started = 0;
        for value in &rows.further[range.further] {
            rows_started += usize::from(value.starts_row);
            self.add(self.row_nodes[rows_started - 1], value.metric as usize, value.weight)?;
        }
        for &(metric, sum) in &rows.sums[range.sums] {
            let unkept = &mut self.offer.declared[metric].sums.unkept;
            *unkept = unkept.saturating_add(sum);
        }
        Ok(())
    }

    /// Whether `add_rows` is sure to succeed, and to give each row the parent that `add_row` would.
    pub(in crate::engine) fn has_room_for(
        &self,
        rows: &Rows,
        range: &RowRange,
        depth: usize,
    ) -> bool {
        let (list, tree) = (&rows.list[range.rows.clone()], &self.stacks.all.tree);
        let indents = &self.outline.indents;
        let is_even =
            depth == 0 || (depth <= indents.len() && indents.last() == Some(&(indents.len() - 1)));

        let further: u128 =
            rows.further[range.further.clone()].iter().map(|it| u128::from(it.weight)).sum();
        let fits = |column| {
            u128::from(tree.total_in(column)) + if column == 0 { range.total } else { further }
                <= u64::MAX.into()
        };
        is_even
            && depth + Row::MOST_DEPTH <= limits::DEPTH + usize::from(list[0].depth)
            && (0..self.stacks.all.columns.len()).all(fits)
    }

    #[inline]
    fn demand(&self, metric: usize) -> Demand {
        match self.offer.declared[metric].place {
            Some(0) => Demand::Main { keeps_zeros: self.lists_zeros },
            Some(_) => Demand::Further { keeps_zeros: self.totals.metrics.contains(&metric) },
            None if self.wants(metric) => Demand::Sum,
            None => Demand::Nothing,
        }
    }

    pub(in crate::engine) fn demands(&self) -> impl Iterator<Item = Demand> {
        (0..self.offer.declared.len()).map(|metric| self.demand(metric))
    }

    /// The indentation of the last row.
    #[inline]
    pub(crate) fn last_indent(&self) -> Option<usize> {
        self.outline.indents.last().copied()
    }

    /// That of the row which would be the parent of a next one.
    #[inline]
    pub(crate) fn parent_indent(&self, indent: usize) -> Option<usize> {
        self.outline.depth_at(indent).checked_sub(1).map(|parent| self.outline.indents[parent])
    }

    /// The name of the open row at a depth.
    #[inline]
    pub(crate) fn open_name(&self, depth: usize) -> Option<NameId> {
        self.outline.name_at(depth, self.stacks.tree())
    }

    /// The stack of the last row, for weight that is known only later.
    #[inline]
    pub(crate) fn last_row(&mut self) -> Result<NodeId> {
        self.outline.node(&mut self.stacks.all.tree)
    }

    /// Closes all rows. The next ones go below `root`.
    pub(crate) fn restart_rows(&mut self, root: NodeId) {
        self.outline.restart(root);
    }
}
