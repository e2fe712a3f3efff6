//! The pipeline diagram: an instruction to a row and a cycle to a column.

use std::fmt::{self, Display};
use std::ops::Range;

use orrery_isa::Cycles;

use super::{Escaped, Quoted, open_svg};
use crate::{Cell, Row};

/// More cycles than this in which no instruction moves share a column, as do more than the next
/// in which none even works.
const LONGEST_STILL: Cycles = 30;
const LONGEST_WAIT: Cycles = 10;
const PHASE_COLOURS: [&str; 5] = ["#fdf1b8", "#cdeaf5", "#f9d3c8", "#cfeccb", "#e3d5f2"];

pub struct Diagram<'a> {
    rows: &'a [Row],
    columns: Vec<Range<Cycles>>,
}

/// The columns that a row has cells in.
type Placed<'a> = Vec<(usize, &'a Cell)>;

fn notes(row: &Row) -> String {
    row.stalls.iter().map(|stall| stall.reason.as_str()).collect::<Vec<_>>().join("; ")
}

fn heading(column: &Range<Cycles>) -> String {
    if column.end - column.start > 1 { "...".into() } else { column.start.to_string() }
}

impl<'a> Diagram<'a> {
    pub fn new(rows: &'a [Row]) -> Self {
        let cells = rows.iter().flat_map(|row| &row.cells);
        let mut edges: Vec<_> = cells.flat_map(|cell| [cell.cycles.start, cell.cycles.end]).collect();
        edges.sort_unstable();
        edges.dedup();
        let mut columns = Vec::new();
        for &[start, end] in edges.array_windows() {
            let is_waiting = |row: &Row| row.cell_at(start).is_none_or(|cell| cell.is_waiting);
            if end - start > LONGEST_STILL || end - start > LONGEST_WAIT && rows.iter().all(is_waiting) {
                columns.extend([start..start + 1, start + 1..end - 1, end - 1..end]);
            } else {
                columns.extend((start..end).map(|cycle| cycle..cycle + 1));
            }
        }
        Self { rows, columns }
    }

    fn column_of(&self, cycle: Cycles) -> usize {
        self.columns.partition_point(|column| column.end <= cycle)
    }

    fn place(&self, row: &'a Row) -> Placed<'a> {
        let columns = |cell: &Cell| self.column_of(cell.cycles.start)..self.column_of(cell.cycles.end);
        row.cells.iter().flat_map(|cell| columns(cell).map(move |column| (column, cell))).collect()
    }

    fn label_width(&self) -> usize {
        self.rows.iter().map(|row| row.text.chars().count()).max().unwrap_or(0).max("cycle".len())
    }

    /// In blocks of rows that fit `width` where they can, each followed by its stalls.
    pub fn text(&self, width: usize) -> impl Display {
        fmt::from_fn(move |out| {
            let (labels, mut rest) = (self.label_width(), self.rows);
            while let Some(first) = rest.first() {
                let start = self.column_of(first.cycles().start);
                let fits =
                    |row: &&Row| labels + 4 * self.column_of(row.cycles().end).saturating_sub(start) < width;
                let (block, later) =
                    rest.split_at(rest.iter().take_while(fits).count().max(5).min(rest.len()));
                self.text_block(out, block, labels)?;
                rest = later;
                if !rest.is_empty() {
                    writeln!(out)?;
                }
            }
            Ok(())
        })
    }

    fn text_block(&self, out: &mut fmt::Formatter, rows: &'a [Row], labels: usize) -> fmt::Result {
        let start = rows.iter().map(|row| self.column_of(row.cycles().start)).min().unwrap_or(0);
        let end = rows.iter().map(|row| self.column_of(row.cycles().end)).max().unwrap_or(0);
        // A heading has room for the last three digits, so the label gives the first in full.
        let first = self.columns[start].start;
        let mut line = format!("{:labels$}", if first < 900 { "cycle".into() } else { first.to_string() });
        for heading in self.columns[start..end].iter().map(heading) {
            line += &format!(" {:3}", &heading[heading.len().saturating_sub(3)..]);
        }
        writeln!(out, "{}", line.trim_end())?;
        for row in rows {
            let placed = self.place(row);
            let indent = 4 * placed.first().map_or(0, |(column, _)| column - start);
            let mut line = format!("{:labels$} {:indent$}", row.text, "");
            for (_, cell) in placed {
                line += &format!(
                    "{:4}",
                    if !cell.is_waiting {
                        &cell.stage
                    } else if cell.cause.is_some() {
                        "**"
                    } else {
                        ".."
                    }
                );
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        for (row, stall) in rows.iter().flat_map(|row| row.stalls.iter().map(move |stall| (row, stall))) {
            writeln!(out, "  cycle {}, `{}`: {}", stall.start, row.text, stall.reason)?;
        }
        Ok(())
    }

    pub fn csv(&self) -> impl Display {
        fmt::from_fn(|out| {
            write!(out, "address,instruction")?;
            for column in &self.columns {
                match column.end - column.start {
                    1 => write!(out, ",{}", column.start)?,
                    _ => write!(out, ",{} to {}", column.start, column.end - 1)?,
                }
            }
            writeln!(out, ",stalls")?;
            for row in self.rows {
                let mut fields = vec![""; self.columns.len()];
                for (column, cell) in self.place(row) {
                    fields[column] = if cell.is_waiting {
                        cell.cause.map_or("wait", |cause| cause.names().1)
                    } else {
                        &cell.stage
                    };
                }
                writeln!(
                    out,
                    "{:#x},{},{},{}",
                    row.pc,
                    Quoted(&row.text),
                    fields.join(","),
                    Quoted(&notes(row))
                )?;
            }
            Ok(())
        })
    }

    /// With an arrow for each forwarded value, and each stall's reason at the end of its row.
    pub fn svg(&self) -> impl Display {
        const HEIGHT: usize = 26;
        fmt::from_fn(|out| {
            let digits = self.columns.last().map_or(0, |column| column.start.to_string().len());
            let (left, width) = (self.label_width() * 15 / 2 + 20, 38.max(6 * digits + 6));
            let (x, y) = (|column: usize| left + column * width, |row: usize| 8 + (row + 1) * HEIGHT);
            let ends = self.rows.iter().map(|row| x(self.column_of(row.cycles().end)) + notes(row).len() * 6);
            let bottom = y(self.rows.len());
            open_svg(out, "Pipeline diagram", ends.max().unwrap_or(left) + 16, bottom + 8)?;
            writeln!(
                out,
                r##"<marker id="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="5" markerHeight="5" orient="auto"><path d="M0 0L8 4L0 8z" fill="#0050a0"/></marker>"##
            )?;
            for (index, column) in self.columns.iter().enumerate() {
                let (x, middle, heading) = (x(index), x(index) + width / 2, heading(column));
                writeln!(
                    out,
                    r##"<path d="M{x} 30V{bottom}" stroke="#eee"/><text x="{middle}" y="24" text-anchor="middle" font-size="10" fill="#666">{heading}</text>"##
                )?;
            }
            for (index, row) in self.rows.iter().enumerate() {
                let (top, base) = (y(index) + 2, y(index) + 17);
                writeln!(
                    out,
                    r#"<text x="8" y="{base}" font-family="monospace">{}</text>"#,
                    Escaped(&row.text)
                )?;
                for (column, cell) in self.place(row) {
                    let (fill, ink, label) = match cell.cause {
                        _ if !cell.is_waiting => {
                            (PHASE_COLOURS[cell.phase].into(), "#222", cell.stage.as_str())
                        }
                        Some(cause) => (format!("#{:06x}", cause.colour()), "white", "stall"),
                        None => ("#f0f0f0".into(), "#777", "wait"),
                    };
                    let (x, middle) = (x(column) + 1, x(column) + width / 2);
                    writeln!(
                        out,
                        r#"<rect x="{x}" y="{top}" width="{}" height="{}" rx="3" fill="{fill}"/><text x="{middle}" y="{base}" text-anchor="middle" font-size="11" fill="{ink}">{label}</text>"#,
                        width - 2,
                        HEIGHT - 4
                    )?;
                }
                if !row.stalls.is_empty() {
                    let x = x(self.column_of(row.cycles().end)) + 6;
                    writeln!(
                        out,
                        r##"<text x="{x}" y="{base}" font-size="11" fill="#555">{}</text>"##,
                        Escaped(&notes(row))
                    )?;
                }
            }
            for (index, row) in self.rows.iter().enumerate() {
                for input in &row.inputs {
                    let producer = input.producer.and_then(|number| number.checked_sub(self.rows[0].number));
                    let Some((producer, bypass)) = producer.zip(input.bypass.as_ref()) else { continue };
                    let (x, from, to) =
                        (x(self.column_of(bypass.cycle)), y(producer as usize) + 16, y(index) + 9);
                    let name = Escaped(&input.name);
                    writeln!(
                        out,
                        r##"<path d="M{} {from}L{} {to}" stroke="#0050a0" stroke-width="1.3" marker-end="url(#tip)"><title>{name}</title></path>"##,
                        x - 4,
                        x + 6
                    )?;
                }
            }
            writeln!(out, "</svg>")
        })
    }
}
