#!/usr/bin/env bash
# Checks `ablate --slurm` against a real one-node Slurm, in namespaces of its own: nothing is reachable from it,
# and its daemons end with the script.
# Needs root, a built program, jq, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail

if [[ ${1:-} != --inside ]]; then
  exec unshare --net --uts --pid --fork --mount-proc --kill-child "$0" --inside
fi

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH=$PATH:/usr/sbin SLURM_CONF=$work/slurm.conf

fail() {
  echo "FAILED: $*" >&2
  tail -n 20 "$work"/*.log "$work"/*/*/slurm/*.log >&2
  exit 1
}

wait_until() {
  for _ in $(seq 600); do
    "$@" && return
    sleep 0.5
  done
  fail "timed out: $*"
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
last_collector() { squeue --noheader --states=all --name=heliocast-collect --sort=i --format="$1" | tail -n 1; }
numbers() { jq 'del(.. | .seconds?)' "$1/results.json"; }

start_slurm() {
  hostname localhost
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # Slurm's look-ups fail on a host whose only address is 127.0.0.1.
  chmod 755 "$work"
  mungekey --create --keyfile="$work/munge.key"
  munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2>"$work/munged.log" &
  wait_until test -S "$work/munge.socket"
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
MailProg=/bin/true
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=localhost CPUs=2
PartitionName=main Nodes=localhost Default=YES
END
  slurmctld -D >"$work/slurmctld.log" 2>&1 &
  slurmd -D >"$work/slurmd.log" 2>&1 &
  wait_until node_is_idle
}

start_slurm
# A shell would run parts of this name, and sbatch would expand others.
place="$work/it's \$(touch ran) \`touch ran\` %j"
cp -r "$root/data" "$place"
cd "$place"
study=("$root/build/heliocast" ablate --sites "$place/sites.csv" --epochs 1 --seeds 2 --quiet)

"${study[@]}" -o unbroken >/dev/null
"${study[@]}" -o cluster --slurm --sbatch=--comment='a b' --sbatch --time=10
wait_until queue_is_empty
[[ $(last_collector '%T %k %l') == 'COMPLETED a b 10:00' ]] || fail "the collector: $(last_collector '%T %k %l')"
diff <(numbers unbroken) <(numbers cluster) || fail "Slurm gave other numbers"
grep -q ' against .*RMSE' cluster/slurm/collect.log || fail "no verdicts in the collector's log"
[[ -z $(find "$work" -name ran) ]] || fail "a path was run as code"
echo "ok: a study on Slurm gives the numbers of an unbroken run"

# A third seed adds tasks 9 to 12. One of them is cancelled.
study=("${study[@]:0:6}" --seeds 3 --quiet -o cluster --slurm)
array=$("${study[@]}" --sbatch=--hold | awk '/^Job array/ { print $3 }')
scancel "${array}_12"
squeue --noheader --format=%F | sort -u | xargs scontrol release
wait_until queue_is_empty
[[ $(last_collector %T) == FAILED ]] || fail "the collector passed without task 12"
grep -q '1 of 12 tasks are missing' cluster/slurm/collect.log || fail "the collector did not name the gap"
echo "ok: the collector fails when a task is missing"

"${study[@]}" | grep 'does 1 of 12 tasks' || fail "more than the missing task was submitted"
wait_until queue_is_empty
[[ $(jq '.arms[0].runs | length' cluster/results.json) == 3 ]] || fail "the study was not completed"
echo "ok: submitting again does only what is missing"
