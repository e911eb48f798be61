//! The heavy part of the call tree, as rows.
//!
//! ```
//! use collapse_any::{Occurrences, report::tree::Tree};
//!
//! let mut stacks = Occurrences::new();
//! stacks.insert(["main", "parse"], 995)?;
//! stacks.insert(["main", "exit"], 5)?;
//! let tree = Tree::new(&stacks, 1.0);
//! assert_eq!(Vec::from_iter(tree.rows.iter().map(|row| &row.name)), ["main", "parse"]);
//! assert_eq!((tree.left_out_weight, tree.left_out_paths), (5, 1));
//! # Ok::<(), collapse_any::Error>(())
//! ```

use std::cmp::Reverse;
use std::io::{self, BufWriter, Write};

use super::quantity::{counted, idle_left_out, in_column, percent, quantity};
use super::table::{Screen, Table, TableRow};
use crate::diagnostics::Unit;
use crate::model::Occurrences;
use crate::model::view::{FrameKind, Node};

/// The call paths that have some share of a profile, and how much the others have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tree {
    /// What the weights count.
    pub unit: Unit,
    /// The profile's weight.
    pub total: u64,
    /// The weight of waiting threads, which is left out of that.
    pub idle: u64,
    /// Each leaf is at the top, with its callers below it.
    pub is_reversed: bool,
    /// The least share that has a row, in percent.
    pub min_share: f64,
    /// Depth first, and the heaviest of siblings first.
    pub rows: Vec<Row>,
    /// The weight of the stacks that are not shown to their end.
    pub left_out_weight: u64,
    /// The paths that have weight and no row.
    pub left_out_paths: usize,
}

/// One call path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The outermost have 0.
    pub depth: usize,
    /// Its last frame.
    pub name: String,
    /// The weight for which that frame is the leaf. In a reversed tree only the outermost have any.
    pub own: u64,
    /// The weight of the stacks that start with the path.
    pub total: u64,
    /// The weight of its children that have no row.
    pub left_out: u64,
    /// It lies below a [shared](FrameKind::Shared) frame, so its weights are estimates.
    pub is_estimated: bool,
}

impl Tree {
    /// Keeps the paths that have `min_share` percent of the weight or more.
    pub fn new(stacks: &Occurrences, min_share: f64) -> Self {
        let stacks = stacks.by_name();
        let (view, total) = (stacks.view(), stacks.total());
        let is_shown = |node: &Node<'_, '_>| {
            node.total() > 0 && node.total() as f64 * 100.0 / total as f64 >= min_share
        };
        let (mut rows, mut left_out_weight) = (Vec::new(), 0);
        let mut pending = vec![(view.root(), None, false)];
        while let Some((node, depth, is_estimated)) = pending.pop() {
            let (first, below) = (pending.len(), Some(depth.map_or(0, |depth| depth + 1)));
            let is_shared = is_estimated || node.frame().kind == FrameKind::Shared;
            pending.extend(
                node.unsorted_children().filter(is_shown).map(|child| (child, below, is_shared)),
            );
            pending[first..].sort_unstable_by_key(|(it, ..)| (it.total(), Reverse(it.name())));
            let shown: u64 = pending[first..].iter().map(|(it, ..)| it.total()).sum();
            let left_out = node.total() - node.own() - shown;
            left_out_weight += left_out;
            if let Some(depth) = depth {
                let (name, own) = (node.name().into(), node.as_leaf(depth));
                rows.push(Row { depth, name, own, total: node.total(), left_out, is_estimated });
            }
        }
        let nodes = view.nodes().skip(1);
        let left_out_paths = nodes.filter(|node| node.total() > 0).count() - rows.len();
        let (unit, is_reversed) = (stacks.unit().clone(), view.is_reversed());
        Self {
            unit,
            total,
            idle: stacks.idle(),
            is_reversed,
            min_share,
            rows,
            left_out_weight,
            left_out_paths,
        }
    }

    /// Writes it as indented text.
    pub fn write(&self, screen: Screen, writer: impl Write) -> io::Result<()> {
        let share = |weight: u64| percent(weight.into(), self.total.into());
        let mut table = Table::new(&["total", "self", "share"], &[1, 0]);
        for &Row { depth, ref name, own, total, is_estimated, .. } in &self.rows {
            let own =
                if self.is_reversed && depth > 0 { "-".into() } else { in_column(own, &self.unit) };
            let mark = if is_estimated { "~" } else { "" };
            let cells = vec![format!("{mark}{}", in_column(total, &self.unit)), own, share(total)];
            table.push(TableRow { cells, depth, name: name.into(), ..Default::default() });
        }
        let mut out = BufWriter::new(writer);
        let direction =
            if self.is_reversed { "; reversed, with callers below each frame" } else { "" };
        let heading = format!("total: {}{direction}", quantity(self.total, &self.unit));
        screen.say(&heading, None, &mut out)?;
        writeln!(out)?;
        table.write(screen, &mut out)?;
        if self.left_out_paths > 0 {
            let footer = format!(
                "left out: {} below {}% each, with {} ({}); --min-share 0 shows all",
                counted(self.left_out_paths, "call path"),
                self.min_share,
                quantity(self.left_out_weight, &self.unit),
                share(self.left_out_weight),
            );
            writeln!(out)?;
            screen.say(&footer, None, &mut out)?;
        }
        let estimated = "~ is an estimate: the profile has only single calls, and a frame above has several callers";
        screen.say_after_gap(
            self.rows.iter().any(|it| it.is_estimated).then(|| estimated.into()),
            &mut out,
        )?;
        screen.say_after_gap(idle_left_out(self.idle, self.total, &self.unit), &mut out)?;
        out.flush()
    }
}
