//! Colours, type and spacing: brass on a night sky, or on paper.

use egui::ecolor::Hsva;
use egui::{
    Color32, Context, CornerRadius, FontDefinitions, FontFamily, FontId, Margin, Stroke, TextStyle, Theme,
    Ui, Visuals, vec2,
};

pub(crate) const CODE: FontId = FontId::monospace(13.0);
pub(crate) const TEXT: FontId = FontId::proportional(14.0);
pub(crate) const SMALL: FontId = FontId::proportional(12.0);
/// The height of a line of [`CODE`] in a list.
pub(crate) const ROW: f32 = 19.0;
pub(crate) const RADIUS: u8 = 5;

pub(crate) struct Colors {
    /// Behind and between the panels.
    pub(crate) frame: Color32,
    pub(crate) panel: Color32,
    /// Buttons and cards.
    pub(crate) raised: Color32,
    pub(crate) line: Color32,
    pub(crate) text: Color32,
    pub(crate) weak: Color32,
    /// The present: the next instruction, and whatever has just changed.
    pub(crate) accent: Color32,
    pub(crate) red: Color32,
    pub(crate) orange: Color32,
    pub(crate) green: Color32,
    pub(crate) teal: Color32,
    pub(crate) blue: Color32,
    pub(crate) purple: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub(crate) const DARK: Colors = Colors {
    frame: rgb(0x0f131b),
    panel: rgb(0x181e29),
    raised: rgb(0x252d3c),
    line: rgb(0x333d50),
    text: rgb(0xe3e8f0),
    weak: rgb(0x97a3b6),
    accent: rgb(0xeebb55),
    red: rgb(0xff7b7b),
    orange: rgb(0xf5a371),
    green: rgb(0x93d48c),
    teal: rgb(0x6fd3cb),
    blue: rgb(0x82b6ff),
    purple: rgb(0xc6a3f5),
};

const LIGHT: Colors = Colors {
    frame: rgb(0xebe8e1),
    panel: rgb(0xfefdfb),
    raised: rgb(0xf2efe8),
    line: rgb(0xd2cdc1),
    text: rgb(0x171c26),
    weak: rgb(0x59616f),
    accent: rgb(0x935d00),
    red: rgb(0xbf2530),
    orange: rgb(0xa84a10),
    green: rgb(0x25702c),
    teal: rgb(0x096e70),
    blue: rgb(0x1b58bd),
    purple: rgb(0x7540b8),
};

impl Colors {
    /// A wash of `color` on which text can still be read.
    pub(crate) fn tint(&self, color: Color32) -> Color32 {
        self.panel.lerp_to_gamma(Hsva { v: 1.0, ..color.into() }.into(), 0.16)
    }
}

pub(crate) fn colors(ui: &Ui) -> &'static Colors {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

pub(crate) fn install(context: &Context) {
    // The code font has the arrows and shapes that the text font lacks.
    let mut fonts = FontDefinitions::default();
    let code = fonts.families[&FontFamily::Monospace][0].clone();
    fonts.families.entry(FontFamily::Proportional).or_default().push(code);
    context.set_fonts(fonts);

    context.set_visuals_of(Theme::Dark, visuals(Visuals::dark(), &DARK));
    context.set_visuals_of(Theme::Light, visuals(Visuals::light(), &LIGHT));
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, SMALL),
            (TextStyle::Body, TEXT),
            (TextStyle::Button, TEXT),
            (TextStyle::Monospace, CODE),
            (TextStyle::Heading, FontId::proportional(19.0)),
        ]
        .into();
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.menu_margin = Margin::same(8);
        style.spacing.tooltip_width = 520.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
    });
}

fn visuals(mut visuals: Visuals, colors: &Colors) -> Visuals {
    let line = Stroke::new(1.0, colors.line);
    let widgets = &mut visuals.widgets;
    for (widget, fill, outline) in [
        (&mut widgets.noninteractive, colors.panel, line),
        (&mut widgets.inactive, colors.raised, line),
        (&mut widgets.open, colors.line, line),
        (&mut widgets.hovered, colors.line, Stroke::new(1.0, colors.weak)),
        (&mut widgets.active, colors.line, Stroke::new(1.0, colors.accent)),
    ] {
        (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, outline);
        (widget.fg_stroke.color, widget.corner_radius, widget.expansion) = (colors.text, RADIUS.into(), 0.0);
    }
    widgets.inactive.bg_fill = colors.line;
    visuals.selection.bg_fill = colors.panel.lerp_to_gamma(colors.blue, 0.3);
    visuals.selection.stroke = Stroke::new(1.0, colors.text);
    visuals.text_cursor.stroke.color = colors.accent;
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    Visuals {
        // The light theme's own setting leaves a light typeface too thin.
        text_options: Visuals::dark().text_options,
        weak_text_color: Some(colors.weak),
        hyperlink_color: colors.blue,
        faint_bg_color: colors.panel.lerp_to_gamma(colors.raised, 0.5),
        extreme_bg_color: colors.frame.lerp_to_gamma(colors.panel, 0.4),
        code_bg_color: colors.raised,
        warn_fg_color: colors.orange,
        error_fg_color: colors.red,
        window_fill: colors.panel,
        window_stroke: line,
        window_corner_radius: CornerRadius::same(2 * RADIUS),
        panel_fill: colors.frame,
        slider_trailing_fill: true,
        ..visuals
    }
}

pub(crate) fn dock_style(ui: &Ui) -> egui_dock::Style {
    let colors = colors(ui);
    let mut style = egui_dock::Style::from_egui(ui.style());
    style.dock_area_padding = Some(Margin::symmetric(6, 0));
    style.main_surface_border_stroke = Stroke::NONE;
    let separator = &mut style.separator;
    (separator.width, separator.extra, separator.color_idle) = (5.0, 60.0, colors.frame);
    (separator.color_hovered, separator.color_dragged) = (colors.line, colors.accent);
    let bar = &mut style.tab_bar;
    (bar.bg_fill, bar.hline_color, bar.height) = (colors.frame, colors.panel, 26.0);
    bar.show_scroll_bar_on_overflow = false;
    let tab = &mut style.tab;
    for (look, fill, text, outline) in [
        (&mut tab.inactive, colors.frame, colors.weak, colors.frame),
        (&mut tab.hovered, colors.raised, colors.text, colors.raised),
        (&mut tab.active, colors.panel, colors.text, colors.panel),
        (&mut tab.focused, colors.panel, colors.text, colors.panel),
        (&mut tab.inactive_with_kb_focus, colors.frame, colors.text, colors.accent),
        (&mut tab.active_with_kb_focus, colors.panel, colors.text, colors.accent),
        (&mut tab.focused_with_kb_focus, colors.panel, colors.text, colors.accent),
    ] {
        (look.bg_fill, look.text_color, look.outline_color) = (fill, text, outline);
        look.corner_radius = CornerRadius { nw: RADIUS, ne: RADIUS, sw: 0, se: 0 };
    }
    let body = &mut tab.tab_body;
    (body.bg_fill, body.stroke, body.inner_margin) = (colors.panel, Stroke::NONE, Margin::same(6));
    body.corner_radius = CornerRadius { nw: 0, ..RADIUS.into() };
    style.overlay.selection_color = colors.accent.gamma_multiply(0.3);
    style
}
