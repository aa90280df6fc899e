#!/usr/bin/env bash
# Stores a small model of each kind, with its forecasts, in tests/stored/NAME. Run it once for each release that
# changes the model file. The tests hold every later release to those forecasts.
#   scripts/make_stored_models.sh NAME
set -euo pipefail
cd "$(dirname "$0")/.."
program=$PWD/build/heliocast
folder=$PWD/tests/stored/${1:?name a new folder of tests/stored}
mkdir "$folder"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The sample, with a made-up vendor's forecast that is up to 30% off.
awk -F, -v OFS=, 'NR == 1 { print $0, "vendor"; next } { print $0, int($2 * (1 + 0.3 * sin(NR))) }' \
  data/greensboro.csv >"$scratch/year.csv"
sed -n '1p; 3995,4044p' "$scratch/year.csv" >"$folder/input.csv"
# The same as a weather model's runs, one a day.
runs() { awk -F, -v OFS=, 'NR == 1 { print "valid_time,lead,ghi,temp_air"; next } { print $1, (NR - 2) % 24 + 7, $NF, $5 }' "$1"; }
runs "$scratch/year.csv" >"$scratch/runs.csv"
runs "$folder/input.csv" >"$folder/runs.csv"
sites() { printf 'site,file,lat,lon,elevation,weather\n' && printf '%s\n' "$@"; }
sites "home,year.csv,36.1,-79.95,273" >"$scratch/one.csv"
sites "home,year.csv,36.1,-79.95,273" "hill,year.csv,36.6,-80.3,900" >"$scratch/two.csv"
sites "home,year.csv,36.1,-79.95,273,runs.csv" >"$scratch/with-runs.csv"
sites "home,input.csv,36.1,-79.95,273,runs.csv" "hill,input.csv,36.6,-80.3,900" >"$folder/sites.csv"

store() {
  local name=$1 list=$2
  shift 2
  "$program" train --sites "$scratch/$list.csv" --until 2001-06-01 --epochs 3 --quiet -o "$folder/$name.model" \
    --set network.precision=fp32 --set network.units=4 --set network.filters=4 --set network.dense=8 \
    --set trees.rounds=4 "$@"
  "$program" forecast "$folder/$name.model" --sites "$folder/sites.csv" --all --quiet \
    --from 2001-06-17T20:00Z --until 2001-06-18T03:00Z -o "$folder/$name.csv"
}

# Only this one holds a copy of the built-in model, which is large.
store blend with-runs --leads 4 --set networks=2
store paper-attention one -c paper-attention
store transformer one --leads 3 --set model=network --set network.architecture=transformer --set network.heads=2
store linear one --leads 3 --set model=linear
store cliper one --leads 3 --set model=cliper
store known-columns one --leads 3 --set networks=1 --set prior=cliper --set features.known_columns=vendor
store two-sites two --leads 3 --set networks=1 --set prior=none
