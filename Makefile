PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/ready
TORCH := $(shell grep '^torch==' requirements.txt)
NODE := clients/node/dist/ready
BARE := build/bare
AGENT_IMAGE ?= $(subst marlwire:,marlwire-node-agent:,$(IMAGE))
BENCHMARKS := start-up calls wire training agents scaling games power-flow world-model solvers checkpoints reports
PROTOS := $(wildcard protos/marlwire/v1/*.proto)
protoc = $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(1) --pyi_out=$(1) $(PROTOS)
# torch's CPU build, not the CUDA one of several GB: a local wheel if pip knows of one, or else through uv.
cpu_torch = $(1)/bin/pip install -q --no-deps --no-index '$(TORCH)+cpu' 2>/dev/null || \
  { $(1)/bin/pip install -q uv && $(1)/bin/uv pip install -q -p $(1) --torch-backend cpu --no-deps '$(TORCH)'; }

.PHONY: run test test-cluster test-install test-faults test-soak results lint bench stubs setup study-speaker-listener study-swap

run: $(READY)
	$(BIN)/marlwire sweep examples/quick-start.yaml --out runs/quick-start-$(shell date +%Y%m%d-%H%M%S)

test: $(READY) $(NODE)
	$(BIN)/pytest -q -n 2

# On the cluster that KUBECONFIG names. AGENT_IMAGE is built from clients/node/Dockerfile.
test-cluster: $(READY)
	IMAGE='$(IMAGE)' AGENT_IMAGE='$(AGENT_IMAGE)' $(BIN)/pytest -v -s tests/cluster $(ARGS)

# The wheel in a bare environment: with the lowest versions that it declares, then with the newest.
# torch stays at its CPU build.
test-install:
	rm -rf $(BARE) && $(PYTHON) -m venv $(BARE)
	$(call cpu_torch,$(BARE))
	$(BARE)/bin/pip wheel -q --no-deps --wheel-dir $(BARE) .
	sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' pyproject.toml >$(BARE)/lowest.txt
	echo '$(TORCH)' >$(BARE)/newest.txt
	set -e; for versions in lowest newest; do \
	  $(BARE)/bin/pip install -q --upgrade --upgrade-strategy eager -c $(BARE)/$$versions.txt $(BARE)/*.whl; \
	  $(BARE)/bin/pip freeze >$(BARE)/$$versions-installed.txt; \
	  $(BARE)/bin/marlwire sweep examples/quick-start.yaml --out $(BARE)/$$versions; \
	  $(BARE)/bin/marlwire report $(BARE)/$$versions --out $(BARE)/$$versions.html; \
	done

test-faults: $(READY)
	$(BIN)/python tests/long/faults.py results/resilience/faults.csv

test-soak: $(READY)
	$(BIN)/python tests/long/soak.py results/resilience/soak.csv

results: $(READY)
	$(BIN)/python scripts/results_page

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/buf lint
	$(BIN)/buf format --diff --exit-code
	fresh=$$(mktemp -d) && trap 'rm -r $$fresh' EXIT && $(call protoc,$$fresh) && \
	  diff -r -x __init__.py -x __pycache__ $$fresh/marlwire/v1 clients/python/marlwire/v1

# Restartable: finished runs are skipped. Options go in ARGS, such as ARGS='--set seeds=[0]'.
study-%: $(READY)
	$(BIN)/marlwire sweep studies/$*.yaml $(ARGS)
	mkdir -p results/$* && cp runs/$*/*.csv results/$*/

study-speaker-listener: $(READY)
	PATH=$(abspath $(BIN)):$$PATH studies/speaker-listener.sh

study-swap: $(READY) $(NODE)
	PATH=$(abspath $(BIN)):$$PATH studies/swap.sh

# One at a time, on idle cores. Each writes results/bench/NAME.csv.
bench: $(READY)
	$(MAKE) -k -j1 $(BENCHMARKS:%=bench-%)

bench-%: $(READY)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python tests/benchmarks/$(subst -,_,$*).py $(ARGS)

stubs: $(READY)
	$(call protoc,clients/python)

setup: $(READY)

$(NODE): $(PROTOS) $(wildcard clients/node/*.json clients/node/src/*.ts clients/node/examples/*.ts)
	cd clients/node && npm ci --ignore-scripts && npm run build
	touch $@

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(call cpu_torch,$(VENV))
	$(BIN)/pip install -q -r requirements.txt -e .
	$(BIN)/python -m marlwire_envs.meltingpot.install
	touch $@
