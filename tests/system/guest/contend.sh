echo "$(nproc) cores"
/bin/contend-a64 "${scale:-1}"
mount -t sysfs sys /sys
for core in /sys/devices/system/cpu/cpu[1-9]; do
    [ -e "$core" ] && echo 0 >"$core/online" && echo 1 >"$core/online"
done
echo "@@ end all $(nproc)"
