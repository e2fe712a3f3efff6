//! The steps of an AES round (FIPS 197), on a state whose bytes go down its columns.

/// Multiplies each byte by x in the field.
const fn double(bytes: u128) -> u128 {
    const LOW_BITS: u128 = u128::MAX / 0xff;
    ((bytes << 1) & !LOW_BITS) ^ (((bytes >> 7) & LOW_BITS) * 0x1b)
}

/// The S-box and its inverse. The powers of x + 1 are all of the field but zero, so they give each
/// element's reciprocal.
const BOXES: [[u8; 256]; 2] = {
    let mut powers = [1u8; 255];
    let mut n = 1;
    while n < 255 {
        powers[n] = powers[n - 1] ^ double(powers[n - 1] as u128) as u8;
        n += 1;
    }
    let mut boxes = [[0x63; 256], [0; 256]];
    n = 0;
    while n < 255 {
        let r = powers[(255 - n) % 255];
        let image = r ^ r.rotate_left(1) ^ r.rotate_left(2) ^ r.rotate_left(3) ^ r.rotate_left(4) ^ 0x63;
        boxes[0][powers[n] as usize] = image;
        boxes[1][image as usize] = powers[n];
        n += 1;
    }
    boxes
};

/// ShiftRows and SubBytes.
pub(super) fn substitute(state: u128, inverse: bool) -> u128 {
    let (bytes, stride) = (state.to_le_bytes(), if inverse { 13 } else { 5 });
    u128::from_le_bytes(std::array::from_fn(|i| {
        BOXES[usize::from(inverse)][usize::from(bytes[i * stride % 16])]
    }))
}

pub(super) fn mix_columns(mut state: u128, inverse: bool) -> u128 {
    let rotate = |state: u128, rows: u32| -> u128 {
        bytemuck::cast(bytemuck::cast::<_, [u32; 4]>(state).map(|column| column.rotate_right(8 * rows)))
    };
    if inverse {
        // The inverse matrix is the forward one times the circulant (5, 0, 4, 0).
        state ^= double(double(state ^ rotate(state, 2)));
    }
    let pairs = state ^ rotate(state, 1);
    double(pairs) ^ rotate(state, 1) ^ rotate(pairs, 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first round of the example in appendix B of FIPS 197.
    #[test]
    fn a_round_matches_the_standard() {
        let [start, shifted, mixed] = [
            0x193de3be_a0f4e22b_9ac68d2a_e9f84808,
            0xd4bf5d30_e0b452ae_b84111f1_1e2798e5,
            0x046681e5_e0cb199a_48f8d37a_2806264c,
        ]
        .map(u128::swap_bytes);
        assert_eq!((substitute(start, false), mix_columns(shifted, false)), (shifted, mixed));
        assert_eq!((substitute(shifted, true), mix_columns(mixed, true)), (start, shifted));
    }
}
