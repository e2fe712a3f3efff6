# Uses a console, entropy, two drives and a shared folder.
mount -t sysfs sys /sys
read -r word
echo "== heard $word"
echo "entropy $(head -c 4096 /dev/hwrng | wc -c)"
for disk in vda vdb; do echo "$(cat /sys/block/$disk/serial) $(cat /sys/block/$disk/size) $(cat /sys/block/$disk/ro)"; done
head -c 4 /dev/vdb | dd of=/dev/vda bs=1 seek=510 conv=fsync 2>/dev/null
blkdiscard -o 8192 -l 8192 /dev/vda

mkdir /host && mount -t 9p -o trans=virtio host /host && cd /host || exit
cat given
seq 100000 >numbers && wc -l <numbers
mkdir -p a/b && echo moved >a/b/file && cd a/b && mv /host/a /host/c && cat file && cd /host
ln c/b/file hard && ln -s c/b/file soft && echo more >>soft && cat hard && readlink soft
chmod 640 hard && truncate -s 3 hard && touch -d '2001-02-03 04:05:06' hard && stat -c '%a %s %h %Y' c/b/file
rmdir c 2>&1
(exec 3>gone 4<gone && rm gone && echo kept >&3 && cat <&4)
ls many | wc -l && rm -r many
cat absolute relative ../host/../beside 2>&1 | grep -c 'No such file'
ls | xargs
cd / && umount /host
echo == done
