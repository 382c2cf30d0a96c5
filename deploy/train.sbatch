#!/bin/bash
# Runs a trainer beside a scoring service of its own: sbatch deploy/train.sbatch python train.py
# docs/clusters.md has the settings. Flags to sbatch, such as --gpus, add to these or overrule them.
#SBATCH --job-name=gaugeblock-train
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=64G
set -euo pipefail

if [ $# = 0 ]; then
    echo "Name the trainer's command, as in: sbatch train.sbatch python train.py" >&2
    exit 2
fi

log=gaugeblock-${SLURM_JOB_ID:-$$}.log
cores=${SLURM_CPUS_ON_NODE:-$(nproc)}
# Other users' jobs may share the node, so even loopback needs a token.
token=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
if [ "${SLURM_JOB_NUM_NODES:-1}" -gt 1 ]; then
    listen=0.0.0.0 address=$(hostname)
else
    listen=127.0.0.1 address=127.0.0.1
fi

service='' trainer=''
stop() {
    # The trainer first, since it may want rewards while it saves a checkpoint.
    for process in $trainer $service; do
        kill "$process" 2>/dev/null || true
        wait "$process" 2>/dev/null || true
    done
}
fail() {
    echo "The scoring service $1. The end of $log:" >&2
    tail -n 20 "$log" >&2
    exit 1
}
trap stop EXIT
trap 'exit 143' TERM

: >"$log"
unset GAUGEBLOCK_URL GAUGEBLOCK_TOKEN GAUGEBLOCK_REDIS_URL
GAUGEBLOCK_TOKENS=trainer:$token "${SCORING_COMMAND:-gaugeblock}" serve --host "$listen" --port 0 \
    --slots "${GAUGEBLOCK_SLOTS:-$(((cores + 1) / 2))}" --log-format json --log-level info >>"$log" 2>&1 &
service=$!

# It logs the port that it found once its slots have proven their jails.
until port=$(sed -n '/"event": "serving"/s|.*"url": "http://[^"]*:\([0-9]*\)".*|\1|p' "$log") && [ "$port" ]; do
    kill -0 "$service" 2>/dev/null || fail "did not start"
    [ "$SECONDS" -lt 900 ] || fail "did not start in 15 minutes"
    sleep 0.5
done

export GAUGEBLOCK_URL=http://$address:$port GAUGEBLOCK_TOKEN=$token
echo "Scoring at $GAUGEBLOCK_URL, logging to $log"
"$@" &
trainer=$!

# Without its service, a trainer would hold its GPUs idle until its deadline.
while kill -0 "$trainer" 2>/dev/null; do
    kill -0 "$service" 2>/dev/null || fail "stopped, so the trainer is stopped too"
    sleep 1
done
wait "$trainer"
