//! All of the window that is not a panel.

pub(crate) mod palette;
pub(crate) mod prompt;
pub(crate) mod start;
pub(crate) mod status_bar;
pub(crate) mod timeline;
pub(crate) mod toolbar;
