//! Sums the profiles named on the command line, and prints the five heaviest stacks.
//!
//! ```sh
//! cargo run --example embed -- flamegraph-fixtures/scala3-profile/scala3-three-runs.csv
//! ```

use collapse_any::collapse::guess;
use collapse_any::{Format, Input, Occurrences, Result};

fn main() -> Result<()> {
    let folder = guess::Folder::default();
    let mut sum = Occurrences::new();
    for path in std::env::args_os().skip(1) {
        let profile = folder.read(Input::open(path)?)?;
        for warning in profile.notes.warnings() {
            eprintln!("{warning}");
        }
        sum.merge(&profile.stacks)?;
    }

    let mut stacks: Vec<_> = sum.iter().collect();
    stacks.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
    for (stack, weight) in stacks.iter().take(5) {
        println!("{weight:>14} {}  {stack}", sum.unit());
    }
    Ok(())
}
