#!/usr/bin/env bash
# The shipped dapm preset on spread3. After round 10 or so, agent_2 is swapped for a policy from another run.
set -euo pipefail
rm -rf runs/swap
marlwire run mappo --seed 101 --rounds 40 --set evaluation.every=40 --out runs/swap/other
exec 3< <(exec marlwire serve agent --from runs/swap/other --seat agent_2)
trap "kill $!" EXIT
read -r _ _ address <&3
marlwire run dapm --seed 100 --rounds 36 --out runs/swap/live &
until grep -qs '^10,' runs/swap/live/progress.csv; do sleep 0.1; done
marlwire swap runs/swap/live "agent_2=$address"
wait $!
mkdir -p results/swap && cp runs/swap/live/{pairs,swaps,progress}.csv results/swap/
