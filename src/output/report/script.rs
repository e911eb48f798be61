//! Makes one script of JavaScript modules.

use std::fmt::Debug;

use super::{cells, svg};

/// A name from `web/constants.d.ts`, and a number, a string or a list of those: for these, `Debug`
/// writes JavaScript. It is never text from the input.
type Constant<'a> = (&'a str, &'a dyn Debug);

/// The modules must come after those that they use, and have no top-level name in common. Their
/// imports must each be one line.
pub(super) fn join(constants: &[Constant<'_>], modules: &[&str]) -> String {
    let shared: [Constant<'_>; 3] = [
        ("CHARACTER_WIDTH", &svg::CHARACTER_WIDTH),
        ("SHORTEST_CUT", &cells::SHORTEST_CUT),
        ("START_DIVISOR", &cells::START_DIVISOR),
    ];
    let declare = |(name, value): &Constant<'_>| format!("const {name} = {value:?};\n");
    let constants = String::from_iter(shared.iter().chain(constants).map(declare));
    let is_code =
        |line: &&str| !["import ", "//", "/**", "* ", "*/"].iter().any(|it| line.starts_with(it));
    let lines = modules.iter().flat_map(|module| module.lines()).map(str::trim).filter(is_code);
    let lines = lines.filter(|line| line.len() > 1 || !matches!(*line, "" | "*"));
    let body = lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]);
    format!("\"use strict\";\n{{\n{constants}{}}}\n", String::from_iter(body))
}
