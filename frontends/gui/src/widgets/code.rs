//! Rows of text on a grid of characters.

use egui::accesskit::Role;
use egui::text::LayoutJob;
use egui::{
    Align2, AsIdSalt, Color32, Painter, Rect, Response, Sense, TextFormat, Ui, WidgetInfo, pos2, vec2,
};

use crate::theme::{CODE, Colors, ROW, colors};

pub(crate) fn character_width(ui: &Ui) -> f32 {
    ui.fonts_mut(|fonts| fonts.glyph_width(&CODE, '0'))
}

/// Takes the next row of a list, to be written with a [`Pen`]. A screen reader hears its `name`.
pub(crate) fn row(ui: &mut Ui, name: impl Fn() -> String) -> Response {
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), ROW));
    row_at(ui, rect, id, name)
}

/// The same, in a place of the caller's choosing.
pub(crate) fn row_at(ui: &Ui, rect: Rect, id: impl AsIdSalt, name: impl Fn() -> String) -> Response {
    let response = ui.interact(rect, ui.make_persistent_id(id), Sense::click());
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name()));
    if response.hovered() || response.has_focus() {
        ui.painter().rect_filled(response.rect, 2, colors(ui).raised);
    }
    response
}

/// Picks a row out, by a wash and a bar at its edge.
pub(crate) fn mark_row(ui: &Ui, rect: Rect, color: Color32) {
    ui.painter().rect_filled(rect, 2, colors(ui).tint(color));
    ui.painter().rect_filled(rect.with_max_x(rect.left() + 2.0), 0, color);
}

/// Writes along a row, at columns counted in characters.
pub(crate) struct Pen {
    painter: Painter,
    row: Rect,
    character: f32,
}

impl Pen {
    pub(crate) fn new(ui: &Ui, row: Rect) -> Self {
        Self { painter: ui.painter_at(row), row, character: character_width(ui) }
    }

    /// The place of `length` characters from `column` on.
    pub(crate) fn span(&self, column: usize, length: usize) -> Rect {
        let left = self.row.left() + column as f32 * self.character;
        Rect::from_x_y_ranges(left..=left + length as f32 * self.character, self.row.y_range())
    }

    /// Returns the column after the text.
    pub(crate) fn write(&self, column: usize, text: &str, color: Color32) -> usize {
        self.painter.text(self.span(column, 0).left_center(), Align2::LEFT_CENTER, text, CODE, color);
        column + text.chars().count()
    }

    /// The same, but a text that does not fit ends in an ellipsis.
    pub(crate) fn write_briefly(&self, column: usize, text: &str, color: Color32) {
        let room = ((self.row.width() / self.character) as usize).saturating_sub(column);
        match text.chars().count() {
            length if length <= room => self.write(column, text, color),
            _ => self.write(
                column,
                &text.chars().take(room.saturating_sub(1)).chain(['…']).collect::<String>(),
                color,
            ),
        };
    }

    pub(crate) fn write_job(&self, column: usize, job: LayoutJob) -> usize {
        let end = column + job.text.chars().count();
        let galley = self.painter.layout_job(job);
        let top = self.row.center().y - galley.size().y / 2.0;
        self.painter.galley(pos2(self.span(column, 0).left(), top), galley, Color32::PLACEHOLDER);
        end
    }
}

/// A disassembled instruction in colour, with its operands in a column.
pub(crate) fn instruction_job(text: &str, colors: &Colors) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut add = |text: &str, color| job.append(text, 0.0, TextFormat::simple(CODE, color));
    let (mnemonic, operands) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    add(&format!("{mnemonic:7} "), colors.blue);
    let is_mark = |character| ",()[]{}! ".contains(character);
    for piece in operands.trim_start().split_inclusive(is_mark) {
        let word = piece.trim_end_matches(is_mark);
        let is_number = word.starts_with(|first: char| first.is_ascii_digit() || "#-".contains(first));
        add(word, if is_number { colors.orange } else { colors.teal });
        add(&piece[word.len()..], colors.weak);
    }
    job
}
