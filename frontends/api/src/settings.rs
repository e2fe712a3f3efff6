//! Overriding one value of a board or a timing model. Values are written as in their files.

use orrery_devices::Chip;
use orrery_devices::board::Board;
use orrery_timing::Design;

use crate::{Error, Size};

const BOARD_KEYS: &str = "cores, clock_hz, epoch, seed, console, big_endian, tlb_entries, delay_slots, headless, fw_cfg.NAME, display.{base,width,height,unit_width,unit_height}";

pub(crate) fn apply(
    key: &str,
    value: &str,
    board: Option<&mut Board>,
    design: &mut Design,
) -> Result<(), Error> {
    try_apply(key, value, board, design)
        .map_err(|cause| Error::Setting(format!("cannot set `{key}` to `{value}`: {cause}")))
}

fn try_apply(key: &str, value: &str, board: Option<&mut Board>, design: &mut Design) -> Result<(), String> {
    macro_rules! parse {
        () => {
            ron::from_str(value).map_err(|error| error.code.to_string())?
        };
    }
    match (key, board) {
        ("clock_hz", Some(board)) => board.clock_hz = parse!(),
        ("cores", Some(board)) => board.cores = parse!(),
        ("epoch", Some(board)) => board.epoch = parse!(),
        ("seed", Some(board)) => board.seed = parse!(),
        ("console", Some(board)) => board.set_console(value.trim_matches('"'))?,
        ("big_endian", Some(board)) => board.big_endian = parse!(),
        ("tlb_entries", Some(board)) => board.tlb_entries = Some(parse!()),
        ("headless", Some(board)) => board.headless = parse!(),
        (_, Some(board)) if let Some(name) = key.strip_prefix("fw_cfg.") => {
            board.fw_cfg.insert(name.into(), value.into());
        }
        ("display.width" | "display.height", Some(board)) if board.display.is_none() => {
            let sides = board.devices.iter_mut().find_map(|part| match &mut part.chip {
                Chip::Framebuffer { width, height } => {
                    Some(if key == "display.width" { width } else { height })
                }
                _ => None,
            });
            *sides.ok_or("the board has no display of a fixed size")? = parse!();
        }
        (_, Some(board)) if key.starts_with("display.") => {
            let display = board.display.as_mut().ok_or("the board has no bitmap display")?;
            match &key["display.".len()..] {
                "base" => display.base = parse!(),
                "width" => display.width = parse!(),
                "height" => display.height = parse!(),
                "unit_width" => display.unit_width = parse!(),
                "unit_height" => display.unit_height = parse!(),
                _ => return Err("a display has a base, width, height, unit_width and unit_height".into()),
            }
        }
        (_, board) => {
            // Any number may be written as a size, such as 32K.
            let number = value.replace('_', "").parse().map(|Size(number)| number.to_string());
            design.set(key, number.as_deref().unwrap_or(value)).map_err(|refusal| {
                match (refusal, board) {
                    (orrery_timing::design::Refusal::Key(keys), Some(_)) => {
                        format!("the settings are {BOARD_KEYS}, {keys}")
                    }
                    (refusal, _) => refusal.to_string(),
                }
            })?;
        }
    }
    Ok(())
}
