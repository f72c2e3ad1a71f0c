# make                build into build/bin
# make target         only what a board under test needs; CC may cross-compile
# make demo           measure an example workload on the virtual board
# make install        honours PREFIX, LIBDIR and DESTDIR; make uninstall undoes it
# make deb            Debian packages, into build/deb
# make modules        the kernel module and its example, against KDIR
# make install-dkms, make uninstall-dkms
#
# make test           the quick tests, which need only a compiler and small tools
# make test-extra     the tests that need R, a browser, ssh, a cross-compiler
#                     or programs to profile, and the slowest ones
# make test-all       both of those
# make lint, make format
#
# docs/development.md describes these and the other checks. demo, deb, lint and
# the test targets first install the packages that they lack.

VERSION := 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)
KDIR ?= /lib/modules/$(shell uname -r)/build
MODULES ?= $(BUILD)/kernel
DYGRAPHS ?= /usr/share/javascript/dygraphs/dygraph.min.js

# Optional device libraries, as PKG-CONFIG-NAME:FOLDER:MACRO[:OLDEST-VERSION].
# Without the library, acquire/devices/FOLDER/ is left out and MACRO is undefined.
DEVICE_LIBRARIES := \
	comedilib:comedi:LEAP_HAVE_COMEDI \
	libusb-1.0:mcc:LEAP_HAVE_MCC \
	libftdi1:ftdi:LEAP_HAVE_FTDI:1.5

column = $(foreach row,$(2),$(word $(1),$(subst :, ,$(row))))
FOUND := $(strip $(foreach row,$(DEVICE_LIBRARIES),$(shell \
	pkg-config --atleast-version=$(or $(call column,4,$(row)),0) \
		$(call column,1,$(row)) 2>/dev/null && echo $(row))))
LEFT_OUT := $(patsubst %,acquire/devices/%/%.c, \
	$(call column,2,$(filter-out $(FOUND),$(DEVICE_LIBRARIES))))

# Profiles name functions with libdw and libiberty, which has no pkg-config file.
# Without them, or on another processor, absent.c stands in for its folder.
UNWINDER := $(shell pkg-config --exists libdw && $(CC) $(CPPFLAGS) -I. -E \
	$$(pkg-config --cflags libdw) -include libiberty/demangle.h \
	acquire/stacks/unwind.h >/dev/null 2>&1 && echo libdw)
NO_UNWINDER_SRC := acquire/stacks/absent.c
UNWINDER_SRC := $(filter-out $(NO_UNWINDER_SRC),$(wildcard acquire/stacks/*.c))
LEFT_OUT += $(if $(UNWINDER),$(NO_UNWINDER_SRC),$(UNWINDER_SRC))

# Its name changes with the set, which rebuilds whatever tested a macro.
FOUND_STAMP := $(BUILD)/found$(subst $() ,,$(addprefix -, \
	$(call column,2,$(FOUND)) $(UNWINDER)))

PACKAGES := libcjson libxxhash libzip zlib gsl $(call column,1,$(FOUND)) $(UNWINDER)
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wno-format-truncation
# No fused multiply-add: a run must give the same bytes on every host.
LEAP_CFLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -pthread \
	-Icaliper/include \
	-ffp-contract=off -DLEAP_VERSION='"$(VERSION)"' \
	$(addprefix -D,$(call column,3,$(FOUND))) \
	$(shell pkg-config --silence-errors --cflags $(PACKAGES))
LEAP_LIBS = $(shell pkg-config --silence-errors --libs $(PACKAGES)) -lm -ldl \
	$(if $(UNWINDER),-liberty) -pthread

# The files with a given ending, at any depth of the given folders.
below = $(sort $(shell find -H $(wildcard $(2)) -name '*$(1)'))
STAGE_FOLDERS := base capture run import acquire sync report
STAGE_SRC := $(filter-out $(LEFT_OUT),$(call below,.c,$(STAGE_FOLDERS)))
CLI_SRC := $(call below,.c,cli)
UNIT_SRC := $(wildcard tests/unit/*.c)
SUPPORT_SRC := $(wildcard tests/support/*.c)
TOOL_SRC := $(wildcard tests/tools/*.c)
CLIENT_SRC := $(wildcard tests/clients/*.c tests/bench/*.c)
WORKLOAD_SRC := $(wildcard workloads/*.c)
PRODUCT_SRC := $(STAGE_SRC) $(CLI_SRC) $(wildcard caliper/*.c) $(WORKLOAD_SRC)
MODEL_SRC := $(wildcard tests/models/*.c)
FUZZ_SRC := $(wildcard tests/fuzz/*.c)
TEST_SRC := $(UNIT_SRC) $(SUPPORT_SRC) $(TOOL_SRC) $(MODEL_SRC) $(CLIENT_SRC) \
	$(FUZZ_SRC)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
STAGES := $(BUILD)/libstages.a
SUPPORT := $(BUILD)/libsupport.a
TARGET_ARCHIVE := $(BUILD)/target/libstages.a
PROGRAMS := $(addprefix $(BUILD)/bin/,leap getticks control_append \
	frogscripts.sh)
WORKLOADS := $(WORKLOAD_SRC:%.c=$(BUILD)/%)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(UNIT_SRC) $(TOOL_SRC) $(CLIENT_SRC))
# A target that installs packages builds in a second make, which can find them.
AGAIN = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all libraries calipers target demo modules clean
.SECONDARY: $(call objects,$(PRODUCT_SRC) $(TEST_SRC))
.DELETE_ON_ERROR:

all: $(PROGRAMS) calipers $(WORKLOADS)

libraries:
	@pkg-config --exists $(PACKAGES) ncursesw || scripts/packages --list build

$(FOUND_STAMP):
	@mkdir -p $(@D)
	@$(RM) $(BUILD)/found $(BUILD)/found-*
	@touch $@

# The compiler's warnings are shown, and also kept, so that `make lint` can fail
# on them without building everything again.
warnings_of = $(patsubst %.c,$(BUILD)/obj/%.log,$(1))
define compile
	@mkdir -p $(@D) $(dir $(call warnings_of,$<))
	$(CC) $(1) $(if $(MAKE_TERMERR),-fdiagnostics-color) -o $@ $< \
		2>$(call warnings_of,$<) || { cat $(call warnings_of,$<) >&2; false; }
	@cat $(call warnings_of,$<) >&2
endef

$(BUILD)/obj/%.o: %.c $(FOUND_STAMP) | libraries
	$(call compile,$(LEAP_CFLAGS) $(if $(filter tests/%,$<),-Wall,$(WARNINGS)) \
		$(CPPFLAGS) $(CFLAGS) -MMD -MP -c)

# The HTML report's own files, and the plotting library that it carries.
PAGE := report/plot/page
$(BUILD)/page_assets.c: scripts/embed-page $(wildcard $(PAGE)/* $(DYGRAPHS))
	@test -r '$(DYGRAPHS)' || scripts/packages --list build
	@mkdir -p $(@D)
	scripts/embed-page $(PAGE) '$(DYGRAPHS)' >$@

$(STAGES): $(call objects,$(STAGE_SRC) $(BUILD)/page_assets.c)
$(SUPPORT): $(call objects,$(SUPPORT_SRC))
$(STAGES) $(SUPPORT) $(TARGET_ARCHIVE):
	@mkdir -p $(@D)
	@$(RM) $@
	$(AR) qcs $@ $^

define link
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(1)
endef

$(BUILD)/bin/leap: $(call objects,$(filter-out cli/mark_main.c,$(CLI_SRC))) $(STAGES)
	$(call link,$(LEAP_LIBS) $(shell pkg-config --libs ncursesw))
$(BUILD)/obj/cli/watch/%.o $(BUILD)/tidy/cli/watch/%.ok: LEAP_CFLAGS += \
	-DNCURSES_WIDECHAR $(shell pkg-config --cflags-only-I ncursesw)
$(BUILD)/workloads/%: $(BUILD)/obj/workloads/%.o $(BUILD)/lib/libleap.a
	$(call link,-pthread)
$(CLIENT_SRC:%.c=$(BUILD)/%): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/lib/libleap.a
	$(call link,-pthread)
$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(SUPPORT) $(STAGES)
	$(call link,-lcmocka $(LEAP_LIBS))
$(BUILD)/bin/control_append $(BUILD)/bin/frogscripts.sh: $(BUILD)/bin/%: caliper/%
	install -D -m $(if $(filter %.sh,$@),644,755) $< $@

# What a workload needs uses libc alone, so `make calipers CC=...` cross-compiles.
SONAME := libleap.so.1
CALIPER_CFLAGS = -std=c11 -D_GNU_SOURCE -I. $(WARNINGS) $(CPPFLAGS)
CALIPER_HEADERS := $(wildcard caliper/*.h caliper/include/*/*.h)
NO_LIBC = $(if $(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)), \
	-ffreestanding -nostdlib -fno-stack-protector)
calipers: $(BUILD)/bin/getticks $(BUILD)/lib/libleap.a $(BUILD)/lib/libleap.so

$(BUILD)/bin/getticks: caliper/getticks.c $(CALIPER_HEADERS)
	$(call compile,$(CALIPER_CFLAGS) $(filter -Werror,$(CFLAGS)) -Os -static -s \
		-DLEAP_VERSION='"$(VERSION)"' $(NO_LIBC))
LIBLEAP_OBJECTS := $(BUILD)/lib/caliper.o $(BUILD)/lib/loop.o
$(LIBLEAP_OBJECTS): $(BUILD)/lib/%.o: caliper/%.c $(CALIPER_HEADERS)
	$(call compile,$(CALIPER_CFLAGS) $(CFLAGS) -fPIC -fno-lto -c)
$(BUILD)/lib/libleap.a: $(LIBLEAP_OBJECTS)
	$(AR) rcs $@ $^
# Bound at once, so that no first call goes to the dynamic linker.
$(BUILD)/lib/libleap.so: $(LIBLEAP_OBJECTS) caliper/libleap.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -pthread -Wl,-soname,$(SONAME),-z,now \
		-Wl,--version-script=caliper/libleap.map -o $(@D)/$(SONAME) $(LIBLEAP_OBJECTS)
	ln -sf $(SONAME) $@

# leap-mark is built apart, so that nothing but libc and libcjson is looked for.
# It samples nothing, and the linker takes what it needs from an archive.
TARGET_SRC := $(filter-out $(wildcard acquire/devices/*/*.c) $(UNWINDER_SRC), \
	$(shell grep -L '<xxhash.h>' $(call below,.c,base capture run acquire))) \
	$(patsubst %,cli/%.c,arguments arguments_study brevity cli commands/mark mark_main options terminal)
TARGET_FOLDER := target
TARGET_OBJECTS := $(TARGET_SRC:%.c=$(BUILD)/$(TARGET_FOLDER)/%.o)
target: $(BUILD)/bin/leap-mark calipers

$(BUILD)/target/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CALIPER_CFLAGS) -D_FILE_OFFSET_BITS=64 -Icaliper/include -pthread \
		-DLEAP_VERSION='"$(VERSION)"' $(CFLAGS) -MMD -MP -c -o $@ $<
$(TARGET_ARCHIVE): $(TARGET_OBJECTS)
$(BUILD)/bin/leap-mark: $(BUILD)/target/cli/mark_main.o $(TARGET_ARCHIVE)
	$(call link,-lcjson -lm -pthread)
.PHONY: target-objects
target-objects: $(TARGET_OBJECTS)

# Kbuild writes beside its sources, so it is given links to them. It alone
# knows what is out of date.
MODULE_FOLDERS := kmod workloads/kernel
modules:
	@test -d '$(KDIR)' || { echo 'No kernel headers in $(KDIR):' \
		'install them, or set KDIR.' >&2; exit 1; }
	@set -e; for folder in $(MODULE_FOLDERS); do \
		mkdir -p $(MODULES)/$$folder; \
		ln -sfr $$folder/Kbuild $$folder/*.c $(MODULES)/$$folder; \
		ln -sfr kmod/*.h $(MODULES)/kmod; \
		$(MAKE) -C '$(KDIR)' M=$(abspath $(MODULES))/$$folder modules; \
	done

demo:
	@scripts/packages build devices
	+@$(AGAIN) -s all
	$(BUILD)/bin/leap acquire -d sim -- workloads/untar.sh 3

include mk/test.mk
include mk/fuzz.mk
include mk/lint.mk
include mk/install.mk

clean:
	$(RM) -r $(BUILD)

-include $(TARGET_OBJECTS:.o=.d)
-include $(patsubst %.c,$(BUILD)/obj/%.d,$(PRODUCT_SRC) $(TEST_SRC))
