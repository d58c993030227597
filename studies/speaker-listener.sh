#!/usr/bin/env bash
# Trains listeners beside an outside speaker and beside their own, then scores the latter with the outsider.
set -euo pipefail
cd "$(dirname "$0")/.."
exec 3< <(exec marlwire serve agent --load examples/own_speaker.py:Speaker --seat speaker_0)
trap "kill $!" EXIT
read -r -u 3 _ _ address
results=results/speaker-listener
mkdir -p $results

marlwire sweep studies/speaker-listener.yaml --agent "speaker_0=$address"
cp runs/speaker-listener/*.csv $results/
marlwire sweep studies/own-speaker.yaml
cp runs/own-speaker/runs.csv $results/own-speaker.csv
marlwire evaluate runs/own-speaker/*-seed??? --agent "speaker_0=$address" --out $results/own-speaker-replaced.csv
