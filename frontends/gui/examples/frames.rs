//! Measures what a frame costs to lay out and tessellate, and how soon a pause shows, for
//! `tests/bench/window`. It needs Linux's `/proc`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use egui::{Context, Event, Key, Modifiers, Pos2, RawInput, Rect, Shape, vec2};
use orrery_gui::Orrery;

const FRAMES: u32 = 60;
const PAUSES: usize = 9;
const RUN_OR_PAUSE: Option<(Modifiers, Key)> = Some((Modifiers::NONE, Key::F5));

fn thread_time() -> Duration {
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat").expect("Linux has this file");
    Duration::from_nanos(
        counts.split(' ').next().and_then(|it| it.parse().ok()).expect("it starts with a number"),
    )
}

struct Bench {
    window: Context,
    orrery: Orrery,
}

impl Bench {
    /// Gives whether it says that the guest is paused.
    fn frame(&mut self, key: Option<(Modifiers, Key)>) -> bool {
        let strokes = key.into_iter().flat_map(|(modifiers, key)| {
            [true, false].map(|pressed| Event::Key {
                key,
                physical_key: None,
                pressed,
                repeat: false,
                modifiers,
            })
        });
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(2560.0, 1440.0)));
        let input = RawInput { screen_rect, events: strokes.collect(), ..RawInput::default() };
        let mut output = self.window.run_ui(input, |ui| self.orrery.show(ui));
        let says_paused =
            |shape: &Shape| matches!(shape, Shape::Text(text) if text.galley.text() == "Paused");
        let is_paused = output.shapes.iter().any(|clipped| says_paused(&clipped.shape));
        self.window.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point);
        output.drop_without_applying_deltas();
        is_paused
    }

    /// Gives the mean cost of a frame.
    fn frames(&mut self, count: u32, mut key: Option<(Modifiers, Key)>) -> Duration {
        let started = thread_time();
        for _ in 0..count {
            self.frame(key.take());
            std::thread::sleep(Duration::from_millis(30));
        }
        (thread_time() - started) / count
    }

    /// From the key to the frame that shows it. The guest runs again afterwards.
    fn pause(&mut self) -> Duration {
        let (pressed, mut key) = (Instant::now(), RUN_OR_PAUSE);
        while !self.frame(key.take()) {
            std::thread::sleep(Duration::from_millis(1));
        }
        let delay = pressed.elapsed();
        self.frames(FRAMES / 2, None);
        self.frames(FRAMES / 2, RUN_OR_PAUSE);
        delay
    }
}

fn main() {
    let program = PathBuf::from(std::env::args_os().nth(1).expect("usage: frames PROGRAM"));
    let window = Context::default();
    let mut bench = Bench { orrery: Orrery::new(&window, None), window };
    bench.orrery.open_file(&program);
    bench.frames(FRAMES / 2, None);
    bench.frames(1, RUN_OR_PAUSE);
    let [systems, jit, classroom] = [Key::Num2, Key::Num3, Key::Num1].map(|layout| {
        bench.frames(5, Some((Modifiers::COMMAND, layout)));
        bench.frames(FRAMES, None)
    });
    println!("  A frame at 2560×1440: {classroom:.1?} (Classroom), {systems:.1?} (Systems), {jit:.1?} (JIT)");
    let mut delays: [_; PAUSES] = std::array::from_fn(|_| bench.pause());
    delays.sort();
    println!("  Pause shows: median {:.0?}, most {:.0?}", delays[PAUSES / 2], delays[PAUSES - 1]);
}
