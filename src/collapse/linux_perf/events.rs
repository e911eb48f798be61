//! Chooses the one event to fold: adding cycles to page faults would mean nothing.

use std::collections::BTreeMap;

use crate::diagnostics::quote::{self, Excerpt};
use crate::diagnostics::{Error, Notes, Result, Unit, WarningKind};
use crate::engine::Builder;
use crate::model::{Interner, Metric, Quantity};

pub(super) const METRICS: [Metric; 2] =
    [Metric::new("period", "EVENT"), Metric::new("samples", "samples")];
pub(super) const PERIOD: usize = 0;
pub(super) const SAMPLES: usize = 1;

/// The event without its modifiers or kind of core: `cpu_atom/cycles:P/` gives `cycles`.
fn key_of(full_name: &str) -> &str {
    let is_core =
        |pmu: &str| pmu == "cpu" || ["cpu_", "armv", "apple_"].iter().any(|p| pmu.starts_with(p));
    let name = match full_name.split('/').collect::<Vec<_>>()[..] {
        [pmu, name, letters]
            if is_core(pmu) && letters.bytes().all(|b| b.is_ascii_alphabetic()) =>
        {
            name
        }
        _ => full_name,
    };
    match name.rsplit_once(':') {
        Some((bare, letters)) if letters.chars().all(|c| "ukhIGHpPSDWebR".contains(c)) => bare,
        _ => name,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub is_kept: bool,
    /// What follows its name is a payload, not a frame.
    pub is_tracepoint: bool,
    samples: u64,
}

pub(crate) struct Events<'a> {
    filter: Option<&'a str>,
    /// The key of the first sample that was kept.
    pub chosen: Option<String>,
    names: Interner,
    events: Vec<Event>,
}

impl<'a> Events<'a> {
    pub fn new(filter: Option<&'a str>) -> Self {
        Self { filter, chosen: None, names: Interner::default(), events: Vec::new() }
    }

    /// Counts samples of an event. A sample without one is always kept.
    #[inline]
    pub fn count(&mut self, full_name: &[u8], samples: u64) -> Result<Event> {
        if full_name.is_empty() {
            return Ok(Event { is_kept: true, is_tracepoint: false, samples });
        }
        let id = self.names.intern(full_name)?;
        if id as usize == self.events.len() {
            self.judge(id);
        }
        self.events[id as usize].samples += samples;
        Ok(self.events[id as usize])
    }

    #[cold]
    fn judge(&mut self, id: u32) {
        let full_name = self.names.text(id);
        let key = key_of(full_name);
        let before = |mark| full_name.split(mark).next().unwrap_or_default();
        let is_kept = match self.filter {
            Some(filter) => [full_name, key, before(':'), before('/')].contains(&filter),
            None => self.chosen.as_ref().is_none_or(|chosen| chosen == key),
        };
        if is_kept {
            self.chosen.get_or_insert_with(|| key.to_owned());
        }
        self.events.push(Event { is_kept, is_tracepoint: key.contains(':'), samples: 0 });
    }

    pub fn join(&mut self, other: &Events<'_>) -> Result<()> {
        let mut counts = other.names.ids().zip(&other.events);
        counts.try_for_each(|(id, event)| self.count(other.names.get(id), event.samples).map(drop))
    }

    /// Sets the units, once all samples are read. Without periods, each sample has weighed 1.
    pub fn finish(&self, has_periods: bool, out: &mut Builder<'_>) -> Result<()> {
        self.report(&mut out.notes)?;
        let unit = if has_periods { self.unit() } else { Unit::Samples };
        let quantity =
            if unit == Unit::Nanoseconds { Quantity::CpuTime } else { Quantity::Unknown };
        out.set_unit(PERIOD, unit, quantity);
        let main = if out.is_main(PERIOD) { PERIOD } else { SAMPLES };
        match out.notes.records_read {
            0 => out.set_unit(main, Unit::Unknown, Quantity::Unknown),
            _ => out.note_weight_in(SAMPLES),
        }
        out.choose([PERIOD, SAMPLES].into_iter().filter(|&metric| has_periods || metric == main))
            .map(drop)
    }

    /// What the periods of the chosen event count.
    fn unit(&self) -> Unit {
        match self.chosen.as_deref() {
            None => Unit::Unknown,
            Some("cpu-clock" | "task-clock") => Unit::Nanoseconds,
            Some("cpu-cycles") => Unit::named("cycles"),
            Some(key) => Unit::Count(key.to_owned()),
        }
    }

    /// Says which events were left out, unless the user chose.
    fn report(&self, notes: &mut Notes) -> Result<()> {
        let mut left_out = BTreeMap::<&str, u64>::new();
        for (id, event) in self.names.ids().zip(&self.events).filter(|(_, event)| !event.is_kept) {
            *left_out.entry(key_of(self.names.text(id))).or_default() += event.samples;
        }
        let others = quote::list(left_out.iter().map(|(key, n)| format!("{key} ({n} samples)")));
        match (self.filter, &self.chosen) {
            _ if left_out.is_empty() => {}
            (Some(filter), _) if notes.records_read == 0 => {
                let filter = Excerpt(filter.as_bytes());
                return Err(Error::malformed(format!(
                    "no sample of the event {filter}; found {others}"
                )));
            }
            (None, Some(chosen)) => {
                let chosen = quote::list([chosen]);
                let message = format_args!(
                    "folded the event {chosen} and left out {others}; --event-filter picks another"
                );
                notes.warn(WarningKind::MissingWeight, None, message);
            }
            _ => {}
        }
        Ok(())
    }
}
