# The short way in. CMake does the work: see docs/development.md for its options.
BUILD ?= build/default
PREFIX ?= /usr/local
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# Set here, so that a machine's own variable of that name is not taken for a back end.
GPU =
CONFIGURE = cmake -S . -B $(BUILD) --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF \
	-DCMAKE_TARGET_MESSAGES=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON $(CMAKE_FLAGS)
MAKEFLAGS += --no-print-directory

.PHONY: all configure libraries demo test test-all test-python numpy-check torch-check cross-check windows-check gpu-check
.PHONY: gpu-check-programs install package bench bench-prefix bench-configure bench-program chart reference lint format clean

all: configure
	@cmake --build $(BUILD) --parallel $(JOBS)

configure:
	@$(CONFIGURE)

demo: configure
	@cmake --build $(BUILD) --parallel $(JOBS) --target tour
	@examples/porting/tour.sh $(BUILD)

test: SUITES = --label-exclude exhaustive
test test-all: all
	@NO_SKIP=$(NO_SKIP) scripts/test.sh $(BUILD) --parallel $(JOBS) $(SUITES) $(CTEST_FLAGS)

test-python:
	@NO_SKIP=$(NO_SKIP) scripts/python.sh $(BUILD) test

numpy-check torch-check:
	@scripts/python.sh $(BUILD) $@

cross-check: SYSTEMS = aarch64-macos x86_64-macos aarch64-clang aarch64-gcc musl
cross-check:
	@for system in $(SYSTEMS); do scripts/cross.sh $(BUILD)/cross $$system || exit; done

windows-check: BUILDS = gcc clang
windows-check:
	@for each in $(BUILDS); do JOBS=$(JOBS) scripts/windows.sh $(BUILD)/cross $$each || exit; done

libraries: configure
	@cmake --build $(BUILD) --parallel $(JOBS) --target libraries

install: libraries
	@cmake --install $(BUILD) --prefix $(PREFIX)

package: libraries
	@cd $(BUILD) && cpack

# The benchmarks use the library as its users do: installed, and shared.
bench-prefix:
	@$(MAKE) install PREFIX=$(abspath $(BUILD))/bench/prefix >/dev/null

bench-configure: bench-prefix
	@cmake -S bench -B $(BUILD)/bench --log-level=WARNING -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
		-DCMAKE_PREFIX_PATH=$(abspath $(BUILD))/bench/prefix $(CMAKE_FLAGS) >/dev/null

bench-program: bench-configure
	@cmake --build $(BUILD)/bench --parallel $(JOBS) $(BENCH_TARGET:%=--target %) >/dev/null

# The sweep for cliffs is a program of its own. The other groups are those of bench/main.c.
RACES = $(filter-out cliffs,$(ONLY))
HAS_RACES = $(or $(RACES),$(if $(ONLY),,all))
bench: $(if $(HAS_RACES),bench-program,bench-prefix)
	@$(if $(filter packaged-programs numpy python expressions sparse primitives gemm-and-random,$(or $(ONLY),numpy)),scripts/python.sh $(BUILD) install)
	@$(if $(HAS_RACES),BENCH_PYTHON=$(abspath $(BUILD))/venv/bin/python $(BUILD)/bench/bench $(RACES))
	@$(if $(filter cliffs,$(or $(ONLY),cliffs)),$(MAKE) -j $(JOBS) -f bench/cliffs/Makefile BENCH=$(abspath $(BUILD))/bench)

chart: bench-program
	@$(BUILD)/bench/bench scope loops | tee $(BUILD)/chart.txt
	@scripts/python.sh $(BUILD) chart <$(BUILD)/chart.txt

reference: libraries
	@python3 scripts/reference.py >docs/reference.md
	@python3 scripts/public_names.py $(BUILD)/libebbpool.so >$(BUILD)/names && mv $(BUILD)/names PUBLIC_NAMES

# The script builds, part by part, so that its deadline covers that too.
gpu-check:
	@scripts/gpu-check.sh --make --logs "$(LOGS)" --only "$(ONLY)" --gpu "$(GPU)" \
		--deadline "$(DEADLINE)" --patience "$(PATIENCE)" --processes "$(PROCESSES)" $(BUILD)

gpu-check-programs:
	@$(CONFIGURE) -DEBB_GPU_CHECK_PROGRAMS="$(PROGRAMS)"
	@cmake --build $(BUILD) --parallel $(JOBS) --target gpu_check_programs

lint: configure bench-configure
	@scripts/python.sh $(BUILD) lint
	@scripts/lint.sh $(BUILD)

format:
	@git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format -i

clean:
	rm -rf build
