//! The terminal's screen as runs of like characters, and their colours.

use egui::Color32;
use vt100::Color;

use crate::link::{Query, Session};
use crate::theme::Colors;

#[derive(PartialEq)]
pub(super) struct Look {
    pub(super) rows: u16,
    pub(super) columns: u16,
    /// How many rows up from the end.
    pub(super) scrollback: usize,
}

pub(super) struct Screen {
    pub(super) runs: Vec<Run>,
    pub(super) text: String,
    pub(super) cursor: Option<(u16, u16)>,
    pub(super) history: usize,
    pub(super) application_cursor: bool,
}

pub(super) struct Run {
    pub(super) row: u16,
    pub(super) column: u16,
    pub(super) text: String,
    pub(super) style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style {
    ink: Color,
    paper: Color,
    is_inverse: bool,
    pub(super) is_underlined: bool,
}

impl Query for Look {
    type Answer = Screen;

    fn answer(&self, session: &mut Session) -> Screen {
        let screen = session.screen((self.rows, self.columns));
        screen.set_scrollback(self.scrollback);
        let mut runs: Vec<Run> = Vec::new();
        for (row, column) in (0..self.rows).flat_map(|row| (0..self.columns).map(move |column| (row, column)))
        {
            let Some(cell) = screen.cell(row, column) else { continue };
            let (ink, paper, is_inverse) = (cell.fgcolor(), cell.bgcolor(), cell.inverse());
            let style = Style { ink, paper, is_inverse, is_underlined: cell.underline() };
            let text = if cell.has_contents() { cell.contents() } else { " " };
            // Only ASCII is sure to keep to the grid.
            match runs.last_mut().filter(|run| run.row == row && run.style == style && run.text.is_ascii()) {
                Some(run) => run.text.push_str(text),
                None => runs.push(Run { row, column, text: text.into(), style }),
            }
        }
        let cursor = (!screen.hide_cursor() && screen.scrollback() == 0).then(|| screen.cursor_position());
        let (text, history) = (screen.contents(), screen.scrollback_len());
        screen.set_scrollback(0);
        Screen { runs, text, cursor, history, application_cursor: screen.application_cursor() }
    }
}

impl Style {
    /// Its ink and its paper.
    pub(super) fn colors(self, colors: &Colors) -> (Color32, Color32) {
        let (ink, paper) = (color(self.ink, colors, colors.text), color(self.paper, colors, colors.panel));
        if self.is_inverse { (paper, ink) } else { (ink, paper) }
    }
}

/// The first sixteen are the theme's. Then come a cube of colours, and greys.
fn color(color: Color, colors: &Colors, default: Color32) -> Color32 {
    let &Colors { line, red, green, accent, blue, purple, teal, text, .. } = colors;
    let level = |level: u8| if level == 0 { 0 } else { 55 + 40 * level };
    match color {
        Color::Default => default,
        Color::Rgb(red, green, blue) => Color32::from_rgb(red, green, blue),
        Color::Idx(8) => colors.weak,
        Color::Idx(index @ ..16) => {
            [line, red, green, accent, blue, purple, teal, text][usize::from(index % 8)]
        }
        Color::Idx(index @ 232..) => Color32::from_gray(8 + 10 * (index - 232)),
        Color::Idx(index) => {
            let [red, green, blue] = [36, 6, 1].map(|place| level((index - 16) / place % 6));
            Color32::from_rgb(red, green, blue)
        }
    }
}
