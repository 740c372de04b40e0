# shellcheck shell=bash
# Sets up a Slurm cluster in fresh namespaces, and is their process 1 until its input is closed.
# It starts in its own folder, which has etc/ with the files for Slurm and for unmoor.
set -euo pipefail
declare -r site=$PWD

# Our copy of a mount that another test has made would keep that test's device busy.
findmnt --list --noheadings --output TARGET --types notmpfs | tac | while read -r point; do
  [[ $point != */"$SCRATCH_PREFIX"* ]] || umount --lazy "$point" || :
done
if [[ -n ${UNMOOR_SLURM_ROOT:-} ]]; then
  declare -r plugins=usr/lib/$HOSTTYPE-linux-gnu/slurm-wlm
  mount -t overlay -o "lowerdir=$UNMOOR_SLURM_ROOT/usr:/usr" overlay /usr
  mount --bind "$UNMOOR_SLURM_ROOT/$plugins" "/$plugins"
fi

hostname head
ip link set lo up
# Slurm resolves no name on a machine whose only address is on the loopback device.
ip link add lan type bridge
ip address add 192.0.2.1/24 dev lan
ip link set lan up

mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/{munge,unmoor,namespaces,site,slurm} changes/{etc,work} home shared
mount --bind "$site" /run/site
mount -t overlay -o lowerdir=/etc,upperdir=changes/etc,workdir=changes/work overlay /etc
rm -rf /etc/slurm
cp -r etc/slurm etc/unmoor /etc
mount -t tmpfs -o mode=755 tmpfs /usr/local/bin
touch /usr/local/bin/unmoor
mount --bind "$BINARY" /usr/local/bin/unmoor
mount --bind home /home
mount --bind shared /srv

echo 127.0.0.1 head node-1 node-2 >>/etc/hosts
printf '%s\n' alice:x:4001: bob:x:4002: physics:x:4100:alice >>/etc/group
for user in alice:4001 bob:4002; do
  echo "${user%:*}:x:${user#*:}:${user#*:}::/home/${user%:*}:/bin/sh" >>/etc/passwd
  install -d -o "${user#*:}" -g "${user#*:}" "/home/${user%:*}"
done
install -d -o slurm state

# Each node has its own name and its own run folder, so what is mounted on one is not seen on the other.
for node in node-1 node-2; do
  unshare --mount --uts sh -ec "hostname $node; mount -t tmpfs -o mode=755 tmpfs /run/unmoor
    ln -s /proc/\$\$/ns /run/namespaces/$node; exec sleep infinity" </dev/null &
  until [[ -e /run/namespaces/$node ]]; do sleep 0.02; done
done

mungekey --create --keyfile "$site/munge.key"
munged --force --key-file "$site/munge.key" --log-file "$site/munge.log" --seed-file "$site/munge.seed"
: >is-up
# The shell also reaps the orphans of the whole namespace.
cat >/dev/null
