# The test programs, and the targets that run them. The Makefile includes this.

.PHONY: test-programs test test-extra test-all sanitize-programs sanitize \
	test-threads test-stress test-cost test-vm bench

# A model of a device is tests/models/NAME_model*.c. It shares no code with leap.
MODELS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/models/*_model.c))
NVML_STANDIN := $(patsubst %,$(BUILD)/tests/models/libnvidia-ml.so.1, \
	$(wildcard tests/models/nvml_standin.c))
UMOCKDEV := umockdev-1.0 gobject-2.0
$(BUILD)/obj/tests/models/%.o $(BUILD)/tidy/tests/models/%.ok: LEAP_CFLAGS += \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(UMOCKDEV)))
$(BUILD)/tests/models/libnvidia-ml.so.1: tests/models/nvml_standin.c tests/models/stepped_load.h
	$(call link,$(LEAP_CFLAGS) -shared -fPIC -lm)
SYSFS_STANDIN := $(BUILD)/tests/models/libsysfs_standin.so
$(SYSFS_STANDIN): tests/models/sysfs_standin.c tests/models/vcio_standin.c \
		tests/models/stepped_load.h
	@mkdir -p $(@D)
	$(CC) $(LEAP_CFLAGS) -Wall -O2 -shared -fPIC -o $@ $(filter %.c,$^) -lm
JOULESCOPE_STANDINS := $(addprefix $(BUILD)/tests/models/,libjsdrv.so libjsdrv_replay.so)
$(BUILD)/tests/models/libjsdrv.so: $(wildcard tests/models/joulescope_standin*)
$(BUILD)/tests/models/libjsdrv_replay.so: tests/models/joulescope_replay.c tests/models/report_reader.h
$(JOULESCOPE_STANDINS): tests/models/joulescope_api.h
	@mkdir -p $(@D)
	$(CC) $(LEAP_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $(filter %.c,$^) -lm -ldl -pthread
test-programs bench: $(JOULESCOPE_STANDINS)
PPK2_STANDIN := $(BUILD)/tests/models/libppk2_standin.so
$(PPK2_STANDIN): tests/models/ppk2_standin.c tests/models/ppk2_model.h
	@mkdir -p $(@D)
	$(CC) $(LEAP_CFLAGS) -Wall -O2 -shared -fPIC -o $@ $<
test-programs: $(PPK2_STANDIN)
bench: $(BUILD)/tests/models/ppk2_model
.SECONDEXPANSION:
$(MODELS): $(BUILD)/%: $$(call objects,$$(wildcard $$**.c tests/models/common_*.c))
	$(call link,$(shell pkg-config --libs $(UMOCKDEV)) -lm -pthread)

test-programs: all target $(TEST_PROGRAMS) $(MODELS) $(NVML_STANDIN) \
	$(SYSFS_STANDIN)

# A test with one of these tags needs the group of packages of that name, or is
# too slow for `make test`.
EXTRA_GROUPS := r,browser,ssh,cross,profile,latex,languages,python
EXTRAS := $(EXTRA_GROUPS),slow
comma := ,

test:
	@scripts/packages build devices test
	+@$(AGAIN) -s test-programs
	@tests/run --without $(EXTRAS) $(BUILD)

test-extra test-all:
	@scripts/packages build devices test $(subst $(comma), ,$(EXTRA_GROUPS))
	+@$(AGAIN) -s test-programs
	@tests/run $(if $(filter test-extra,$@),--only $(EXTRAS)) $(BUILD)

# The tests that are left out spend their time in programs other than leap.
# leap-mark is linked from leap's own objects, which saves compiling them twice.
SANITIZERS := -fsanitize=address,undefined,float-cast-overflow \
	-fno-sanitize-recover=all
sanitize-programs:
	@scripts/packages build devices test ssh
	+@$(AGAIN) -s test-programs BUILD=$(BUILD)/sanitize TARGET_FOLDER=obj \
		CFLAGS='-O1 -g -fno-omit-frame-pointer $(SANITIZERS)'
sanitize: sanitize-programs
	@tests/run --without r,browser,cross,manual,profile,latex,languages,python $(BUILD)/sanitize

THREAD_TESTS := tests/unit/test_sampler.c tests/unit/test_batches.c \
	tests/unit/test_big_array.c tests/unit/test_index.c \
	tests/unit/test_recorder.c \
	$(patsubst %,tests/cli/%.bats,threads stall stream many)
# Older sanitizers cannot start under the widest address randomisation.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)
test-threads:
	@scripts/packages build devices test
	+@$(AGAIN) -s BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' all \
		$(addprefix $(BUILD)/threads/tests/,unit/test_sampler unit/test_batches \
			unit/test_big_array unit/test_index unit/test_recorder \
			clients/client models/mcc_model models/powersensor_model \
			models/libjsdrv.so bench/paced_calipers)
	@TSAN_OPTIONS=halt_on_error=1 $(FIXED_ADDRESSES) \
		tests/run $(BUILD)/threads $(THREAD_TESTS)

test-stress:
	@scripts/packages build devices test stress
	+@$(AGAIN) -s all
	@tests/run $(BUILD) tests/stress/*.bats

test-cost:
	@scripts/packages build devices cost
	+@$(AGAIN) -s all
	@tests/cost/run $(BUILD)

test-vm:
	@tests/vm/kernel --check-host
	@scripts/packages build devices test vm
	+@$(AGAIN) -s all $(TOOL_SRC:%.c=$(BUILD)/%)
	@LEAP_BUILD=$(BUILD) tests/vm/run $(FILES)

bench:
	@scripts/packages build devices test bench
	+@$(AGAIN) -s all $(patsubst %.c,$(BUILD)/%,$(wildcard tests/bench/*.c)) \
		$(SYSFS_STANDIN) $(BUILD)/tests/clients/metered $(BUILD)/tests/tools/long_profile \
		$(BUILD)/tests/tools/dump_marks $(BUILD)/tests/tools/sync_accuracy
	@tests/bench/run $(BUILD) $(ONLY)
