//! The metrics of one recording: those that are known, and those that its event types name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::events::{self, EVENTS, Event, METRICS, Meaning, SAMPLES, Weight};
use super::settings::Settings;
use crate::diagnostics::{Error, ErrorKind, Result, Unit, quote};
use crate::engine::Builder;
use crate::model::{Column, Quantity};
use crate::recording::jfr::chunks::Chunk;
use crate::recording::jfr::contents::{Contents, records};
use crate::recording::jfr::schema::{Role, Type};
use crate::recording::jfr::value::Value;

const COUNT: &str = ":count";
const DURATION: &str = ":duration";
/// Ends the name of a metric that has only the events which a throttle let through.
const THROTTLED: &str = "-throttled";
/// When all metrics are kept, so many further types are. Each costs a number for every stack.
const MOST_FURTHER_TYPES: usize = 8;

struct Entry {
    column: Column,
    /// For a metric of one type, its name and weight.
    source: Option<(String, Weight)>,
    is_found: bool,
    /// A type that reached the limit on its rate.
    throttled: Option<String>,
    /// An event of the JVM or async-profiler that makes it, and one of Datadog's profiler.
    rivals: [Option<&'static str>; 2],
}

/// The builder's number for a metric is its place in `entries`.
pub(super) struct Metrics {
    entries: Vec<Entry>,
    main: usize,
    /// The types that have stacks and are in none of `METRICS`.
    further_types: BTreeSet<String>,
}

/// What a name such as `jdk.ClassLoad:duration` asks for.
fn of_type(name: &str) -> (Column, (String, Weight)) {
    let whole = name.strip_suffix(THROTTLED).unwrap_or(name);
    let count = |of| (of, Weight::One, Column::new("", Unit::named("events")));
    let known = events::find(whole.as_bytes()).map(|it| &EVENTS[it.number]);
    let (of, weight, column) = if let Some(of) = whole.strip_suffix(DURATION) {
        // The JDK's events start and end on one thread. Those of a program need not.
        let weight = if of.starts_with("jdk.") { Weight::Nested } else { Weight::Duration };
        (of, weight, Column::new("", Unit::Nanoseconds))
    } else if let Some(&Event { meaning: Meaning::Weighs(metric), weight, .. }) = known {
        (whole, weight, METRICS[metric].into())
    } else {
        count(whole.strip_suffix(COUNT).unwrap_or(whole))
    };
    (Column { name: name.into(), ..column }, (of.into(), weight))
}

fn as_throttled(column: &Column) -> Column {
    let name = format!("{}{THROTTLED}", column.name);
    Column { name, quantity: Quantity::Unknown, ..column.clone() }
}

impl Metrics {
    /// The last chunk may bring a new type, so any name can be asked for until then.
    pub fn new(out: &mut Builder<'_>) -> Result<Self> {
        let request = out.request();
        let asked = Vec::from_iter(request.metric.iter().chain(&request.other_metrics));
        let mut metrics = Self { entries: Vec::new(), main: 0, further_types: BTreeSet::new() };
        let main = request.metric.as_deref().unwrap_or(METRICS[0].name);
        for column in METRICS.map(Column::from) {
            let part = as_throttled(&column);
            let is_part = asked.contains(&&part.name) && main != column.name;
            metrics.declare(if is_part { part } else { column }, None, out);
        }
        asked.into_iter().for_each(|name| metrics.declare_of_type(name, out));
        metrics.main = out.choose(0..metrics.entries.len())?;
        Ok(metrics)
    }

    fn declare(&mut self, column: Column, source: Option<(String, Weight)>, out: &mut Builder<'_>) {
        out.declare_named(column.clone());
        let (is_found, throttled, rivals) = Default::default();
        self.entries.push(Entry { column, source, is_found, throttled, rivals });
    }

    fn declare_of_type(&mut self, name: &str, out: &mut Builder<'_>) {
        let is_same = |it: &str| it == name || it.strip_suffix(THROTTLED) == Some(name);
        if !self.entries.iter().any(|it| is_same(&it.column.name)) {
            let (mut column, source) = of_type(name);
            if name.ends_with(THROTTLED) {
                column.quantity = Quantity::Unknown;
            }
            self.declare(column, Some(source), out);
        }
    }

    #[inline]
    pub fn find(&mut self, metric: usize) {
        self.entries[metric].is_found = true;
    }

    pub fn withdraw(&mut self, metric: usize) {
        self.entries[metric].is_found = false;
    }

    pub fn has_main(&self) -> bool {
        self.entries[self.main].is_found
    }

    pub fn see_source(&mut self, metric: usize, event: &Event) {
        let is_datadogs = event.name.starts_with("datadog.");
        self.entries[metric].rivals[usize::from(is_datadogs)].get_or_insert(event.name);
    }

    pub fn mark_throttled(&mut self, metric: usize, type_name: &str) {
        self.entries[metric].throttled.get_or_insert_with(|| type_name.into());
    }

    /// What the events of a type add to the metrics that name it.
    pub fn of_type(&mut self, of: &Type) -> impl Iterator<Item = (usize, Weight)> {
        self.entries.iter_mut().enumerate().filter_map(|(metric, entry)| {
            let &(_, weight) = entry.source.as_ref().filter(|it| it.0 == of.name)?;
            let fits = of.has(Role::Stack) && (!weight.is_duration() || of.has(Role::Duration));
            entry.is_found |= fits;
            fits.then_some((metric, weight))
        })
    }

    /// Finds the further types of a chunk. Many declare a stack or a duration and never have one.
    pub fn survey(&mut self, chunk: &Chunk<'_>, contents: &Contents<'_>, out: &mut Builder<'_>) {
        let schema = contents.constants.schema;
        // For each type that is looked at, whether an event has a stack, and whether one lasts.
        let mut seen = vec![None; schema.type_count];
        let mut types = contents.present.clone();
        types.retain(|(of, _)| of.event.is_none() && of.has(Role::Stack));
        if types.is_empty() {
            return;
        }
        types.iter().for_each(|(of, _)| seen[of.index] = Some([false; 2]));
        for (type_id, mut body) in records(chunk) {
            if let Some(of) = schema.get(type_id)
                && let Some([has_stack, lasts]) = &mut seen[of.index]
                && let Ok([trace, ticks]) =
                    schema.pick(of, [Role::Stack, Role::Duration], &mut body)
            {
                *has_stack |= matches!(trace, Value::Constant { key: 1.., .. });
                *lasts |= ticks.number() > 0;
            }
        }
        types.sort_by_key(|(of, count)| (of.name.starts_with("jdk."), Reverse(*count)));
        for (of, _) in types {
            let Some([true, lasts]) = seen[of.index] else { continue };
            let is_new = self.further_types.insert(of.name.clone());
            if is_new && out.request().all_metrics && self.further_types.len() <= MOST_FURTHER_TYPES
            {
                self.declare_of_type(&of.name, out);
                if lasts {
                    self.declare_of_type(&format!("{}{DURATION}", of.name), out);
                }
            }
        }
    }

    /// The types whose events would be in a metric.
    fn sources(&self, metric: usize) -> impl Iterator<Item = &str> {
        let known = EVENTS.iter().filter(move |it| it.meaning == Meaning::Weighs(metric));
        known.map(|it| it.name).chain(self.entries[metric].source.as_ref().map(|it| &*it.0))
    }

    /// Whether having no events is a result: no lock was contended. Samples could be in another metric.
    fn may_be_empty(&self, metric: usize, settings: &Settings) -> bool {
        let has_events =
            self.entries.iter().any(|it| it.is_found) || !self.further_types.is_empty();
        (!has_events && metric < METRICS.len())
            || (metric != SAMPLES && self.sources(metric).any(|it| settings.enabled.contains(it)))
    }

    /// Refuses a main metric that is not what its name says, and renames or drops a further one.
    fn settle(&mut self, metric: usize, settings: &Settings, out: &mut Builder<'_>) -> Result<()> {
        let is_silenced = |it: &&str| settings.is_silenced(it) && settings.enabled.contains(*it);
        let silenced = self.sources(metric).find(is_silenced).map(str::to_owned);
        if let Some(name) = silenced {
            self.mark_throttled(metric, &name);
        }
        let (is_main, entry) = (metric == self.main, &mut self.entries[metric]);
        let name = quote::list([&entry.column.name]);
        if let [Some(ours), Some(datadogs)] = entry.rivals {
            entry.is_found = false;
            if is_main {
                let cause = format!(
                    "two profilers recorded `{name}`, and their sum would count it twice; fold one with --metric {ours} or {datadogs}"
                );
                return Err(ErrorKind::Unlike(cause).into());
            }
        }
        if let Some(of) =
            entry.throttled.as_ref().filter(|_| !entry.column.name.ends_with(THROTTLED))
        {
            if is_main {
                let of = quote::list([of]);
                let cause = format!(
                    "{of} reached the rate at which the JVM drops events, so `{name}` may lack any part of its weight; \
                     record with {of}#throttle=off, or fold what was kept with --metric {name}{THROTTLED}"
                );
                return Err(ErrorKind::MissingPart(cause).into());
            }
            entry.column = as_throttled(&entry.column);
            out.redeclare(metric, entry.column.clone());
        }
        Ok(())
    }

    /// Offers only the metrics that the recording has.
    pub fn finish(mut self, settings: &Settings, out: &mut Builder<'_>) -> Result<()> {
        let all = 0..self.entries.len();
        all.clone().try_for_each(|metric| self.settle(metric, settings, out))?;
        let mut offered = Vec::from_iter(all.filter(|&it| self.entries[it].is_found));
        if !self.has_main() && !self.may_be_empty(self.main, settings) {
            let found = offered.iter().map(|&it| &self.entries[it]);
            let known = found.filter(|it| it.source.is_none()).map(|it| &it.column.name);
            let mut further = Vec::from_iter(&self.further_types);
            further.sort_by_key(|it| it.starts_with("jdk."));
            let asked = &self.entries[self.main].column.name;
            // In a JVM's repository, a short chunk without samples must not stop the others.
            return Err(Error::metric(asked, known.chain(further), None).into_no_profile());
        }
        offered.iter().for_each(|&it| out.note_weight_in(it));
        if let Err(at) = offered.binary_search(&self.main) {
            offered.insert(at, self.main);
        }
        out.choose(offered).map(drop)
    }
}
