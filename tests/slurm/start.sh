#!/usr/bin/env bash
# start.sh FOLDER: a Slurm of one node on loopback, until this script is ended.
# Its commands are in FOLDER/bin. It needs Debian's slurm-wlm and munge.
set -euo pipefail
folder=$1
PATH=$PATH:/usr/sbin
mkdir -p "$folder"/{bin,state,spool}
free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=100000
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000
PartitionName=all Nodes=node Default=YES
CONF

# Snakemake takes Slurm's variables from a job's environment, the place of this config among them.
for command in sacct sacctmgr sbatch scancel scontrol sinfo squeue srun; do
  printf '#!/bin/sh\nSLURM_CONF="%s" exec %s "$@"\n' "$SLURM_CONF" "$(command -v $command)" \
    >"$folder/bin/$command"
  chmod +x "$folder/bin/$command"
done

trap 'scancel --me; kill $(jobs -p); wait' EXIT
mungekey --create --keyfile "$folder/munge.key"
munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
  --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed" 2>"$folder/munged.log" &
for _ in $(seq 100); do [ -S "$folder/munge.socket" ] || sleep 0.1; done
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
slurmd -D -N node >"$folder/slurmd.log" 2>&1 &
for _ in $(seq 60); do
  [ "$(sinfo --noheader --format=%T)" != idle ] || { echo ready; wait; }
  sleep 0.5
done
tail "$folder"/*.log >&2
exit 1
