#!/usr/bin/env bash
# Runs the paper's three-arm study: 2010-2015 to train on, and 2020-2024 to test.
#   scripts/reproduce-paper.sh [OPTION...]                       fetches NASA POWER's hours for Omdurman, Sudan
#   scripts/reproduce-paper.sh FILE... --test FILE... [OPTION...]   uses your files
# Options go to `heliocast ablate`. HELIOCAST_POWER_URL names a mirror of POWER. Run it again to resume.
set -euo pipefail
scripts=$(dirname "$0")
folder=$scripts/../runs/paper

fetch() {
  [[ -f $folder/$1-$2.csv ]] || "$scripts/run.sh" fetch --lat 15.57 --lon 32.47 --from "$1-01-01" \
    --until "$(($2 + 1))-01-01" ${HELIOCAST_POWER_URL:+--base-url "$HELIOCAST_POWER_URL"} -o "$folder/$1-$2.csv"
}

if [[ ${1:--} == -* && " $* " != *" --sites "* ]]; then
  fetch 2010 2015
  fetch 2020 2024
  set -- "$folder/2010-2015.csv" --test "$folder/2020-2024.csv" "$@"
fi
exec "$scripts/run.sh" ablate "$@" -c paper-ablation
