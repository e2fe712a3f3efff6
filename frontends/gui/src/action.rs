//! Everything that a menu, a key or the command palette can ask for.

use egui::{Key, KeyboardShortcut, Modifiers, ThemePreference};
use orrery_api::Direction::{self, Backward, Forward};

use crate::layout::Layout;
use crate::panels::Tab;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    StartScreen,
    New,
    Open,
    OpenPath,
    Save,
    SaveAs,
    Find,
    Quit,
    Restart,
    RunOrPause,
    RunBack,
    Move(Direction, Move),
    ToggleBreakpoint,
    ToggleStride,
    Palette,
    Layout(Layout),
    ResetLayout,
    Show(Tab),
    Theme(ThemePreference),
    ZoomIn,
    ZoomOut,
    ZoomReset,
}

/// How far to go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Move {
    Into,
    Over,
    Out,
    Instruction,
    Cycle,
    ToCursor,
}

/// A menu's groups of actions.
pub(crate) type Menu = Vec<Vec<Action>>;

impl Action {
    pub(crate) fn menus() -> [(&'static str, Menu); 4] {
        use Action::*;
        let moves = |direction| {
            use self::Move::*;
            [Into, Over, Out, Instruction, Cycle, ToCursor].map(|it| Move(direction, it)).to_vec()
        };
        let themes = [ThemePreference::System, ThemePreference::Light, ThemePreference::Dark];
        [
            ("File", vec![vec![StartScreen, New, Open, OpenPath], vec![Save, SaveAs, Find], vec![Quit]]),
            (
                "Debug",
                vec![
                    vec![Restart, RunOrPause, RunBack],
                    moves(Forward),
                    moves(Backward),
                    vec![ToggleBreakpoint, ToggleStride],
                ],
            ),
            (
                "View",
                vec![
                    vec![Palette],
                    self::Layout::ALL.map(Layout).into_iter().chain([ResetLayout]).collect(),
                    themes.map(Theme).to_vec(),
                    vec![ZoomIn, ZoomOut, ZoomReset],
                ],
            ),
            ("Panels", vec![Tab::ALL.iter().copied().map(Show).collect()]),
        ]
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        Self::menus().into_iter().flat_map(|(_, menu)| menu).flatten()
    }

    pub(crate) fn name(self) -> String {
        String::from(match self {
            Self::StartScreen => "Start screen",
            Self::New => "New program",
            Self::Open => "Open…",
            Self::OpenPath => "Open by path…",
            Self::Save => "Save",
            Self::SaveAs => "Save as…",
            Self::Find => "Find in the source",
            Self::Quit => "Quit",
            Self::Restart => "Restart",
            Self::RunOrPause => "Run or pause",
            Self::RunBack => "Run back",
            Self::Move(direction, distance) => {
                let (verb, rest) = match distance {
                    Move::Into => ("Step", ""),
                    Move::Over => ("Step", " over"),
                    Move::Out => ("Step", " out"),
                    Move::Instruction => ("Step", " one instruction"),
                    Move::Cycle => ("Step", " one cycle"),
                    Move::ToCursor => ("Run", " to the cursor"),
                };
                return format!("{verb}{}{rest}", if direction == Backward { " back" } else { "" });
            }
            Self::ToggleBreakpoint => "Breakpoint at the cursor",
            Self::ToggleStride => "Step by source lines",
            Self::Palette => "All commands…",
            Self::Layout(layout) => return format!("{} layout", layout.name()),
            Self::ResetLayout => "Reset the layout",
            Self::Show(tab) => return format!("Show {}", tab.title()),
            Self::Theme(ThemePreference::System) => "System theme",
            Self::Theme(ThemePreference::Light) => "Light theme",
            Self::Theme(ThemePreference::Dark) => "Dark theme",
            Self::ZoomIn => "Zoom in",
            Self::ZoomOut => "Zoom out",
            Self::ZoomReset => "Zoom to suit the window",
        })
    }

    /// Shift turns any movement round.
    pub(crate) fn shortcut(self) -> Option<KeyboardShortcut> {
        const NONE: Modifiers = Modifiers::NONE;
        const COMMAND: Modifiers = Modifiers::COMMAND;
        const SHIFT: Modifiers = Modifiers::SHIFT;
        let (modifiers, key) = match self {
            Self::New => (COMMAND, Key::N),
            Self::Open => (COMMAND, Key::O),
            Self::OpenPath => (COMMAND | SHIFT, Key::O),
            Self::Save => (COMMAND, Key::S),
            Self::SaveAs => (COMMAND | SHIFT, Key::S),
            Self::Find => (COMMAND, Key::F),
            Self::Quit => (COMMAND, Key::Q),
            Self::Palette => (NONE, Key::F1),
            Self::ToggleBreakpoint => (NONE, Key::F2),
            Self::Restart => (NONE, Key::F3),
            Self::RunOrPause => (NONE, Key::F5),
            Self::RunBack => (SHIFT, Key::F5),
            Self::Move(direction, distance) => {
                let key = match distance {
                    Move::ToCursor => Key::F4,
                    Move::Cycle => Key::F6,
                    Move::Into => Key::F7,
                    Move::Over => Key::F8,
                    Move::Out => Key::F9,
                    Move::Instruction => Key::F10,
                };
                (if direction == Backward { SHIFT } else { NONE }, key)
            }
            Self::Layout(layout) => (COMMAND, [Key::Num1, Key::Num2, Key::Num3][layout as usize]),
            Self::ZoomIn => (COMMAND, Key::Equals),
            Self::ZoomOut => (COMMAND, Key::Minus),
            Self::ZoomReset => (COMMAND, Key::Num0),
            _ => return None,
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    pub(crate) fn shortcut_text(self, context: &egui::Context) -> String {
        self.shortcut().map(|shortcut| context.format_shortcut(&shortcut)).unwrap_or_default()
    }

    /// Takes this frame's shortcuts out of the input. A guest that has the keyboard keeps Ctrl with a letter.
    pub(crate) fn pressed(context: &egui::Context, guest_has_keyboard: bool) -> Vec<Self> {
        let mut actions = Vec::new();
        context.input_mut(|input| {
            input.events.retain(|event| {
                let &egui::Event::Key { key, pressed: true, repeat, modifiers, .. } = event else {
                    return true;
                };
                let is_for_guest = guest_has_keyboard && modifiers.ctrl && (Key::A..=Key::Z).contains(&key);
                let matches =
                    |it: KeyboardShortcut| it.logical_key == key && modifiers.matches_exact(it.modifiers);
                let action = Self::all().find(|it| !is_for_guest && it.shortcut().is_some_and(matches));
                // A key that is held goes on stepping or zooming, but does nothing else twice.
                actions.extend(
                    action
                        .filter(|it| !repeat || matches!(it, Self::Move(..) | Self::ZoomIn | Self::ZoomOut)),
                );
                action.is_none()
            });
        });
        actions
    }
}
