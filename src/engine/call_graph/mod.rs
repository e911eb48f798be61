//! Makes stacks of a call graph, which has only single calls.
//!
//! Weight flows from the roots along the calls, and each call carries just what the file states. So
//! every self weight is kept, and outside of cycles so is every total and every call. Below a function
//! with several callers, the file does not say whose weight went where. There it is shared in proportion.

mod components;
mod flow;
mod graph;
mod unfold;

pub(crate) use graph::{Call, CallGraph, Weights};

use super::builder::Builder;
use crate::diagnostics::Result;

impl CallGraph {
    pub fn fold(&self, weights: &Weights, metric: usize, out: &mut Builder<'_>) -> Result<()> {
        if !out.keeps(metric) {
            if weights.own.iter().any(|&it| it > 0) {
                out.note_weight_in(metric);
            }
            return Ok(());
        }
        unfold::run(self, weights, flow::Flow::of(self, weights)?, metric, out)
    }
}
