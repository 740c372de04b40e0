#!/usr/bin/env bash
# Drives one job's Workflow with kubectl, the way Slurm's burst buffer plugin does.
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
  "${kubectl[@]}" patch "$workflow" --type merge --patch "{\"spec\": {\"desiredState\": \"$1\"}}" >/dev/null
  while :; do
    case $(field 'jsonpath={.status.state} {.status.status}') in
      "$1 Completed") echo "$1 completed" && return ;;
      "$1 Error") echo "$1 failed: $(field 'jsonpath={.status.drivers[*].error}')" >&2 && return 1 ;;
    esac
    sleep 0.2
  done
}

# shellcheck disable=SC2317 # The trap calls it.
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
declare -i status=0
"${run[@]}" env "${environment[@]}" bash "$script" || status=$?

reach PostRun
if ! reach DataOut; then
  # Teardown would discard the results.
  trap - EXIT
  echo "The job's storage is kept. Mend the cause and delete the failed DataMovement, or ask for Teardown." >&2
  exit 1
fi
exit $status
