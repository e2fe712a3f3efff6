//! Measures what a frame costs to lay out and tessellate, for `tests/bench/window`. It needs Linux's `/proc`.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Event, Key, Modifiers, Pos2, RawInput, Rect, vec2};
use orrery_gui::Orrery;

const FRAMES: u32 = 60;

fn thread_time() -> Duration {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").expect("Linux has this file");
    Duration::from_nanos(
        counts.split(' ').next().and_then(|it| it.parse().ok()).expect("it starts with a number"),
    )
}

fn main() {
    let program = PathBuf::from(std::env::args_os().nth(1).expect("usage: frames PROGRAM"));
    let window = Context::default();
    let mut orrery = Orrery::new(&window, None);
    orrery.open_file(&program);
    let mut frames = |count, key: Option<(Modifiers, Key)>| {
        let mut press = key.map(|(modifiers, key)| Event::Key {
            key,
            physical_key: None,
            pressed: true,
            repeat: false,
            modifiers,
        });
        let started = thread_time();
        for _ in 0..count {
            let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(2560.0, 1440.0)));
            let input =
                RawInput { screen_rect, events: press.take().into_iter().collect(), ..RawInput::default() };
            let mut output = window.run_ui(input, |ui| orrery.show(ui));
            window.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
            output.drop_without_applying_deltas();
            std::thread::sleep(Duration::from_millis(30));
        }
        (thread_time() - started) / count
    };
    frames(FRAMES / 2, None);
    frames(1, Some((Modifiers::NONE, Key::F5)));
    let costs = [Key::Num1, Key::Num2, Key::Num3].map(|layout| {
        frames(5, Some((Modifiers::COMMAND, layout)));
        frames(FRAMES, None)
    });
    println!("{:.1?} (Classroom), {:.1?} (Systems), {:.1?} (JIT)", costs[0], costs[1], costs[2]);
}
