# Does not assemble.
multiply:
        li   $v0, 0
        adu  $v0, $v0, $a0
        jr   $ra
