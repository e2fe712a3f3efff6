//! Other ways to write one instruction, which GNU as reads but objdump never prints.

use super::base::is_top_bit;

orrery_isa::aliases! {
    // An immediate that is negative, or a multiple of 4096.
    "s o 0 100010 h iiiiiiiiiiii nnnnn ddddd" "{sub|add:o} {rsp:s,d}, {rsp:s,n}, #{negated:i}{lsl12:h}";
    "s o 0 100010 1 iiiiiiiiiiii nnnnn ddddd" "{add|sub:o} {rsp:s,d}, {rsp:s,n}, #{pages:i}{no_shift}";
    "s o 0 100010 1 iiiiiiiiiiii nnnnn ddddd" "{sub|add:o} {rsp:s,d}, {rsp:s,n}, #{negated_pages:i}{no_shift}";
    "s o 1 100010 h iiiiiiiiiiii nnnnn ddddd" "{subs|adds:o} {r:s,d}, {rsp:s,n}, #{negated:i}{lsl12:h}";
    "s o 1 100010 1 iiiiiiiiiiii nnnnn ddddd" "{adds|subs:o} {r:s,d}, {rsp:s,n}, #{pages:i}{no_shift}";
    "s o 1 100010 1 iiiiiiiiiiii nnnnn ddddd" "{subs|adds:o} {r:s,d}, {rsp:s,n}, #{negated_pages:i}{no_shift}";
    "s o 1 100010 h iiiiiiiiiiii nnnnn 11111" "{cmp|cmn:o} {rsp:s,n}, #{negated:i}{lsl12:h}";
    "s o 1 100010 1 iiiiiiiiiiii nnnnn 11111" "{cmn|cmp:o} {rsp:s,n}, #{pages:i}{no_shift}";
    "s o 1 100010 1 iiiiiiiiiiii nnnnn 11111" "{cmp|cmn:o} {rsp:s,n}, #{negated_pages:i}{no_shift}";

    "s 00 100100 iiiiiiiiiiiii nnnnn ddddd"  "bic {rsp:s,d}, {r:s,n}, #{inverted_bitmask:s,i}";
    "s 01 01010 hh 0 mmmmm iiiiii 11111 ddddd" "mov {r:s,d}, {r:s,m}{shift:h,i}";

    // Bit fields that start at bit 0.
    "s 10 100110 - 000000 iiiiii nnnnn ddddd" "lsl {r:s,d}, {r:s,n}, #{zero}" if is_top_bit(s, i);
    "s 01 100110 - 000000 iiiiii 11111 ddddd" "bfc {r:s,d}, #{zero}, #{length:i}";
    "s oo 100110 - 000000 iiiiii nnnnn ddddd" "{sbfiz|bfi|ubfiz:o} {r:s,d}, {r:s,n}, #{zero}, #{length:i}";
    "0 10 100110 0 000000 00h111 nnnnn ddddd" "uxt{b|h:h} {x:d}, {w:n}";
    "0 01 01010 00 0 mmmmm 000000 11111 ddddd" "uxtw {x:d}, {w:m}";
    "0 01 01010 00 0 mmmmm 000000 11111 ddddd" "uxtw {w:d}, {w:m}";

    "s 0 0 11010110 mmmmm 0010 hh nnnnn ddddd" "{lsl|lsr|asr|ror:h}v {r:s,d}, {r:s,n}, {r:s,m}";
    "1 1 0 11010110 00000 000011 nnnnn ddddd"  "rev64 {x:d}, {x:n}";

    "0101010 0 iiiiiiiiiiiiiiiiiii 0 cccc"  "b{cond:c} {label:i}";
    "0101010 0 iiiiiiiiiiiiiiiiiii 0 001c"  "b.{hs|lo:c} {label:i}";
    "0101010 0 iiiiiiiiiiiiiiiiiii 0 001c"  "b{hs|lo:c} {label:i}";
    "0 011011 o bbbbb iiiiiiiiiiiiii ttttt" "{tbz|tbnz:o} {x:t}, #{u:b}, {label:i}";

    // An offset that is negative, or not a multiple of the size.
    "zz 111 0 00 0l 0 iiiiiiiii 00 nnnnn ttttt" "{str|ldr:l}{b|h||:z} {data:z,t}, [{xsp:n}{unscaled:i}]";
    "zz 111 0 00 1w 0 iiiiiiiii 00 nnnnn ttttt" "ldrs{b|h|w:z} {widened:w,t}, [{xsp:n}{unscaled:i}]";
    "zz 111 1 00 hl 0 iiiiiiiii 00 nnnnn ttttt" "{str|ldr:l} {scalar:t,hz}, [{xsp:n}{unscaled:i}]";
    "11 111 0 00 10 0 iiiiiiiii 00 nnnnn ttttt" "prfm {prefetch:t}, [{xsp:n}{unscaled:i}]";

    "1101010100 0 00 011 0011 1111 110 11111" "isb sy";

    "010 11110000 iiiii 0 0000 1 nnnnn ddddd" "dup {one_lane:d,i}, {lane:n,i}";
    "010 01110000 iiiii 0 0011 1 nnnnn ddddd" "ins {lane:d,i}, {lane_r:n,i}";
    "011 01110000 iiiii 0 jjjj 1 nnnnn ddddd" "ins {lane:d,i}, {other_lane:n,i,j}";
    "0q1 01110 00 10000 00101 10 nnnnn ddddd" "not {v:d,q}, {v:n,q}";
}
