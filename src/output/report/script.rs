//! Makes one script of JavaScript modules.

use std::fmt::Debug;

use super::quantity::{GONE, NEW, Step, noun, quantity, scale};
use super::{cells, svg};
use crate::diagnostics::Unit;

/// A name from `web/constants.d.ts`, and a number, a string or a list of those: for these, `Debug`
/// writes JavaScript. It is never text from the input.
type Constant<'a> = (&'a str, &'a dyn Debug);

/// The modules must come after those that they use, and have no top-level name in common. Their
/// imports must each be one line.
pub(super) fn join(constants: &[Constant<'_>], modules: &[&str]) -> String {
    let shared: [Constant<'_>; 5] = [
        ("NEW", &NEW),
        ("GONE", &GONE),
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

/// All that `amounts.js` needs to write a weight, as JSON.
pub(super) fn unit_table(unit: &Unit) -> String {
    let (factor, steps) = scale(unit);
    let step = |Step { least, divisor, decimals, suffix }: &Step| {
        format!(
            r#"{{"least":{least},"divisor":{divisor},"decimals":{decimals},"suffix":"{suffix}"}}"#
        )
    };
    // A noun may come from the input, and serde_json is optional.
    let string = |text: &str| {
        format!("\"{}\"", String::from_iter(text.encode_utf16().map(|it| format!("\\u{it:04x}"))))
    };
    let (steps, noun) = (
        Vec::from_iter(steps.iter().map(step)).join(","),
        noun(unit).map_or("null".into(), string),
    );
    format!(
        r#"{{"factor":{factor},"steps":[{steps}],"noun":{noun},"one":{}}}"#,
        string(&quantity(1, unit))
    )
}
