//! Sends the weight down the calls, callers first, and so finds the stacks.
//!
//! Dividing every stack among all its callees would take exponential time. So only large shares are
//! in proportion, and small ones go whole to any call that still lacks weight.

use std::cmp::Reverse;
use std::mem::take;

use ahash::HashSet;

use super::flow::Flow;
use super::graph::{CallGraph, Weights};
use crate::diagnostics::{Result, limits};
use crate::engine::builder::Builder;
use crate::model::StackEnd;

/// Shares down to this fraction of the total are in proportion, unless the stacks are very deep.
const FINEST: u64 = 10_000;
const MOST_REENTRIES: u8 = 32;

/// Weight that has reached a function through one stack, which ends in it.
type Arrival = (StackEnd, u64);

/// What a function has yet to give out.
#[derive(Default)]
struct Debts {
    own: u64,
    /// Each callee with its weight, the heaviest first.
    callees: Vec<(usize, u64)>,
    arrivals: Vec<Arrival>,
    /// How often it is in the stack that is being followed through a cycle.
    open: u8,
}

struct Unfolding<'a, 'b> {
    graph: &'a CallGraph,
    weights: &'a Weights,
    functions: Vec<Debts>,
    least_share: u64,
    /// The work so far, and how much more may go to following cycles.
    steps: u64,
    budget: u64,
    metric: usize,
    out: &'a mut Builder<'b>,
}

/// Moves as much as both allow.
fn pay(debt: &mut u64, rest: &mut u64, most: u64) -> u64 {
    let paid = most.min(*debt).min(*rest);
    (*debt, *rest) = (*debt - paid, *rest - paid);
    paid
}

impl Debts {
    fn sum(&self) -> u64 {
        self.callees.iter().fold(self.own, |sum, it| sum.saturating_add(it.1))
    }

    /// Divides a weight, where `owed` is the sum. Returns the function's own part, and what is left over.
    fn divide(
        &mut self,
        weight: u64,
        owed: u64,
        least: u64,
        parts: &mut Vec<(usize, u64)>,
    ) -> [u64; 2] {
        let share = |debt: u64| {
            (u128::from(weight) * u128::from(debt) / u128::from(owed.max(weight))) as u64
        };
        // A small weight ends here if it can, which keeps the stacks few.
        let (mut rest, own_share) = (weight, if weight < least { weight } else { share(self.own) });
        let own = pay(&mut self.own, &mut rest, own_share);
        for (callee, debt) in self.callees.iter_mut().take_while(|it| share(it.1) >= least) {
            parts.push((*callee, pay(debt, &mut rest, share(*debt))));
        }
        while let Some((callee, debt)) = self.callees.last_mut().filter(|_| rest > 0) {
            parts.push((*callee, pay(debt, &mut rest, u64::MAX)));
            self.callees.pop_if(|it| it.1 == 0);
        }
        [own + pay(&mut self.own, &mut rest, u64::MAX), rest]
    }
}

impl Unfolding<'_, '_> {
    fn below(&mut self, end: StackEnd, callee: usize) -> Result<StackEnd> {
        self.steps += 1;
        limits::check_growth(
            self.steps,
            (self.graph.calls.len() + self.functions.len()) as u64 / 10,
        )?;
        self.out.stacks.descend(end, self.graph.names[callee])
    }

    fn send(&mut self, end: StackEnd, callee: usize, weight: u64) -> Result<()> {
        if weight > 0 {
            let end = self.below(end, callee)?;
            match self.functions[callee].arrivals.last_mut() {
                Some(last) if last.0.node == end.node => last.1 += weight,
                _ => self.functions[callee].arrivals.push((end, weight)),
            }
        }
        Ok(())
    }

    /// Gives out all that has arrived at a function. What it does not owe goes to `onward`.
    fn settle(&mut self, function: usize, onward: Option<usize>) -> Result<()> {
        let debts = &mut self.functions[function];
        let (mut arrivals, mut owed, mut parts) =
            (take(&mut debts.arrivals), debts.sum(), Vec::new());
        arrivals.sort_by_key(|it| Reverse(it.1));
        debts.callees.sort_by_key(|it| Reverse(it.1));
        for (end, weight) in arrivals {
            let [own, rest] =
                self.functions[function].divide(weight, owed, self.least_share, &mut parts);
            owed -= weight - rest;
            self.out.add(end.node, self.metric, own)?;
            for (callee, weight) in parts.drain(..).chain(onward.map(|it| (it, rest))) {
                self.send(end, callee, weight)?;
            }
        }
        Ok(())
    }

    fn is_reentered(&self, function: usize) -> bool {
        self.weights.is_reentered.get(function) == Some(&true)
    }

    /// As `divide`, among the callees that are not running already.
    fn divide_in_cycle(
        &mut self,
        function: usize,
        weight: u64,
        parts: &mut Vec<(usize, u64)>,
    ) -> [u64; 2] {
        let may_enter = |&(callee, _): &(usize, u64)| {
            self.functions[callee].open < if self.is_reentered(callee) { MOST_REENTRIES } else { 1 }
        };
        let (mut allowed, barred): (Vec<(usize, u64)>, Vec<_>) = self.functions[function]
            .callees
            .iter()
            .filter(|it| it.1 > 0)
            .partition(|it| may_enter(it));
        self.budget = self.budget.saturating_sub(8 + (allowed.len() + barred.len()) as u64 / 8);
        allowed.sort_by_key(|it| Reverse(it.1));
        let (mut rest, is_reentered) = (weight, self.is_reentered(function));
        // An outer run is longer than those inside it, so it is the one that made the heaviest calls.
        for (callee, debt) in allowed.iter_mut().filter(|_| is_reentered) {
            parts.push((*callee, pay(debt, &mut rest, u64::MAX)));
        }
        let debts = &mut self.functions[function];
        debts.callees = allowed;
        let divided = if rest > 0 {
            debts.divide(rest, debts.sum(), self.least_share, parts)
        } else {
            [0, 0]
        };
        debts.callees.extend(barred);
        divided
    }

    /// Follows the stated calls of a cycle, depth first. Weight that finds no way on stays as arrivals.
    fn follow(&mut self, members: &[usize]) -> Result<()> {
        let (mut pending, mut parts) = (Vec::new(), Vec::new());
        for &function in members {
            let arrivals = take(&mut self.functions[function].arrivals);
            pending.extend(arrivals.into_iter().map(|it| (function, Some(it))));
        }
        pending.sort_by_key(|it| it.1.map(|it| it.1));
        while let Some((function, arrival)) = pending.pop() {
            let Some((end, weight)) = arrival else {
                self.functions[function].open -= 1;
                continue;
            };
            self.functions[function].open += 1;
            pending.push((function, None));
            let [own, rest] = if self.budget > 0 {
                self.divide_in_cycle(function, weight, &mut parts)
            } else {
                [0, weight]
            };
            self.out.add(end.node, self.metric, own)?;
            self.functions[function].arrivals.extend((rest > 0).then_some((end, rest)));
            for (callee, weight) in parts.drain(..).rev().filter(|it| it.1 > 0) {
                if self.graph.component_of[callee] == self.graph.component_of[function] {
                    pending.push((callee, Some((self.below(end, callee)?, weight))));
                } else {
                    self.send(end, callee, weight)?;
                }
            }
        }
        Ok(())
    }

    /// The members of a cycle, the nearest to `hub` first, each with its neighbour on the way there.
    fn around(
        &self,
        hub: usize,
        lists: &[Vec<usize>],
        far_end: usize,
    ) -> Vec<(usize, Option<usize>)> {
        let (mut found, mut seen, mut done) = (vec![(hub, None)], HashSet::from_iter([hub]), 0);
        while let Some(&(near, _)) = found.get(done) {
            let calls = lists[near].iter().filter(|&&it| self.graph.is_in_cycle(it));
            let others = calls.map(|&it| self.graph.calls[it][far_end]);
            found.extend(others.filter(|&it| seen.insert(it)).map(|it| (it, Some(near))));
            done += 1;
        }
        found
    }

    /// Takes the weight that is left in a cycle to one member by the shortest ways, and from there to where it is owed.
    fn drain(&mut self, members: &[usize]) -> Result<()> {
        let (graph, component) = (self.graph, self.graph.component_of[members[0]]);
        for &function in members {
            self.functions[function].callees.retain(|it| graph.component_of[it.0] != component);
        }
        let left = |&function: &usize| {
            self.functions[function].arrivals.iter().map(|it| it.1).sum::<u64>()
        };
        let hub = members.iter().copied().max_by_key(left).unwrap_or(members[0]);
        for (function, nearer) in self.around(hub, &graph.incoming, 0).into_iter().skip(1).rev() {
            self.settle(function, nearer)?;
        }
        let outwards = self.around(hub, &graph.outgoing, 1);
        for &(function, nearer) in outwards.iter().rev() {
            let owed = self.functions[function].sum();
            nearer.inspect(|&it| self.functions[it].callees.push((function, owed)));
        }
        outwards.into_iter().try_for_each(|(function, _)| self.settle(function, None))
    }
}

pub(super) fn run(
    graph: &CallGraph,
    weights: &Weights,
    flow: Flow,
    metric: usize,
    out: &mut Builder<'_>,
) -> Result<()> {
    let debts = |(calls, &own): (&Vec<usize>, &u64)| Debts {
        own,
        callees: calls.iter().map(|&it| (graph.calls[it][1], flow.calls[it])).collect(),
        ..Debts::default()
    };
    let functions = graph.outgoing.iter().zip(&weights.own).map(debts).collect();
    let affordable = (1 << 17) + 4 * graph.calls.len() as u64;
    let carried: u128 = flow.calls.iter().map(|&it| u128::from(it.min(flow.total))).sum();
    let least_share = ((carried / u128::from(affordable)) as u64).max(flow.total / FINEST).max(1);
    let budget = 32 * affordable;
    let mut unfolding =
        Unfolding { graph, weights, functions, least_share, steps: 0, budget, metric, out };
    for (function, &weight) in flow.as_root.iter().enumerate() {
        unfolding.send(StackEnd::ROOT, function, weight)?;
    }
    graph.components.iter().rev().try_for_each(|members| match members[..] {
        [function] => unfolding.settle(function, None),
        _ => unfolding.follow(members).and_then(|()| unfolding.drain(members)),
    })
}
