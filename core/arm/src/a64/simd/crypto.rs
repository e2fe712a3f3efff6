//! The Cryptographic Extension's AES, SHA-1 and SHA-256 instructions.

use orrery_isa::instructions;
use orrery_isa::sha::{SHA1_ROUNDS, SHA256_ROUNDS, SHA256_SCHEDULE};

use super::*;
use crate::simd::crypto::*;

instructions! { Arm;
    Crypto "01001110 00 10100 0010i 10 nnnnn ddddd" "aes{e|d:i} v{u:d}.16b, v{u:n}.16b" => aes_round(i, d, n);
    Crypto "01001110 00 10100 0011i 10 nnnnn ddddd" "aes{|i:i}mc v{u:d}.16b, v{u:n}.16b" => aes_mix(i, d, n);

    Crypto "01011110 00 0 mmmmm 0 0ff 00 nnnnn ddddd" "sha1{c|p|m:f} q{u:d}, s{u:n}, v{u:m}.4s" if is_round(f)
        => rounds({&SHA1_ROUNDS}, f, d, n, m);
    Crypto "01011110 00 10100 00000 10 nnnnn ddddd" "sha1h s{u:d}, s{u:n}" => sha1h(d, n);
    Crypto "01011110 00 0 mmmmm 0 011 00 nnnnn ddddd" "sha1su0 v{u:d}.4s, v{u:n}.4s, v{u:m}.4s" => sha1su0(d, n, m);
    Crypto "01011110 00 10100 00001 10 nnnnn ddddd" "sha1su1 v{u:d}.4s, v{u:n}.4s" => sha1su1(d, n);

    Crypto "01011110 00 0 mmmmm 0 10p 00 nnnnn ddddd" "sha256h{|2:p} q{u:d}, q{u:n}, v{u:m}.4s"
        => rounds({&SHA256_ROUNDS}, p, d, n, m);
    Crypto "01011110 00 10100 00010 10 nnnnn ddddd" "sha256su0 v{u:d}.4s, v{u:n}.4s" => sha256su0(d, n);
    Crypto "01011110 00 0 mmmmm 0 110 00 nnnnn ddddd" "sha256su1 v{u:d}.4s, v{u:n}.4s, v{u:m}.4s"
        => rounds({&SHA256_SCHEDULE}, {0}, d, n, m);
}
