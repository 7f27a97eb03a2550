# Shortcuts around CMake's presets. Each target first installs what it lacks (see scripts/setup).
RUN := scripts/in-env
JOBS ?= $(shell nproc)
IOSAGE := build/bin/iosage
export IOSAGE_SETUP

.PHONY: build demo test lint format check-all model bench clean
.NOTPARALLEL:

build:
	@scripts/setup build
	$(RUN) cmake --preset release --log-level=WARNING $(CMAKE_FLAGS)
	$(RUN) cmake --build --preset release --parallel $(JOBS)

demo: build
	$(IOSAGE) examples/checkpoint-small-writes.darshan

.PHONY: build-tests
build-tests:
	@scripts/setup build sweep test
	$(RUN) cmake --preset tests --log-level=WARNING $(CMAKE_FLAGS)
	$(RUN) cmake --build --preset tests --parallel $(JOBS)

test: build-tests
	$(RUN) ctest --preset tests --parallel $(JOBS)

.PHONY: test-browser
test-browser: build-tests
	@scripts/setup browser
	build/venv/bin/python -m unittest discover --start-directory tests/browser

.PHONY: test-search
test-search: build-tests
	@scripts/setup opensearch
	scripts/local-opensearch $(RUN) build/bin/iosage_tests --gtest_filter='RealSearch*'

lint: build-tests
	@scripts/setup lint
	build/venv/bin/python scripts/lint.py

format:
	@scripts/setup lint
	build/venv/bin/python scripts/lint.py --fix

# What is too slow for every change: GROMACS and LAMMPS, a real Slurm and language model, and all tests under the sanitizers.
check-all: test test-search test-browser lint
	@scripts/setup applications slurm
	$(RUN) build/bin/iosage_tests --gtest_filter='Simulation*'
	scripts/local-slurm $(RUN) build/bin/iosage_tests --gtest_filter='RealSlurm*'
	scripts/local-llm $(RUN) build/bin/iosage_tests --gtest_filter='LocalModel*'
	$(RUN) cmake --preset sanitize --log-level=WARNING
	$(RUN) cmake --build --preset sanitize --parallel $(JOBS) --target iosage_tests
	$(RUN) ctest --preset sanitize --parallel $(JOBS)

model: build
	$(IOSAGE) train default -o knowledge/model.json
	$(RUN) cmake --build --preset release

bench: build-tests
	@scripts/setup bench wisio dftracer hdbscan applications
	build/venv/bin/python bench/diagnose.py
	build/venv/bin/python bench/explore.py
	build/venv/bin/python bench/tracer.py
	build/venv/bin/python bench/tune.py
	build/venv/bin/python bench/fleet.py
	build/venv/bin/python bench/export.py
	build/venv/bin/python bench/workflow.py
	build/venv/bin/python bench/forecast.py
	build/hdbscan/bin/python bench/hierarchy.py

clean:
	rm -rf build
