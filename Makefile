BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: setup system demo test lint lock bazel-test

setup: system $(INSTALLED)

system:
	@scripts/install-system-packages

$(INSTALLED): requirements.txt pyproject.toml | system
	scripts/install-python-packages
	@touch $@

demo: setup
	$(BIN)/ntp prove examples/socrates.p
	$(BIN)/ntp prove examples/sets/union_of_power.p --mode hybrid --time 30 --proofs build/proofs
	$(BIN)/ntp prove examples/sets --time 10 --proofs build/proofs
	@for proof in build/proofs/*.proof; do \
	    $(BIN)/ntp check "examples/sets/$$(basename "$$proof" .proof).p" "$$proof" || exit; \
	done

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -q -n 2 --dist loadfile

lock: setup
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --python-version 3.11 \
	    --no-header --no-annotate --output-file requirements.txt

bazel-test: setup
	scripts/bazel-test
