# A shell on the display. Afterwards, the serial console shows the first events that the mouse sent.
mount -t sysfs sys /sys
until mouse=$(ls -d /sys/class/input/input*/mouse0 2>/dev/null); do sleep 0.1; done
exec 3<"/dev/input/$(basename "${mouse%/*}"/event*)"
echo ready
PS1= sh </dev/tty1 >/dev/tty1 2>&1
dd bs=4096 count=1 <&3 2>/dev/null | hexdump -v -e '12/2 "%u " "\n"' | awk '$9 { print $9, $10, $11 }'
