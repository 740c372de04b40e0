#!/usr/bin/env bash
# Drives one job's Workflow with kubectl, and needs no unmoor binary. Slurm uses `unmoor job` instead.
#
#   run-job.sh NAME JOB_SCRIPT
#
# It takes the script's #DW lines, and runs the script here, so this must be the node that has the storage.
# NAMESPACE and NODE go into the Workflow. Root can set JOB_USER=UID:GID to run the job as someone else.
set -euo pipefail
declare -r name=${1:?usage: run-job.sh NAME JOB_SCRIPT} script=${2:?usage: run-job.sh NAME JOB_SCRIPT}
declare -r user=${JOB_USER:-$(id -u):$(id -g)} workflow=workflows.unmoor.dev/$name
declare -ra kubectl=(kubectl --namespace "${NAMESPACE:-default}")

field() { "${kubectl[@]}" get "$workflow" --output "$1"; }

# Asks for a state, and polls until it has been completed.
reach() {
  declare found said=
  "${kubectl[@]}" patch "$workflow" --type merge --patch "{\"spec\": {\"desiredState\": \"$1\"}}" >/dev/null || return
  while found=$(field 'jsonpath={.status.state} {.status.status} {.status.message}'); do
    case $found in
      "$1 Completed "*) echo "$1 completed" && return ;;
      "$1 Error "*) echo "$1 failed: $(field 'jsonpath={.status.drivers[*].error}')" >&2 && return 1 ;;
      "$said") ;;
      "$1 TransientCondition "*) echo "$found" >&2 && said=$found ;;
    esac
    sleep 0.2
  done
  return 1
}

finish() {
  reach Teardown
  "${kubectl[@]}" delete "$workflow" >/dev/null
}

"${kubectl[@]}" create --filename - >/dev/null <<END
apiVersion: unmoor.dev/v1alpha1
kind: Workflow
metadata: {name: "$name"}
spec:
  desiredState: Proposal
  wlmID: run-job
  jobID: $$
  userID: ${user%:*}
  groupID: ${user#*:}
  ${NODE:+nodeName: $NODE}
  dwDirectives:
$(sed -n "/^#DW/{s/\r//; s/'/''/g; s/.*/  - '&'/p}" "$script")
END
trap finish EXIT
for state in Proposal Setup DataIn PreRun; do reach $state; done

declare -a environment run=()
# shellcheck disable=SC2016 # These are the template's variables.
mapfile -t environment < <(field 'go-template={{range $name, $value := .status.env}}{{$name}}={{$value}}{{"\n"}}{{end}}')
[[ -z ${JOB_USER:-} ]] || run=(setpriv --reuid "${user%:*}" --regid "${user#*:}" --clear-groups)
# From here on a Teardown would discard results.
trap 'echo "The storage is kept. Mend the cause and delete any failed DataMovement, or ask for Teardown." >&2' EXIT
declare -i status=0
"${run[@]}" env "${environment[@]}" bash "$script" || status=$?

reach PostRun
reach DataOut
trap - EXIT
finish
exit $status
