//! The parts of a board that are there only when the user has a use for them.

use std::fmt;

use orrery_host::Door;

use super::{Board, Part};
use crate::{Chip, Drive};

/// What a part stands for on the host.
#[derive(Clone)]
pub(crate) enum Backend {
    Drive(Drive),
    Folder(Door),
}

impl fmt::Debug for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Drive(_) => "Drive",
            Self::Folder(_) => "Folder",
        })
    }
}

impl Board {
    /// Puts the drives in the block devices, in order, and shares the door's folder. Then takes away
    /// those that are left with nothing, and a virtio console that is not the board's.
    pub fn attach(&mut self, drives: &[Drive], folder: Option<&Door>) -> Result<(), String> {
        let bays = self.devices.iter().filter(|part| part.chip == Chip::VirtioBlock).count();
        match bays {
            _ if drives.len() <= bays => {}
            0 => return Err(format!("`{}` has no place for a drive", self.name)),
            _ => return Err(format!("`{}` takes at most {bays} of the {} drives", self.name, drives.len())),
        }
        let (mut drives, console) = (drives.iter().cloned(), self.console.clone());
        for part in &mut self.devices {
            part.backend = match part.chip {
                Chip::VirtioBlock => drives.next().map(Backend::Drive),
                Chip::Virtio9p => folder.cloned().map(Backend::Folder),
                _ => None,
            };
        }
        self.leave_out(|part| match part.chip {
            Chip::VirtioBlock | Chip::Virtio9p => part.backend.is_none(),
            chip => chip == Chip::VirtioConsole && console.as_deref() != Some(&part.name),
        });
        Ok(())
    }

    /// Takes devices away, with the wires from them.
    pub(super) fn leave_out(&mut self, mut is_unwanted: impl FnMut(&Part) -> bool) {
        let left_out = self.devices.extract_if(.., |part| is_unwanted(part));
        left_out.for_each(|part| self.wires.retain(|wire| *wire.from.0 != *part.name));
    }

    pub fn set_console(&mut self, name: &str) -> Result<(), String> {
        let consoles =
            || self.devices.iter().filter(|part| part.chip.can_be_console()).map(|part| &part.name);
        let Some(found) = consoles().find(|known| ***known == *name) else {
            let known: Vec<&str> = consoles().map(|name| &**name).collect();
            return Err(format!("the board's consoles are {}", known.join(", ")));
        };
        self.console = Some(found.clone());
        Ok(())
    }
}
