mount -t sysfs sys /sys
echo "Linux is running $([ -d /sys/firmware/efi ] && echo under EFI)"
