//! Flash, after Intel's StrataFlash data sheet and the CFI standard, and fw_cfg, after QEMU's specification.

use orrery_devices::Handover;

use crate::Rig;

const FLASH: u64 = 0x0400_0000;
const BLOCK: u64 = 256 << 10;
const BOTH: u64 = 0x1_0001;

const FW_CFG: u64 = 0x0902_0000;
const RAM: u64 = 0x4000_0000;

impl Rig {
    /// Gives the status that follows, which both chips must agree on.
    fn command(&mut self, address: u64, commands: &[u64]) -> u64 {
        commands.iter().for_each(|command| self.write(address, 4, command * BOTH));
        let status = self.read(address, 4);
        assert_eq!(status >> 16, status & 0xffff);
        status >> 16
    }

    fn rom(&self, address: u64) -> Option<&[u8]> {
        self.memory.read(address, 4).ok()
    }

    fn item(&mut self, selector: u16, length: usize) -> Vec<u8> {
        self.write(FW_CFG + 8, 2, selector.swap_bytes().into());
        (0..length).map(|_| self.read(FW_CFG, 1) as u8).collect()
    }

    /// Gives the control word that comes back.
    fn dma(&mut self, control: u32, length: u32, address: u64) -> &[u8] {
        let request = [&control.to_be_bytes()[..], &length.to_be_bytes(), &address.to_be_bytes()].concat();
        self.memory.write(RAM, &request).unwrap();
        self.write(FW_CFG + 16, 4, 0);
        self.write(FW_CFG + 20, 4, (RAM as u32).swap_bytes().into());
        self.memory.read(RAM, 4).unwrap()
    }
}

#[test]
fn flash_describes_itself_and_is_rom_only_while_it_reads_its_array() {
    let mut rig = Rig::new("virt");
    assert_eq!(rig.memory.locate(FLASH, 64 << 20).map(|(_, writable)| writable), Some(false));
    rig.write(FLASH + 4 * 0x55, 4, 0x98 * BOTH);
    let table: Vec<u8> = (0..0x36).map(|word| rig.command(FLASH + 4 * word, &[]) as u8).collect();
    assert_eq!((&table[0x10..0x17], &table[0x31..]), (&b"QRY\x01\0\x31\0"[..], &b"PRI10"[..]));
    // Each chip has 2^25 bytes, a buffer of 2^6, and 256 blocks of 512 times 256 bytes.
    assert_eq!(table[0x27..0x31], [25, 1, 0, 6, 0, 1, 255, 0, 0, 2]);
    assert!(rig.rom(FLASH).is_none() && rig.rom(0).is_some());
    assert_eq!(rig.command(FLASH, &[0x90]), 0x89);

    let saved = rig.bus.save();
    rig.command(FLASH, &[0xff]);
    assert!(rig.rom(FLASH).is_some());
    rig.bus.restore(&saved).unwrap();
    rig.bus.show_memory(&mut rig.memory);
    assert!(rig.rom(FLASH).is_none());
}

#[test]
fn erasing_sets_a_block_and_programming_only_clears_bits() {
    let (mut rig, block) = (Rig::new("virt"), FLASH + BLOCK);
    assert_eq!(rig.command(block + 0x100, &[0x20, 0xd0]), 0x80);
    for data in [0x1234_56f8, 0xffff_ff7f] {
        rig.write(block, 4, 0x40 * BOTH);
        rig.write(block, 4, data);
    }
    assert_eq!(rig.command(block, &[0xe8]), 0x80);
    rig.write(block, 4, BOTH);
    rig.write(block + 8, 8, 0x0807_0605_0403_0201);
    assert_eq!(rig.command(block, &[0xd0]), 0x80);
    rig.write(block, 4, 0xff * BOTH);
    let expected = [0, 0x78, 0x56, 0x34, 0x12, 0xff, 0xff, 0xff, 0xff, 1, 2, 3, 4, 5, 6, 7, 8, 0xff];
    assert_eq!(rig.memory.read(block - 1, 18), Ok(&expected[..]));
    assert_eq!(rig.rom(block + BLOCK - 2), Some(&[0xff, 0xff, 0, 0][..]));
}

#[test]
fn flash_refuses_locked_blocks_and_wrong_sequences() {
    let mut rig = Rig::new("virt");
    rig.command(FLASH, &[0x20, 0xd0, 0x60, 0x01]);
    assert_eq!([FLASH, FLASH + BLOCK].map(|block| rig.command(block + 8, &[0x90])), [1, 0]);
    assert_eq!(rig.command(FLASH, &[0x40, 0]), 0x92);
    assert_eq!(rig.command(FLASH, &[0x50, 0x20, 0xd0]), 0xa2);
    assert_eq!(rig.command(FLASH, &[0x50, 0x60, 0xd0, 0x40, 0xfff0]), 0x80);
    assert_eq!(rig.command(FLASH + 8, &[0x60, 0x2f, 0x60, 0xd0, 0x90]), 3);
    for wrong in [&[0x20, 0xff][..], &[0x60, 0xff], &[0xe8, 32], &[0xe8, 0, 0, 0xff]] {
        assert_eq!((rig.command(FLASH + BLOCK, wrong), rig.command(FLASH, &[0x50, 0x70])), (0xb0, 0x80));
    }
    assert_eq!(rig.command(FLASH, &[0xff]), 0xfff0);
}

#[test]
fn maltas_flash_shows_at_the_reset_vector_too_in_either_byte_order() {
    for (big_endian, both) in [(false, BOTH), (true, BOTH << 8)] {
        let mut rig = Rig::with("malta", |board| board.big_endian = big_endian);
        [0x20 * both, 0xd0 * both, 0x40 * both, 0x0403_0201]
            .into_iter()
            .for_each(|it| rig.write(0x1e00_0000, 4, it));
        assert_eq!(rig.read(0x1fc0_0000, 4), 0x80 * both);
        rig.write(0x1e00_0000, 4, 0xff * both);
        assert_eq!(rig.rom(0x1fc0_0000), Some(&[1, 2, 3, 4][..]));
    }
}

fn with_items() -> Rig {
    Rig::with("virt", |board| {
        let (kernel, initrd) = (b"the kernel"[..].into(), [].into());
        board.handover = Some(Handover { kernel, initrd, command_line: "quiet".into() });
        board.fw_cfg.insert("opt/motto".into(), "wheels".into());
    })
}

#[test]
fn fw_cfg_streams_its_items_and_lists_its_files() {
    let mut rig = with_items();
    assert_eq!([rig.item(0, 5), rig.item(1, 4)], [&b"QEMU\0"[..], &[3, 0, 0, 0]]);
    assert_eq!([0x08, 0x0b, 0x14].map(|size| rig.item(size, 4)), [10, 0, 6].map(u32::to_le_bytes));
    assert_eq!(rig.item(0x11, 1), b"t");
    assert_eq!(rig.read(FW_CFG, 8).to_le_bytes(), *b"he kerne");
    assert_eq!(rig.item(0x19, 22), b"\0\0\0\x01\0\0\0\x06\0\x20\0\0opt/motto\0");
    assert_eq!(rig.item(0x20, 6), b"wheels");
    assert_eq!(rig.read(FW_CFG + 16, 8).to_le_bytes(), *b"QEMU CFG");
}

#[test]
fn fw_cfg_selects_skips_and_reads_by_dma_into_ram_alone() {
    let mut rig = with_items();
    rig.memory.write(RAM + 0x100, &[9; 9]).unwrap();
    assert_eq!(rig.dma(0x11 << 16 | 8 | 4, 4, 0), [0; 4]);
    assert_eq!(rig.dma(2, 8, RAM + 0x100), [0; 4]);
    assert_eq!(rig.memory.read(RAM + 0x100, 9), Ok(&b"kernel\0\0\x09"[..]));
    for (control, length, address) in
        [(2, 4, FLASH), (2, 4, FW_CFG), (2, u32::MAX, RAM), (16, 4, RAM + 0x100)]
    {
        assert_eq!(rig.dma(8 | control, length, address), [0, 0, 0, 1]);
    }
    assert_eq!(rig.rom(FLASH), Some(&[0; 4][..]));
}
