//! Prints the weight that was spent in each module of a profile.
//!
//! ```sh
//! cargo run --example by_module < flamegraph-fixtures/ghcprof/primes-detail.prof
//! ```

use std::collections::BTreeMap;

use collapse_any::collapse::{Detail, guess};
use collapse_any::{Format, Input, Result};

fn main() -> Result<()> {
    let mut options = guess::Options::default();
    options.detail = Detail::Modules;
    let profile = guess::Folder::from(options).read(Input::stdin()?)?;

    let (view, mut modules) = (profile.stacks.view(), BTreeMap::<&str, u64>::new());
    for (node, _depth) in view.walk() {
        *modules.entry(node.frame().module.unwrap_or("(none)")).or_default() += node.own();
    }
    modules.iter().for_each(|(module, weight)| println!("{weight:>12} {}  {module}", view.unit()));
    Ok(())
}
