//! A frame's colour, in the flame graph and in the page. All are light enough to carry dark labels.

use super::svg::{Rgb, hsl};
use crate::model::view::{Frame, FrameKind};

pub(super) const LABEL_COLOUR: &str = "#1c1410";
pub(super) const MATCH_COLOUR: &str = "#c99bf5";

/// A scheme of colours. In each, a name always has the same colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the other names say it")]
pub enum Palette {
    /// Warm, with neighbouring hues for one module. Kernel frames are blue, and JIT and inlined frames green.
    #[default]
    Hot,
    /// Greens, for memory.
    Mem,
    /// Blues, for waiting.
    Io,
    Wakeup,
    /// This and the next four show the language's own code in green, inlined or library code in aqua,
    /// C++ in yellow, the kernel in orange, and other native code in red.
    Java,
    Js,
    Perl,
    Python,
    Rust,
    Red,
    Orange,
    Yellow,
    Green,
    Aqua,
    Blue,
    Purple,
}

/// FNV-1a as a fraction: the same on every run and every machine.
fn fraction_of(text: &str) -> f64 {
    let hash = text
        .bytes()
        .fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    f64::from(hash.wrapping_mul(0x9e37_79b9) >> 8) / f64::from(1 << 24)
}

impl Palette {
    /// Each, with its name on the command line.
    pub const NAMED: &[(&str, Self)] = &[
        ("hot", Self::Hot),
        ("mem", Self::Mem),
        ("io", Self::Io),
        ("wakeup", Self::Wakeup),
        ("java", Self::Java),
        ("js", Self::Js),
        ("perl", Self::Perl),
        ("python", Self::Python),
        ("rust", Self::Rust),
        ("red", Self::Red),
        ("orange", Self::Orange),
        ("yellow", Self::Yellow),
        ("green", Self::Green),
        ("aqua", Self::Aqua),
        ("blue", Self::Blue),
        ("purple", Self::Purple),
    ];

    /// The plain colour that a language's scheme gives a frame. Any other scheme stays itself.
    fn for_frame(self, &Frame { name, function, kind, file, .. }: &Frame<'_>) -> Self {
        let has = |parts: &[&str]| {
            parts.iter().any(|it| name.contains(it) || file.is_some_and(|file| file.contains(it)))
        };
        let starts = |starts: &[&str]| {
            starts.iter().any(|it| function.trim_start_matches('<').starts_with(it))
        };
        let (is_own, is_library) = match self {
            Self::Java => {
                (!has(&["::"]) && (has(&["/"]) || function.matches('.').count() > 1), false)
            }
            Self::Js => (has(&[".js", ".mjs", ".ts"]), has(&["node_modules", "node:"])),
            Self::Perl => (has(&["Perl", ".pl", ".pm"]), false),
            Self::Python => (has(&[".py"]), has(&["site-packages", "lib/python", "<frozen"])),
            Self::Rust => (has(&["::"]), starts(&["std::", "core::", "alloc::"])),
            _ => return self,
        };
        match kind {
            FrameKind::Kernel => Self::Orange,
            _ if is_library || kind == FrameKind::Inlined => Self::Aqua,
            _ if is_own || kind == FrameKind::Jit => Self::Green,
            _ if has(&["::"]) => Self::Yellow,
            _ => Self::Red,
        }
    }

    pub(super) fn colour(self, frame: &Frame<'_>) -> Rgb {
        let namespace = || frame.function.trim_start_matches('<').split([':', '.', '/']).next();
        let family = fraction_of(frame.module.or_else(namespace).unwrap_or_default());
        let own = fraction_of(frame.name);
        let is_code = matches!(
            frame.kind,
            FrameKind::Code
                | FrameKind::Timer
                | FrameKind::Kernel
                | FrameKind::Jit
                | FrameKind::Inlined
                | FrameKind::Shared
        );
        // The first hue, how far the hues reach, the saturation, and the least lightness.
        let (hue, reach, saturation, lightness) = match (self.for_frame(frame), frame.kind) {
            _ if !is_code => (215.0, 0.0, 0.14, 0.66),
            (Self::Hot, FrameKind::Kernel) => (195.0, 25.0, 0.7, 0.66),
            (Self::Hot, FrameKind::Jit | FrameKind::Inlined) => (95.0, 50.0, 0.5, 0.66),
            (Self::Hot, _) => (4.0 + 26.0 * family, 22.0, 0.9, 0.66),
            (Self::Mem, _) => (110.0, 55.0, 0.6, 0.58),
            (Self::Io | Self::Blue, _) => (215.0, 20.0, 0.8, 0.72),
            (Self::Wakeup | Self::Aqua, _) => (172.0, 14.0, 0.6, 0.58),
            (Self::Orange, _) => (26.0, 10.0, 0.95, 0.58),
            (Self::Yellow, _) => (50.0, 8.0, 0.8, 0.56),
            (Self::Green, _) => (108.0, 22.0, 0.6, 0.58),
            (Self::Purple, _) => (282.0, 18.0, 0.7, 0.7),
            _ => (355.0, 10.0, 0.9, 0.69),
        };
        hsl(hue + reach * own, saturation, lightness + 0.11 * (own * 7.0).fract())
    }
}

/// `growth` is a share of the largest change: 1 for the deepest red, and -1 for the deepest blue.
pub(super) fn colour_of_change(growth: f64) -> Rgb {
    match growth {
        0.0 => hsl(215.0, 0.08, 0.86),
        _ => hsl(if growth > 0.0 { 4.0 } else { 212.0 }, 0.88, 0.92 - 0.26 * growth.abs().sqrt()),
    }
}

/// What the colours of change mean. With `negate` they are swapped.
pub(super) fn legend_of_change(negate: bool) -> String {
    let [grew, shrank] = if negate { ["blue", "red"] } else { ["red", "blue"] };
    format!("{grew} grew, {shrank} shrank; deeper is more")
}

/// The wider a frame, the redder.
pub(super) fn colour_of_share(share: f64) -> Rgb {
    hsl(48.0 - 44.0 * share.sqrt(), 0.9, 0.82 - 0.16 * share.sqrt())
}
