# Needs only Python 3.11 or newer. If uv is not on the PATH, it is installed under .tools/.

PYTHON ?= $(shell for p in python3 python3.13 python3.12 python3.11 python; do \
	$$p -c 'import sys; assert sys.version_info >= (3, 11); print(sys.executable)' 2>/dev/null && break; done)
NEED_PYTHON = $(or $(PYTHON),$(error Python 3.11 or newer was not found. Install it, or set PYTHON))
OWN_UV := $(if $(shell command -v uv),,.tools/bin/uv)
UV := $(or $(OWN_UV),uv)
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install test demo check lint lock web api-types wheel check-wheel bench

install: web

test: web
	$(BIN)/pytest

demo: web
	$(BIN)/tieout demo

check: lint test

lint: $(INSTALLED)
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python hatch_build.py lint

# For one part: make bench ONLY="--size small --interface http"
bench: $(INSTALLED)
	$(BIN)/python benchmarks/bench.py $(ONLY)

# The sdist, and the wheel from it, in dist/.
wheel: | $(OWN_UV)
	$(UV) build --quiet --clear --python "$(NEED_PYTHON)"

# With no extras, so that one which the demo needs is missed.
check-wheel: wheel
	$(UV) venv --quiet --clear --python "$(NEED_PYTHON)" .tools/wheel
	$(UV) pip install --quiet --python .tools/wheel/bin/python --constraints requirements.txt dist/*.whl
	.tools/wheel/bin/python .ci/check_install.py .tools/wheel

# Does nothing unless web/ has changed.
web: $(INSTALLED)
	$(BIN)/python hatch_build.py

api-types: $(INSTALLED)
	$(BIN)/python hatch_build.py api-types

lock: | $(OWN_UV)
	$(UV) pip compile pyproject.toml --quiet --universal --all-extras --python-version 3.11 \
		--custom-compile-command "make lock" --output-file requirements.txt $(LOCK_FLAGS)

# Compiling to bytecode now takes seconds off the first question.
$(INSTALLED): pyproject.toml requirements.txt | $(OWN_UV)
	test -x $(BIN)/python || $(UV) venv --quiet --allow-existing --python "$(NEED_PYTHON)" .venv
	$(UV) pip install --python $(BIN)/python --compile-bytecode --requirements requirements.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# Debian's Python can come with pip but without venv, or the other way round.
.tools/bin/uv:
	("$(NEED_PYTHON)" -m venv .tools && .tools/bin/python -m pip install --quiet uv) \
		|| "$(NEED_PYTHON)" -m pip install --quiet --upgrade --target .tools uv
