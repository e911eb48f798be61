//! Fits the weights of calls to the self weights, so that what enters a component also ends or leaves there.

use super::graph::{CallGraph, Weights};
use crate::diagnostics::{Limit, Result};

const LONGEST_REENTRY: usize = 16;

pub(super) struct Flow {
    /// By call.
    pub calls: Vec<u64>,
    /// By function.
    pub as_root: Vec<u64>,
    pub total: u64,
}

/// Scales `parts` so that they add up to `sum`. If all are 0, they become equal.
fn apportion(sum: u64, parts: &mut [u64]) {
    let all: u128 = parts.iter().map(|&it| u128::from(it)).sum();
    if all == 0 {
        parts.fill(1);
    }
    let (mut rest, mut all) = (sum, if all == 0 { parts.len() as u128 } else { all });
    for part in parts {
        let share = (u128::from(rest) * u128::from(*part) / all.max(1)) as u64;
        (rest, all, *part) = (rest - share, all - u128::from(*part), share);
    }
}

/// By function: what the calls to it bring, less its own weight and that of its calls.
fn surpluses(graph: &CallGraph, own: &[u64], calls: &[u64]) -> Vec<i128> {
    let mut surpluses = Vec::from_iter(own.iter().map(|&it| -i128::from(it)));
    for (&[caller, callee], &weight) in graph.calls.iter().zip(calls) {
        surpluses[caller] -= i128::from(weight);
        surpluses[callee] += i128::from(weight);
    }
    surpluses
}

impl Flow {
    pub fn of(graph: &CallGraph, weights: &Weights) -> Result<Self> {
        let total = weights.own.iter().try_fold(0u64, |sum, &it| sum.checked_add(it));
        let unexplained = |it: i128| (-it).clamp(0, u64::MAX.into()) as u64;
        let as_root = match weights.as_root.is_empty() {
            true => Vec::from_iter(
                surpluses(graph, &weights.own, &weights.calls).into_iter().map(unexplained),
            ),
            false => weights.as_root.clone(),
        };
        let mut flow =
            Self { calls: weights.calls.clone(), as_root, total: total.ok_or(Limit::Sum)? };
        graph.components.iter().for_each(|members| flow.feed(graph, weights, members));
        if weights.is_reentered.contains(&true) {
            flow.add_inner_runs(graph, weights);
        }
        Ok(flow)
    }

    /// The calls that leave the component must have been fitted.
    fn feed(&mut self, graph: &CallGraph, weights: &Weights, members: &[usize]) {
        let crossing = |lists: &[Vec<usize>]| {
            let calls = members.iter().flat_map(|&it| &lists[it]).copied();
            Vec::from_iter(calls.filter(|&it| !graph.is_in_cycle(it)))
        };
        let leaving = crossing(&graph.outgoing).into_iter().map(|it| self.calls[it]);
        let need: u64 = members.iter().map(|&it| weights.own[it]).chain(leaving).sum();
        let inlets = crossing(&graph.incoming);
        let mut brought = Vec::from_iter(inlets.iter().map(|&it| self.calls[it]));
        let mut roots = Vec::from_iter(members.iter().map(|&it| self.as_root[it]));
        let sum = |parts: &[u64]| parts.iter().fold(0u64, |sum, &it| sum.saturating_add(it));
        let mut split = [sum(&brought), sum(&roots)];
        match split {
            _ if inlets.is_empty() => split = [0, need],
            [_, 0] => split = [need, 0],
            _ if weights.are_shares => apportion(need, &mut split),
            [stated, _] => split = [stated.min(need), need.saturating_sub(stated)],
        }
        apportion(split[0], &mut brought);
        apportion(split[1], &mut roots);
        inlets.into_iter().zip(brought).for_each(|(call, weight)| self.calls[call] = weight);
        members.iter().zip(roots).for_each(|(&it, weight)| self.as_root[it] = weight);
    }

    /// Calls between functions that are re-entered lack the weight of their inner runs. It is put back
    /// along the heaviest such calls, from where too much arrives to where too little does.
    fn add_inner_runs(&mut self, graph: &CallGraph, weights: &Weights) {
        let mut surpluses = surpluses(graph, &weights.own, &self.calls);
        surpluses.iter_mut().zip(&self.as_root).for_each(|(sum, &it)| *sum += i128::from(it));
        let is_inner = |call: &usize| {
            graph.is_in_cycle(*call)
                && graph.calls[*call].iter().all(|&it| weights.is_reentered[it])
        };
        let heaviest = |calls: &Vec<usize>| {
            calls.iter().copied().filter(is_inner).max_by_key(|&it| self.calls[it])
        };
        let onward = Vec::from_iter(graph.outgoing.iter().map(heaviest));
        for start in 0..onward.len() {
            let chain = std::iter::successors(onward[start], |&it| onward[graph.calls[it][1]]);
            for (passed, call) in chain.clone().take(LONGEST_REENTRY).enumerate() {
                let end = graph.calls[call][1];
                let moved = surpluses[start].min(-surpluses[end]).clamp(0, u64::MAX.into());
                (surpluses[start], surpluses[end]) =
                    (surpluses[start] - moved, surpluses[end] + moved);
                for call in chain.clone().take(passed + 1) {
                    self.calls[call] = self.calls[call].saturating_add(moved as u64);
                }
            }
        }
    }
}
