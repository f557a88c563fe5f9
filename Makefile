PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint browser

run: .venv/installed
	$(BIN)/python app.py $(ARGS)

test: .venv/installed-dev browser
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Chromium from the PATH; else Debian's, where that may be installed; else Playwright's own.
browser: .venv/installed-dev
	@command -v "$${CHROMIUM:-chromium}" >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release \
		&& apt-get update -qq && apt-get install -y -qq chromium; } \
	|| $(BIN)/playwright install chromium

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements.txt -r requirements-dev.txt
	touch $@
