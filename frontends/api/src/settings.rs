//! Overriding one value of a board or a timing description. Values are written as in their files.

use orrery_devices::board::Board;
use orrery_isa::Class;
use orrery_isa::timing::{ClassTiming, CoreTiming, TICKS_PER_CYCLE, Unit};

const KEYS: &str = "clock_hz, epoch, big_endian, tlb_entries, delay_slots, display.{base,width,height,unit_width,unit_height}, issue_width, taken_branch, exception, CLASS.latency and CLASS.repeat";

pub(crate) fn apply(
    key: &str,
    value: &str,
    board: &mut Board,
    timing: &mut CoreTiming,
) -> Result<(), String> {
    macro_rules! parse {
        ($text:expr) => {
            ron::from_str($text).map_err(|error| error.code.to_string())?
        };
    }
    match (key, key.split_once('.')) {
        ("clock_hz", _) => board.clock_hz = parse!(value),
        ("epoch", _) => board.epoch = parse!(value),
        ("big_endian", _) => board.big_endian = parse!(value),
        ("tlb_entries", _) => board.tlb_entries = Some(parse!(value)),
        ("issue_width", _) => timing.issue_width = parse!(value),
        ("taken_branch", _) => timing.taken_branch = parse!(value),
        ("exception", _) => timing.exception = parse!(value),
        (_, Some(("display", field))) => {
            let display = board.display.as_mut().ok_or("the board has no display")?;
            match field {
                "base" => display.base = parse!(value),
                "width" => display.width = parse!(value),
                "height" => display.height = parse!(value),
                "unit_width" => display.unit_width = parse!(value),
                "unit_height" => display.unit_height = parse!(value),
                _ => return Err("a display has a base, width, height, unit_width and unit_height".into()),
            }
        }
        (_, Some((class, "latency"))) => class_timing(timing, parse!(class)).latency = parse!(value),
        (_, Some((class, "repeat"))) => class_timing(timing, parse!(class)).repeat = parse!(value),
        _ => return Err(format!("the settings are {KEYS}")),
    }
    check_timing(timing)
}

fn class_timing(timing: &mut CoreTiming, class: Class) -> &mut ClassTiming {
    timing.classes.entry(class).or_insert(ClassTiming { unit: Unit::Alu, latency: 1, repeat: 1 })
}

pub(crate) fn check_timing(timing: &CoreTiming) -> Result<(), String> {
    match timing.issue_width.into() {
        1..=TICKS_PER_CYCLE => Ok(()),
        width => Err(format!("a core issues from 1 to {TICKS_PER_CYCLE} instructions a cycle, not {width}")),
    }
}
