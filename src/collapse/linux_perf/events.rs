//! Chooses the one event to fold: adding cycles to page faults would mean nothing.
//!
//! It is the clock or cycles, and else the first that is declared. Text need not declare any; then
//! it is the one with the most samples. That shows only at the end, so the first sample's event is
//! folded for the time being, and the samples of its rivals are set aside under a mark. Each thread then makes
//! the same of a sample, whatever the others have seen.

use std::collections::BTreeMap;

use super::event_names::{
    clock_rank, is_better_clock, is_helper, is_named_by, is_timed_tracepoint, key_of, measure_of,
};
use crate::diagnostics::quote::{self, Excerpt};
use crate::diagnostics::{Account, Error, Notes, Result, Unit, WarningKind};
use crate::engine::Builder;
use crate::model::{Interner, Metric, NodeId, Quantity};

pub(super) const METRICS: [Metric; 2] =
    [Metric::new("period", "EVENT"), Metric::new("samples", "samples")];
pub(super) const PERIOD: usize = 0;
pub(super) const SAMPLES: usize = 1;

pub(super) fn warn_of_lost_samples(lost: u64, notes: &mut Notes) {
    if lost > 0 {
        let kept = notes.records_read;
        let message = format_args!(
            "perf lost {lost} samples while it recorded, and kept {kept}; record with a larger -m or a lower -F"
        );
        notes.warn(WarningKind::MissingWeight, None, message);
    }
}

/// How the event is chosen.
#[derive(Clone, Copy)]
pub(crate) enum Rule<'a> {
    Filter(&'a str),
    /// inferno's.
    FirstSample,
    ClockOrFirstDeclared,
}

impl<'a> Rule<'a> {
    pub fn of(filter: Option<&'a str>, out: &Builder<'_>) -> Self {
        match filter {
            Some(filter) => Self::Filter(filter),
            None if out.request().inferno_defaults => Self::FirstSample,
            None => Self::ClockOrFirstDeclared,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub is_kept: bool,
    /// A payload may follow its name. Breakpoints and libpfm's events are named alike, and have none.
    pub may_be_tracepoint: bool,
    /// Its payload gives its period.
    pub is_timed: bool,
    /// For an event that may yet be chosen, although another came first.
    pub rival: Option<Rival>,
}

/// Its place among the events.
#[derive(Clone, Copy)]
pub(crate) struct Rival(u32);

/// What became of a rival's samples. The builder's own account is that of the first event.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub records: u64,
    pub has_periods: bool,
    /// For each metric.
    pub omitted: [Account; 2],
}

impl Tally {
    fn join(&mut self, other: Self) {
        self.records += other.records;
        self.has_periods |= other.has_periods;
        self.omitted.iter_mut().zip(other.omitted).for_each(|(ours, theirs)| ours.merge(theirs));
    }
}

struct Seen {
    event: Event,
    samples: u64,
    tally: Tally,
}

pub(crate) struct Events<'a> {
    rule: Rule<'a>,
    /// The keys of the events that were declared before the first sample, in order.
    declared: Vec<String>,
    /// The key of the event that is folded.
    chosen: Option<String>,
    names: Interner,
    seen: Vec<Seen>,
    /// The last sample's place in `seen`.
    last: u32,
    has_unnamed_samples: bool,
    /// Some samples belong to a rival.
    has_rivals: bool,
    /// The choice followed from a declaration, or from a clock.
    is_choice_founded: bool,
}

impl<'a> Events<'a> {
    pub fn new(rule: Rule<'a>) -> Self {
        let (declared, chosen, names, seen, last) = Default::default();
        let (has_unnamed_samples, has_rivals) = (false, false);
        Self {
            rule,
            declared,
            chosen,
            names,
            seen,
            last,
            has_unnamed_samples,
            has_rivals,
            is_choice_founded: false,
        }
    }

    /// For later samples of the same input; `None` until an event is chosen.
    pub fn fork(&self) -> Option<Self> {
        Some(Self {
            chosen: Some(self.chosen.clone()?),
            is_choice_founded: self.is_choice_founded,
            ..Self::new(self.rule)
        })
    }

    /// Takes an event that the recording lists.
    #[cold]
    pub fn declare(&mut self, full_name: &[u8]) {
        let full_name = String::from_utf8_lossy(full_name);
        let key = key_of(&full_name);
        if self.seen.is_empty() && !self.has_unnamed_samples && !is_helper(key) {
            self.declared.push(key.to_owned());
        }
    }

    fn declares_several(&self) -> bool {
        self.declared.iter().any(|key| *key != self.declared[0])
    }

    /// Counts a sample. One without an event is always kept.
    #[inline]
    pub fn count(&mut self, full_name: &[u8]) -> Result<Event> {
        if full_name.is_empty() {
            self.has_unnamed_samples = true;
            return Ok(Event {
                is_kept: true,
                may_be_tracepoint: false,
                is_timed: false,
                rival: None,
            });
        }
        if self.seen.is_empty() || self.names.get(self.last) != full_name {
            self.last = self.place_of(full_name)?;
        }
        let seen = &mut self.seen[self.last as usize];
        seen.samples += 1;
        Ok(seen.event)
    }

    fn place_of(&mut self, full_name: &[u8]) -> Result<u32> {
        let id = self.names.intern(full_name)?;
        if id as usize == self.seen.len() {
            let event = self.judge(id);
            self.has_rivals |= event.rival.is_some();
            self.seen.push(Seen { event, samples: 0, tally: Tally::default() });
        }
        Ok(id)
    }

    #[cold]
    fn judge(&mut self, id: u32) -> Event {
        let full_name = self.names.text(id);
        let key = key_of(full_name);
        let seeks_clock = matches!(self.rule, Rule::ClockOrFirstDeclared);
        if seeks_clock && self.chosen.is_none() && self.declares_several() {
            let clock = self.declared.iter().filter_map(|key| clock_rank(key)).min();
            self.chosen = Some(clock.map_or(&self.declared[0][..], |(_, key)| key).to_owned());
            self.is_choice_founded = true;
        }
        let is_chosen = match self.rule {
            Rule::Filter(filter) => is_named_by(filter, full_name),
            _ => self.chosen.as_ref().is_none_or(|chosen| chosen == key),
        };
        if is_chosen {
            self.chosen.get_or_insert_with(|| key.to_owned());
            self.is_choice_founded |= clock_rank(key).is_some();
        }
        let can_win = |chosen: &String| is_better_clock(key, chosen) || !self.is_choice_founded;
        let is_rival = seeks_clock && !is_chosen && self.chosen.as_ref().is_some_and(can_win);
        Event {
            is_kept: is_chosen || is_rival,
            may_be_tracepoint: key.contains(':'),
            is_timed: is_timed_tracepoint(key),
            rival: is_rival.then_some(Rival(id)),
        }
    }

    pub fn tally(&mut self, Rival(id): Rival) -> &mut Tally {
        &mut self.seen[id as usize].tally
    }

    /// Where the weight of a rival's sample goes, if `node` is its stack.
    pub fn set_aside(
        &self,
        Rival(id): Rival,
        node: NodeId,
        out: &mut Builder<'_>,
    ) -> Result<NodeId> {
        out.marked(node, self.names.get(id))
    }

    pub fn join(&mut self, other: &Events<'_>) -> Result<()> {
        self.has_unnamed_samples |= other.has_unnamed_samples;
        for (id, theirs) in other.names.ids().zip(&other.seen) {
            let place = self.place_of(other.names.get(id))?;
            let ours = &mut self.seen[place as usize];
            ours.samples += theirs.samples;
            ours.tally.join(theirs.tally);
        }
        Ok(())
    }

    /// The best clock, or else the event with the most samples, and of equals the first by name.
    fn winner(&self) -> Option<String> {
        let counts = self.counts(|_| true);
        let clock = counts.keys().filter_map(|key| clock_rank(key)).min().map(|(_, key)| key);
        let most = || counts.iter().rev().max_by_key(|it| it.1).map(|it| *it.0);
        clock.or_else(most).map(str::to_owned)
    }

    /// Leaves only the samples of the winner. If that is a rival, returns whether they have periods.
    fn choose_among_rivals(&mut self, out: &mut Builder<'_>) -> Result<Option<bool>> {
        let winner = self.winner();
        let best = winner.as_deref();
        let (mut tally, mut marks) = (Tally::default(), Vec::new());
        for (id, seen) in self.names.ids().zip(&mut self.seen) {
            seen.event.is_kept = Some(key_of(self.names.text(id))) == best;
            if seen.event.is_kept {
                tally.join(seen.tally);
                marks.push(self.names.get(id));
            }
        }
        if winner == self.chosen {
            return out.drop_marked().map(|()| None);
        }
        self.chosen = winner;
        out.notes.records_read = tally.records;
        out.keep_only_marked(&marks, &tally.omitted).map(|()| Some(tally.has_periods))
    }

    /// Sets the units, once all samples are read. Without periods, each sample has weighed 1.
    pub fn finish(mut self, mut has_periods: bool, out: &mut Builder<'_>) -> Result<()> {
        if self.has_rivals {
            has_periods = self.choose_among_rivals(out)?.unwrap_or(has_periods);
        }
        self.report(&mut out.notes)?;
        let (unit, quantity) =
            self.chosen.as_deref().map_or((Unit::Unknown, Quantity::Unknown), measure_of);
        // Only a clock takes its samples at even steps of what it measures.
        let is_clock = self.chosen.as_deref().and_then(clock_rank).is_some();
        let of_samples = if is_clock { quantity } else { Quantity::Unknown };
        let (unit, quantity) =
            if has_periods { (unit, quantity) } else { (Unit::Samples, of_samples) };
        out.set_unit(PERIOD, unit, quantity);
        out.set_unit(SAMPLES, Unit::Samples, of_samples);
        let main = if out.is_main(PERIOD) { PERIOD } else { SAMPLES };
        match out.notes.records_read {
            0 => out.set_unit(main, Unit::Unknown, Quantity::Unknown),
            _ => out.note_weight_in(SAMPLES),
        }
        out.choose([PERIOD, SAMPLES].into_iter().filter(|&metric| has_periods || metric == main))
            .map(drop)
    }

    /// The events that `is_listed` picks, each with its number of samples.
    fn counts(&self, is_listed: impl Fn(Event) -> bool) -> BTreeMap<&str, u64> {
        let mut counts = BTreeMap::<&str, u64>::new();
        for (id, seen) in self.names.ids().zip(&self.seen).filter(|(_, it)| is_listed(it.event)) {
            *counts.entry(key_of(self.names.text(id))).or_default() += seen.samples;
        }
        counts
    }

    fn list(&self, is_listed: impl Fn(Event) -> bool) -> String {
        quote::list(
            self.counts(is_listed)
                .iter()
                .map(|(key, samples)| format!("{key} ({samples} samples)")),
        )
    }

    /// Refuses where no event is the right one. Else it says which were left out, unless the user chose.
    fn report(&self, notes: &mut Notes) -> Result<()> {
        let follows_inferno = matches!(self.rule, Rule::FirstSample);
        if self.has_unnamed_samples && self.declares_several() && !follows_inferno {
            return Err(Error::malformed(format!(
                "the samples do not say which of {} they count; run `perf script` with `-F +event`",
                quote::list(&self.declared)
            )));
        }
        if self.seen.iter().all(|it| it.event.is_kept) {
            return Ok(());
        }
        let (chosen, others) = (quote::list(&self.chosen), self.list(|event| !event.is_kept));
        let cause = match self.rule {
            Rule::Filter(_) if notes.records_read > 0 => return Ok(()),
            Rule::Filter(filter) => {
                format!("no sample of the event {}; found {others}", Excerpt(filter.as_bytes()))
            }
            Rule::ClockOrFirstDeclared if !self.seen.iter().any(|it| it.event.is_kept) => {
                format!("no sample of the event {chosen}; --event-filter picks one of {others}")
            }

            _ => {
                let message = format_args!(
                    "folded the event {chosen} and left out {others}; --event-filter picks another"
                );
                notes.warn(WarningKind::Structure, None, message);
                return Ok(());
            }
        };
        Err(Error::malformed(cause))
    }
}
