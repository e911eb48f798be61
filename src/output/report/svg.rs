//! What the charts share: the document, its two themes, and text that stays text.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use super::cells;

/// Labels are monospaced, so that their width is known without a browser.
pub(super) const CHARACTER_WIDTH: f64 = 7.25;

/// No CSS variables: converters such as librsvg do not know them.
const THEME: &str = "\
text{font:12px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;fill:#1f2328}
:root{background:#fff}.page{fill:#fff}.title{font:600 17px system-ui,'DejaVu Sans',sans-serif}.quiet{fill:#59636e}
.end{text-anchor:end}.middle{text-anchor:middle}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}:root{background:#0d1117}.page{fill:#0d1117}.quiet{fill:#9198a1}}
";

/// Text for an element or an attribute. Characters that XML forbids become U+FFFD.
pub(super) struct Text<'a>(pub &'a str);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_special = |c| matches!(c, '<' | '>' | '&' | '"' | '\0'..'\t' | '\x0b'..' ' | '\u{FFFE}' | '\u{FFFF}');
        let mut rest = self.0;
        while let Some((at, special)) = rest.match_indices(is_special).next() {
            f.write_str(&rest[..at])?;
            f.write_str(match special {
                "<" => "&lt;",
                ">" => "&gt;",
                "&" => "&amp;",
                "\"" => "&quot;",
                _ => "\u{FFFD}",
            })?;
            rest = &rest[at + special.len()..];
        }
        f.write_str(rest)
    }
}

/// A length to two decimals. Printing it as a float would be most of the time of drawing.
pub(super) struct Pixels(pub f64);

impl fmt::Display for Pixels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hundredths = (self.0 * 100.0 + 0.5) as u64;
        write!(f, "{}.{}{}", hundredths / 100, hundredths / 10 % 10, hundredths % 10)
    }
}

/// Opens the document, and draws its background.
pub(super) fn begin(
    out: &mut dyn Write,
    title: &str,
    (width, height): (f64, f64),
    style: &str,
) -> io::Result<()> {
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<title>{}</title>\n<style>\n{THEME}{style}</style>\n\
         <rect class=\"page\" width=\"100%\" height=\"100%\"/>",
        Text(title)
    )
}

pub(super) fn heading(out: &mut dyn Write, title: &str, subtitle: &str) -> io::Result<()> {
    writeln!(out, r#"<text class="title" x="12" y="26">{}</text>"#, Text(title))?;
    writeln!(out, r#"<text class="quiet" x="12" y="46">{}</text>"#, Text(subtitle))
}

pub(super) fn text_width(text: &str) -> f64 {
    cells::width(text) as f64 * CHARACTER_WIDTH
}

/// As much of `label` as fits in `width` pixels; nothing if too little does.
pub(super) fn fit(label: &str, width: f64) -> Cow<'_, str> {
    cells::fit(label, (width / CHARACTER_WIDTH) as usize)
}

/// A colour, which is shown as `#rrggbb`.
#[derive(Clone, Copy, Default)]
pub(super) struct Rgb(pub [u8; 3]);

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// From a hue in degrees and two fractions.
pub(super) fn hsl(hue: f64, saturation: f64, lightness: f64) -> Rgb {
    let channel = |offset: f64| {
        let k = (offset + hue / 30.0).rem_euclid(12.0);
        let reach = saturation * lightness.min(1.0 - lightness);
        (255.0 * (lightness - reach * (k - 3.0).min(9.0 - k).clamp(-1.0, 1.0))).round() as u8
    };
    Rgb([0.0, 8.0, 4.0].map(channel))
}
