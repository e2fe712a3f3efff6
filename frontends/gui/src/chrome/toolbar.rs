//! The menus, the controls that move the machine, and the choice of layout.

use egui::{Align, Button, ComboBox, MenuBar, Slider, Ui};
use orrery_api::Direction::{Backward, Forward};

use crate::action::{Action, Move};
use crate::desk::Desk;
use crate::layout::Layout;
use crate::link::{State, Status};
use crate::theme::colors;
use crate::widgets::{self, Icon};

/// Steps in a second.
const PACES: [Option<u32>; 8] = [Some(1), Some(2), Some(4), Some(8), Some(15), Some(30), Some(100), None];
/// In a narrower window the buttons lose their words, and then the layouts go.
const ROOM_FOR_WORDS: f32 = 1220.0;
const ROOM_FOR_LAYOUTS: f32 = 1000.0;
const ROOM_FOR_CORES: f32 = 100.0;

pub(crate) fn show(ui: &mut Ui, desk: &mut Desk, with_controls: bool) {
    let cluster = desk.link.status().filter(|status| status.waiting.len() > 1);
    let width = ui.available_width() - if cluster.is_some() { ROOM_FOR_CORES } else { 0.0 };
    MenuBar::new().ui(ui, |ui| {
        ui.set_min_height(26.0);
        ui.spacing_mut().button_padding.x = 5.0;
        menus(ui, desk);
        if !with_controls {
            return;
        }
        ui.reset_style();
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.add_space(10.0);
        controls(ui, desk, width >= ROOM_FOR_WORDS);
        ui.add_space(8.0);
        cluster.iter().for_each(|status| cores(ui, desk, status));
        pace(ui, desk);
        if width >= ROOM_FOR_LAYOUTS {
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                widgets::choice(ui, &mut desk.settings.layout, &Layout::ALL.map(|it| (it, it.name())));
                ui.add_space(8.0);
                if ui
                    .button("Examples")
                    .on_hover_text("The start screen: examples, lessons and your own files")
                    .clicked()
                {
                    desk.actions.push(Action::StartScreen);
                }
            });
        }
    });
}

fn menus(ui: &mut Ui, desk: &mut Desk) {
    for (title, groups) in Action::menus() {
        let items = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (index, group) in groups.into_iter().enumerate() {
                if index > 0 {
                    ui.separator();
                }
                for action in group {
                    let button = Button::selectable(is_in_force(action, desk), action.name());
                    if ui.add(button.shortcut_text(action.shortcut_text(ui.ctx()))).clicked() {
                        desk.actions.push(action);
                    }
                }
            }
        };
        let height = ui.ctx().content_rect().height() - 70.0;
        ui.menu_button(title, |ui| {
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, items)
        });
    }
}

fn is_in_force(action: Action, desk: &Desk) -> bool {
    match action {
        Action::ToggleStride => desk.settings.steps_by_line,
        Action::Layout(layout) => desk.settings.layout == layout,
        Action::Theme(theme) => desk.settings.theme == theme,
        _ => false,
    }
}

fn controls(ui: &mut Ui, desk: &mut Desk, with_words: bool) {
    let (colors, state) = (colors(ui), desk.state());
    let has_past = desk.link.status().is_some_and(|status| status.timeline.present > status.timeline.first);
    let (icon, run, color) = match state {
        Some(State::Running) => (Icon::Pause, "Pause", colors.accent),
        _ => (Icon::Run, "Run", colors.green),
    };
    let step = |distance| Action::Move(Forward, distance);
    let groups: [&[(Action, Icon, &str, &str)]; 4] = [
        &[(Action::Restart, Icon::Restart, "Restart", "Assemble the program, and start again")],
        &[
            (Action::RunBack, Icon::RunBack, "", "Run backwards to a breakpoint"),
            (Action::RunOrPause, icon, run, "Run to a breakpoint or the end, or pause"),
        ],
        &[
            (Action::Move(Backward, Move::Into), Icon::StepBack, "Back", "Undo one step"),
            (step(Move::Into), Icon::Step, "Step", "Run one line, and follow a call"),
        ],
        &[
            (step(Move::Over), Icon::Over, "Over", "Run one line, with all that it calls"),
            (step(Move::Out), Icon::Out, "Out", "Run until this function returns"),
            (step(Move::Cycle), Icon::Cycle, "Cycle", "Run for one cycle of the clock"),
        ],
    ];
    for group in groups {
        for &(action, icon, word, help) in group {
            let (is_run, is_backward) =
                (action == Action::RunOrPause, matches!(icon, Icon::RunBack | Icon::StepBack));
            let (color, width) = if is_run { (color, 74.0) } else { (colors.text, 0.0) };
            let button = |ui: &mut Ui| {
                widgets::icon_button(ui, icon, color, if with_words || is_run { word } else { "" }, width)
            };
            let response = ui.add_enabled(has_past || !is_backward, button).accessible_name(if is_run {
                run.into()
            } else {
                action.name()
            });
            let reverse = if matches!(action, Action::Move(Forward, _)) {
                "\nWith Shift, it goes backwards."
            } else {
                ""
            };
            if response
                .on_hover_text(format!("{help} ({}){reverse}", action.shortcut_text(ui.ctx())))
                .clicked()
            {
                desk.actions.push(match action {
                    Action::Move(_, distance) if ui.input(|input| input.modifiers.shift) => {
                        Action::Move(Backward, distance)
                    }
                    _ => action,
                });
            }
        }
        ui.add_space(5.0);
    }
}

fn cores(ui: &mut Ui, desk: &mut Desk, status: &Status) {
    let picker = ComboBox::from_id_salt("core").width(0.0).selected_text(format!("Core {}", status.core));
    let picker = picker.show_ui(ui, |ui| {
        for (core, &is_waiting) in status.waiting.iter().enumerate() {
            let text = format!("Core {core}, {}", if is_waiting { "waiting" } else { "running" });
            if ui.selectable_label(core == status.core, text).clicked() {
                desk.link.act(move |session| session.show_core(core));
            }
        }
    });
    picker
        .response
        .accessible_name("Core")
        .on_hover_text("The core that the panels show, and that a step moves");
    ui.add_space(8.0);
}

fn pace(ui: &mut Ui, desk: &mut Desk) {
    let mut notch = PACES.iter().position(|&pace| pace == desk.pace).unwrap_or(0);
    ui.spacing_mut().slider_width = 84.0;
    ui.spacing_mut().slider_rail_height = 4.0;
    ui.spacing_mut().interact_size.y = 16.0;
    let slider =
        ui.add(Slider::new(&mut notch, 0..=PACES.len() - 1).show_value(false)).accessible_name("Speed");
    if slider.on_hover_text("Slow a run down, to watch it").changed() {
        desk.set_pace(PACES[notch]);
    }
    ui.weak(desk.pace.map_or("Full speed".into(), |pace| format!("{pace} a second")));
}
