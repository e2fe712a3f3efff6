//! Line plots and the CPI stack, as SVG.

use std::fmt::{self, Display};

use super::{Escaped, open_svg};
use crate::Cost;

const COLOURS: [&str; 8] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b52ab", "#444444"];
const LEFT: f64 = 64.0;
const TOP: f64 = 36.0;
const WIDTH: f64 = 440.0;
const HEIGHT: f64 = 200.0;

pub struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// Both axes start at zero.
pub struct Plot {
    pub title: String,
    pub x_title: String,
    /// The names of the points at 0, 1, 2 and so on, if x is not a quantity.
    pub x_labels: Vec<String>,
    pub series: Vec<Series>,
}

/// Round values from zero to at least `most`.
fn ticks(most: f64) -> Vec<f64> {
    let most = if most > 0.0 { most } else { 1.0 };
    let unit = 10f64.powf((most / 5.0).log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|step| step * unit)
        .into_iter()
        .find(|step| step * 6.0 >= most)
        .unwrap_or(10.0 * unit);
    (0..=(most / step).ceil() as u32).map(|count| f64::from(count) * step).collect()
}

fn short(value: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, unit) = units.into_iter().find(|&(scale, _)| value >= scale).unwrap_or((1.0, ""));
    format!("{}{unit}", (value / scale * 1e6).round() / 1e6)
}

impl Display for Plot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let y_ticks = ticks(points().map(|point| point.1).fold(0.0, f64::max));
        let x_ticks: Vec<_> = match self.x_labels.len() {
            0 => ticks(points().map(|point| point.0).fold(0.0, f64::max))
                .into_iter()
                .map(|x| (x, short(x)))
                .collect(),
            _ => self.x_labels.iter().zip(0..).map(|(label, x)| (f64::from(x), label.clone())).collect(),
        };
        let x_end = x_ticks.last().map(|tick| tick.0).filter(|&end| end > 0.0).unwrap_or(1.0);
        let y_end = y_ticks.last().copied().unwrap_or(1.0);
        let (x, y) = (|x: f64| LEFT + x / x_end * WIDTH, |y: f64| TOP + HEIGHT - y / y_end * HEIGHT);

        let names = self.series.iter().map(|series| series.name.len()).max().unwrap_or(0);
        let height = (TOP + HEIGHT) as usize + 48;
        open_svg(
            out,
            &self.title,
            (LEFT + WIDTH) as usize + 50 + 7 * names,
            height.max(48 + 18 * self.series.len()),
        )?;
        writeln!(
            out,
            r#"<text x="{LEFT}" y="20" font-size="14" font-weight="bold">{}</text>"#,
            Escaped(&self.title)
        )?;
        for tick in y_ticks {
            let (y, label) = (y(tick), short(tick));
            writeln!(
                out,
                r##"<path d="M{LEFT} {y:.1}h{WIDTH}" stroke="#ddd"/><text x="{}" y="{:.1}" text-anchor="end">{label}</text>"##,
                LEFT - 8.0,
                y + 4.0
            )?;
        }
        let mut label = |x: f64, drop: f64, text: &str| {
            writeln!(
                out,
                r#"<text x="{x:.1}" y="{}" text-anchor="middle">{}</text>"#,
                TOP + HEIGHT + drop,
                Escaped(text)
            )
        };
        x_ticks
            .iter()
            .step_by(x_ticks.len().div_ceil(12))
            .try_for_each(|(tick, text)| label(x(*tick), 18.0, text))?;
        label(LEFT + WIDTH / 2.0, 38.0, &self.x_title)?;
        for (index, (series, colour)) in self.series.iter().zip(COLOURS.iter().cycle()).enumerate() {
            let points = series.points.iter().map(|point| (x(point.0), y(point.1)));
            let path: Vec<_> = points.clone().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
            writeln!(
                out,
                r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="1.8"/>"#,
                path.join(" ")
            )?;
            for (x, y) in points.filter(|_| !self.x_labels.is_empty()) {
                writeln!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{colour}"/>"#)?;
            }
            if !series.name.is_empty() {
                let (x, y, name) = (LEFT + WIDTH + 14.0, TOP + 18.0 * index as f64, Escaped(&series.name));
                writeln!(
                    out,
                    r#"<path d="M{x} {y}h14" stroke="{colour}" stroke-width="3"/><text x="{}" y="{}">{name}</text>"#,
                    x + 20.0,
                    y + 4.0
                )?;
            }
        }
        writeln!(out, "</svg>")
    }
}

/// A bar of one colour for each cause, in which `full` cycles would take all of `width`.
pub fn stack_bar(cost: &Cost, full: u64, width: usize, height: usize) -> impl Display {
    fmt::from_fn(move |out| {
        write!(out, r#"<svg width="{width}" height="{height}">"#)?;
        let mut x = 0.0;
        for (cause, cycles) in cost.cycles.iter().filter(|&(_, cycles)| cycles != 0) {
            let (length, colour, name) =
                (cycles as f64 / full as f64 * width as f64, cause.colour(), cause.names().1);
            write!(
                out,
                r##"<rect x="{x:.1}" width="{length:.1}" height="{height}" fill="#{colour:06x}"><title>{name}: {cycles}</title></rect>"##
            )?;
            x += length;
        }
        write!(out, "</svg>")
    })
}
