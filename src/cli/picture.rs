//! The options of a flame graph. They have the names and meanings of `inferno-flamegraph`'s.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use collapse_any::report::flamegraph::{Colour, Links, Options, Palette};
use collapse_any::{Error, Unit};

use super::failure::Outcome;
use super::options::percentage;

#[derive(Args, Default)]
#[command(next_help_heading = "Flame graph")]
pub struct Picture {
    /// The heading
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// A fixed width [default: 1200, or the browser's]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(300..=100_000))]
    width: Option<u32>,
    /// Put the root at the top
    #[arg(short, long)]
    inverted: bool,
    /// Leave out frames below this share, and no others; 0 draws all
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub minwidth: Option<f64>,
    /// The palette: hot, mem, io, wakeup, java, js, perl, python, rust, or a colour
    #[arg(short, long, value_name = "NAME", value_parser = palettes(), hide_possible_values = true)]
    colors: Option<Palette>,
    /// A line below the heading
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    subtitle: Option<String>,
    /// Text to keep in the file, unseen
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    notes: Option<String>,
    /// What to call the weights
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    countname: Option<String>,
    /// Multiply the weights that are shown
    #[arg(long, value_name = "NUMBER", value_parser = positive, hide_short_help = true)]
    factor: Option<f64>,
    /// What to put before the name of the frame under the pointer
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    nametype: Option<String>,
    /// Lines of a name and then title=, href=, target=, id= or class=, with tabs between
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    nameattr: Option<PathBuf>,
    /// Colour frames by their width
    #[arg(long, hide_short_help = true)]
    colordiffusion: bool,
    /// In a comparison, make what grew blue and what shrank red
    #[arg(long, hide_short_help = true)]
    negate: bool,
    /// The background: yellow, blue, green, grey or #rrggbb [default: the viewer's theme]
    #[arg(long, value_name = "COLOUR", value_parser = background, hide_short_help = true)]
    bgcolors: Option<[Colour; 2]>,
    /// The colour of the heading and the controls
    #[arg(long, value_name = "COLOUR", hide_short_help = true)]
    uicolor: Option<Colour>,
    /// The colour of the frames that a search matches
    #[arg(long, value_name = "COLOUR", hide_short_help = true)]
    search_color: Option<Colour>,
    /// Outline every frame
    #[arg(long, value_name = "COLOUR", hide_short_help = true)]
    stroke_color: Option<Colour>,
    /// The height of a frame [default: 7 more than the font's size]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..=1000), hide_short_help = true)]
    height: Option<u32>,
    /// The labels' size [default: 12]
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(1..=1000), hide_short_help = true)]
    fontsize: Option<u32>,
    /// The labels' font [default: monospace]
    #[arg(long, value_name = "FAMILY", hide_short_help = true)]
    fonttype: Option<String>,
    /// A character's width over the font's size [default: 0.6]
    #[arg(long, value_name = "NUMBER", value_parser = positive, hide_short_help = true)]
    fontwidth: Option<f64>,
    /// Cut a long name at its end, in place of keeping its function
    #[arg(long, hide_short_help = true)]
    truncate_text_right: bool,
    /// Always so: a frame's colour comes from its name
    #[arg(long, hide_short_help = true)]
    hash: bool,
    /// Always so: a frame's colour is the same in every run
    #[arg(long, hide_short_help = true)]
    deterministic: bool,
    /// No effect, but for a warning: no palette.map is needed
    #[arg(long, hide_short_help = true)]
    cp: bool,
    /// No effect, but for a warning: the order of the input costs nothing
    #[arg(long, hide_short_help = true)]
    no_sort: bool,
    /// No effect, but for a warning: each frame has a line
    #[arg(long, hide_short_help = true)]
    pretty_xml: bool,
}

fn palettes() -> impl TypedValueParser<Value = Palette> {
    let named = |name: String| {
        Palette::NAMED.iter().find(|it| it.0 == name).map_or(Palette::Hot, |it| it.1)
    };
    PossibleValuesParser::new(Palette::NAMED.iter().map(|it| it.0)).map(named)
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|it: &f64| it.is_finite() && *it > 0.0)
        .ok_or("expected a number above 0")
}

fn background(text: &str) -> Result<[Colour; 2], Error> {
    let [top, bottom] = match text {
        "yellow" => ["#f6f6f0", "#f3efb8"],
        "blue" => ["#f2f4f8", "#d9e2fb"],
        "green" => ["#f1f6f1", "#d8f3da"],
        "grey" => ["#f7f7f7", "#e4e4e4"],
        _ => [text; 2],
    };
    Ok([top.parse()?, bottom.parse()?])
}

impl Picture {
    fn warn_of_unused(&self, links: &Links) {
        let unused = [
            (
                self.cp,
                "--cp",
                "a name has the same colour in every graph, and palette.map is neither read nor written",
            ),
            (self.no_sort, "--no-sort", "the input may be in any order"),
            (self.pretty_xml, "--pretty-xml", "each frame has a line of its own in any case"),
        ];
        for (_, flag, reason) in unused.iter().filter(|it| it.0) {
            log::warn!("warning: {flag} has no effect: {reason}");
        }
        links
            .unknown_keys()
            .take(10)
            .for_each(|key| log::warn!("warning: --nameattr: {key:?} has no effect"));
    }

    /// The logger must have started.
    pub fn options(&self) -> Outcome<Options> {
        let mut options = Options::default();
        (options.title, options.subtitle) = (self.title.clone(), self.subtitle.clone());
        (options.notes, options.name_type) = (self.notes.clone(), self.nametype.clone());
        (options.width, options.inverted, options.min_share) =
            (self.width, self.inverted, self.minwidth);
        (options.unit, options.factor) = (self.countname.clone().map(Unit::Count), self.factor);
        if let Some(path) = &self.nameattr {
            let text = std::fs::read_to_string(path)
                .map_err(|it| Error::from(it).in_file(path.display()))?;
            options.links = Links::parse(&text);
        }
        let look = &mut options.look;
        (look.palette, look.by_width, look.negate) =
            (self.colors.unwrap_or_default(), self.colordiffusion, self.negate);
        (look.background, look.text_colour) = (self.bgcolors.clone(), self.uicolor.clone());
        (look.search_colour, look.stroke_colour) =
            (self.search_color.clone(), self.stroke_color.clone());
        (look.font, look.font_size, look.font_width) =
            (self.fonttype.clone(), self.fontsize, self.fontwidth);
        (look.row_height, look.keep_starts) = (self.height, self.truncate_text_right);
        self.warn_of_unused(&options.links);
        Ok(options)
    }
}
