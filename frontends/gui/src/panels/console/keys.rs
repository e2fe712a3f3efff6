//! The bytes that a terminal sends for each key.

use egui::{Event, EventFilter, Key, Modifiers, Response, Ui};

use crate::desk::Desk;
use crate::link::Status;

/// While `area` has the focus, keys are the guest's. A kernel gets Ctrl with any letter too.
pub(crate) fn capture(ui: &Ui, desk: &mut Desk, area: &Response) -> bool {
    if area.clicked() {
        area.request_focus();
    }
    if !area.has_focus() {
        return false;
    }
    desk.guest_has_keyboard = desk.link.status().is_some_and(|status| status.has_kernel);
    let all = EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(area.id, all));
    true
}

pub(crate) fn typed(ui: &Ui, desk: &mut Desk, area: &Response, application_cursor: bool) -> Vec<u8> {
    if !capture(ui, desk, area) {
        return Vec::new();
    }
    let bytes = |event: &Event, modifiers: Modifiers| match event {
        // Ctrl-C, Ctrl-X and Ctrl-V come as these. With Shift they keep their usual meanings.
        Event::Copy if modifiers.ctrl && !modifiers.shift => vec![0x03],
        Event::Cut if modifiers.ctrl && !modifiers.shift => vec![0x18],
        Event::Paste(text) => text.replace('\n', "\r").into(),
        Event::Text(text) => [if modifiers.alt { "\x1b" } else { "" }, text].concat().into(),
        &Event::Key { key, pressed: true, modifiers, .. } => {
            sequence(key, modifiers, application_cursor).into()
        }
        _ => Vec::new(),
    };
    ui.input(|input| input.events.iter().flat_map(|event| bytes(event, input.modifiers)).collect())
}

/// Sends keys as they come. Only a kernel takes a carriage return for Enter.
pub(crate) fn send(desk: &mut Desk, status: &Status, mut keys: Vec<u8>) {
    keys.iter_mut().filter(|key| **key == b'\r' && !status.has_kernel).for_each(|key| *key = b'\n');
    if !keys.is_empty() {
        desk.link.act(move |session| session.give_input(|machine| machine.send_input(&keys)));
    }
}

fn sequence(key: Key, modifiers: Modifiers, application_cursor: bool) -> String {
    let cursor = |letter| format!("\x1b{}{letter}", if application_cursor { 'O' } else { '[' });
    match key {
        Key::Enter => "\r".into(),
        Key::Tab => "\t".into(),
        Key::Backspace => "\x7f".into(),
        Key::Escape => "\x1b".into(),
        Key::ArrowUp => cursor('A'),
        Key::ArrowDown => cursor('B'),
        Key::ArrowRight => cursor('C'),
        Key::ArrowLeft => cursor('D'),
        Key::Home => cursor('H'),
        Key::End => cursor('F'),
        Key::Insert => "\x1b[2~".into(),
        Key::Delete => "\x1b[3~".into(),
        Key::PageUp if !modifiers.shift => "\x1b[5~".into(),
        Key::PageDown if !modifiers.shift => "\x1b[6~".into(),
        _ => match key.symbol_or_name().as_bytes() {
            &[letter @ b'@'..=b'_'] if modifiers.ctrl && !modifiers.alt => char::from(letter & 0x1f).into(),
            _ => String::new(),
        },
    }
}
