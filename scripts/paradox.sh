#!/usr/bin/env bash
# Runs the studies of docs/complexity-paradox.md, and prints the processor time of each. It resumes where it was stopped.
#   scripts/paradox.sh FOLDER OUT [STUDY...]
# FOLDER holds thar/ and world/sites.csv, whose second column is the file and whose tenth is the years.
set -euo pipefail

data=$(realpath "${1:?the folder that holds thar/ and world/}")
out=${2:?the folder for the studies}
shift 2
heliocast=${HELIOCAST_PROGRAM:-$(dirname "$0")/../build/heliocast}
(($# > 0)) || set -- attention attention-paper attention-penalty attention-data physics-data physics-new-sites
mkdir -p "$out"

# Every Nth site of those that have at most so many years.
pick_sites() {
  awk -F, -v OFS=, -v folder="$data/world" -v nth="$1" -v years="$2" \
    'NR == 1 { print; next } $10 <= years && seen++ % nth == 0 { $2 = folder "/" $2; print }' "$data/world/sites.csv"
}
pick_sites 2 99 >"$out/half.csv"
pick_sites 4 1 >"$out/quarter.csv"
pick_sites 10 1 >"$out/tenth.csv"

for study; do
  case $study in
    attention) options=(--sites "$out/half.csv" --by kind) ;;
    attention-paper) options=(--sites "$out/tenth.csv" --by kind) ;;
    attention-penalty) options=("$data"/thar/200[45].csv --test "$data"/thar/201[0-4].csv) ;;
    attention-data) options=(--sites "$data/world/sites.csv" --tune 4) ;;
    physics-data) options=(--sites "$out/quarter.csv") ;;
    *) options=(--sites "$data/world/sites.csv") ;;
  esac
  TIMEFORMAT="$study: %0U s of processor time"
  time "$heliocast" ablate "${options[@]}" -c "$study" -o "$out/$study"
done
