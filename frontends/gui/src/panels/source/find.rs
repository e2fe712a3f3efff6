//! Finding and replacing text.

use std::ops::Range;

use egui::{Key, Ui};

use crate::widgets;

#[derive(Default)]
pub(super) struct Find {
    wanted: String,
    replacement: String,
    current: usize,
}

#[derive(Default)]
pub(super) struct Found {
    /// In bytes.
    pub(super) matches: Vec<Range<usize>>,
    pub(super) current: Option<Range<usize>>,
    pub(super) has_moved: bool,
    pub(super) replaced: Option<String>,
    pub(super) is_closed: bool,
}

impl Find {
    /// Case is ignored.
    pub(super) fn show(&mut self, ui: &mut Ui, text: &str, is_editable: bool, takes_focus: bool) -> Found {
        let field = widgets::field(ui, "Find", &mut self.wanted, 130.0);
        let is_submitted = widgets::submitted(&field);
        if takes_focus || is_submitted {
            field.request_focus();
        }
        let (wanted, folded) = (self.wanted.to_ascii_lowercase(), text.to_ascii_lowercase());
        let starts = folded.match_indices(&wanted).take_while(|_| !wanted.is_empty());
        let matches: Vec<_> = starts.map(|(start, _)| start..start + wanted.len()).collect();
        let is_shifted = ui.input(|input| input.modifiers.shift);
        let back = ui.button("↑").accessible_name("Previous match").clicked() || is_submitted && is_shifted;
        let on = ui.button("↓").accessible_name("Next match").clicked() || is_submitted && !is_shifted;
        let count = matches.len().max(1);
        self.current = if field.changed() {
            0
        } else {
            (self.current + count + usize::from(on) - usize::from(back)) % count
        };
        ui.weak(format!("{} of {}", matches.len().min(self.current + 1), matches.len()));

        let mut replaced = None;
        if is_editable {
            widgets::field(ui, "Replace with", &mut self.replacement, 110.0);
            let (one, all) =
                (ui.button("Replace").clicked(), ui.button("All").accessible_name("Replace all").clicked());
            for (_, range) in
                matches.iter().enumerate().rev().filter(|&(index, _)| all || one && index == self.current)
            {
                replaced
                    .get_or_insert_with(|| text.to_owned())
                    .replace_range(range.clone(), &self.replacement);
            }
        }
        let is_escaped = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape));
        let is_closed = ui.button("×").accessible_name("Stop finding").clicked() || is_escaped;
        let (current, has_moved) = (matches.get(self.current).cloned(), field.changed() || on || back);
        Found { matches, current, has_moved, replaced, is_closed }
    }
}
