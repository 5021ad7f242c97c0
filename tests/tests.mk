# The targets for developers. Each installs its packages, then starts make again to see them.

JOBS ?= $(shell nproc)
AGAIN = $(MAKE) --no-print-directory -s -j$(JOBS)
SANITIZERS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 300
# For bench and cpython. BOLTGUARD names a program to use in place of this tree's.
BOLTGUARD :=
VARIANTS := static shared distribution
TABLES := cpython-3.13 misses proof proof-large growth mends bundle sqlite cpython profiles memory flood formulas
# Prepared cases stay in BENCH_CASES; REAL_CPYTHON names a cpython-3.13 that was prepared elsewhere.
BENCH_CASES := $(BUILD)/bench
REAL_CPYTHON :=
# For mutation: PAIRS='INPUT OUTPUT...', and how many of each kind to plant in each output.
PAIRS = $(foreach case,mixed mixed-aarch64,$(BUILD)/mutation/$(case)/app $(BUILD)/mutation/$(case)/app.out)
MUTANTS := 100
SEED := 1
# For edits: how many must change behaviour. For semantics: programs of one machine, and runs of each instruction.
EDITS := 10000
BINARIES = $(BUILD)/tests/semantics/list
TRIALS := 16
# For debugger.
DEBUGGED := $(foreach program,lua yaml-cpp sqlite cpython,$(foreach compiler,gcc clang,$(addprefix $(program).$(compiler).,4 5 split)))
OTHER_BOLTS := 17 18 21 23
# For torture.
DRAWS := 3000
# For TABLES=cost and sweep: folders with app, app.fdata, args, bolt and check, as tests/corpus/prepare makes.
PROGRAMS :=
C_FILES = $(sort $(shell find analysis packaging profiles support wrapper tests -name '*.[ch]'))
SHELL_FILES = .ci/run $(wildcard scripts/* packaging/make-* packaging/*.bash) tests/slurm-cluster \
	tests/corpus/prepare $(wildcard tests/corpus/*/case.sh tests/programs/*/case.sh) \
	$(wildcard tests/cpython/*) tests/fuzz/make-pairs tests/semantics/run tests/torture/fetch tests/lit/run tests/repros/run tests/debugger/build \
	tests/packages/build tests/other-bolts/fetch tests/other-bolts/run

.PHONY: demo test test-all slurm lint tidy tools unit e2e mutation edits semantics torture lit debugger packages other-bolts bench cpython fuzz run-fuzzers docs format

demo:
	@scripts/install-packages demo
	@$(AGAIN) $(BUILD)/boltguard
	@scripts/demo $(BUILD)/boltguard

SANITIZED = BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZERS)' WERROR=-Werror
STRICT = BUILD=$(BUILD)/strict WERROR=-Werror

test:
	@scripts/install-packages test
	$(AGAIN) lint
	$(AGAIN) BUILD=$(BUILD)/clang CC=clang-19 CFLAGS='-O0 -Wreserved-identifier' WERROR=-Werror all tools
	$(AGAIN) $(SANITIZED) unit
	$(AGAIN) $(SANITIZED) e2e SELECT='-m "sanitized and not slow"'
	$(AGAIN) $(STRICT) unit
	$(AGAIN) $(STRICT) e2e SELECT='-m "(slow or not sanitized) and not (long or slurm)"'

test-all: test
	$(AGAIN) $(SANITIZED) e2e SELECT='-m "not (sanitized or slow or long or slurm)"'
	$(AGAIN) $(STRICT) e2e SELECT='-m long'
	set -e; for target in edits semantics mutation torture lit debugger packages other-bolts fuzz cpython; do \
		$(AGAIN) $$target; done

# Debian's packages of Slurm and munge enable their services, so no other target installs them.
slurm:
	@scripts/install-packages slurm
	$(AGAIN) e2e SELECT='-m slurm'

lint: tidy
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SHELL_FILES)
	shellcheck --shell=bash --severity=warning --exclude=SC2154,SC2034 tests/repros/*.sh # Their variables are those of tests/repros/run.
	scripts/check-includes
	scripts/lint-python
	cppcheck -q -j$(JOBS) --error-exitcode=1 --enable=warning,performance,portability --inline-suppr \
		--library=gnu,posix,tests/cppcheck.cfg $(filter -D% -I%,$(OWN_FLAGS)) $(SOURCES)

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(OWN_FLAGS) $(LIBRARY_CFLAGS) -isystem /usr/include/python3.11d \
		-isystem /usr/include/llvm-c-19 -isystem /usr/include/llvm-19 -isystem /usr/include/lua5.4 \
		-Xclang -analyzer-config -Xclang max-nodes=30000 \
		>$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

format:
	clang-format -i $(C_FILES)

docs: $(BUILD)/boltguard
	scripts/update-docs $<

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(MODULES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -lcmocka -o $@

unit: $(UNIT_TESTS)
	set -e; for test in $^; do G_SLICE=always-malloc $$test; done

e2e: all $(BUILD)/tests/semantics/list
	TESTED_BOLTGUARD=$(BUILD)/boltguard $(PYTHON) -m pytest -q -n $(JOBS) $(SELECT)

$(BUILD)/tests/bench/formulas: $(BUILD)/tests/bench/formulas.o $(BUILD)/wrapper/search/search.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/bench/footprint: $(BUILD)/tests/bench/footprint.o $(MODULES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

$(BUILD)/tests/semantics/list: $(BUILD)/tests/semantics/list.o $(MODULES)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) -o $@

# The tests run neither fuzzers nor benchmarks, but must notice when one no longer builds.
tools: $(FUZZERS:%=%.o) $(BUILD)/tests/bench/formulas $(BUILD)/tests/bench/footprint

BENCHED = $(or $(BOLTGUARD),$(BUILD)/boltguard)
FORMULAS = $(if $(filter formulas,$(TABLES)),$(BUILD)/tests/bench/formulas)
FOOTPRINT = $(if $(filter cost,$(TABLES)),$(BUILD)/tests/bench/footprint)

bench:
	@scripts/install-packages bench
	@$(AGAIN) $(BENCHED) $(FORMULAS) $(FOOTPRINT)
	@$(PYTHON) -B tests/bench/bench.py $(BENCHED) $(BENCH_CASES) $(filter-out formulas cost sweep,$(TABLES)) \
		$(REAL_CPYTHON:%=--real-cpython=%)
	@$(FORMULAS)
	@$(if $(FOOTPRINT),$(PYTHON) tests/bench/cost.py $(FOOTPRINT) $(PROGRAMS))
	@$(if $(filter sweep,$(TABLES)),$(PYTHON) tests/bench/sweep.py $(BENCHED) $(PROGRAMS))

mutation:
	@scripts/install-packages mutation
	@$(AGAIN) $(BENCHED) $(filter $(BUILD)/mutation/%.out,$(PAIRS))
	@$(PYTHON) tests/mutation/mutate.py $(BENCHED) $(PAIRS) --count=$(MUTANTS) --seed=$(SEED)

$(BUILD)/mutation/%/app.out: tests/corpus/%/case.sh tests/corpus/mixed/main.cc
	tests/corpus/prepare $* $(@D)
	cd $(@D) && ./bolt app -o app.out -data=app.fdata $$(cat args) >log 2>&1

edits:
	@scripts/install-packages mutation
	@$(AGAIN) $(BENCHED)
	@$(PYTHON) tests/edits/judge.py $(BENCHED) --count=$(EDITS) --seed=$(SEED)

semantics:
	@scripts/install-packages mutation
	@$(AGAIN) $(BUILD)/tests/semantics/list
	@tests/semantics/run $(BUILD)/tests/semantics/list $(TRIALS) $(BINARIES)

torture:
	@scripts/install-packages torture
	@$(AGAIN) $(BENCHED)
	@tests/torture/fetch $(BUILD)/torture/suite
	@$(PYTHON) -B tests/torture/torture.py $(BENCHED) $(BUILD)/torture/suite $(BUILD)/torture --count=$(DRAWS) --seed=$(SEED)

lit:
	@scripts/install-packages lit
	@$(AGAIN) $(BENCHED)
	@tests/lit/run $(BENCHED) $(BUILD)/lit

debugger:
	@scripts/install-packages debugger
	@$(AGAIN) $(BENCHED)
	@printf '%s\n' $(DEBUGGED) | xargs -P $(JOBS) -I{} tests/debugger/build {} $(BUILD)/debugger
	@$(PYTHON) -B tests/debugger/compare.py $(BENCHED) $(DEBUGGED:%=$(BUILD)/debugger/%)

packages:
	@scripts/install-packages packages
	@$(AGAIN) $(BENCHED)
	@tests/packages/build $(BENCHED) $(BUILD)/packages

other-bolts:
	@scripts/install-packages test
	@$(AGAIN) $(BENCHED)
	@set -e; for major in $(OTHER_BOLTS); do tests/other-bolts/fetch $$major $(BUILD)/other-bolts; done
	@printf '%s\n' $(filter-out %/cpython-3.13/case.sh,$(wildcard tests/corpus/*/case.sh)) tests/repros/*.sh | \
		xargs -n 1 -P $(JOBS) tests/other-bolts/run $(BENCHED) $(BUILD)/other-bolts

# PROFILE_TASK='-m test --pgo test_json test_re' shortens the training.
cpython:
	@scripts/install-packages cpython
	@set -e; for variant in $(VARIANTS); do \
		tests/cpython/build $$variant $(BUILD)/cpython $(BOLTGUARD); done

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(MODULES)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBRARIES) -o $@

fuzz:
	@scripts/install-packages fuzz
	@$(AGAIN) BUILD=$(BUILD)/fuzz CC=clang-19 CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' run-fuzzers

run-fuzzers: $(FUZZERS:%=%.run)

$(BUILD)/tests/fuzz/fuzz_verify.run: $(BUILD)/pairs/made
$(BUILD)/tests/fuzz/fuzz_verify.run: export FUZZ_PAIRS = $(BUILD)/pairs

$(BUILD)/pairs/made: tests/fuzz/make-pairs tests/corpus/mixed/main.cc
	$< $(@D)
	@touch $@

$(BUILD)/tests/fuzz/fuzz_%.run: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $<.corpus
	G_SLICE=always-malloc $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -artifact_prefix=$<. \
		$<.corpus tests/fuzz/seeds/$* >$<.log 2>&1 || { tail -n 50 $<.log; exit 1; }
	@echo "$*: $$(tail -n 1 $<.log)"

.SECONDARY:
-include $(wildcard $(BUILD)/tests/*/*.d)
