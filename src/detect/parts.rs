//! Refuses an input that lacks what was asked of it, and says how to record that.

use super::registry;
use crate::diagnostics::{Error, ErrorKind, Result, quote};
use crate::model::{Context, GroupBy, Part, Profile, SplitBy};

fn asked_for(group_by: GroupBy, context: &Context) -> Vec<Part> {
    let splits = context.split_by.iter().filter_map(|split| match split {
        SplitBy::Input => None,
        SplitBy::Thread => Some(Part::Thread),
        SplitBy::Label(_) => Some(Part::Label),
    });
    splits.chain(group_by.part()).chain(context.time_range.map(|_| Part::Time)).collect()
}

fn lacks(format: &str, part: Part) -> Error {
    let info = registry::find(format);
    let recipe = info.and_then(|info| info.recipes.iter().find(|recipe| recipe.0 == part));
    let cause = match recipe {
        Some((_, recipe)) => format!("this input has no {part}; {recipe}"),
        None if info.is_none_or(|info| info.parts.contains(&part)) => {
            format!("this input has no {part}")
        }
        None => {
            let others = registry::formats().iter().filter(|info| info.parts.contains(&part));
            let others = quote::list(others.map(|info| info.name));
            format!("{format} input has no {part}; record a format that has them: {others}")
        }
    };
    ErrorKind::MissingPart(cause).into()
}

/// Before reading, so that a part which the format never has is refused at once.
pub(super) fn check_format(format: &str, group_by: GroupBy, context: &Context) -> Result<()> {
    let Some(info) = registry::find(format) else { return Ok(()) };
    let missing = asked_for(group_by, context).into_iter().find(|part| !info.parts.contains(part));
    missing.map_or(Ok(()), |part| Err(lacks(format, part)))
}

/// After reading. An input without any weight lacks nothing.
pub(super) fn check_profile(format: &str, group_by: GroupBy, profile: &Profile) -> Result<()> {
    let Profile { stacks, notes, context, .. } = profile;
    if stacks.is_empty() && notes.weight_filtered == 0 {
        return Ok(());
    }
    for part in asked_for(group_by, context) {
        let has_it = match part {
            Part::Time => context.has_times,
            _ if stacks.is_empty() => true,
            Part::Thread => context.has_threads,
            Part::Label => context.label_keys.len() > 0,
            _ => stacks.frames.iter().any(|frame| frame.has(part)),
        };
        if !has_it {
            return Err(lacks(format, part));
        }
    }
    let keys = &context.label_keys;
    for split in context.split_by.iter().filter(|_| !stacks.is_empty()) {
        if let SplitBy::Label(key) = split
            && keys.find(key.as_bytes()).is_none()
        {
            let mut known: Vec<_> = keys.ids().map(|id| keys.text(id)).collect();
            known.sort_unstable();
            let cause =
                format!("no sample has the label {key:?}; this input has {}", quote::list(known));
            return Err(ErrorKind::MissingPart(cause).into());
        }
    }
    Ok(())
}
