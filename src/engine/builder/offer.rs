//! The metrics of one input, and which of them are kept.
//!
//! A reader declares each metric, and from then on calls it by its number. Once it knows which of
//! them the input really has, the request chooses among those.

use ahash::HashMap;

use crate::diagnostics::{Account, Error, Result};
use crate::engine::request::Request;
use crate::model::{Column, Metric, NodeId, Occurrences};

/// A metric that a reader has declared, with all that is known of its weight outside the tree.
#[derive(Clone, Default)]
pub(super) struct Declared {
    pub column: Column,
    pub advice: Option<&'static str>,
    pub is_auxiliary: bool,
    pub is_infernos: bool,
    /// The reader needs its weights, even if they were not asked for.
    pub is_required: bool,
    /// The input has it, as far as the reader knows.
    pub is_offered: bool,
    /// Its column in the tree, if it is kept.
    pub place: Option<usize>,
    /// The reader needs its sum, even if it is not kept.
    pub is_summed: bool,
    /// How many of the values given make one unit, and what to add to a warning about rounding them.
    pub scale: Option<(u64, &'static str)>,
    pub sums: Sums,
}

#[derive(Clone, Default)]
pub(super) struct Sums {
    /// What was given for it while it was not kept.
    pub unkept: u64,
    /// Sums that may be negative or too large for the tree, or that came before the choice.
    pub exact: HashMap<NodeId, i128>,
    /// Decimals and negative counts, until they are settled.
    pub fractions: HashMap<NodeId, i128>,
    /// What did not reach the stacks. `read` is not used.
    pub omitted: Account,
    pub idle_but_kept: u64,
    pub has_times: bool,
    pub has_untimed_weight: bool,
}

impl Sums {
    /// Takes over what another thread has read, whose node `n` is `places[n]` here. Formats that
    /// are read so have no exact sums.
    pub fn join(&mut self, other: Self, places: &[NodeId]) {
        for (node, parts) in other.fractions {
            let sum = self.fractions.entry(places[node.index()]).or_default();
            *sum = sum.saturating_add(parts);
        }
        self.unkept = self.unkept.saturating_add(other.unkept);
        self.omitted.merge(other.omitted);
        self.idle_but_kept = self.idle_but_kept.saturating_add(other.idle_but_kept);
        self.has_times |= other.has_times;
        self.has_untimed_weight |= other.has_untimed_weight;
    }
}

impl From<Metric> for Declared {
    fn from(metric: Metric) -> Self {
        Self {
            advice: metric.advice,
            is_auxiliary: metric.is_auxiliary,
            is_infernos: metric.is_infernos,
            ..Column::from(metric).into()
        }
    }
}

impl From<Column> for Declared {
    fn from(column: Column) -> Self {
        Self { column, ..Self::default() }
    }
}

#[derive(Clone, Default)]
pub(super) struct Offer {
    pub declared: Vec<Declared>,
    /// If it is not the first that is offered.
    pub default: Option<usize>,
    /// `None` until the choice is made.
    pub main: Option<usize>,
}

impl Declared {
    fn is_wanted_as_further(&self, request: &Request) -> bool {
        self.is_required
            || (request.all_metrics && !self.is_auxiliary)
            || (request.count_calls && !self.column.is_weight())
            || request.other_metrics.contains(&self.column.name)
    }
}

impl Offer {
    /// After the choice, it is offered at once, and may become a further metric.
    pub fn declare(
        &mut self,
        mut metric: Declared,
        request: &Request,
        stacks: &mut Occurrences,
    ) -> usize {
        (metric.is_offered, metric.column.rank) = (self.main.is_some(), self.declared.len());
        if metric.is_offered && metric.is_wanted_as_further(request) {
            metric.place = Some(stacks.columns.len());
            stacks.columns.push(metric.column.clone());
        }
        self.declared.push(metric);
        self.declared.len() - 1
    }

    /// `offered` are in the order of preference. If the choice has been made, they must hold the
    /// main metric, and a further one that they lack is dropped.
    pub fn choose(
        &mut self,
        offered: &[usize],
        request: &Request,
        stacks: &mut Occurrences,
    ) -> Result<usize> {
        let choices =
            Vec::from_iter(offered.iter().copied().filter(|&it| !self.declared[it].is_auxiliary));
        let name = |metric: &usize| self.declared[*metric].column.name.as_str();
        let infernos =
            choices.iter().find(|&&it| request.inferno_defaults && self.declared[it].is_infernos);
        let main = match self.main {
            Some(main) => choices.contains(&main).then_some(main),
            None => request
                .pick_metric(choices.iter().map(name), infernos.or(self.default.as_ref()).map(name))
                .map(|at| choices[at]),
        };
        let Some(main) = main else {
            let asked =
                self.main.as_ref().map(name).or(request.metric.as_deref()).unwrap_or_default();
            let advice =
                self.declared.iter().find(|it| it.column.name == asked).and_then(|it| it.advice);
            return Err(Error::metric(asked, choices.iter().map(name), advice));
        };

        let old_places = Vec::from_iter(self.declared.iter_mut().map(|it| it.place.take()));
        self.declared.iter_mut().for_each(|it| it.is_offered = false);
        // A file may give two metrics one name, and only the first can be asked for.
        let mut names = ahash::HashSet::from_iter([self.declared[main].column.name.clone()]);
        let mut kept = vec![main];
        for (rank, &number) in offered.iter().enumerate() {
            let metric = &mut self.declared[number];
            (metric.is_offered, metric.column.rank) = (true, rank);
            if metric.is_wanted_as_further(request) && names.insert(metric.column.name.clone()) {
                kept.push(number);
            }
        }
        stacks.tree.keep_further(kept[1..].iter().map(|&it| old_places[it].unwrap_or(usize::MAX)));
        stacks.columns = kept.iter().map(|&it| self.declared[it].column.clone()).collect();
        kept.iter().enumerate().for_each(|(place, &it)| self.declared[it].place = Some(place));
        Ok(*self.main.insert(main))
    }

    /// The same choice, with nothing read.
    pub fn fork(&self) -> Self {
        let mut fork = self.clone();
        fork.declared.iter_mut().for_each(|it| it.sums = Sums::default());
        fork
    }
}
