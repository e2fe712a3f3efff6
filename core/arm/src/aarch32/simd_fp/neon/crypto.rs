//! The Cryptographic Extension's AES, SHA-1 and SHA-256 instructions.

use orrery_isa::instructions;
use orrery_isa::sha::{SHA1_ROUNDS, SHA256_ROUNDS, SHA256_SCHEDULE};

use crate::Arm;
use crate::simd::crypto::*;

instructions! { Arm;
    Crypto "1111 0011 1D11 0000 ddd0 0011 0iM0 mmm0" "aes{e|d:i}{c}.8 q{u:Dd}, q{u:Mm}" => aes_round(i, Dd, Mm);
    Crypto "1111 0011 1D11 0000 ddd0 0011 1iM0 mmm0" "aes{|i:i}mc{c}.8 q{u:Dd}, q{u:Mm}" => aes_mix(i, Dd, Mm);

    Crypto "1111 0010 0Dff nnn0 ddd0 1100 N1M0 mmm0" "sha1{c|p|m:f}{c}.32 q{u:Dd}, q{u:Nn}, q{u:Mm}" if is_round(f)
        => rounds({&SHA1_ROUNDS}, f, Dd, Nn, Mm);
    Crypto "1111 0011 1D11 1001 ddd0 0010 11M0 mmm0" "sha1h{c}.32 q{u:Dd}, q{u:Mm}" => sha1h(Dd, Mm);
    Crypto "1111 0010 0D11 nnn0 ddd0 1100 N1M0 mmm0" "sha1su0{c}.32 q{u:Dd}, q{u:Nn}, q{u:Mm}" => sha1su0(Dd, Nn, Mm);
    Crypto "1111 0011 1D11 1010 ddd0 0011 10M0 mmm0" "sha1su1{c}.32 q{u:Dd}, q{u:Mm}" => sha1su1(Dd, Mm);

    Crypto "1111 0011 0D0p nnn0 ddd0 1100 N1M0 mmm0" "sha256h{|2:p}{c}.32 q{u:Dd}, q{u:Nn}, q{u:Mm}"
        => rounds({&SHA256_ROUNDS}, p, Dd, Nn, Mm);
    Crypto "1111 0011 1D11 1010 ddd0 0011 11M0 mmm0" "sha256su0{c}.32 q{u:Dd}, q{u:Mm}" => sha256su0(Dd, Mm);
    Crypto "1111 0011 0D10 nnn0 ddd0 1100 N1M0 mmm0" "sha256su1{c}.32 q{u:Dd}, q{u:Nn}, q{u:Mm}"
        => rounds({&SHA256_SCHEDULE}, {0}, Dd, Nn, Mm);
}
