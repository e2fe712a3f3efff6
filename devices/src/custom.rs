//! Devices that a program brings to the library.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use orrery_bus::Device;

/// What makes each `Custom` chip of a board, by the `name` that the board file gives it.
#[derive(Clone, Default)]
pub struct CustomChips(BTreeMap<String, Arc<dyn Fn() -> Box<dyn Device> + Send + Sync>>);

impl CustomChips {
    /// `make` gives the device as it is after a reset.
    pub fn add<D: Device + 'static>(&mut self, name: &str, make: impl Fn() -> D + Send + Sync + 'static) {
        self.0.insert(name.into(), Arc::new(move || Box::new(make())));
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(crate) fn make(&self, name: &str) -> Box<dyn Device> {
        self.0.get(name).expect("the board has been fitted out")()
    }
}

impl fmt::Debug for CustomChips {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}
