//! A decision tree that narrows a word down to a few rows.

use std::cmp::Reverse;

use super::Row;

/// Rows that are cheaper to try in turn than to tell apart.
const FEW: usize = 4;

/// It knows rows by their places in the table.
pub(super) enum Decoder {
    Rows(Vec<u16>),
    Bit(u32, Box<[Decoder; 2]>),
}

impl Decoder {
    pub(super) fn new(rows: &[Row]) -> Self {
        let mut ids: Vec<u16> = (0..rows.len() as u16).collect();
        // A row that overrides another fixes more bits, so it is tried first.
        ids.sort_by_key(|id| Reverse(rows[usize::from(*id)].form.pattern.mask.count_ones()));
        Self::split(rows, ids)
    }

    fn split(rows: &[Row], ids: Vec<u16>) -> Self {
        if ids.len() <= FEW {
            return Self::Rows(ids);
        }
        let pattern = |id: &u16| rows[usize::from(*id)].form.pattern;
        let (mut zeros, mut ones) = ([0u32; 32], [0u32; 32]);
        for pattern in ids.iter().map(pattern) {
            for bit in 0..32 {
                zeros[bit] += (pattern.mask & !pattern.value) >> bit & 1;
                ones[bit] += pattern.value >> bit & 1;
            }
        }
        // A row that does not fix the bit goes to both sides, so prefer bits that most rows fix.
        let useful = (0..32).filter(|&bit| zeros[bit] > 0 && ones[bit] > 0);
        let Some(bit) = useful.max_by_key(|&bit| (zeros[bit] + ones[bit], zeros[bit].min(ones[bit]))) else {
            return Self::Rows(ids);
        };
        let side = |value: u32| {
            let allows = |id: &u16| (pattern(id).value ^ value) & pattern(id).mask & 1 << bit == 0;
            Self::split(rows, ids.iter().copied().filter(allows).collect())
        };
        Self::Bit(bit as u32, Box::new([side(0), side(u32::MAX)]))
    }

    pub(super) fn candidates(&self, word: u32) -> &[u16] {
        let mut node = self;
        loop {
            match node {
                Self::Rows(ids) => return ids,
                Self::Bit(bit, sides) => node = &sides[(word >> bit & 1) as usize],
            }
        }
    }
}
