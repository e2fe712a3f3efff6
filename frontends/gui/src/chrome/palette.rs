//! The command palette: any action, by a few letters of its name.

use egui::{Align2, Button, Id, Key, Modal, Modifiers, ScrollArea, TextEdit, Ui, vec2};

use crate::action::Action;

#[derive(Default)]
pub(crate) struct Palette {
    typed: String,
    selected: usize,
}

impl Palette {
    /// Returns whether it stays open.
    pub(crate) fn show(&mut self, ui: &Ui, actions: &mut Vec<Action>) -> bool {
        let id = Id::unique("palette");
        let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 70.0));
        let shown = Modal::new(id).area(area).show(ui.ctx(), |ui| self.list(ui));
        actions.extend(shown.inner);
        shown.inner.is_none() && !shown.should_close()
    }

    fn list(&mut self, ui: &mut Ui) -> Option<Action> {
        ui.set_width(460.0);
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(pressed);
        let field = TextEdit::singleline(&mut self.typed).hint_text("Type a command").margin(6.0);
        let field = ui.add(field.desired_width(f32::INFINITY)).accessible_name("Command");
        field.request_focus();

        let found = matching(&self.typed);
        let moved = (self.selected + usize::from(down)).saturating_sub(up.into());
        self.selected = if field.changed() { 0 } else { moved.min(found.len().saturating_sub(1)) };
        let mut chosen = found.get(self.selected).copied().filter(|_| enter);
        ScrollArea::vertical().min_scrolled_height(340.0).max_height(340.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, &action) in found.iter().enumerate() {
                let is_selected = index == self.selected;
                let button = Button::selectable(is_selected, action.name())
                    .shortcut_text(action.shortcut_text(ui.ctx()))
                    .min_size(vec2(ui.available_width(), 26.0));
                let response = ui.add(button);
                if is_selected && (up || down || field.changed()) {
                    response.scroll_to_me(None);
                }
                chosen = chosen.or(response.clicked().then_some(action));
            }
            if found.is_empty() {
                ui.weak("No command has those words in its name.");
            }
        });
        chosen
    }
}

/// The actions whose names have all the words, the closest first.
fn matching(typed: &str) -> Vec<Action> {
    let typed = typed.to_lowercase();
    let has_words = |name: String| typed.split_whitespace().all(|word| name.contains(word));
    let mut found: Vec<_> = Action::all().filter(|action| has_words(action.name().to_lowercase())).collect();
    if !typed.is_empty() {
        found.sort_by_key(|action| action.name().len());
    }
    found
}
