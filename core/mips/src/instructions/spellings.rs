//! Other ways to write one instruction, which are read but never printed.

orrery_isa::aliases! {
    "000000 sssss 00000 ddddd 00000 100111" "not {r:d}, {r:s}";
    "000000 sssss ttttt 00000 00000 01w01u" "{|d:w}div{|u:u} {r:s}, {r:t}";

    "000000 sssss 00000 00000 00000 001000" "j {r:s}";
    "000000 sssss 00000 11111 00000 001001" "jal {r:s}";
    "000000 sssss 00000 ddddd 00000 001001" "jal {r:d}, {r:s}";

    "000000 sssss ttttt ddddd 00000 0w0100" "{|d:w}sll {r:d}, {r:t}, {r:s}";
    "000000 sssss ttttt ddddd 00000 0w011a" "{|d:w}sr{l|a:a} {r:d}, {r:t}, {r:s}";
    "000000 sssss ttttt ddddd 00001 0w0110" "{|d:w}ror {r:d}, {r:t}, {r:s}";
    "000000 sssss ttttt ddddd 00001 0w0110" "{|d:w}rotr {r:d}, {r:t}, {r:s}";
    "000000 00000 ttttt ddddd aaaaa 111100" "dsll {r:d}, {r:t}, {plus32:a}";
    "000000 00000 ttttt ddddd aaaaa 11111s" "dsr{l|a:s} {r:d}, {r:t}, {plus32:a}";
    "000000 00001 ttttt ddddd aaaaa 111110" "dror {r:d}, {r:t}, {plus32:a}";
    "000000 00001 ttttt ddddd aaaaa 111110" "drotr {r:d}, {r:t}, {plus32:a}";

    "010001 00o0w ttttt sssss 00000 000000" "{|d:w}{mfc1|mtc1:o} {r:t}, ${u:s}";
    "010001 00o10 ttttt sssss 00000 000000" "{cfc1|ctc1:o} {r:t}, {f:s}";
}
