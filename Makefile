# Shortcuts around CMake's presets. Each target first installs what it lacks (see scripts/setup).
RUN := scripts/in-env
JOBS ?= $(shell nproc)
IOSAGE := build/bin/iosage
PYTEST := $(RUN) build/venv/bin/python -m pytest --quiet -p no:cacheprovider
export IOSAGE_SETUP

.PHONY: build demo build-tests test test-browser test-search test-manual test-remedies test-python test-fuzz
.PHONY: test-cluster test-libraries test-quick test-snapshots snapshots lint format check-all deb tarball model bench clean
.NOTPARALLEL:

build:
	@scripts/setup build
	$(RUN) cmake --preset release --log-level=WARNING -DIOSAGE_BUILD_PYTHON=OFF $(CMAKE_FLAGS)
	$(RUN) cmake --build --preset release --parallel $(JOBS)

demo: build
	$(IOSAGE) examples/checkpoint-small-writes.darshan

build-tests:
	@scripts/setup build sweep test mpi4py
	$(RUN) cmake --preset tests --log-level=WARNING -DIOSAGE_BUILD_PYTHON=OFF $(CMAKE_FLAGS)
	$(RUN) cmake --build --preset tests --parallel $(JOBS)

test: build-tests
	$(RUN) ctest --preset tests --parallel $(JOBS)
	@$(MAKE) --no-print-directory test-cluster

# Without root or FUSE, these are skipped.
test-cluster: build-tests
	@scripts/setup manual snakemake
	$(PYTEST) tests/cluster -rs

test-quick: build-tests
	$(RUN) ctest --preset tests --parallel $(JOBS) --label-regex quick

test-browser: build-tests
	@scripts/setup browser
	build/venv/bin/python -m unittest discover --start-directory tests/browser

test-search: build-tests
	@scripts/setup opensearch
	scripts/local-opensearch $(RUN) build/bin/iosage_tests --gtest_filter='RealSearch*'

test-manual: build-tests
	@scripts/setup manual
	$(PYTEST) tests/schema
	$(PYTEST) tests/manual -m 'not slow'

test-snapshots: build-tests
	@scripts/setup manual
	$(PYTEST) tests/snapshots

# Records every command's output anew. Read the diff before you commit it.
snapshots: build-tests
	@scripts/setup manual
	$(PYTEST) tests/snapshots --update

test-remedies: build-tests
	@scripts/setup manual
	$(PYTEST) tests/remedies -m 'not slow'

test-libraries: build-tests
	@scripts/setup manual libraries
	$(PYTEST) tests/libraries -m 'not slow'

test-python:
	@scripts/setup build python
	CMAKE_ARGS='$(CMAKE_FLAGS)' scripts/test-python

test-fuzz:
	@scripts/setup build fuzz
	scripts/fuzz replay

# The Python module is configured only for its compile commands.
lint: build-tests
	@scripts/setup lint python manual
	$(RUN) cmake --preset tests --log-level=WARNING -DIOSAGE_BUILD_PYTHON=ON -DPython_EXECUTABLE='$(CURDIR)/build/venv/bin/python'
	build/venv/bin/python scripts/lint.py

format:
	@scripts/setup lint
	build/venv/bin/python scripts/lint.py --fix

# Adds what is too slow for every change: the tracer's long stress test, the remedies on large programs, every Python, a
# real Slurm and language model, the manual's sweeps and tuning, every way to install with pip, each file compiled alone, and all
# tests under the sanitizers.
check-all: test test-search test-browser test-manual test-snapshots test-remedies test-libraries test-fuzz lint
	@scripts/setup applications slurm r
	IOSAGE_TEST_SLOW=1 $(RUN) build/bin/iosage_tests --gtest_filter='Simulation*:Slow*'
	scripts/remedy-programs
	$(PYTEST) tests/remedies -m slow
	$(PYTEST) tests/libraries -m slow
	scripts/local-slurm $(RUN) build/bin/iosage_tests --gtest_filter='RealSlurm*'
	scripts/local-llm $(RUN) build/bin/iosage_tests --gtest_filter='LocalModel*'
	$(PYTEST) tests/manual -m slow
	CMAKE_ARGS='$(CMAKE_FLAGS)' scripts/test-python --all
	$(RUN) cmake --preset dev --log-level=WARNING $(CMAKE_FLAGS)
	$(RUN) cmake --build --preset dev --parallel $(JOBS)
	$(RUN) cmake --preset sanitize --log-level=WARNING
	$(RUN) cmake --build --preset sanitize --parallel $(JOBS) --target iosage_tests
	$(RUN) ctest --preset sanitize --parallel $(JOBS)

deb tarball:
	scripts/package $@

model: build
	$(IOSAGE) train default -o knowledge/model.json
	$(RUN) cmake --build --preset release

# make bench BENCH='diagnose tables' runs only those.
bench: build-tests
	$(RUN) python3 bench/run_all.py $(BENCH)

clean:
	rm -rf build build-*
