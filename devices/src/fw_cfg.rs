//! QEMU's firmware configuration device, with DMA: numbered items that firmware reads as streams.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_bus::{Access, Context, Device, Persist};
use serde::{Deserialize, Serialize};

use crate::lanes::{read_bytes, write_bytes};

const DATA: u64 = 0;
const SELECTOR: u64 = 8;
const DMA_ADDRESS: u64 = 16;
pub(crate) const REGISTERS: u64 = 24;

const SIGNATURE: u16 = 0x00;
const FEATURES: u16 = 0x01;
/// The items with the size and the contents of each.
const KERNEL: (u16, u16) = (0x08, 0x11);
const INITRD: (u16, u16) = (0x0b, 0x12);
const COMMAND_LINE: (u16, u16) = (0x14, 0x15);
const DIRECTORY: u16 = 0x19;
const FIRST_FILE: u16 = 0x20;
/// This bit of a selector once asked to write.
const OBSOLETE: u16 = 0x4000;

const PORTS_AND_DMA: u32 = 3;
/// The longest name of a file.
pub(crate) const NAME_LENGTH: usize = 55;

const ERROR: u32 = 1;
const READ: u32 = 2;
const SKIP: u32 = 4;
const SELECT: u32 = 8;
const WRITE: u32 = 16;
const DMA_BYTES_PER_CYCLE: u64 = 8;

/// A kernel for firmware to start.
#[derive(Clone, Debug)]
pub struct Handover {
    pub kernel: Arc<[u8]>,
    pub initrd: Arc<[u8]>,
    pub command_line: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    selector: u16,
    offset: usize,
    dma_address: [u8; 8],
}

pub(crate) struct FwCfg {
    /// The board gives these again whenever it is built, so they are not saved.
    items: BTreeMap<u16, Arc<[u8]>>,
    cursor: Cursor,
}

impl Persist for FwCfg {
    fn save(&self) -> Vec<u8> {
        self.cursor.save()
    }

    fn restore(&mut self, saved: &[u8]) -> Result<(), rmp_serde::decode::Error> {
        self.cursor.restore(saved)
    }
}

impl FwCfg {
    pub(crate) fn new(handover: Option<&Handover>, files: &BTreeMap<String, String>) -> Self {
        let mut items = BTreeMap::from(
            [(SIGNATURE, *b"QEMU"), (FEATURES, PORTS_AND_DMA.to_le_bytes())]
                .map(|(key, word)| (key, Arc::<[u8]>::from(word))),
        );
        if let Some(Handover { kernel, initrd, command_line }) = handover.cloned() {
            let command_line = command_line.bytes().chain([0]).collect();
            for ((size, data), bytes) in [(KERNEL, kernel), (INITRD, initrd), (COMMAND_LINE, command_line)] {
                items.extend([(size, (bytes.len() as u32).to_le_bytes().into()), (data, bytes)]);
            }
        }
        let mut directory = (files.len() as u32).to_be_bytes().to_vec();
        for (key, (name, text)) in (FIRST_FILE..).zip(files) {
            directory.extend((text.len() as u32).to_be_bytes());
            directory.extend((u32::from(key) << 16).to_be_bytes());
            directory.extend(name.bytes().chain(std::iter::repeat(0)).take(NAME_LENGTH + 1));
            items.insert(key, text.as_bytes().into());
        }
        items.insert(DIRECTORY, directory.into());
        Self { items, cursor: Cursor::default() }
    }

    fn select(&mut self, selector: u16) {
        (self.cursor.selector, self.cursor.offset) = (selector & !OBSOLETE, 0);
    }

    /// The next bytes of the item, which are fewer at its end.
    fn take(&mut self, length: usize) -> &[u8] {
        let item = self.items.get(&self.cursor.selector);
        let rest = item.and_then(|item| item.get(self.cursor.offset..)).unwrap_or_default();
        let taken = &rest[..length.min(rest.len())];
        self.cursor.offset += taken.len();
        taken
    }

    /// Does what the request at `address` asks. No item can be written.
    fn transfer(&mut self, address: u64, context: &mut Context) -> Option<()> {
        let request = u128::from_be_bytes(context.dma_read(address, 16)?.try_into().ok()?);
        let (control, length) = ((request >> 96) as u32, (request >> 64) as u32 as usize);
        if control & SELECT != 0 {
            self.select((control >> 16) as u16);
        }
        if control & READ != 0 && length != 0 {
            let data = self.take(length);
            let (start, rest) = context.dma_write(request as u64, length)?.split_at_mut(data.len());
            start.copy_from_slice(data);
            rest.fill(0);
            context.take_time(length as u64 / DMA_BYTES_PER_CYCLE);
        } else if control & WRITE != 0 {
            return None;
        } else if control & SKIP != 0 {
            self.take(length);
        }
        Some(())
    }
}

impl Device for FwCfg {
    fn read(&mut self, access: Access, _: &mut Context) -> u64 {
        read_bytes(access, |offset| match offset {
            DATA..SELECTOR => self.take(1).first().copied().unwrap_or(0),
            SELECTOR..DMA_ADDRESS => 0,
            _ => b"QEMU CFG"[offset as usize % 8],
        })
    }

    fn write(&mut self, access: Access, value: u64, context: &mut Context) {
        if (access.offset, access.size) == (SELECTOR, 2) {
            self.select((value as u16).swap_bytes());
        } else if access.offset >= DMA_ADDRESS {
            write_bytes(access, value, |offset, byte| self.cursor.dma_address[offset as usize % 8] = byte);
            if access.offset + u64::from(access.size) == REGISTERS {
                let address = u64::from_be_bytes(std::mem::take(&mut self.cursor.dma_address));
                let control = self.transfer(address, context).map_or(ERROR, |()| 0);
                if let Some(field) = context.dma_write(address, 4) {
                    field.copy_from_slice(&control.to_be_bytes());
                }
            }
        }
    }
}
