//! What the page holds: its sides, their metrics, and what is known of each name.

use std::borrow::Cow;

use super::homes::CommonRoot;
use crate::diagnostics::{Result, Unit};
use crate::model::FrameKind;
use crate::model::view::View;
use crate::model::{Amount, Interner, Occurrences, Profile};
use crate::output::report::palette::Palette;
use crate::output::report::quantity::idle_left_out;
use crate::output::report::svg::Rgb;
use crate::transform::{self, Transform};

pub(super) struct MergedMetric {
    pub name: String,
    pub unit: Unit,
    /// What the profile says of the idle weight that is left out.
    pub idle: Option<String>,
}

/// The profile or its base, with callers first and in the unit of the page.
pub(super) struct Side<'a> {
    pub stacks: Cow<'a, Occurrences>,
    /// The name of each frame.
    pub labels: Vec<u32>,
}

/// What is known of a name: of its heaviest frame, where it has several.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    /// That of all its frames together. A comparison has none: it is coloured by change.
    pub colour: Rgb,
    /// The weights below it are estimates.
    pub is_shared: bool,
    /// Each is 0 for none, 1 for the name itself, or two more than a number in `Contents::places`.
    pub module: u32,
    pub file: u32,
    pub line: u32,
    /// It is whether the frame has a file, whether it is the profile's, and its weight.
    rank: Option<(bool, bool, u64)>,
}

#[derive(Default)]
pub(super) struct Contents<'a> {
    pub names: Interner,
    pub origins: Vec<Origin>,
    /// Modules and files.
    pub places: Interner,
    /// The profile comes first.
    pub sides: Vec<Side<'a>>,
    /// The main one comes first.
    pub metrics: Vec<MergedMetric>,

    pub is_reversed: bool,
    pub warnings: Vec<String>,
    root: CommonRoot,
}

fn turned_over(stacks: &Occurrences) -> Result<Occurrences> {
    let mut profile = Profile::from(stacks.clone());
    Transform::new(&transform::Options { reverse: true, ..Default::default() })?
        .apply(&mut profile)?;
    Ok(profile.stacks)
}

impl<'a> Contents<'a> {
    pub fn new(profile: &'a Profile, base: Option<&'a Profile>) -> Result<Self> {
        let mut contents = Self::default();
        let (ours, theirs) = (&profile.stacks, base.map(|it| &it.stacks));
        let mut unit = ours.unit().clone();
        let mut further = Vec::from_iter(1..ours.columns.len());
        if let Some(theirs) = theirs {
            unit = theirs.amount(0).shared_metric(&ours.amount(0))?.unit;
            let is_like = |&(at, other): &(usize, usize)| {
                ours.amount(at).shared_metric(&theirs.amount(other)).is_ok()
            };
            further =
                ours.shared_columns(theirs).into_iter().filter(is_like).map(|it| it.0).collect();
        }
        for at in [0].into_iter().chain(further) {
            let Amount { metric, total } = ours.amount(at);
            let base_total =
                theirs.and_then(|it| it.view_of(&metric.name)).map_or(0, |it| it.root().total());
            if metric.is_weight() && (at == 0 || total > 0 || base_total > 0) {
                let is_converted = at == 0 || Some(at) == ours.before_column();
                contents.metrics.push(MergedMetric {
                    idle: idle_left_out(metric.idle, total, &metric.unit),
                    name: if metric.name.is_empty() { "weight".into() } else { metric.name },
                    unit: if is_converted { unit.clone() } else { metric.unit },
                });
            }
        }
        for (side, Profile { stacks, notes, .. }) in [profile].into_iter().chain(base).enumerate() {
            contents.add(stacks.converted(&unit)?, side == 0, base.is_none())?;
            // A page is passed on, so it names no directories.
            let file =
                |file: &str| file.rsplit(['/', '\\']).next().unwrap_or(file).to_owned() + ": ";
            let warnings = notes
                .warnings()
                .iter()
                .map(|it| it.file.as_deref().map(file).unwrap_or_default() + &it.message);
            contents.warnings.extend(warnings);
        }
        contents.hide_homes().map(|()| contents)
    }

    /// One side's stacks in one of the page's metrics.
    pub fn view(&self, side: usize, metric: usize) -> Option<View<'_>> {
        let stacks = &self.sides[side].stacks;
        if metric == 0 { Some(stacks.view()) } else { stacks.view_of(&self.metrics[metric].name) }
    }

    /// For a text that is neither a name nor a place.
    pub fn without_homes(&self, text: &str) -> String {
        self.root.strip_from(text).into_owned()
    }

    fn hide_homes(&mut self) -> Result<()> {
        let Self { names, places, warnings, root, .. } = self;
        let texts = [&*names, &*places].into_iter().flat_map(|it| it.ids().map(|id| it.text(id)));
        *root = CommonRoot::of(texts);
        warnings.iter_mut().for_each(|it| *it = root.strip_from(it).into_owned());
        if !root.was_found() {
            return Ok(());
        }
        let (old_names, old_places) = (std::mem::take(names), std::mem::take(places));
        for id in old_names.ids() {
            // The page knows a frame by its name, so two must not become one.
            let name = root.strip_from(old_names.text(id));
            match names.find(name.as_bytes()) {
                None => names.push(name.as_bytes())?,
                Some(_) => names.push(format!("{name} #{id}").as_bytes())?,
            };
        }
        old_places.ids().try_for_each(|id| {
            places.push_unfindable(root.strip_from(old_places.text(id)).as_bytes()).map(drop)
        })
    }

    fn add(
        &mut self,
        mut stacks: Cow<'a, Occurrences>,
        is_profile: bool,
        is_alone: bool,
    ) -> Result<()> {
        if stacks.view().is_reversed() {
            // The page wants callers first, and turns the tree over by itself.
            self.is_reversed |= is_profile;
            stacks = Cow::Owned(turned_over(&stacks)?);
        }
        let view = stacks.view();
        let labels = (0..view.frames().len())
            .map(|index| self.names.intern(view.frame_name(index).as_bytes()))
            .collect::<Result<Vec<_>>>()?;

        self.add_origins(&view, &labels, is_profile)?;
        for (frame, &name) in view.frames().zip(&labels) {
            self.origins[name as usize].is_shared |= frame.kind == FrameKind::Shared;
        }
        if is_alone {
            view.for_each_frame_by_name(|index, frame| {
                self.origins[labels[index] as usize].colour = Palette::default().colour(&frame);
            });
        }
        self.sides.push(Side { stacks, labels });
        Ok(())
    }

    fn add_origins(&mut self, view: &View<'_>, labels: &[u32], is_profile: bool) -> Result<()> {
        let mut weights = vec![0u64; labels.len()];
        for node in view.nodes().skip(1) {
            let weight = &mut weights[node.frame_index().unwrap_or_default()];
            *weight = weight.saturating_add(node.total());
        }
        self.origins.resize(self.names.len(), Origin::default());
        for (index, (&name, weight)) in labels.iter().zip(weights).enumerate() {
            let frame = view.frame_or_inferred(index);
            let rank = Some((frame.file.is_some(), is_profile, weight));
            let known = self.origins[name as usize];
            // Frames come in an order that depends on the threads, so that must not settle a tie.
            let text = |number: u32| match number {
                0 => None,
                1 => Some(frame.name),
                _ => Some(self.places.text(number - 2)),
            };
            let wins_tie = || {
                (frame.module, frame.file, frame.line.unwrap_or(0))
                    < (text(known.module), text(known.file), known.line)
            };
            if rank > known.rank || (rank == known.rank && wins_tie()) {
                let mut number = |text: Option<&str>| match text {
                    None => Ok(0),
                    Some(text) if text == frame.name => Ok(1),
                    Some(text) => self.places.intern(text.as_bytes()).map(|id| id + 2),
                };
                let (module, file, line) =
                    (number(frame.module)?, number(frame.file)?, frame.line.unwrap_or(0));
                self.origins[name as usize] =
                    Origin { module, file, line, rank, ..Origin::default() };
            }
        }
        Ok(())
    }
}
