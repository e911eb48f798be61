//! The result of reading: stacks, and notes on them.

use std::ops::Range;

use super::columns::{Column, Weights};
use super::context::{Context, length_ns};
use super::job::Job;
use super::metric::Metric;
use super::occurrences::Occurrences;
use super::recording::Recording;
use super::tree::NodeId;
use crate::diagnostics::{Error, Notes, Result, Unit};

/// What was read from one input, or from several.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The stacks and their weights.
    pub stacks: Occurrences,
    /// Warnings and counts.
    pub notes: Notes,
    pub(crate) request: Request,
    pub(crate) context: Context,
    pub(crate) recording: Option<Recording>,
    /// How many threads its reader was allowed, and so its writer is.
    pub(crate) nthreads: usize,
    /// The patterns that were to select stacks, and matched no frame.
    pub(crate) unmatched: Vec<String>,
    /// A parser adds to these only if they are there.
    pub(crate) jobs: Option<Vec<Job>>,
}

/// Which metrics a parser is to keep. It pays for no others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// The main one, for a format that has no options of its own.
    pub metric: Option<String>,
    pub other_metrics: Vec<String>,
    pub all_metrics: bool,
    pub calls: bool,
    pub order: bool,
}

impl Request {
    pub fn wants_extra(&self, name: &str) -> bool {
        self.all_metrics || self.other_metrics.iter().any(|wanted| wanted == name)
    }
}

impl Profile {
    /// Adds the stacks and notes of another profile. Their units must agree.
    pub fn merge(&mut self, other: Profile) -> Result<()> {
        self.stacks.absorb(other.stacks)?;
        self.notes.merge(other.notes);
        match (&mut self.recording, other.recording) {
            (Some(ours), Some(theirs)) => ours.merge(&theirs),
            (ours, theirs) => *ours = ours.take().or(theirs),
        }
        Ok(())
    }

    /// An empty profile, for another thread to read part of the same input into.
    pub(crate) fn fork(&self) -> Self {
        let (request, context) = (self.request.clone(), self.context.clone());
        Self {
            stacks: self.stacks.emptied(),
            notes: self.notes.fork(),
            request,
            context,
            ..Self::default()
        }
    }

    /// Takes over what a fork has read.
    pub(crate) fn join(&mut self, fork: Profile) -> Result<()> {
        self.notes.interleave(fork.notes);
        self.context.join(&fork.context)?;
        self.stacks.merge(&fork.stacks)
    }

    /// Makes one of the [other metrics](Occurrences::other_metrics) the main one, in place of the
    /// one that was. Filters should come after this.
    pub fn switch_metric(&mut self, name: &str) -> Result<()> {
        let Occurrences { tree, columns, unit, rank, .. } = &mut self.stacks;
        let Some(at) = columns.iter().position(|column| column.name == name) else {
            return Err(Error::metric(name, columns.iter().map(|column| &column.name), None));
        };
        let column = columns.remove(at);
        tree.ids().try_for_each(|node| tree.set(node, 0))?;
        tree.ids().try_for_each(|node| tree.set(node, column.weights.get(node)))?;
        (*unit, *rank, self.notes.metrics) = (column.unit, column.rank, vec![column.name]);
        self.notes.forget_amounts(tree.total());
        Ok(())
    }

    /// For a format's `parse`: settles on the metric that
    /// [`guess::Options`](crate::collapse::guess::Options) asked for, or else on the first one
    /// offered. It sets the unit, and returns the metric's name. The error lists those on offer.
    pub fn choose_metric(&mut self, offered: &[Metric]) -> Result<&'static str> {
        let asked = self.request.metric.clone();
        self.choose_named_metric(asked.as_deref(), offered)
    }

    /// As `choose_metric`, for a folder whose own options name the metric.
    pub(crate) fn choose_named_metric(
        &mut self,
        asked: Option<&str>,
        offered: &[Metric],
    ) -> Result<&'static str> {
        let chosen = offered.iter().find(|metric| asked.is_none_or(|name| name == metric.name));
        let names = offered.iter().map(|metric| metric.name);
        let chosen = chosen.ok_or_else(|| Error::metric(asked.unwrap_or_default(), names, None))?;
        self.set_metric(chosen.name, Unit::named(chosen.unit))?;
        Ok(chosen.name)
    }

    pub(crate) fn set_metric(&mut self, name: &str, unit: Unit) -> Result<()> {
        self.notes.metrics = vec![name.to_owned()];
        self.stacks.set_unit(unit)
    }

    /// Offers the metric at `rank` among the input's, once the main one is set. If it is wanted
    /// as a further one, returns its place in the columns.
    pub(crate) fn offer_extra(&mut self, rank: usize, name: &str, unit: Unit) -> Option<usize> {
        let columns = &mut self.stacks.columns;
        if self.notes.metrics.iter().any(|main| main == name) {
            self.stacks.rank = rank;
            return None;
        }
        let is_new = columns.iter().all(|column| column.name != name);
        (is_new && self.request.wants_extra(name)).then(|| {
            columns.push(Column { name: name.to_owned(), unit, rank, weights: Weights::default() });
            columns.len() - 1
        })
    }

    /// Offers several. Returns the names of those that are wanted, in the order of their columns.
    pub(crate) fn offer_extras(&mut self, offered: &[Metric]) -> Vec<&'static str> {
        let wanted = |(rank, metric): (usize, &Metric)| {
            self.offer_extra(rank, metric.name, Unit::named(metric.unit)).map(|_| metric.name)
        };
        offered.iter().enumerate().filter_map(wanted).collect()
    }

    /// The main metric and the further ones that are wanted, each with its column for
    /// [`Occurrences::add_to`].
    pub(crate) fn wanted_metrics(
        &mut self,
        main: &'static str,
        offered: &[Metric],
    ) -> Vec<(&'static str, Option<usize>)> {
        let extras = self.offer_extras(offered).into_iter().zip((0..).map(Some));
        std::iter::once((main, None)).chain(extras).collect()
    }

    /// Adds a stretch of time to a stack, as far as it lies in the time range. `first_ns` is the
    /// time of the input's first event.
    pub(crate) fn add_span(
        &mut self,
        node: NodeId,
        span_ns: Range<i64>,
        first_ns: i64,
    ) -> Result<()> {
        let whole = length_ns(&span_ns);
        let kept =
            self.context.time_range.map_or(whole, |it| length_ns(&it.clip(span_ns, first_ns)));
        self.context.has_times = true;
        self.notes.book_read(whole);
        self.notes.book_filtered(whole - kept);
        self.stacks.add_nonzero(node, kept)
    }

    /// Starts counting calls, if that was asked for.
    pub(crate) fn offer_calls(&mut self) {
        self.stacks.calls = self.request.calls.then(Weights::default);
    }
}

impl From<Occurrences> for Profile {
    fn from(stacks: Occurrences) -> Self {
        let mut notes = Notes::default();
        notes.book_read(stacks.total());
        Self { stacks, notes, ..Self::default() }
    }
}
