//! The host's keyboard and mouse, as those of a board.

use std::collections::BTreeSet;

use egui::{Event, Modifiers, MouseWheelUnit, PointerButton, Pos2, Rect, Ui, Vec2};
use orrery_api::{Key, Machine};

use crate::desk::Desk;
use crate::link::{State, Status};

/// How far a touchpad scrolls for one notch of a wheel.
const NOTCH: f32 = 40.0;

type Deed = Box<dyn FnOnce(&mut Machine) + Send>;

/// What the guest has been told.
#[derive(Default)]
pub(super) struct Peripherals {
    held: BTreeSet<Key>,
    pointer: Option<[u16; 2]>,
    /// The part of a notch that the wheel has turned.
    wheel: f32,
    unsent: Vec<Deed>,
}

/// Keys go by their place on the keyboard, since the layout is the guest's business.
fn guest_key(key: egui::Key) -> Option<Key> {
    let by_symbol = || Key::named(key.symbol_or_name());
    match key {
        egui::Key::Minus => Key::named("-"),
        egui::Key::Quote => Key::named("'"),
        egui::Key::AltRight => Key::named("altgr"),
        _ => Key::named(key.name()).or_else(by_symbol),
    }
}

impl Peripherals {
    /// `picture` is where the display is drawn, and `size` its size in pixels.
    pub(super) fn forward(
        &mut self,
        ui: &Ui,
        desk: &mut Desk,
        status: &Status,
        has_focus: bool,
        picture: Rect,
        size: Vec2,
    ) {
        let pixel = |at: Pos2| {
            let at = ((at - picture.min) / picture.size() * size).clamp(Vec2::ZERO, size - Vec2::splat(1.0));
            [at.x as u16, at.y as u16]
        };
        // Input to the past replaces the future, so only a deliberate press reaches a guest that is not live.
        let is_live = status.state == State::Running && status.timeline.present == status.timeline.furthest;
        let (events, modifiers, pointer) =
            ui.input(|it| (it.events.clone(), it.modifiers, it.pointer.latest_pos()));
        let pointer = pointer.filter(|&at| picture.contains(at) && is_live);
        for event in events.into_iter().filter(|_| has_focus) {
            match event {
                Event::Key { key, physical_key, pressed, modifiers, .. } => {
                    self.press(guest_key(physical_key.unwrap_or(key)), pressed, modifiers);
                }
                // The window takes the press of these for the clipboard, and passes on only the release.
                Event::Copy => self.press(Key::named("c"), true, modifiers),
                Event::Cut => self.press(Key::named("x"), true, modifiers),
                Event::Paste(_) => self.press(Key::named("v"), true, modifiers),
                Event::PointerButton { pos, button, pressed, modifiers }
                    if !pressed || picture.contains(pos) =>
                {
                    let name = match button {
                        PointerButton::Primary => "leftbutton",
                        PointerButton::Secondary => "rightbutton",
                        _ => "middlebutton",
                    };
                    if pressed {
                        self.point_at(pixel(pos));
                    }
                    self.press(Key::named(name), pressed, modifiers);
                }
                Event::MouseWheel { unit, delta, .. } if pointer.is_some() => {
                    self.wheel += if unit == MouseWheelUnit::Point { delta.y / NOTCH } else { delta.y };
                    let notches = self.wheel as i8;
                    self.wheel = self.wheel.fract();
                    if notches != 0 {
                        self.unsent.push(Box::new(move |machine| machine.turn_wheel(notches)));
                    }
                }
                _ => {}
            }
        }
        if is_live && has_focus {
            self.set_modifiers(modifiers);
            pointer.into_iter().for_each(|at| self.point_at(pixel(at)));
        } else if is_live {
            self.held.clone().into_iter().for_each(|key| self.set(key, false));
        }
        let deeds = std::mem::take(&mut self.unsent);
        if !deeds.is_empty() {
            desk.link.act(|session| {
                session.give_input(|machine| deeds.into_iter().for_each(|deed| deed(machine)))
            });
        }
    }

    /// A key that is pressed again is repeating.
    fn set(&mut self, key: Key, is_down: bool) {
        if self.held.remove(&key) || is_down {
            self.unsent.push(Box::new(move |machine| machine.set_key(key, is_down)));
        }
        self.held.extend(is_down.then_some(key));
    }

    fn press(&mut self, key: Option<Key>, is_down: bool, modifiers: Modifiers) {
        let Some(key) = key else { return };
        if is_down {
            self.set_modifiers(modifiers);
        }
        self.set(key, is_down);
    }

    fn set_modifiers(&mut self, Modifiers { shift, ctrl, alt, .. }: Modifiers) {
        for (name, is_down) in [("shift", shift), ("ctrl", ctrl), ("alt", alt)] {
            if let Some(key) = Key::named(name).filter(|key| self.held.contains(key) != is_down) {
                self.set(key, is_down);
            }
        }
    }

    fn point_at(&mut self, at @ [x, y]: [u16; 2]) {
        if self.pointer.replace(at) != Some(at) {
            self.unsent.push(Box::new(move |machine| machine.move_pointer(x, y)));
        }
    }
}
