# Each target sets up what it needs in .venv. It takes only Python 3.15 or later and a C++20 compiler.

PYTHON ?= python3
PEERS_PYTHON ?= python3.14
VENV := $(CURDIR)/.venv
BUILD := build/dev
BIN := $(VENV)/bin
export PATH := $(BIN):$(PATH)

CPP_FILES = $(shell find cpp benchmarks examples -name '*.cpp' -o -name '*.hpp')

.PHONY: demo test lint format bench peers install

demo: install
	$(BIN)/python examples/demo.py build/demo.png

test: install $(VENV)/test.stamp
	$(BIN)/cmake --build $(BUILD) --target bellmix_tests
	for level in $$(python -c "import bellmix; print(*bellmix.build_info()['simd_available'])"); do \
	  echo "C++ tests on $$level"; BELLMIX_SIMD=$$level $(BUILD)/cpp/bellmix_tests --report_level=short || exit 1; done
	$(BIN)/python -m pytest -W error::UserWarning -W error::RuntimeWarning

lint: install $(VENV)/test.stamp $(VENV)/lint.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python .ci/layers.py
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/python .ci/tidy.py $(BUILD)

format: $(VENV)/lint.stamp
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP_FILES)

# ROWS picks rows by name, as in `make bench ROWS=iteration`.
bench: install $(VENV)/test.stamp $(VENV)/bench.stamp
	$(BIN)/python -m pytest benchmarks $(if $(ROWS),-k "$(ROWS)")
	$(BIN)/python -m benchmarks.page

peers:
	$(PEERS_PYTHON) -m venv build/peers
	build/peers/bin/python -m pip install --quiet -r requirements/peers.txt

install: $(VENV)/build.stamp
	$(BIN)/python -m pip install --quiet --no-build-isolation --no-deps . -Cbuild-dir=$(BUILD) -Cbuild.targets=_core \
	  -Ccmake.define.BELLMIX_TESTS=ON -Ccmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/%.stamp: requirements/%.txt | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -r $<
	touch $@
