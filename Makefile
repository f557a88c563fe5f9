PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint compiled browser proxy

run: .venv/installed
	$(BIN)/python app.py $(ARGS)

test: .venv/installed
	$(MAKE) -j2 compiled browser proxy
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Once, while the test tools install, so that each of the tests' many processes need not.
compiled: .venv/installed
	$(BIN)/python -m compileall -q microdash
	$(BIN)/python -c "from microdash.studies.framework.warm_up import warm_up; warm_up()"

DEBIAN_INSTALL := [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release \
	&& apt-get update -qq && apt-get install -y -qq

# Chromium from the PATH; else Debian's, where that may be installed; else Playwright's own.
browser: .venv/installed-dev
	@command -v "$${CHROMIUM:-chromium}" >/dev/null \
	|| { $(DEBIAN_INSTALL) chromium; } \
	|| $(BIN)/playwright install chromium

proxy: browser
	@{ command -v nginx && command -v openssl; } >/dev/null \
	|| { $(DEBIAN_INSTALL) --no-install-recommends nginx openssl; } \
	|| echo "Without nginx and openssl, the test of the manual's proxy is skipped."

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements.txt -r requirements-dev.txt
	touch $@
