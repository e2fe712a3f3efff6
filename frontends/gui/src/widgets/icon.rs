//! Icons, drawn as shapes so that they are sharp at any zoom and need no font.

use egui::accesskit::Role;
use egui::{
    Atom, Button, Color32, CursorIcon, IdSalt, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2,
    WidgetInfo, vec2,
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Icon {
    Run,
    RunBack,
    Pause,
    Restart,
    Step,
    StepBack,
    Over,
    Out,
    Cycle,
    Breakpoint,
    DisabledBreakpoint,
}

impl Icon {
    /// The shapes are on a grid from -8 to 8.
    pub(crate) fn paint(self, painter: &Painter, rect: Rect, color: Color32) {
        let scale = rect.width().min(rect.height()) / 16.0;
        let mirror = if matches!(self, Self::RunBack | Self::StepBack) { -1.0 } else { 1.0 };
        let at = |&(x, y): &(f32, f32)| rect.center() + vec2(mirror * x, y) * scale;
        let stroke = Stroke::new(1.6 * scale, color);
        let points = |points: &[(f32, f32)]| points.iter().map(at).collect::<Vec<Pos2>>();
        let line = |corners: &[_]| _ = painter.line(points(corners), stroke);
        let solid =
            |corners: &[_]| _ = painter.add(Shape::convex_polygon(points(corners), color, Stroke::NONE));
        let bar = |x: f32, width| solid(&[(x, -6.0), (x + width, -6.0), (x + width, 6.0), (x, 6.0)]);
        let arc = |y: f32, degrees: std::ops::Range<i16>| {
            let around = degrees.step_by(10).map(|angle| 6.0 * Vec2::angled(f32::from(angle).to_radians()));
            line(&around.map(|point| (point.x, point.y + y)).collect::<Vec<_>>());
        };
        match self {
            Self::Run | Self::RunBack => solid(&[(-4.5, -6.5), (6.5, 0.0), (-4.5, 6.5)]),
            Self::Pause => [-5.0, 1.5].into_iter().for_each(|x| bar(x, 3.5)),
            Self::Step | Self::StepBack => {
                solid(&[(-5.5, -6.0), (3.0, 0.0), (-5.5, 6.0)]);
                bar(3.5, 2.0);
            }
            Self::Restart => {
                arc(0.0, -140..171);
                solid(&[(-7.5, -7.5), (-1.5, -1.5), (-7.5, -1.5)]);
            }
            Self::Over => {
                arc(1.0, -180..-29);
                solid(&[(7.5, -5.0), (7.5, 1.0), (1.5, 1.0)]);
                painter.circle_filled(at(&(0.0, 5.0)), 2.0 * scale, color);
            }
            Self::Out => {
                line(&[(0.0, 1.5), (0.0, -4.0)]);
                solid(&[(0.0, -8.0), (4.5, -3.0), (-4.5, -3.0)]);
                painter.circle_filled(at(&(0.0, 5.5)), 2.0 * scale, color);
            }
            Self::Cycle => {
                line(&[(-7.5, 4.5), (-3.5, 4.5), (-3.5, -4.5), (3.5, -4.5), (3.5, 4.5), (7.5, 4.5)])
            }
            Self::Breakpoint => _ = painter.circle_filled(rect.center(), 5.5 * scale, color),
            Self::DisabledBreakpoint => _ = painter.circle_stroke(rect.center(), 4.7 * scale, stroke),
        }
    }
}

/// A button with an icon before its text, which may be empty.
pub(crate) fn icon_button(ui: &mut Ui, icon: Icon, color: Color32, text: &str, width: f32) -> Response {
    let id = IdSalt::new("icon");
    let place = Atom::custom(id, Vec2::splat(14.0));
    let button = if text.is_empty() { Button::new(place) } else { Button::new((place, text)) };
    let shown = button.min_size(vec2(width, 26.0)).atom_ui(ui);
    if let Some(rect) = shown.rect(id) {
        icon.paint(ui.painter(), rect, color);
    }
    shown.response
}

/// The margin beside a line, where a click sets a breakpoint. `enabled` is of the one that is there.
pub(crate) fn breakpoint_spot(ui: &Ui, rect: Rect, enabled: Option<bool>, line: &str) -> Response {
    let response = ui.interact(rect, ui.make_persistent_id(("breakpoint", line)), Sense::CLICK);
    let name = || format!("Breakpoint at {line}");
    response.widget_info(|| WidgetInfo::selected(Role::CheckBox, true, enabled.is_some(), name()));
    let spot = Rect::from_center_size(rect.left_center() + vec2(9.0, 0.0), Vec2::splat(15.0));
    let red = crate::theme::colors(ui).red;
    match enabled {
        Some(true) => Icon::Breakpoint.paint(ui.painter(), spot, red),
        Some(false) => Icon::DisabledBreakpoint.paint(ui.painter(), spot, red),
        None if response.hovered() => Icon::Breakpoint.paint(ui.painter(), spot, red.gamma_multiply(0.35)),
        None => {}
    }
    response.on_hover_cursor(CursorIcon::PointingHand)
}
