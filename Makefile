BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)

.PHONY: all install package demo test sanitize bench fuzz lint format clean

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target proviso

$(BUILD)/build.ninja:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

install: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target installed_files
	@cmake --install $(BUILD) --prefix "$(PREFIX)"

package: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target installed_files
	@cd $(BUILD) && cpack

demo:
	@scripts/install-packages demo
	@$(MAKE) --no-print-directory all
	@examples/isalpha/demo $(BUILD)/proviso

test:
	@scripts/install-packages test
	@$(MAKE) --no-print-directory all
	@cmake --build $(BUILD)
	@ctest --test-dir $(BUILD) --output-on-failure -j $(JOBS)

# The C unit tests under ASan and UBSan.
sanitize:
	@scripts/install-packages test
	@cmake -S . -B $(BUILD)/sanitize -G Ninja -DSANITIZE=ON
	@cmake --build $(BUILD)/sanitize --target unit_tests
	@G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1 \
	  ctest --test-dir $(BUILD)/sanitize --output-on-failure -j $(JOBS) -R '\.c$$'

# `make bench ONLY=run` runs bench/bench_run.py alone.
bench:
	@scripts/install-packages bench
	@$(MAKE) --no-print-directory all
	@PROVISO=$(BUILD)/proviso python3 -B bench/main.py $(ONLY)

# `make fuzz ONLY=fsp SECONDS=600` fuzzes one reader for ten minutes.
fuzz:
	@scripts/install-packages test
	@$(MAKE) --no-print-directory all
	@scripts/fuzz $(BUILD) $(or $(SECONDS),60) $(ONLY)

lint: $(BUILD)/build.ninja
	@scripts/install-packages lint
	@scripts/lint $(BUILD)

format:
	@git ls-files -z '*.c' '*.h' | xargs -0 clang-format -i

clean:
	rm -rf $(BUILD)
