//! The spellings that GNU objdump prefers.

orrery_isa::aliases! {
    "000000 00000 00000 00000 00000 000000" "nop";
    "000000 00000 00000 00000 00001 000000" "ssnop";
    "000000 00000 00000 00000 00011 000000" "ehb";
    "000000 00000 00000 00000 00101 000000" "pause";

    "000000 sssss 00000 ddddd 00000 100101" "move {r:d}, {r:s}";
    "000000 sssss 00000 ddddd 00000 100001" "move {r:d}, {r:s}";
    "000000 sssss 00000 ddddd 00000 101101" "move {r:d}, {r:s}";
    "001001 00000 ttttt iiiiiiiiiiiiiiii"   "li {r:t}, {i:i}";
    "001101 00000 ttttt iiiiiiiiiiiiiiii"   "li {r:t}, {hex:i}";
    "000000 00000 ttttt ddddd 00000 10111u" "dneg{|u:u} {r:d}, {r:t}";
    "000000 00000 ttttt ddddd 00000 10001u" "neg{|u:u} {r:d}, {r:t}";

    "000000 00001 ttttt ddddd aaaaa 000010" "ror {r:d}, {r:t}, {hex:a}";
    "000000 00001 ttttt ddddd aaaaa 111h10" "dror{|32:h} {r:d}, {r:t}, {hex:a}";
    "000000 sssss ttttt ddddd 00001 0w0110" "{|d:w}rorv {r:d}, {r:t}, {r:s}";
    "011111 sssss ttttt mmmmm lllll 000001" "dext {r:t}, {r:s}, {hex:l}, {plus33:m}";
    "011111 sssss ttttt mmmmm lllll 000010" "dext {r:t}, {r:s}, {plus32:l}, {plus1:m}";
    "011111 sssss ttttt mmmmm lllll 000101" "dins {r:t}, {r:s}, {hex:l}, {span32:m,l}";
    "011111 sssss ttttt mmmmm lllll 000110" "dins {r:t}, {r:s}, {plus32:l}, {span:m,l}";

    "000100 00000 00000 iiiiiiiiiiiiiiii"   "b {relative:i}";
    "000001 00000 00001 iiiiiiiiiiiiiiii"   "b {relative:i}";
    "000001 00000 10001 iiiiiiiiiiiiiiii"   "bal {relative:i}";
    "0l010n sssss 00000 iiiiiiiiiiiiiiii"   "{beqz|bnez:n}{|l:l} {r:s}, {relative:i}";
    "000000 sssss 00000 11111 h0000 001001" "jalr{|.hb:h} {r:s}";

    "000000 00000000000000000000 001100"    "syscall";
    "000000 00000000000000000000 001101"    "break";
    "000000 cccccccccc 0000000000 001101"   "break {hex:c}";
    "011100 00000000000000000000 111111"    "sdbbp";
    // Not objdump's: this is how programs for WinMIPS64 and EduMIPS64 end.
    "011100 11111111111111111111 111111"    "halt";
    "000000 sssss ttttt 0000000000 110ccc"  "{tge|tgeu|tlt|tltu|teq||tne:c} {r:s}, {r:t}";
    "000000 00000 00000 00000 00000 001111" "sync";

    "010000 00o0w ttttt ddddd 00000000 000" "{|d:w}{mfc0|mtc0:o} {r:t}, ${u:d}";
    "010000 01011 00000 01100 00000 e00000" "{di|ei:e}";
    "010000 1 0000000000000000000 100000"   "wait";

    "010001 01000 000 l t iiiiiiiiiiiiiiii"     "bc1{f|t:t}{|l:l} {relative:i}";
    "010001 1000f ttttt sssss 000 00 11 nnnn"   "c.{condition:n}.{s|d:f} {f:s}, {f:t}";
}
