# shellcheck shell=sh
# Detaches the loop devices of the scratch folder $1, unmounts what is under it, and removes it.
dir=${1:?} name=${1##*/} PATH=$PATH:/usr/sbin:/sbin

# Newest first, with the kernel's octal escapes undone.
mounts() {
  grep -F "/$name/" /proc/self/mounts | cut -d' ' -f2 | grep -F "/$name/" | sed 's/\\/\\0/g' | tac |
    while read -r point; do printf '%b\n' "$point"; done
}

is_ours() {
  { read -r file <"/sys/block/$1/loop/backing_file"; } 2>/dev/null || return 1
  case $file in */"$name"/*) return 0 ;; esac
  # Once the mount namespace that attached it has ended, the path starts at the file's own mount.
  printf '%s\n' "$points" | while read -r point; do
    [ -n "$point" ] && [ -f "$point$file" ] && losetup --associated "$point$file"
  done | grep -q "^/dev/$1:"
}

for _ in $(seq 40); do
  points=$(mounts) found=
  for device in /sys/block/loop*; do
    device=${device##*/}
    is_ours "$device" || continue
    found=yes
    # A device that is held open cannot be given to anyone else between the check and the detach.
    (is_ours "$device" && losetup --detach "/dev/$device") 3<"/dev/$device"
  done
  [ -n "$found$points" ] || break
  printf '%s\n' "$points" | while read -r point; do
    [ -z "$point" ] || umount --lazy --no-canonicalize "$point"
  done
  sleep 0.02
done

# Removal would reach through a mount that is still there.
[ -z "$(mounts)" ] && rm -rf --one-file-system -- "$dir"
