#!/usr/bin/env bash
# Makes tests/stored/study, which the tests open to check that old study folders still work. Needs jq.
# Its base spells out every key, so that a change of the defaults does not rename its runs.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=tests/stored/study
rm -rf "$folder"
mkdir -p "$folder"
jq '{
  base: (. * {model: "network", leads: 1, quantiles: [], network: {filters: 2, units: 2}, training: {epochs: 2}}),
  seeds: 2,
  arms: {plain: {}, attention: {"network.attention": true}}
}' configs/default.json >"$folder/study.json"
build/heliocast ablate --sites data/sites.csv --until 2001-03-01 -c "$folder/study.json" -o "$folder"
rm -r "$folder/report.html" "$folder/tables"
