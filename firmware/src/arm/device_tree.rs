//! The device tree, made from the board's description.

use std::ops::Range;

use orrery_bus::Space;
use orrery_devices::Chip;
use orrery_devices::board::{Board, CORE, Part};
use vm_fdt::{FdtWriter, FdtWriterResult as Result};

const GIC_HANDLE: u32 = 1;
const CLOCK_HANDLE: u32 = 2;
const PERIPHERAL_HZ: u32 = 24_000_000;

const SHARED: u32 = 0;
const PRIVATE: u32 = 1;
const LEVEL_HIGH: u32 = 4;
/// Where a private interrupt has a bit for each core.
const CORES_SHIFT: u32 = 8;

/// The core's outputs.
const PHYSICAL_TIMER: u32 = 0;
const VIRTUAL_TIMER: u32 = 1;
const PMU: u32 = 2;
/// The binding lists these timers too, though the core has neither.
const SECURE_TIMER_ID: u32 = 29;
const HYPERVISOR_TIMER_ID: u32 = 26;

/// The guest's entropy is fixed, so that runs repeat.
const KASLR_SEED: u64 = 0x9e37_79b9_7f4a_7c15;
const RNG_SEED: &[u8; 32] = b"the same stars on every evening.";

pub(super) fn device_tree(board: &Board, command_line: &str, initrd: Option<Range<u64>>) -> Result<Vec<u8>> {
    let mut tree = FdtWriter::new()?;
    node(&mut tree, "", |tree| {
        tree.property_string("compatible", "linux,dummy-virt")?;
        tree.property_string("model", &format!("Orrery {}", board.name))?;
        tree.property_u32("#address-cells", 2)?;
        tree.property_u32("#size-cells", 2)?;
        tree.property_u32("interrupt-parent", GIC_HANDLE)?;
        chosen(tree, board, command_line, initrd)?;
        memory(tree, board)?;
        core(tree, board)?;
        node(tree, "apb-pclk", |tree| {
            tree.property_string("compatible", "fixed-clock")?;
            tree.property_u32("#clock-cells", 0)?;
            tree.property_u32("clock-frequency", PERIPHERAL_HZ)?;
            tree.property_phandle(CLOCK_HANDLE)
        })?;
        board.devices.iter().try_for_each(|part| device(tree, board, part))
    })?;
    tree.finish()
}

fn node(tree: &mut FdtWriter, name: &str, contents: impl FnOnce(&mut FdtWriter) -> Result<()>) -> Result<()> {
    let node = tree.begin_node(name)?;
    contents(tree)?;
    tree.end_node(node)
}

fn strings(tree: &mut FdtWriter, name: &str, values: &[&str]) -> Result<()> {
    tree.property_string_list(name, values.iter().map(|&value| value.to_owned()).collect())
}

fn chosen(tree: &mut FdtWriter, board: &Board, command_line: &str, initrd: Option<Range<u64>>) -> Result<()> {
    node(tree, "chosen", |tree| {
        tree.property_string("bootargs", command_line)?;
        let console = board.console.as_ref().and_then(|name| board.part(name));
        if let Some((name, _)) = console.filter(|part| !part.chip.is_virtio()).and_then(binding) {
            tree.property_string("stdout-path", &format!("/{name}"))?;
        }
        if let Some(initrd) = initrd {
            tree.property_u64("linux,initrd-start", initrd.start)?;
            tree.property_u64("linux,initrd-end", initrd.end)?;
        }
        tree.property_u64("kaslr-seed", KASLR_SEED)?;
        tree.property("rng-seed", RNG_SEED)
    })
}

fn memory(tree: &mut FdtWriter, board: &Board) -> Result<()> {
    let mut listed: Vec<Range<u64>> = Vec::new();
    for window in board.layout().windows.into_iter().filter(|window| window.writable) {
        let store = window.offset..window.offset + window.size;
        // An alias is not more memory.
        if listed.iter().all(|other| other.end <= store.start || store.end <= other.start) {
            listed.push(store);
            node(tree, &format!("memory@{:x}", window.base), |tree| {
                tree.property_string("device_type", "memory")?;
                tree.property_array_u64("reg", &[window.base, window.size])
            })?;
        }
    }
    Ok(())
}

fn core(tree: &mut FdtWriter, board: &Board) -> Result<()> {
    node(tree, "cpus", |tree| {
        tree.property_u32("#address-cells", 1)?;
        tree.property_u32("#size-cells", 0)?;
        (0..board.cores as u32).try_for_each(|core| {
            node(tree, &format!("cpu@{core}"), |tree| {
                tree.property_string("device_type", "cpu")?;
                tree.property_string("compatible", "arm,cortex-a53")?;
                tree.property_string("enable-method", "psci")?;
                tree.property_u32("reg", core)
            })
        })
    })?;
    node(tree, "psci", |tree| {
        strings(tree, "compatible", &["arm,psci-1.0", "arm,psci-0.2"])?;
        tree.property_string("method", "hvc")
    })?;
    let line = |output| interrupt(board, CORE, output);
    if let (Some(physical), Some(r#virtual)) = (line(PHYSICAL_TIMER), line(VIRTUAL_TIMER)) {
        node(tree, "timer", |tree| {
            tree.property_string("compatible", "arm,armv8-timer")?;
            tree.property_null("always-on")?;
            interrupts(tree, board, [SECURE_TIMER_ID, physical, r#virtual, HYPERVISOR_TIMER_ID])
        })?;
    }
    line(PMU).map_or(Ok(()), |id| {
        node(tree, "pmu", |tree| {
            tree.property_string("compatible", "arm,armv8-pmuv3")?;
            interrupts(tree, board, [id])
        })
    })
}

/// A device's node name and `compatible` strings, if it has a binding.
fn binding(part: &Part) -> Option<(String, Vec<&str>)> {
    let (kind, compatible): (_, &[_]) = match part.chip {
        _ if part.space != Space::System => return None,
        Chip::GicV2 => ("intc", &["arm,cortex-a15-gic"]),
        Chip::Pl011 => ("pl011", &["arm,pl011", "arm,primecell"]),
        Chip::Pl031 => ("pl031", &["arm,pl031", "arm,primecell"]),
        Chip::Uart16550 { .. } => ("serial", &["ns16550a"]),
        chip if chip.is_virtio() => ("virtio_mmio", &["virtio,mmio"]),
        Chip::Flash { .. } => ("flash", &["cfi-flash"]),
        Chip::FwCfg => ("fw-cfg", &["qemu,fw-cfg-mmio"]),
        Chip::Framebuffer { .. } => ("framebuffer", &["simple-framebuffer"]),
        _ => ("device", &[]),
    };
    let compatible = part.compatible.as_deref().map_or(compatible.into(), |name| vec![name]);
    (!compatible.is_empty()).then(|| (format!("{kind}@{:x}", part.at[0]), compatible))
}

fn device(tree: &mut FdtWriter, board: &Board, part: &Part) -> Result<()> {
    let Some((name, compatible)) = binding(part) else { return Ok(()) };
    node(tree, &name, |tree| {
        strings(tree, "compatible", &compatible)?;
        // A mirror is not more flash.
        let count = if matches!(part.chip, Chip::Flash { .. }) { 1 } else { part.at.len() };
        let banks: Vec<u64> =
            part.ranges().take(count).flat_map(|range| [range.start, range.length]).collect();
        tree.property_array_u64("reg", &banks)?;
        let ids: Vec<u32> = (0..).map_while(|output| interrupt(board, &part.name, output)).collect();
        if !ids.is_empty() {
            interrupts(tree, board, ids)?;
        }
        match part.chip {
            Chip::GicV2 => {
                tree.property_null("interrupt-controller")?;
                tree.property_u32("#interrupt-cells", 3)?;
                tree.property_u32("#address-cells", 0)?;
                tree.property_phandle(GIC_HANDLE)
            }
            Chip::Uart16550 { stride } => {
                tree.property_u32("reg-shift", stride.trailing_zeros())?;
                tree.property_u32("clock-frequency", 1_843_200)
            }
            Chip::Pl011 => {
                tree.property_array_u32("clocks", &[CLOCK_HANDLE; 2])?;
                strings(tree, "clock-names", &["uartclk", "apb_pclk"])
            }
            Chip::Pl031 => {
                tree.property_u32("clocks", CLOCK_HANDLE)?;
                tree.property_string("clock-names", "apb_pclk")
            }
            Chip::Flash { .. } => tree.property_u32("bank-width", 4),
            Chip::Framebuffer { width, height } => {
                tree.property_u32("width", width)?;
                tree.property_u32("height", height)?;
                tree.property_u32("stride", 4 * width)?;
                tree.property_string("format", "x8r8g8b8")
            }
            _ => tree.property_null("dma-coherent"),
        }
    })
}

/// The interrupt of the GIC that an output is wired to.
fn interrupt(board: &Board, source: &str, output: u32) -> Option<u32> {
    let is_gic = |name: &str| board.part(name).is_some_and(|part| part.chip == Chip::GicV2);
    let wire = board
        .wires
        .iter()
        .find(|wire| (&*wire.from.0, wire.from.1) == (source, output) && is_gic(&wire.to.0));
    wire.map(|wire| wire.to.1)
}

fn interrupts(tree: &mut FdtWriter, board: &Board, ids: impl IntoIterator<Item = u32>) -> Result<()> {
    let cells = ids.into_iter().flat_map(|id| match id {
        32.. => [SHARED, id - 32, LEVEL_HIGH],
        _ => [PRIVATE, id % 16, ((1 << board.cores) - 1) << CORES_SHIFT | LEVEL_HIGH],
    });
    tree.property_array_u32("interrupts", &cells.collect::<Vec<_>>())
}
