#!/usr/bin/env bash
# The shipped dapm preset on spread3, with the TypeScript example swapped into agent_2 after round 20 or so.
set -euo pipefail
run=runs/swap
rm -rf $run
exec 3< <(exec node clients/node/dist/examples/spread.js --port 0)
trap "kill $!" EXIT
read -r _ _ address <&3
marlwire run dapm --seed 100 --rounds 50 --out $run &
until grep -qs '^20,' $run/progress.csv; do sleep 0.1; done
marlwire swap $run "agent_2=$address"
wait $!
mkdir -p results/swap && cp $run/{pairs,swaps,progress}.csv results/swap/
