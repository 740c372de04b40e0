#!/bin/sh
# For HealthCheckProgram in slurm.conf, which takes no arguments.
exec "${UNMOOR:-/usr/local/bin/unmoor}" job health --drain "$SLURMD_NODENAME"
