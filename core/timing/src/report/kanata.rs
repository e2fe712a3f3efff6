//! The Kanata log, version 4, which the Konata viewer reads.

use std::collections::BTreeMap;
use std::io::{self, Write};

use orrery_isa::Cycles;

use crate::Row;

/// Takes rows in program order and writes their events in order of time.
#[derive(Default)]
pub struct Kanata {
    /// The lines of each cycle that a later row could still add to.
    pending: BTreeMap<Cycles, String>,
    /// The cycle last written.
    cycle: Option<Cycles>,
    /// The number of the first row, which the log calls zero.
    first: Option<u64>,
}

impl Kanata {
    pub fn add(&mut self, row: &Row, out: &mut dyn Write) -> io::Result<()> {
        let (first, cycles) = (*self.first.get_or_insert(row.number), row.cycles());
        self.write_before(cycles.start, out)?;
        let id = row.number - first;
        let mut add = |cycle: Cycles, line: String| {
            *self.pending.entry(cycle.max(cycles.start).max(self.cycle.unwrap_or(0))).or_default() += &line;
        };
        let plain = |text: &str| text.replace(char::is_control, " ");
        add(
            cycles.start,
            format!("I\t{id}\t{}\t0\nL\t{id}\t0\t{:x}: {}\n", row.number, row.pc, plain(&row.text)),
        );
        for stall in &row.stalls {
            add(cycles.start, format!("L\t{id}\t1\t{}. \n", plain(&stall.reason)));
        }
        // The second lane lies over the stages, and shows the waits.
        for cell in &row.cells {
            let (lane, name) = if cell.is_waiting { (1, "stl") } else { (0, cell.stage.as_str()) };
            add(cell.cycles.start, format!("S\t{id}\t{lane}\t{name}\n"));
            if cell.is_waiting {
                add(cell.cycles.end, format!("E\t{id}\t{lane}\t{name}\n"));
            }
        }
        for input in &row.inputs {
            if let Some((bypass, producer)) =
                input.bypass.as_ref().zip(input.producer.and_then(|it| it.checked_sub(first)))
            {
                add(bypass.cycle, format!("W\t{id}\t{producer}\t0\n"));
            }
        }
        add(cycles.end, format!("R\t{id}\t{id}\t0\n"));
        Ok(())
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if self.first.is_none() {
            self.pending.insert(0, String::new());
        }
        self.write_before(Cycles::MAX, out)
    }

    fn write_before(&mut self, end: Cycles, out: &mut dyn Write) -> io::Result<()> {
        while let Some(entry) = self.pending.first_entry().filter(|entry| *entry.key() < end) {
            let (cycle, lines) = entry.remove_entry();
            match self.cycle.replace(cycle) {
                None => writeln!(out, "Kanata\t0004\nC=\t{cycle}")?,
                Some(last) if last != cycle => writeln!(out, "C\t{}", cycle - last)?,
                Some(_) => {}
            }
            out.write_all(lines.as_bytes())?;
        }
        Ok(())
    }
}
