//! A lesson's question, and on request its answer.

use egui::text::LayoutJob;
use egui::{ScrollArea, TextFormat, Ui};

use super::Panel;
use crate::desk::Desk;
use crate::link::Status;
use crate::theme::{CODE, TEXT, colors};
use crate::widgets;

#[derive(Default)]
pub(super) struct Lesson {
    shows_answer: bool,
}

impl Panel for Lesson {
    fn show(&mut self, ui: &mut Ui, desk: &mut Desk, _: &Status) {
        let Some(lesson) = desk.project.as_ref().and_then(|project| project.launch.lesson) else {
            return widgets::empty(ui, "Press Examples to choose a lesson.");
        };
        let (question, answer) = lesson.question.split_once("\n## Answer").unwrap_or((lesson.question, ""));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            markdown(ui, question);
            ui.checkbox(&mut self.shows_answer, "Show the answer");
            if self.shows_answer {
                markdown(ui, answer);
            }
        });
    }
}

/// As much of Markdown as the lessons use.
fn markdown(ui: &mut Ui, text: &str) {
    for block in text.split("\n\n").filter(|block| !block.trim().is_empty()) {
        if let Some(title) = block.strip_prefix("# ") {
            ui.heading(title);
        } else if block.starts_with("    ") {
            widgets::heading(ui, "In a terminal");
            let commands = egui::RichText::new(block.trim_end().replace("    ", "")).monospace().weak();
            ui.add(egui::Label::new(commands).selectable(true));
        } else if block.starts_with('|') {
            let rows = block.lines().skip(2).map(|row| row.trim_matches(['|', ' ']).replace(" | ", ": "));
            markdown(ui, &rows.collect::<Vec<_>>().join("\n\n"));
        } else {
            let formats =
                [TextFormat::simple(TEXT, colors(ui).text), TextFormat::simple(CODE, colors(ui).teal)];
            let mut job = LayoutJob::default();
            for (piece, format) in block.replace('\n', " ").split('`').zip(formats.iter().cycle()) {
                job.append(piece, 0.0, TextFormat { valign: egui::Align::Center, ..format.clone() });
            }
            ui.label(job);
        }
    }
}
