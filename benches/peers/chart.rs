//! The README's bar chart.

use std::fmt::Write;

use crate::Result;

/// Each bar is a format, its peer and the ratio.
pub fn chart(bars: &[(&str, &str, f64)]) -> Result<String> {
    let height = 50 + 28 * bars.len();
    let scale = 380.0 / bars.iter().map(|bar| bar.2).fold(1.0, f64::max);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"640\" height=\"{height}\" \
         font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"640\" height=\"{height}\" fill=\"#fff\"/>\n\
         <text x=\"12\" y=\"24\" font-weight=\"bold\">Times as fast as the peer, in CPU time on one core</text>\n"
    );
    for (&(format, peer, ratio), y) in bars.iter().zip((40..).step_by(28)) {
        let (width, baseline) = (ratio * scale, y + 15);
        writeln!(svg, r#"<text x="120" y="{baseline}" text-anchor="end">{format}</text>"#)?;
        writeln!(
            svg,
            r##"<rect x="130" y="{y}" width="{width:.0}" height="20" fill="#f08a4b"/>"##
        )?;
        writeln!(
            svg,
            r#"<text x="{:.0}" y="{baseline}">{ratio:.1}× {peer}</text>"#,
            width + 138.0
        )?;
    }
    Ok(svg + "</svg>\n")
}
