# Runs from the disk, with Debian's own shell and coreutils.
mount -t sysfs sys /sys
exec /bin/dash -e <<'END'
echo "Debian $(/bin/cat /etc/debian_version) on $(/bin/cat /sys/block/vda/serial)"
mkdir /home/orbits
/usr/bin/seq 200000 >/home/orbits/numbers
/bin/cp -a /usr/bin/sort /home/orbits/copy
rm /usr/bin/sort
/bin/sync
echo 3 >/proc/sys/vm/drop_caches
/home/orbits/copy -n -c /home/orbits/numbers
echo synced
case $(cat /proc/cmdline) in *linger*) while :; do /usr/bin/seq 9999 >/home/unsynced; done ;; esac
echo last >/home/last
END
