PYTHON ?= python3
VENV ?= .venv
# Debian keeps nats-server in /usr/sbin.
export PATH := $(abspath $(VENV))/bin:$(PATH):/usr/sbin
PYTEST = pytest --numprocesses 2 --dist loadfile
NPM = npm --prefix studio --silent

.PHONY: run cluster secrets test test-slow test-services test-browser lint format proto reference lock bench bench-cluster
.PHONY: eval bench-answers bench-review bench-research bench-parts peer nats studio studio-tools

run: $(VENV)/.run nats studio
	@python scripts/demo.py

test: $(VENV)/.dev nats
	@if python studio/build.py --tools; then $(NPM) test; else test $$? = 3 && echo "Its tests are skipped."; fi
	$(PYTEST) -m "not slow and not servers"

test-slow: $(VENV)/.dev nats
	$(PYTEST) -m slow

test-services: $(VENV)/.dev nats
	$(PYTEST) -m servers

# Needs chromium on PATH. STUDIO_SCREENSHOTS=FOLDER also saves a picture of each view in both themes.
test-browser: $(VENV)/.run nats studio-tools
	$(NPM) run test:browser

# Replicas by service, such as: make cluster RERANK=3
cluster: $(VENV)/.run nats studio
	@pip install --quiet --requirement requirements/cluster.txt
	citebus cluster $(foreach name,GATEWAY INTENT PLANNER DENSE SPARSE RERANK ANSWER INGEST SCAN RESEARCH,$(if $($(name)),$(name)=$($(name))))

secrets:
	@$(PYTHON) scripts/make_secrets.py

lint: $(VENV)/.dev studio-tools
	ruff check .
	ruff format --check .
	mypy
	lint-imports --no-cache
	buf lint
	buf breaking --against proto/released.binpb
	buf format --diff --exit-code
	python scripts/generate_stubs.py --check
	python scripts/generate_openapi.py --check
	python scripts/generate_reference.py --check
	$(NPM) run lint

format: $(VENV)/.dev studio-tools
	ruff check --fix-only .
	ruff format .
	$(NPM) run format

proto: $(VENV)/.dev
	buf format --write
	python scripts/generate_stubs.py
	python scripts/generate_openapi.py

reference: $(VENV)/.dev
	python scripts/generate_reference.py

# Needs uv. Keeps the versions that are locked already; UPGRADE=--upgrade takes the newest.
COMPILE = uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate $(UPGRADE)
lock:
	$(COMPILE) --output-file requirements/run.txt
	$(COMPILE) --extra cluster --constraints requirements/run.txt --output-file requirements/cluster.txt
	$(COMPILE) --extra cluster --group dev --constraints requirements/cluster.txt --output-file requirements/dev.txt
	sh scripts/check_wheels.sh

# DATA is a folder that holds the data of docs/figures.md. PEER is the peers' environment, made if absent.
PEER ?= $(HOME)/.cache/citebus/peer
WITH_PEER = --peer-python "$(PEER)/bin/python"
peer:
	@test -d "$(DATA)/scifact" || { echo "Give DATA=FOLDER, with scifact/, cuad/ and contractnli-dev.json."; exit 2; }
	@test -x "$(PEER)/bin/pip" || $(PYTHON) -m venv "$(PEER)"
	@"$(PEER)/bin/pip" install --quiet --requirement bench/peer-requirements.txt

# RELEASED is the commit to compare with. It is installed outside the checkout, if it is not there yet.
RELEASED ?= 52fa223
RELEASED_DIR ?= $(HOME)/.cache/citebus/released-$(RELEASED)

# Each runs although one before it missed a target.
SCIFACT = "$(DATA)/scifact" build/scifact
bench: peer $(VENV)/.dev nats $(RELEASED_DIR)/installed
	@rm -rf build/scifact build/scifact-*
	python -m bench.ingestion $(SCIFACT) $(WITH_PEER) || missed=1; \
		python -m bench.against_peers $(SCIFACT) $(WITH_PEER) || missed=1; \
		python -m bench.against_release $(SCIFACT) "$(RELEASED_DIR)/venv/bin/python" || missed=1; \
		python -m bench.overhead $(SCIFACT) || missed=1; \
		python -m bench.under_load $(SCIFACT) || missed=1; \
		python -m bench.growth $(SCIFACT) || missed=1; \
		python -m bench.install_size && test -z "$$missed"

bench-answers: $(VENV)/.dev nats $(RELEASED_DIR)/installed
	@test -d "$(DATA)/cuad" || { echo "Give DATA=FOLDER, with cuad/, scifact/ and contract-questions.json."; exit 2; }
	python -m bench.answering "$(DATA)" "$(RELEASED_DIR)/venv/bin/python"

bench-review: $(VENV)/.dev nats $(RELEASED_DIR)/installed
	@test -d "$(DATA)/cuad" || { echo "Give DATA=FOLDER, with cuad/ and contract-questions.json."; exit 2; }
	python -m bench.review "$(DATA)" "$(RELEASED_DIR)/venv/bin/python"

bench-research: $(VENV)/.dev nats $(RELEASED_DIR)/installed
	@test -d "$(DATA)/scifact" || { echo "Give DATA=FOLDER, with scifact/ and dedupe/."; exit 2; }
	python -m bench.damaged_exports "$(DATA)" || missed=1; \
		python -m bench.research "$(DATA)" "$(RELEASED_DIR)/venv/bin/python" && test -z "$$missed"

$(RELEASED_DIR)/installed:
	@mkdir -p "$(RELEASED_DIR)/source"
	git archive $(RELEASED) | tar --extract --directory "$(RELEASED_DIR)/source"
	$(PYTHON) -m venv "$(RELEASED_DIR)/venv"
	cd "$(RELEASED_DIR)/source" && ../venv/bin/pip install --quiet --requirement requirements/run.txt --editable .
	@touch "$@"

bench-parts: peer $(VENV)/.dev
	python bench/encoders.py "$(DATA)/scifact" $(WITH_PEER)
	python bench/thresholds.py "$(DATA)"
	python -m bench.contracts "$(DATA)" $(WITH_PEER)
	python bench/dedupe.py

eval: $(VENV)/.run
	@test -d "$(DATA)/scifact" || { echo "Give DATA=FOLDER, a folder that holds scifact/ in the BEIR layout."; exit 2; }
	@mkdir -p build
	citebus eval "$(DATA)/scifact" --pipeline fast --pipeline balanced --pipeline thorough --output build/eval.html

bench-cluster: $(VENV)/.dev nats
	python -m bench.long_pdf
	python -m bench.scaling
	python -m bench.faults
	python -m bench.syncing

nats: $(VENV)/.run
	@sh scripts/install_nats.sh "$(abspath $(VENV))/bin"

# All else runs without it.
studio: $(VENV)/.run
	@python studio/build.py || true

studio-tools: $(VENV)/.run
	@python studio/build.py --tools

$(VENV)/.run: pyproject.toml requirements/run.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Citebus needs Python 3.11 or later: try make PYTHON=python3.12")'
	@echo "Installing Citebus in $(VENV). The first time takes a minute or two."
	@test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	@$(VENV)/bin/pip install --quiet --requirement requirements/run.txt --editable .
	@touch $@

$(VENV)/.dev: $(VENV)/.run requirements/dev.txt
	$(VENV)/bin/pip install --quiet --requirement requirements/dev.txt
	@touch $@
