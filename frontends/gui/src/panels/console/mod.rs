//! The guest's console, as a terminal.

pub(super) mod keys;
mod screen;

use egui::accesskit::Role;
use egui::{Event, Key, Rect, Sense, StrokeKind, Ui, WidgetInfo, vec2};
use screen::{Look, Screen};

use super::{Panel, Tab};
use crate::desk::Desk;
use crate::link::{State, Status};
use crate::theme::colors;
use crate::widgets::{self, Pen};

const LINE: f32 = 16.0;

#[derive(Default)]
pub(super) struct Console {
    /// In rows up from the end.
    scrolled: f32,
    /// What has been typed for a program that has no kernel to edit its lines.
    line: Vec<u8>,
    /// The stop at which the program last asked for input.
    asked: u64,
    /// Since then, the program has polled its keyboard.
    takes_keys: bool,
}

impl Panel for Console {
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk, status: &Status) {
        let area = ui.allocate_response(ui.available_size(), Sense::click());
        let (rows, columns) = (area.rect.height() / LINE, area.rect.width() / widgets::character_width(ui));
        let [rows, columns] = [rows, columns].map(|count| count.clamp(2.0, 500.0) as u16);
        let Some(screen) = desk.link.ask(Look { rows, columns, scrollback: self.scrolled as usize }) else {
            return;
        };
        let value = Some(screen.text.clone());
        area.widget_info(|| WidgetInfo {
            current_text_value: value.clone(),
            ..WidgetInfo::labeled(Role::Terminal, true, "Terminal")
        });
        if status.state == State::AwaitingInput
            && std::mem::replace(&mut self.asked, status.stops) != status.stops
        {
            area.request_focus();
        }

        desk.offer_focus(Tab::Console, &area);
        let typed = keys::typed(ui, desk, &area, screen.application_cursor);
        let mut scroll =
            if area.hovered() { ui.input(|input| input.smooth_scroll_delta().y) / LINE } else { 0.0 };
        if area.has_focus() {
            let page =
                |key| f32::from(rows) * f32::from(ui.input(|it| it.modifiers.shift && it.key_pressed(key)));
            scroll += page(Key::PageUp) - page(Key::PageDown);
            if typed.is_empty() && ui.input(|input| input.events.contains(&Event::Copy)) {
                ui.copy_text(screen.text.clone());
            }
        }
        self.scrolled =
            if typed.is_empty() { (self.scrolled + scroll).clamp(0.0, screen.history as f32) } else { 0.0 };
        self.takes_keys = status.state != State::AwaitingInput && (self.takes_keys || status.polls_keyboard);
        if status.has_kernel || self.takes_keys {
            keys::send(desk, status, typed);
        } else {
            self.edit_line(desk, &typed);
        }
        area.context_menu(|ui| {
            if ui.button("Copy the screen").clicked() {
                ui.copy_text(screen.text.clone());
            }
        });
        if screen.text.is_empty() && self.line.is_empty() && !area.has_focus() {
            ui.scope_builder(egui::UiBuilder::new().max_rect(area.rect), |ui| {
                let advice = if status.instructions == 0 { " Press Run, or F5." } else { "" };
                widgets::empty(ui, &format!("What the program prints appears here.{advice}"));
            });
        } else {
            self.paint(ui, area.rect, &screen, area.has_focus());
        }
    }
}

impl Console {
    fn edit_line(&mut self, desk: &mut Desk, typed: &[u8]) {
        // What follows an escape is a key with no use here.
        for &byte in typed.iter().take_while(|&&byte| byte != 0x1b) {
            match byte {
                b'\r' => {
                    let line = [&std::mem::take(&mut self.line)[..], b"\n"].concat();
                    desk.link.act(|session| session.type_line(line));
                }
                0x7f => while self.line.pop().is_some_and(|byte| byte & 0xc0 == 0x80) {},
                0x03 => desk.link.pause(),
                0x04 => desk.link.act(|session| session.give_input(|machine| machine.end_input())),
                0x15 => self.line.clear(),
                b'\t' | b' '.. => self.line.push(byte),
                _ => {}
            }
        }
    }

    fn paint(&self, ui: &Ui, area: Rect, screen: &Screen, has_focus: bool) {
        let (colors, painter) = (colors(ui), ui.painter_at(area));
        let pen = |row: u16| {
            Pen::new(
                ui,
                Rect::from_min_size(area.min + vec2(0.0, f32::from(row) * LINE), vec2(area.width(), LINE)),
            )
        };
        for run in &screen.runs {
            let (pen, (ink, paper)) = (pen(run.row), run.style.colors(colors));
            let rect = pen.span(run.column.into(), run.text.chars().count());
            if paper != colors.panel {
                painter.rect_filled(rect, 0, paper);
            }
            if run.style.is_underlined {
                painter.hline(rect.x_range(), rect.bottom() - 1.0, (1.0, ink));
            }
            pen.write(run.column.into(), run.text.trim_end(), ink);
        }
        if let Some((row, column)) = screen.cursor {
            let column = pen(row).write(column.into(), &String::from_utf8_lossy(&self.line), colors.accent);
            let fill = colors.accent.gamma_multiply(if has_focus { 0.6 } else { 0.0 });
            painter.rect(pen(row).span(column, 1), 1, fill, (1.0, colors.weak), StrokeKind::Inside);
        }
        if screen.history > 0 {
            let total = screen.history as f32 * LINE + area.height();
            let height = (area.height() * area.height() / total).max(16.0);
            let bottom = area.bottom() - (area.height() - height) * self.scrolled / screen.history as f32;
            painter.rect_filled(
                Rect::from_x_y_ranges(area.right() - 3.0..=area.right(), bottom - height..=bottom),
                2,
                colors.line,
            );
        }
    }
}
