//! The output of `collapse-any top`.

use std::io::{self, Write};

use collapse_any::Profile;
use collapse_any::report::top::{self, Frame, Order};
use serde_json::{Value, json};

use super::args::{Sort, Top};

pub fn write(
    profile: &Profile,
    args: &Top,
    is_terminal: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let stacks = &profile.stacks;
    let mut frames =
        top::frames(stacks, if args.sort == Sort::Total { Order::Total } else { Order::Own });
    if args.limit > 0 {
        frames.truncate(args.limit);
    }
    if !args.json {
        let columns =
            terminal_size::terminal_size().filter(|_| is_terminal).map(|(width, _)| width.0.into());
        return top::write_table(&frames, stacks, columns, out);
    }
    let share = |weight: u64| weight as f64 / stacks.total() as f64;
    let describe = |frame: &Frame<'_>| {
        json!({
            "name": frame.name,
            "self": frame.own,
            "self_share": share(frame.own),
            "total": frame.total,
            "total_share": share(frame.total),
        })
    };
    let frames: Value = frames.iter().map(describe).collect();
    writeln!(
        out,
        "{:#}",
        json!({ "unit": stacks.unit().name(), "total": stacks.total(), "frames": frames })
    )
}
