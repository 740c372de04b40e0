# shellcheck shell=sh
# Runs a node until its input is closed. Each stage starts the next, and cleans up after it.
#
#   outer   has the mount, network and UTS namespaces that commands enter
#   middle  has a second mount namespace, a peer of the first except for /proc and /sys
#   init    is process 1 of a PID namespace: when it exits, the kernel ends the kubelet and every pod
#
# Lists here hold one path a line.
IFS='
'

outer() {
  # The host's mounts are slaves here, so sharing them passes nothing back.
  mount --make-rshared / && mount --make-rprivate /proc && mount --make-rprivate /sys || exit
  (set -e; private_files; private_network)
  # shellcheck disable=SC2181 # As a condition, the subshell would ignore `set -e`.
  [ $? = 0 ] || exit
  unshare --mount --propagation=unchanged /bin/sh "$0" middle
  status=$?
  # A command that is still running keeps this namespace alive, and with it the volumes' mounts.
  umount --lazy /var/lib/kubelet
  for cgroup in $CGROUPS; do
    for _ in $(seq 100); do
      [ -d "$cgroup" ] || break
      find "$cgroup" -depth -type d -exec rmdir {} + || sleep 0.05
    done
  done
  exit $status
}

private_files() {
  # Our copy of a mount that another test has made would keep that test's device busy.
  for point in $(findmnt --list --noheadings --output TARGET --types notmpfs | tac); do
    case $point in */"$SCRATCH_PREFIX"*) umount --lazy "$point" || : ;; esac
  done
  mount -t tmpfs -o mode=755 tmpfs /run
  mount -t tmpfs -o mode=755 tmpfs /var/log
  # The overlay lets us make mount points that the host does not have.
  mkdir -p /run/sandbox/upper /run/sandbox/work
  mount -t overlay -o lowerdir=/var/lib,upperdir=/run/sandbox/upper,workdir=/run/sandbox/work overlay /var/lib
  for dir in kubelet containerd cni; do
    mkdir -p /var/lib/$dir
    mount -t tmpfs -o mode=755 tmpfs /var/lib/$dir
  done
}

private_network() {
  echo "$NODE_NAME" >/proc/sys/kernel/hostname
  ip link set lo up
  ip address add "$NODE_ADDRESS/32" dev lo
  ip address add "$API_ADDRESS/32" dev lo
  : >network-is-up
}

middle() {
  for cgroup in $CGROUPS; do
    mkdir "$cgroup" || exit
    # A new version 1 cpuset takes no process until it is given processors and memory.
    for file in cpuset.cpus cpuset.mems; do
      [ -f "$cgroup/tasks" ] && [ -f "$cgroup/$file" ] && cat "$cgroup/../$file" >"$cgroup/$file"
    done
  done
  unshare --pid --fork --kill-child /bin/sh "$0" enter_cgroups
  status=$?
  # The kubelet pins each Block volume with a loop device of its own, on a path that has the pod's UID.
  for device in /sys/block/loop*; do
    device=${device##*/}
    pins_a_volume "$device" && (pins_a_volume "$device" && losetup --detach "/dev/$device") 3<"/dev/$device"
  done
  exit $status
}

pins_a_volume() {
  { read -r file <"/sys/block/$1/loop/backing_file"; } 2>/dev/null || return 1
  case $file in /var/lib/kubelet/*) [ -e "$file" ] ;; *) false ;; esac
}

enter_cgroups() {
  set -e
  for cgroup in $CGROUPS; do echo 0 >"$cgroup/cgroup.procs"; done
  exec unshare --cgroup /bin/sh "$0" init
}

init() {
  set -e
  [ $$ = 1 ]
  mount -t proc proc /proc
  private_cgroups
  private_settings

  trap 'exit 0' USR1
  trap 'exit 1' USR2
  exec 3<&0
  { read -r _ <&3 || kill -s USR1 $$; } &
  exec 3<&-
  keep containerd containerd --config containerd.toml
  until [ -S /run/containerd/containerd.sock ]; do sleep 0.02; done
  ctr --namespace=k8s.io images import busybox.tar
  keep kubelet "$KUBELET" --config=kubelet.json --kubeconfig="$KUBELET_KUBECONFIG" --node-ip="$NODE_ADDRESS"
  # This also reaps the orphans of the whole namespace.
  wait
}

# Mounted again, each hierarchy starts at our cgroup, so all that is made in it can be found and removed.
private_cgroups() {
  hierarchies=$(grep -E '^[^ ]+ [^ ]+ cgroup2? ' /proc/self/mounts)
  echo "$hierarchies" | while IFS=' ' read -r _ point type options _; do
    umount --lazy "$point"
    mount -t "$type" -o "$options" "$type" "$point"
  done
  # Version 2 gives controllers to the children only of a cgroup that has no process itself.
  if [ -f /sys/fs/cgroup/cgroup.controllers ]; then
    mkdir /sys/fs/cgroup/init
    echo 0 >/sys/fs/cgroup/init/cgroup.procs
    sed 's/[^ ][^ ]*/+&/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
  fi
}

# The kubelet insists on these values, but no namespace covers them. It is shown stand-ins.
private_settings() {
  while IFS=' ' read -r setting value; do
    echo "$value" >"/run/sandbox/${setting##*/}"
    mount --bind "/run/sandbox/${setting##*/}" "/proc/sys/$setting"
  done <<END
kernel/keys/root_maxbytes 25000000
kernel/keys/root_maxkeys 1000000
kernel/panic 10
kernel/panic_on_oops 1
vm/overcommit_memory 1
vm/panic_on_oom 0
END
}

# Runs a daemon in the background, and ends the node if it exits.
keep() {
  log=$1.log
  shift
  {
    set +e
    "$@" >"$log" 2>&1
    tail -n 15 "$log"
    kill -s USR2 $$
  } &
}

"$1"
