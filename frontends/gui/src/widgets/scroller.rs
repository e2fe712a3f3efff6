//! Scrolling through an address space, which is far too long for a scroll bar.

use egui::accesskit::Role;
use egui::{EventFilter, Key, Modifiers, Response, Sense, StrokeKind, Ui, WidgetInfo};

use crate::theme::{ROW, colors};

#[derive(Default)]
pub(crate) struct Scroller {
    /// Movement of the wheel that has not yet made a whole row.
    remainder: f32,
}

pub(crate) struct Scrolled {
    /// For all the rest of the panel, which takes the keyboard's focus as one.
    pub(crate) response: Response,
    /// How many whole rows fit.
    pub(crate) rows: usize,
    /// Rows to move the view by.
    pub(crate) wheel: i64,
    /// Rows and columns to move the selection by.
    pub(crate) down: i64,
    pub(crate) right: i64,
}

impl Scroller {
    pub(crate) fn show(&mut self, ui: &mut Ui, name: &str) -> Scrolled {
        let rect = ui.available_rect_before_wrap();
        let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::List, true, name));
        let rows = (rect.height() / ROW).max(1.0) as usize;
        if ui.rect_contains_pointer(rect) {
            self.remainder -= ui.input(|input| input.smooth_scroll_delta().y) / ROW;
        }
        let wheel = self.remainder.trunc() as i64;
        self.remainder = self.remainder.fract();

        let (mut down, mut right) = (0, 0);
        if response.has_focus() {
            let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
            let count = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as i64;
            down = count(Key::ArrowDown) - count(Key::ArrowUp);
            down += (count(Key::PageDown) - count(Key::PageUp)) * rows as i64;
            right = count(Key::ArrowRight) - count(Key::ArrowLeft);
            ui.painter().rect_stroke(rect, 2, (1.0, colors(ui).line), StrokeKind::Outside);
        }
        Scrolled { response, rows, wheel, down, right }
    }
}
