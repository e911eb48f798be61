//! Colours, fonts and sizes, and the style sheet that they make.

use std::fmt::{self, Write};
use std::str::FromStr;

use crate::diagnostics::{Error, ErrorKind};
use crate::output::report::palette::{LABEL_COLOUR, MATCH_COLOUR, Palette};
use crate::output::report::svg;

const FONT_SIZE: f64 = 12.0;

/// A colour: `#rrggbb`, or one of CSS's names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Colour(String);

impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_valid = match text.strip_prefix('#') {
            Some(digits) => digits.len() == 6 && digits.chars().all(|c| c.is_ascii_hexdigit()),
            None => !text.is_empty() && text.chars().all(|c| c.is_ascii_alphabetic()),
        };
        let cause =
            || ErrorKind::InvalidOption("a colour is #rrggbb, or a name such as black".into());
        is_valid.then(|| Self(text.into())).ok_or_else(|| cause().into())
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Colour {
    fn is_dark(&self) -> bool {
        let number = self.0.strip_prefix('#').and_then(|it| u32::from_str_radix(it, 16).ok());
        let brightness = |[_, red, green, blue]: [u32; 4]| 3 * red + 6 * green + blue;
        number.map_or(self.0 == "black", |it| brightness(it.to_be_bytes().map(u32::from)) < 1200)
    }
}

/// How a flame graph looks. Sizes are pixels.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Look {
    /// The frames' colours.
    pub palette: Palette,
    /// Colour frames by their width instead.
    pub by_width: bool,
    /// In a comparison, make what grew blue and what shrank red.
    pub negate: bool,
    /// The colours at the top and at the bottom, in place of the viewer's light or dark theme.
    pub background: Option<[Colour; 2]>,
    /// That of the heading and the controls.
    pub text_colour: Option<Colour>,
    /// That of the frames that a search matches.
    pub search_colour: Option<Colour>,
    /// An outline for every frame.
    pub stroke_colour: Option<Colour>,
    /// The labels' font families, with commas between them.
    pub font: Option<String>,
    /// The default is 12.
    pub font_size: Option<u32>,
    /// A character's width over the font's size, for where there is no browser to measure it.
    pub font_width: Option<f64>,
    /// The default is 7 more than the font's size.
    pub row_height: Option<u32>,
    /// Cut a long name at its end, in place of keeping its function.
    pub keep_starts: bool,
}

impl Look {
    pub(super) fn size(&self) -> f64 {
        self.font_size.map_or(FONT_SIZE, f64::from).max(1.0)
    }

    pub(super) fn character_width(&self) -> f64 {
        self.size() * self.font_width.unwrap_or(svg::CHARACTER_WIDTH / FONT_SIZE)
    }

    pub(super) fn row(&self) -> f64 {
        self.row_height.map_or(self.size() + 7.0, f64::from).max(2.0)
    }

    /// From the top of a row.
    pub(super) fn baseline(&self) -> f64 {
        ((self.row() - 1.0) / 2.0 + self.size() / 3.0).round()
    }

    pub(super) fn style(&self) -> Result<String, fmt::Error> {
        let mut css = include_str!("style.css")
            .replace("LABEL_COLOUR", LABEL_COLOUR)
            .replace("MATCH_COLOUR", MATCH_COLOUR);
        write!(css, ".panel text{{font-size:{}px", self.size())?;
        if let Some(font) = &self.font {
            // Nothing else could end the rule, or the element.
            let families = font.replace(|c: char| !c.is_alphanumeric() && !" ,-_".contains(c), "");
            write!(css, ";font-family:{families}")?;
        }
        css.push('}');
        if let Some([top, _]) = &self.background {
            let (text, scheme) =
                if top.is_dark() { ("#f0f3f6", "dark") } else { ("#1f2328", "light") };
            write!(
                css,
                ":root,#header{{background:{top};color:{text};color-scheme:{scheme}}}.page{{fill:url(#background)}}"
            )?;
            write!(css, "text,.quiet{{fill:{text}}}#header .quiet{{color:inherit}}")?;
        }
        if let Some(colour) = &self.text_colour {
            write!(
                css,
                "#heading text{{fill:{colour}}}#header,#header .quiet,#header button{{color:{colour}}}"
            )?;
        }
        if let Some(colour) = &self.search_colour {
            write!(css, ".panel .match rect{{fill:{colour}}}")?;
        }
        if let Some(colour) = &self.stroke_colour {
            write!(css, ".panel rect{{stroke:{colour}}}")?;
        }
        Ok(css + "\n")
    }
}
