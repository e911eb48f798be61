//! A frame's colour, and its name where the whole does not fit.

use crate::model::view::{Frame, FrameKind};
use crate::output::report::svg::hsl;

/// FNV-1a as a fraction: the same on every run and every machine.
fn fraction_of(text: &str) -> f64 {
    let hash = text
        .bytes()
        .fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    f64::from(hash.wrapping_mul(0x9e37_79b9) >> 8) / f64::from(1 << 24)
}

/// Frames of one module have neighbouring hues, and so do those of one namespace where modules are
/// not known. Kernel frames are blue, JIT and inlined frames green, and frames that are not code grey.
pub(super) fn colour(frame: &Frame<'_>) -> String {
    let namespace = || frame.function.trim_start_matches('<').split([':', '.', '/']).next();
    let family = fraction_of(frame.module.or_else(namespace).unwrap_or_default());
    let own = fraction_of(frame.name);
    let (hue, saturation) = match frame.kind {
        FrameKind::Code | FrameKind::Timer => (4.0 + 26.0 * family + 22.0 * own, 0.9),
        FrameKind::Kernel => (195.0 + 25.0 * own, 0.7),
        FrameKind::Jit | FrameKind::Inlined => (95.0 + 50.0 * own, 0.5),
        _ => (215.0, 0.14),
    };
    hsl(hue, saturation, 0.66 + 0.11 * (own * 7.0).fract())
}

pub(super) fn colour_of_change([before, after]: [u64; 2]) -> String {
    let change = after.abs_diff(before) as f64 / after.max(before).max(1) as f64;
    match change {
        0.0 => hsl(215.0, 0.08, 0.86),
        _ => hsl(if after > before { 4.0 } else { 212.0 }, 0.88, 0.92 - 0.27 * change.sqrt()),
    }
}

/// The part of a name that tells it from its neighbours: ``libgeo.so`geo::Box<int>::fill(int)`` gives `fill`.
pub(super) fn short_name(name: &str) -> &str {
    let name = name.split_once('`').map_or(name, |(_, function)| function);
    if name.starts_with(['[', '(']) {
        return name;
    }
    let (mut depth, mut start, mut end) = (0usize, 0, None);
    for (at, c) in name.char_indices() {
        if c.is_ascii_alphanumeric() {
            continue;
        }
        let after = &name[at + c.len_utf8()..];
        let starts_word =
            after.starts_with(|next: char| next.is_alphabetic() || "_~".contains(next));
        // `Main.go` is qualified, but `main.ml` is a file.
        let is_scope = (c == ':' && name[..at].ends_with(':'))
            || (c == '.' && name[start..].starts_with(char::is_uppercase));
        match c {
            _ if name[start..at].ends_with("operator") => return &name[start..],
            '<' | '(' | '{' => {
                end = end.or((depth == 0 && at > start && c != '{').then_some(at));
                depth += 1;
            }
            '>' | ')' | '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_scope && starts_word => (start, end) = (at + 1, None),
            _ => {}
        }
    }
    name[start..end.unwrap_or(name.len())].trim_end_matches("::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_keep_the_function() {
        let cases = [
            ("libgeo.so`geo::Box<int>::fill(int)", "fill"),
            ("<a::B as c::D>::run::{{closure}}", "run::{{closure}}"),
            ("core::hint::black_box::<u64>", "black_box"),
            ("A::operator<<", "operator<<"),
            ("Data.Map.go.step", "go.step"),
            ("src/main.ml", "src/main.ml"),
            ("[erasure..flatten]", "[erasure..flatten]"),
        ];
        cases.iter().for_each(|(name, short)| assert_eq!(short_name(name), *short));
    }
}
