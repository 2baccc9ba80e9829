PYTHON ?= python3
PAGES ?= 15000
VAL_PAGES ?= $(shell $(PYTHON) -c "print(max($(PAGES) // 3, 1))")
STYLE ?= random
SEED ?= 0
DATA ?= data
RECIPE ?= quick
MINUTES ?=
MODEL ?= runs/$(basename $(notdir $(RECIPE)))
REAL ?=
SEEN ?= 6000
SET ?= $(DATA)/val
BENCH ?=

BIN := .venv/bin
DDR := $(BIN)/ddr
INSTALLED := .venv/installed
GENERATE := $(DDR) generate $(addprefix --style ,$(STYLE)) --seed $(SEED)
DEMO := runs/demo
DETECTRON2 ?= .venv-detectron2

.PHONY: demo install dataset train eval experiments bench test test-detectron2 lint check-wheel help

demo: $(INSTALLED) ## The default: generate a small set, train for four minutes, score, and draw the boxes
	$(DDR) generate $(DEMO)/train --pages 3000
	$(DDR) generate $(DEMO)/val --pages 60 --split val
	$(DDR) train $(DEMO)/model --data $(DEMO)/train --minutes 4
	$(DDR) eval $(DEMO)/val --model $(DEMO)/model
	$(DDR) detect $(DEMO)/val/images --model $(DEMO)/model --out $(DEMO)/found.json --draw $(DEMO)/drawn
	@echo "The model's boxes are drawn on the pages in $(DEMO)/drawn"

install: $(INSTALLED) ## Build .venv

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing takes some minutes. On Linux, torch's CUDA libraries bring .venv to about 7 GB."
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

dataset: $(INSTALLED) ## Write data/train (PAGES=15000) and data/val (a third of that); STYLE=, SEED= and DATA= change them
	$(GENERATE) $(DATA)/train --pages $(PAGES) --split train
	$(GENERATE) $(DATA)/val --pages $(VAL_PAGES) --split val

# A set that is already there is used as it is, whatever it was made with.
$(DATA)/train/annotations.json $(DATA)/val/annotations.json:
	$(MAKE) dataset

train: $(INSTALLED) $(DATA)/train/annotations.json ## Train RECIPE=quick on data/train into MODEL=runs/quick; MINUTES= sets the time
	$(DDR) train $(MODEL) --recipe $(RECIPE) --data $(DATA)/train --seed $(SEED) $(addprefix --minutes ,$(MINUTES))

eval: $(INSTALLED) ## Score MODEL=runs/quick (or shipped) on SET=data/val, or on your own labelled set
	$(DDR) eval $(SET) --model $(MODEL)

experiments: $(INSTALLED) ## Run the paper's four experiments: SEEN=6000 pages a run, tested on REAL="NAME=SET ..."
	for name in benchmark style-mismatch training-size label-noise; do \
	  $(DDR) experiment $$name runs/experiments --pages $(SEEN) --recipe $(RECIPE) $(addprefix --real ,$(REAL)) || exit; \
	done

bench: $(INSTALLED) ## Time every command and function, beside the peers; BENCH="detect --pages 200" passes arguments
	@$(BIN)/python benchmarks/bench.py $(BENCH)

test: $(INSTALLED) ## Run the tests
	$(BIN)/pytest -q

$(DETECTRON2)/installed: pyproject.toml
	micromamba create --yes --quiet --prefix $(abspath $(DETECTRON2)) -c conda-forge 'detectron2=0.6=cpu_py312*'
	$(DETECTRON2)/bin/python -m pip install --quiet --editable . psutil pytest
	touch $@

test-detectron2: $(DETECTRON2)/installed ## Build an environment with micromamba, and train, detect and score with detectron2
	$(DETECTRON2)/bin/python -c "import detectron2.modeling"
	$(DETECTRON2)/bin/python -m pytest -q tests/detector/test_resnets.py

lint: $(INSTALLED) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: $(INSTALLED) ## Build the wheel and run it in a fresh environment, outside the checkout
	bash .ci/check-wheel

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' Makefile
