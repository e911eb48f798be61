//! What the page holds: one tree of names, with the weights of every metric and both sides.

use std::borrow::Cow;

use crate::diagnostics::{Result, Unit};
use crate::model::view::{FrameKind, View};
use crate::model::{Interner, NodeId, Occurrences, Profile, Tree, Weights};
use crate::transform::{self, Transform};

pub(super) struct Metric {
    pub name: String,
    pub unit: Unit,
    /// Those of the profile, and then those of the base.
    pub sides: Vec<Weights>,
}

/// What is known of a name: of its heaviest frame, where it has several.
#[derive(Clone, Copy, Default)]
pub(super) struct Origin {
    pub kind: FrameKind,
    /// Each is 0 for none, 1 for the name itself, or two more than a number in `Contents::places`.
    pub module: u32,
    pub file: u32,
    pub line: u32,
    /// It is whether the frame has a file, whether it is the profile's, and its weight.
    rank: Option<(bool, bool, u64)>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub names: Interner,
    pub origins: Vec<Origin>,
    /// Modules and files.
    pub places: Interner,
    pub tree: Tree,
    /// The main one comes first.
    pub metrics: Vec<Metric>,
    /// The roots that splitting added.
    pub parts: ahash::HashSet<NodeId>,
    pub is_reversed: bool,
    pub warnings: Vec<String>,
}

/// The page turns the tree over by itself.
fn with_callers_first(stacks: &Occurrences) -> Result<Cow<'_, Occurrences>> {
    if !stacks.is_reversed {
        return Ok(Cow::Borrowed(stacks));
    }
    let mut profile = Profile::from(stacks.clone());
    Transform::new(&transform::Options { reverse: true, ..Default::default() })?
        .apply(&mut profile)?;
    Ok(Cow::Owned(profile.stacks))
}

impl Contents {
    pub fn new(profile: &Profile, base: Option<&Profile>) -> Result<Self> {
        let mut contents = Self { is_reversed: profile.stacks.is_reversed, ..Self::default() };
        let mut unit = Unit::Unknown;
        base.into_iter()
            .chain([profile])
            .try_for_each(|it| unit.agree_with(it.stacks.unit().clone()))?;
        let main = (profile.notes.metrics.first().map_or("weight", String::as_str), &unit);
        let is_shared = |metric: &(&str, &Unit)| {
            base.is_none_or(|it| it.stacks.other_metrics().any(|other| other == *metric))
        };
        for (name, unit) in
            [main].into_iter().chain(profile.stacks.other_metrics().filter(is_shared))
        {
            contents.metrics.push(Metric {
                name: name.into(),
                unit: unit.clone(),
                sides: Vec::new(),
            });
        }
        for (side, Profile { stacks, notes, .. }) in [profile].into_iter().chain(base).enumerate() {
            contents.add(&*with_callers_first(stacks)?, side == 0)?;
            // A page is passed on, so it names no directories.
            let file =
                |file: &str| file.rsplit(['/', '\\']).next().unwrap_or(file).to_owned() + ": ";
            let warnings = notes
                .warnings()
                .iter()
                .map(|it| it.file.as_deref().map(file).unwrap_or_default() + &it.message);
            contents.warnings.extend(warnings);
        }
        Ok(contents)
    }

    fn add(&mut self, stacks: &Occurrences, is_profile: bool) -> Result<()> {
        let names = &stacks.frames.names;
        let labels = names
            .ids()
            .map(|label| self.names.intern(names.get(label)))
            .collect::<Result<Vec<_>>>()?;
        let places = self.tree.graft(&stacks.tree, &labels)?;
        for (rank, metric) in self.metrics.iter_mut().enumerate() {
            let column =
                stacks.columns.iter().find(|column| rank > 0 && column.name == metric.name);
            let mut weights = Weights::default();
            for node in stacks.tree.ids() {
                let weight =
                    column.map_or_else(|| stacks.tree.weight(node), |it| it.weights.get(node));
                weights.add(places[node.index()], weight)?;
            }
            metric.sides.push(weights);
        }
        let view = stacks.view();
        let mut pending = vec![view.root()];
        while let Some(node) = pending.pop() {
            let first = pending.len();
            pending.extend(node.unsorted_children().filter(|it| it.frame().kind.is_split_root()));
            self.parts.extend(pending[first..].iter().map(|it| places[it.id().index()]));
        }
        self.add_origins(stacks, &view, &labels, is_profile)
    }

    fn add_origins(
        &mut self,
        stacks: &Occurrences,
        view: &View<'_>,
        labels: &[u32],
        is_profile: bool,
    ) -> Result<()> {
        let mut weights = vec![0u64; labels.len()];
        for node in stacks.tree.ids().skip(1).filter_map(|id| view.node(id)) {
            let weight = &mut weights[node.frame_index().unwrap_or_default()];
            *weight = weight.saturating_add(node.total());
        }
        self.origins.resize(self.names.len(), Origin::default());
        for ((label, &name), weight) in (0..).zip(labels).zip(weights) {
            let frame = stacks.frames.get_or_infer(label);
            let rank = Some((frame.file.is_some(), is_profile, weight));
            if rank > self.origins[name as usize].rank {
                let mut number = |text: Option<&str>| match text {
                    None => Ok(0),
                    Some(text) if text == frame.name => Ok(1),
                    Some(text) => self.places.intern(text.as_bytes()).map(|id| id + 2),
                };
                let (module, file, line) =
                    (number(frame.module)?, number(frame.file)?, frame.line.unwrap_or(0));
                self.origins[name as usize] = Origin { kind: frame.kind, module, file, line, rank };
            }
        }
        Ok(())
    }
}
