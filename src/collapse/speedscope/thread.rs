//! One entry of `profiles`: usually a thread.

use crate::diagnostics::quote::Excerpt;
use crate::diagnostics::{Error, Limit, MILLIONTHS, Result, limits, nanoseconds_per};
use crate::input::json::Json;
use crate::model::{NodeId, Tree, check_depth};
use crate::scan::json::Number;

#[derive(Default)]
pub(super) struct Thread {
    pub name: Vec<u8>,
    start: Option<Number>,
    kind: Vec<u8>,
    unit: Vec<u8>,
    samples: Vec<NodeId>,
    weights: Vec<Number>,
    /// Each event's time, and the stack that is open after it.
    events: Vec<(Number, NodeId)>,
    open: Vec<NodeId>,
}

fn read_frame(json: &mut Json<'_, '_>) -> Result<u32> {
    let position = json.scaled("a frame's position", 1)?;
    let frame = u32::try_from(position).ok().filter(|&frame| (frame as usize) < limits::IDS);
    frame.ok_or_else(|| json.error(format_args!("frame {position} is not among the frames")))
}

impl Thread {
    pub fn read(json: &mut Json<'_, '_>, paths: &mut Tree) -> Result<Self> {
        let mut thread = Self::default();
        json.for_each_key(
            &["name", "startValue", "type", "unit", "samples", "weights", "events"],
            |json, key| match key {
                "name" => json.text().map(|name| thread.name = name.into_owned()),
                "startValue" => json.value().map(|value| thread.start = Number::parse(value)),
                "type" => json.text().map(|kind| thread.kind = kind.into_owned()),
                "unit" => json.text().map(|unit| thread.unit = unit.into_owned()),
                "samples" => json.for_each_item(|json| thread.read_sample(json, paths)),
                "weights" => json.for_each_item(|json| match json.number("a weight")? {
                    weight if weight.is_negative() => Err(json.error("a weight is negative")),
                    weight => {
                        thread.weights.push(weight);
                        Ok(())
                    }
                }),
                _ => json.for_each_item(|json| thread.read_event(json, paths)),
            },
        )?;
        Ok(thread)
    }

    fn read_sample(&mut self, json: &mut Json<'_, '_>, paths: &mut Tree) -> Result<()> {
        let (mut path, mut depth) = (NodeId::ROOT, 0);
        json.for_each_item(|json| {
            (path, depth) = (paths.child(path, read_frame(json)?)?, depth + 1);
            check_depth(depth)
        })?;
        self.samples.push(path);
        Ok(())
    }

    fn read_event(&mut self, json: &mut Json<'_, '_>, paths: &mut Tree) -> Result<()> {
        let (mut kind, mut frame, mut at) = (None, None, None);
        json.for_each_key(&["type", "frame", "at"], |json, key| match key {
            "type" => json.text().map(|text| kind = <[u8; 1]>::try_from(&*text).ok()),
            "frame" => read_frame(json).map(|position| frame = Some(position)),
            _ => json.number("a time").map(|time| at = Some(time)),
        })?;
        let (Some([kind @ (b'O' | b'C')]), Some(frame), Some(at)) = (kind, frame, at) else {
            return Err(json.error("an event needs a type (O or C), a frame and a time"));
        };
        let innermost = |open: &[NodeId]| open.last().copied().unwrap_or(NodeId::ROOT);
        if kind == b'O' {
            self.open.push(paths.child(innermost(&self.open), frame)?);
            check_depth(self.open.len())?;
        } else if self.open.pop().is_none_or(|path| paths.label(path) != frame) {
            return Err(
                json.error(format_args!("unbalanced events: frame {frame} is not the innermost"))
            );
        }
        self.events.push((at, innermost(&self.open)));
        Ok(())
    }

    /// The place of its metric in the format's list, and its unit in nanoseconds if it is a time.
    pub fn metric_and_scale(&self) -> (usize, Option<i64>) {
        match nanoseconds_per(&self.unit) {
            Some(scale) => (0, Some(scale)),
            None if self.unit == b"bytes" => (1, None),
            None => (2, None),
        }
    }

    /// The time of its first event or sample, if its unit is a time.
    pub fn first_ns(&self) -> Option<i64> {
        let first = self.events.first().map(|event| event.0).or(self.start);
        nanoseconds_per(&self.unit).map(|scale| first.and_then(|it| it.scaled(scale)).unwrap_or(0))
    }

    /// Gives `add` each stack, with its start and its weight. Samples follow one another in time.
    /// Without a `scale` to nanoseconds, they are in millionths, since fractions must be summed.
    pub fn weigh(
        &self,
        scale: Option<i64>,
        add: &mut dyn FnMut(NodeId, i128, u128) -> Result<()>,
    ) -> Result<()> {
        let scaled = |number: Number| match scale {
            Some(scale) => number.scaled(scale).map(i128::from).ok_or(Limit::Sum),
            None => Ok(number.in_parts(MILLIONTHS)),
        };
        match &self.kind[..] {
            b"sampled" if self.samples.len() != self.weights.len() => {
                let (samples, weights) = (self.samples.len(), self.weights.len());
                Err(Error::malformed(format_args!(
                    "a profile has {samples} samples but {weights} weights"
                )))
            }
            b"sampled" => {
                let mut pairs = self.samples.iter().zip(&self.weights);
                let mut now = i128::from(self.first_ns().unwrap_or(0));
                pairs.try_for_each(|(&path, &weight)| {
                    let (start, weight) = (now, scaled(weight)?);
                    now = now.saturating_add(weight);
                    add(path, start, weight as u128)
                })
            }
            b"evented" if !self.open.is_empty() => {
                Err(Error::malformed("unbalanced events: frames are left open"))
            }
            b"evented" => self.events.windows(2).try_for_each(|pair| {
                match (scaled(pair[0].0)?, scaled(pair[1].0)?) {
                    (from, to) if to < from => {
                        Err(Error::malformed("a profile's events are out of order"))
                    }
                    (from, to) => add(pair[0].1, from, to.abs_diff(from)),
                }
            }),
            other => Err(Error::malformed(format_args!("unknown profile type {}", Excerpt(other)))),
        }
    }
}
