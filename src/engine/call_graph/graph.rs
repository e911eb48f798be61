//! The functions and calls of a profile, and their weights.

use super::components;
use crate::diagnostics::Result;
use crate::engine::builder::Builder;
use crate::model::{FrameKind, Interner, NameId, Parts};

/// A caller and its callee.
pub(crate) type Call = [usize; 2];

pub(crate) struct CallGraph {
    pub(super) names: Vec<NameId>,
    pub(super) calls: Vec<Call>,
    /// By function: the numbers of its calls and of the calls to it, except those of itself.
    pub(super) outgoing: Vec<Vec<usize>>,
    pub(super) incoming: Vec<Vec<usize>>,
    /// Functions that can all reach one another. Callees come before their callers.
    pub(super) components: Vec<Vec<usize>>,
    pub(super) component_of: Vec<usize>,
}

/// One metric of a graph.
#[derive(Default)]
pub(crate) struct Weights {
    /// By function.
    pub own: Vec<u64>,
    /// By call, with all that lies below it.
    pub calls: Vec<u64>,
    /// By function: its weight when it had no caller. If empty, it is what the calls to it leave unexplained.
    pub as_root: Vec<u64>,
    /// `calls` and `as_root` say only how a function's weight is divided among its callers.
    pub are_shares: bool,
    /// By function: it ran inside itself, and its calls weigh only their outermost runs. It may be empty.
    pub is_reentered: Vec<bool>,
}

impl CallGraph {
    /// Each call must be listed once.
    pub fn new<'a>(
        functions: impl Iterator<Item = (&'a [u8], Parts<'a>)> + Clone,
        calls: Vec<Call>,
        out: &mut Builder<'_>,
    ) -> Result<Self> {
        // A producer may list a function once for each level of its recursion.
        let mut distinct = Interner::default();
        let identify = |(name, parts): (&[u8], Parts<'_>)| {
            distinct.intern(&[name, parts.file, parts.module, &parts.line.to_le_bytes()].join(&0))
        };
        let identities = functions.clone().map(identify).collect::<Result<Vec<_>>>()?;
        let count = identities.len();
        let (mut outgoing, mut incoming) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let (mut first_caller, mut is_shared) = (vec![None; count], vec![false; count]);
        for (number, call) in calls.iter().enumerate().filter(|(_, it)| it[0] != it[1]) {
            outgoing[call[0]].push(number);
            incoming[call[1]].push(number);
            let [caller, callee] = call.map(|it| identities[it] as usize);
            is_shared[callee] |=
                caller != callee && *first_caller[callee].get_or_insert(caller) != caller;
        }
        let name = |((name, parts), &identity): ((&[u8], Parts<'_>), &u32)| {
            if is_shared[identity as usize] {
                out.stacks.intern_parts(name, Parts { kind: FrameKind::Shared, ..parts })
            } else {
                out.stacks.intern_with(name, || parts)
            }
        };
        let names = functions.zip(&identities).map(name).collect::<Result<_>>()?;
        let (components, component_of) = components::find(&outgoing, &calls);
        out.notes.records_read += (count + calls.len()) as u64;
        Ok(Self { names, calls, outgoing, incoming, components, component_of })
    }

    pub(super) fn is_in_cycle(&self, call: usize) -> bool {
        let [caller, callee] = self.calls[call];
        self.component_of[caller] == self.component_of[callee]
    }
}
