//! Notices that another program has changed a file, without keeping the window awake.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_millis(400);

pub(super) struct Watcher(Arc<AtomicBool>);

impl Watcher {
    pub(super) fn new(path: PathBuf, window: egui::Context) -> Self {
        let changed = Arc::new(AtomicBool::new(false));
        let flag = Arc::downgrade(&changed);
        let stamp = move || path.metadata().ok().map(|file| (file.modified().ok(), file.len()));
        let mut known = stamp();
        std::thread::spawn(move || {
            while let Some(flag) = flag.upgrade() {
                let now = stamp();
                if std::mem::replace(&mut known, now) != now {
                    flag.store(true, Ordering::Relaxed);
                    window.request_repaint();
                }
                drop(flag);
                std::thread::sleep(INTERVAL);
            }
        });
        Self(changed)
    }

    pub(super) fn take_change(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}
