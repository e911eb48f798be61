//! The sums of a build, as its inputs are read. It knows frames only by their roles.

use std::borrow::Cow;
use std::cmp::Reverse;

use ahash::HashMap;

use super::parts::{Chain, Entry, heaviest_first};
use crate::diagnostics::{Limit, Result, Unit};
use crate::engine::{Roles, RolesOf};
use crate::model::view::{Node, View};
use crate::model::{Interner, NodeId, Occurrences};
use crate::names::mangled::readable;
use crate::names::path::without_dots;
use crate::output::report::inclusive_total::InclusiveTotal;

const MOST_CHAINS: usize = 3;

// The lists, in the order of `Part::ALL`.
const FILES: usize = 0;
const PHASES: usize = 1;
const HEADERS: usize = 2;
const TEMPLATES: usize = 3;
const TEMPLATE_SETS: usize = 4;
const FUNCTIONS: usize = 5;

#[derive(Clone, Copy, Default)]
struct Sum {
    time: InclusiveTotal,
    count: u64,
    /// The last input that it was in, counted from 1.
    input: usize,
}

#[derive(Default)]
struct List {
    names: Interner,
    sums: Vec<Sum>,
}

impl List {
    fn number(&mut self, name: &[u8]) -> Result<u32> {
        let number = self.names.intern(name)?;
        self.sums.resize(self.names.len(), Sum::default());
        Ok(number)
    }

    fn add(&mut self, name: &[u8], weight: u64, count: u64) -> Result<u32> {
        let number = self.number(name)?;
        let sum = &mut self.sums[number as usize];
        (sum.time.weight, sum.count) = (sum.time.weight.saturating_add(weight), sum.count + count);
        Ok(number)
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.names.ids().zip(&self.sums).map(|(id, sum)| Entry {
            name: self.names.text(id).into(),
            weight_ns: sum.time.weight,
            count: sum.count,
            chains: Vec::new(),
        })
    }
}

/// A header, as it is included through one chain.
struct Inclusion {
    includer: Option<usize>,
    header: u32,
    weight: u64,
    count: u64,
}

/// What a frame and its callers have opened.
#[derive(Clone, Copy, Default)]
struct Level {
    unit: Option<u32>,
    has_phase: bool,
    inclusion: Option<usize>,
    /// By list.
    entered: [Option<u32>; 6],
}

#[derive(Default)]
pub(super) struct Tally {
    pub total_ns: u64,
    pub stacks: Option<Occurrences>,
    lists: [List; 6],
    /// An includer comes before what it includes.
    inclusions: Vec<Inclusion>,
    inclusion_numbers: HashMap<(Option<usize>, u32), usize>,
    inputs: usize,
}

/// `std::vector<int>::push_back` gives `std::vector<$>::push_back`.
fn without_arguments(name: &str) -> String {
    let (mut set, mut depth, mut parentheses) = (String::new(), 0usize, 0usize);
    for (at, c) in name.char_indices() {
        let before = &name[..at];
        let is_operator = |starts: &[&str]| {
            starts
                .iter()
                .any(|it| before.strip_suffix(it).is_some_and(|it| it.ends_with("operator")))
        };
        match c {
            '(' if depth > 0 => parentheses += 1,
            ')' if depth > 0 => parentheses = parentheses.saturating_sub(1),
            _ if parentheses > 0 => {}
            // In `operator<<char>`, as opposed to `operator<<<char>`, the second bracket opens.
            '<' if is_operator(&[""])
                || (is_operator(&["<"])
                    && (name[at + 1..].is_empty()
                        || name[at + 1..].starts_with(['<', '=', ' ']))) =>
            {
                set.extend((depth == 0).then_some(c));
            }
            '<' => {
                set.extend((depth == 0).then_some("<$>"));
                depth += 1;
            }
            '>' if depth > 0 && !before.ends_with('-') => depth -= 1,
            _ => set.extend((depth == 0).then_some(c)),
        }
    }
    set
}

/// The roles of each frame that has weight, depth first.
fn walk<'v, 'a>(
    view: &'v View<'a>,
    roles_of: RolesOf,
) -> impl Iterator<Item = (Node<'v, 'a>, usize, Roles<'a>)> {
    let mut callers = Vec::new();
    view.walk_weighted().map(move |(node, depth)| {
        callers.truncate(depth);
        let frame = node.frame();
        let roles = roles_of(&frame, &callers);
        callers.push(frame.name);
        (node, depth, roles)
    })
}

/// Each unit of an input with its time.
pub(super) fn units<'a>(view: &View<'a>, roles_of: RolesOf) -> Vec<(&'a str, u64)> {
    walk(view, roles_of).filter_map(|(node, _, roles)| Some((roles.unit?, node.total()))).collect()
}

impl Tally {
    pub fn new(keeps_stacks: bool) -> Self {
        let mut stacks = Occurrences::new();
        Self {
            stacks: (keeps_stacks && stacks.set_unit(Unit::Nanoseconds).is_ok()).then_some(stacks),
            ..Self::default()
        }
    }

    fn inclusion(
        &mut self,
        includer: Option<usize>,
        header: u32,
        weight: u64,
        count: u64,
    ) -> usize {
        let at = *self.inclusion_numbers.entry((includer, header)).or_insert_with(|| {
            self.inclusions.push(Inclusion { includer, header, weight: 0, count: 0 });
            self.inclusions.len() - 1
        });
        let sum = &mut self.inclusions[at];
        (sum.weight, sum.count) = (sum.weight.saturating_add(weight), sum.count + count);
        at
    }

    /// Adds the time of a file. `explained_ns` of it is in stacks of its own.
    pub fn add_file(&mut self, name: &str, ns: u64, explained_ns: u64) -> Result<()> {
        self.total_ns = self.total_ns.checked_add(ns).ok_or(Limit::Sum)?;
        self.lists[FILES].add(name.as_bytes(), ns, 0)?;
        let rest = ns.saturating_sub(explained_ns);
        self.stacks.iter_mut().filter(|_| rest > 0).try_for_each(|it| it.insert([name], rest))
    }

    /// Adds the parts of an input. If it is the trace of a job, the job's time stands for its own, and
    /// its name is `name` unless it has a better one. So it is for any input without units.
    pub fn add_input(
        &mut self,
        view: &View<'_>,
        roles_of: RolesOf,
        name: &str,
        job_ns: Option<u64>,
    ) -> Result<()> {
        self.inputs += 1;
        self.total_ns.checked_add(view.root().total()).ok_or(Limit::Sum)?;
        let (mut path, mut subject, mut has_units) = (Vec::<Level>::new(), None, false);
        for (node, depth, roles) in walk(view, roles_of) {
            path.drain(depth..).for_each(|level| self.leave(level));
            let roles = Roles { unit: roles.unit.filter(|_| job_ns.is_none()), ..roles };
            (subject, has_units) = (subject.or(roles.subject), has_units || roles.unit.is_some());
            path.push(self.enter(node, roles, path.last().copied().unwrap_or_default())?);
        }
        path.into_iter().for_each(|level| self.leave(level));

        let (total, name) = (view.root().total(), subject.map_or(name.into(), tidy_path));
        match has_units {
            true => self.total_ns += total,
            false => self.add_file(&name, job_ns.unwrap_or(total), total)?,
        }
        let Some(stacks) = &mut self.stacks else { return Ok(()) };
        let mut nodes = vec![if has_units {
            NodeId::ROOT
        } else {
            stacks.child_named(NodeId::ROOT, name.as_bytes())?
        }];
        for (node, depth) in view.walk_weighted() {
            nodes.truncate(depth + 1);
            nodes.push(stacks.child_named(nodes[depth], without_dots(node.name()).as_bytes())?);
            stacks.add(nodes[depth + 1], node.own())?;
        }
        Ok(())
    }

    fn enter(&mut self, node: Node<'_, '_>, roles: Roles<'_>, above: Level) -> Result<Level> {
        let (mut level, total, calls) =
            (Level { entered: [None; 6], ..above }, node.total(), node.calls().unwrap_or(1));
        if let Some(unit) = roles.unit {
            level.unit = Some(self.lists[FILES].number(tidy_path(unit).as_bytes())?);
        }
        if let Some(unit) = level.unit {
            self.lists[FILES].sums[unit as usize].time.weight += node.own();
        }
        if let Some(phase) = roles.phase.filter(|_| !above.has_phase) {
            self.lists[PHASES].add(phase.as_bytes(), total, 0)?;
            level.has_phase = true;
        }
        let named = [
            (HEADERS, roles.header.map(tidy_path)),
            (TEMPLATES, roles.template.map(Cow::from)),
            (TEMPLATE_SETS, roles.template.map(|it| without_arguments(it).into())),
            (FUNCTIONS, roles.function.map(Cow::from)),
        ];
        for (list, name) in named.into_iter().filter_map(|(list, name)| Some((list, name?))) {
            let number = *level.entered[list].insert(self.lists[list].number(name.as_bytes())?);
            let sum = &mut self.lists[list].sums[number as usize];
            let is_first_here = std::mem::replace(&mut sum.input, self.inputs) != self.inputs;
            sum.time.enter(total);
            sum.count += if list == FUNCTIONS { is_first_here.into() } else { calls };
            if list == HEADERS {
                level.inclusion = Some(self.inclusion(above.inclusion, number, total, calls));
            }
        }
        Ok(level)
    }

    fn leave(&mut self, level: Level) {
        for (list, number) in self.lists.iter_mut().zip(level.entered) {
            number.inspect(|&it| list.sums[it as usize].time.leave());
        }
    }

    /// Takes over what another thread has read.
    pub fn join(&mut self, other: Self) -> Result<()> {
        self.total_ns = self.total_ns.checked_add(other.total_ns).ok_or(Limit::Sum)?;
        for (ours, List { names, sums }) in self.lists.iter_mut().zip(&other.lists) {
            names.ids().zip(sums).try_for_each(|(id, it)| {
                ours.add(names.get(id), it.time.weight, it.count).map(drop)
            })?;
        }
        let mut places = Vec::new();
        for Inclusion { includer, header, weight, count } in other.inclusions {
            let header = self.lists[HEADERS].number(other.lists[HEADERS].names.get(header))?;
            places.push(self.inclusion(includer.map(|it| places[it]), header, weight, count));
        }
        self.stacks.as_mut().zip(other.stacks).map_or(Ok(()), |(ours, theirs)| ours.absorb(theirs))
    }

    fn headers(&self) -> Vec<Entry> {
        let (mut entries, names) =
            (Vec::from_iter(self.lists[HEADERS].entries()), &self.lists[HEADERS].names);
        let through = |inclusion: &Inclusion| {
            let includers =
                std::iter::successors(inclusion.includer, |&it| self.inclusions[it].includer);
            let mut through =
                Vec::from_iter(includers.map(|it| names.text(self.inclusions[it].header)));
            through.reverse();
            through
        };
        let mut inclusions = Vec::from_iter(&self.inclusions);
        inclusions.sort_unstable_by(|a, b| {
            let rank = |it: &Inclusion| (it.header, Reverse(it.weight));
            rank(a).cmp(&rank(b)).then_with(|| through(a).cmp(&through(b)))
        });
        for inclusion in inclusions {
            let chains = &mut entries[inclusion.header as usize].chains;
            if chains.len() < MOST_CHAINS {
                let through = through(inclusion).into_iter().map(Into::into).collect();
                chains.push(Chain { through, weight_ns: inclusion.weight, count: inclusion.count });
            }
        }
        entries
    }

    /// In the order of `Part::ALL`.
    pub fn into_lists(self) -> [Vec<Entry>; 6] {
        // Two symbols of a constructor have one name.
        let mut functions = HashMap::<_, Entry>::default();
        for Entry { name, weight_ns, count, .. } in self.lists[FUNCTIONS].entries() {
            let name = readable(&name).unwrap_or(name);
            let sum =
                functions.entry(name.clone()).or_insert_with(|| Entry { name, ..Entry::default() });
            (sum.weight_ns, sum.count) =
                (sum.weight_ns.saturating_add(weight_ns), sum.count + count);
        }
        std::array::from_fn(|list| match list {
            HEADERS => heaviest_first(self.headers()),
            FUNCTIONS => heaviest_first(std::mem::take(&mut functions).into_values()),
            _ => heaviest_first(self.lists[list].entries()),
        })
    }
}

/// One spelling for each file.
pub(super) fn tidy_path(path: &str) -> Cow<'_, str> {
    without_dots(path.trim_start_matches("./"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_set_has_no_arguments() {
        for (name, set) in [
            ("std::vector<std::pair<int, int>>::emplace<int &>", "std::vector<$>::emplace<$>"),
            ("std::function<auto (A<(1 > 2)>) -> int>", "std::function<$>"),
            ("std::operator<<<char>", "std::operator<<<$>"),
            ("std::operator<<char>", "std::operator<<$>"),
            ("Box<int>::operator<<", "Box<$>::operator<<"),
            ("Box<int>::operator->", "Box<$>::operator->"),
            ("std::operator>=<int>", "std::operator>=<$>"),
        ] {
            assert_eq!(without_arguments(name), set);
        }
    }
}
