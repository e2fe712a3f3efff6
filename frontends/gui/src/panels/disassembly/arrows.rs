//! Arrows from branches to their targets.

use egui::{Rect, Shape, Stroke, Ui, pos2};

use super::listing::Row;
use crate::theme::{ROW, colors};

const LANES: usize = 5;
const SPACING: f32 = 5.0;
pub(super) const WIDTH: f32 = LANES as f32 * SPACING + 8.0;
/// A branch to somewhere out of sight has an arrow to the edge, if it goes no further than this.
const NEAR: u64 = 512;

/// The arrow of the instruction at `bold` stands out.
pub(super) fn paint(ui: &Ui, area: Rect, rows: &[Row], bold: u64) {
    let instructions = || (0..).zip(rows).filter_map(|(index, row)| Some((index, row.instruction()?)));
    let arrow = |(from, branch): (i32, &super::listing::Instruction)| {
        let target = branch.target?;
        let edge = (target.abs_diff(branch.address) <= NEAR).then_some(if target < branch.address {
            -1
        } else {
            rows.len() as i32 + 1
        });
        let to = instructions().find(|(_, it)| it.address == target).map(|(index, _)| index).or(edge)?;
        Some((from, to, branch.address == bold))
    };
    let mut arrows: Vec<_> = instructions().filter_map(arrow).collect();
    arrows.sort_by_key(|&(from, to, _)| from.abs_diff(to));

    let (painter, colors) = (ui.painter_at(area), colors(ui));
    let mut lanes = [const { Vec::new() }; LANES];
    for (from, to, is_bold) in arrows {
        let (first, last) = (from.min(to), from.max(to));
        let is_free = |lane: &Vec<(i32, i32)>| lane.iter().all(|&(start, end)| end < first || last < start);
        let lane = lanes.iter().position(is_free).unwrap_or(LANES - 1);
        lanes[lane].push((first, last));
        let (right, y) =
            (area.right() - 1.0, |row: i32| (area.top() + (row as f32 + 0.5) * ROW).round() + 0.5);
        let (x, end) = ((right - 8.0 - lane as f32 * SPACING).round() + 0.5, y(to));
        let stroke = if is_bold { Stroke::new(1.8, colors.accent) } else { Stroke::new(1.0, colors.weak) };
        painter
            .line(vec![pos2(right, y(from)), pos2(x, y(from)), pos2(x, end), pos2(right - 3.0, end)], stroke);
        let head = vec![pos2(right, end), pos2(right - 5.0, end + 3.0), pos2(right - 5.0, end - 3.0)];
        painter.add(Shape::convex_polygon(head, stroke.color, Stroke::NONE));
    }
}
