PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/ready
TORCH := $(shell grep '^torch==' requirements.txt)
NODE := clients/node/dist/ready
PROTOS := $(wildcard protos/marlwire/v1/*.proto)
protoc = $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(1) --pyi_out=$(1) $(PROTOS)

.PHONY: run test lint bench stubs setup study-speaker-listener

run: $(READY)
	$(BIN)/marlwire sweep examples/quick-start.yaml --out runs/quick-start-$(shell date +%Y%m%d-%H%M%S)

test: $(READY) $(NODE)
	$(BIN)/pytest -q -n 2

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

bench: $(READY)
	$(BIN)/python tests/benchmarks/power_flow.py
	$(BIN)/python tests/benchmarks/footprint.py
	$(BIN)/python tests/benchmarks/games.py

stubs: $(READY)
	$(call protoc,clients/python)

setup: $(READY)

$(NODE): $(PROTOS) $(wildcard clients/node/*.json clients/node/src/*.ts clients/node/examples/*.ts)
	cd clients/node && npm ci --ignore-scripts && npm run build
	touch $@

# torch's CPU build, not the CUDA one of several GB: a local wheel if pip knows of one, or else through uv.
$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --no-deps --no-index '$(TORCH)+cpu' 2>/dev/null || \
	  { $(BIN)/pip install -q uv && $(BIN)/uv pip install -q -p $(VENV) --torch-backend cpu --no-deps '$(TORCH)'; }
	$(BIN)/pip install -q -r requirements.txt -e .
	$(BIN)/python -m marlwire_envs.meltingpot.install
	touch $@
