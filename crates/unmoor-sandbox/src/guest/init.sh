#!/busybox sh
# shellcheck shell=sh disable=SC1091
# The guest's process 1. If it exits, the kernel panics and QEMU ends.
set -e
. /settings
/busybox mkdir -p /bin /dev /proc /root
/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t devtmpfs devtmpfs /dev
# A module for an instruction that the processor lacks refuses to load, and another takes its place.
for module in /module-*; do insmod "$module" || :; done

share=trans=virtio,version=9p2000.L,msize=262144
mount -t 9p -o "$share,ro,cache=loose" host /root
cd /root
mount -t devtmpfs devtmpfs dev
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t tmpfs -o mode=755 tmpfs run
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr

own=/root/run/sandbox
for dir in etc var mnt; do
  [ -d $dir ] || continue
  mkdir -p $own/$dir/upper $own/$dir/work
  mount -t overlay -o "lowerdir=/root/$dir,upperdir=$own/$dir/upper,workdir=$own/$dir/work" overlay $dir
done
mkdir -p $own/jobs run/lock etc/lvm ".$STATE"
# The host's settings for LVM name the host's disks.
mount -t tmpfs -o mode=755 tmpfs etc/lvm
# Not cached, so that each side sees the other's writes at once.
mount -t 9p -o "$share" jobs $own/jobs
for disk in sys/block/vd*; do
  [ "$(cat "$disk/serial")" != state ] || mount -t ext4 -o noinit_itable "/dev/${disk##*/}" ".$STATE"
done

# The modules are not where modprobe looks, and the kernel runs it with no environment.
ln -s "$KERNEL" $own/kernel
export MODPROBE_OPTIONS='-d /run/sandbox/kernel'
printf '#!/bin/sh\nexec "%s" %s "$@"\n' "$MODPROBE" "$MODPROBE_OPTIONS" >$own/modprobe
chmod +x $own/modprobe
echo /run/sandbox/modprobe >proc/sys/kernel/modprobe

hostname guest
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
cp /busybox $own/busybox

exec 3<>dev/ttyS1
stty raw -echo clocal <&3
# Without this, lvcreate counts on udev to make the new device's link, and fails.
export DM_DISABLE_UDEV=1
export HOME=/run TMPDIR=/var/tmp API_ADDRESS API_PORT
# From here on the shell is the host's, since busybox's would run its own mount, losetup and blkid.
# shellcheck disable=SC2016
exec switch_root /root /bin/sh -c '
  cd /run/sandbox/jobs
  ../busybox nc -ll -p "$API_PORT" -e /run/sandbox/busybox nc "$API_ADDRESS" "$API_PORT" 3<&- &
  : >ready
  while read -r job <&3; do /bin/sh "./$job" </dev/null 3<&- & done'
