# The checks that only read the source. The Makefile includes this.

LINTS := lint-shell lint-page lint-python lint-r lint-rust lint-go lint-java lint-format lint-warnings layers tidy
.PHONY: lint format $(LINTS)

CHECKED_SRC := $(sort $(PRODUCT_SRC) $(NO_UNWINDER_SRC) $(TEST_SRC))
C_FILES := $(CHECKED_SRC) \
	$(wildcard kmod/*.c workloads/kernel/*.c tests/vm/*/*.c) \
	$(call below,.h,$(STAGE_FOLDERS) cli caliper kmod tests)
PYTHON_SRC := $(wildcard caliper/python/*.py python/*.py python/_leap/*.py \
	workloads/*.py tests/models/*.py)
PYTHON_TESTS := $(wildcard setup.py tests/python/*.py tests/browser/*.py)
SCRIPTS := $(wildcard .ci/run scripts/* cli/*.bash compat/* caliper/*.sh \
	caliper/control_append workloads/*.sh debian/*.postinst debian/*.prerm \
	tests/run tests/*/run tests/*.bash tests/*/*.bash tests/*/*.bats tests/*/*.sh \
	tests/pinned/write $(addprefix tests/vm/,kernel init kernel-lint))

lint:
	@scripts/packages build devices test languages lint
	+@$(AGAIN) -s -k --output-sync=target $(LINTS)

lint-shell:
	shellcheck --external-sources $(SCRIPTS)

lint-page:
	scripts/lint-page

lint-python:
	scripts/ruff check --no-cache $(PYTHON_SRC) $(PYTHON_TESTS)
	scripts/ruff format --no-cache --check $(PYTHON_SRC) $(PYTHON_TESTS)
	mypy --strict --cache-dir=$(BUILD)/mypy $(PYTHON_SRC)

# lintr finds the functions of a package's other files in its installed copy.
lint-r:
	@mkdir -p $(BUILD)/lint-r
	R CMD INSTALL --no-docs --no-byte-compile -l $(BUILD)/lint-r r 2>$(BUILD)/lint-r/log || \
		{ cat $(BUILD)/lint-r/log; false; }
	R_LIBS=$(BUILD)/lint-r R_PROFILE_USER=tests/r/helpers.R LC_ALL=C.UTF-8 Rscript \
		-e 'rules <- lintr::linters_with_defaults(lintr::line_length_linter(100))' \
		-e 'found <- lapply(commandArgs(TRUE), lintr::lint, linters = rules)' \
		-e 'for (lints in found) print(lints); quit(status = any(lengths(found)))' \
		r/R/*.R r/analysis.R tests/r/*.R

# Each of these brings in leap.rs.
RUST_PROGRAMS := workloads/rust/sort.rs tests/languages/cases.rs
lint-rust:
	rustfmt --edition 2021 --check $(RUST_PROGRAMS)
	set -e; for program in $(RUST_PROGRAMS); do MAKEFLAGS= clippy-driver --edition 2021 -D warnings \
		--emit metadata --out-dir $(BUILD)/lint-rust $$program; done

GO_MODULES := workloads/go tests/languages/go
lint-go:
	@changes=$$(gofmt -d $(GO_MODULES)) && [ -z "$$changes" ] || { echo "$$changes"; false; }
	set -e; for module in $(GO_MODULES); do \
		(cd $$module && GOCACHE='$(abspath $(BUILD))/lint-go' go vet ./...); done

lint-java:
	javac -Xlint:all -Werror -d $(BUILD)/lint-java workloads/java/*.java tests/languages/*.java

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

# grep's status is 1 only where it read every log, and all were empty.
lint-warnings: all $(call objects,$(CLI_SRC))
	@grep -h . $(call warnings_of,$(PRODUCT_SRC)) >&2; [ $$? = 1 ]

layers: $(call objects,$(STAGE_SRC) $(CLI_SRC))
	@scripts/check-layers $(BUILD)/obj $(LEAP_CFLAGS)

# A file is checked again only when it, or a header that it includes, changes.
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/tidy/%.ok,$(CHECKED_SRC))
tidy: $(TIDY_STAMPS)
$(BUILD)/tidy/%.ok: %.c .clang-tidy $(FOUND_STAMP)
	@mkdir -p $(@D)
	@$(CC) $(LEAP_CFLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(LEAP_CFLAGS) >$@.log 2>&1 || \
		{ cat $@.log; exit 1; }
	@touch $@
-include $(TIDY_STAMPS:.ok=.d)

format:
	clang-format -i $(C_FILES)
