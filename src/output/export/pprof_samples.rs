//! The samples of a pprof profile, written as the tree is walked.

use std::io::{self, Write};

use super::sample_encoder::SampleEncoder;
use crate::model::view::{Frame, View};

const BLOCK_BYTES: usize = 128 << 10;

/// Writes each stack that has weight, with a value from each view times its scale. Returns the
/// frames, whose locations are numbered from 1 in that order.
pub(super) fn write<'a>(
    views: &[View<'a>],
    scales: &[u64],
    out: &mut dyn Write,
) -> io::Result<Vec<Frame<'a>>> {
    let Some(first) = views.first() else { return Ok(Vec::new()) };
    let (mut ids, mut frames) = (vec![0; first.frames().len()], Vec::new());
    let (mut encoder, mut block) = (SampleEncoder::default(), Vec::new());
    let has_weight = View::weighted_in_any(views);
    for (node, depth) in first.walk_in_order(&has_weight) {
        let id = &mut ids[node.frame_index().unwrap_or_default()];
        if *id == 0 {
            frames.push(node.frame());
            *id = frames.len() as u64;
        }
        encoder.enter(depth, *id);
        let weights = views.iter().map(|view| view.node(node.id()).map_or(0, |it| it.own()));
        encoder.push(weights.zip(scales).map(|(weight, scale)| weight * scale), &mut block);
        if block.len() >= BLOCK_BYTES {
            out.write_all(&block)?;
            block.clear();
        }
    }
    out.write_all(&block).map(|()| frames)
}
