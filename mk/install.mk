# What is installed where, and how it is removed. The Makefile includes this.

.PHONY: install install-r uninstall install-rules install-rapl-rule uninstall-rules \
	install-compat uninstall-compat install-dkms-source install-dkms \
	uninstall-dkms deb test-package

LIBDIR ?= $(PREFIX)/lib
PYTHONDIR ?= $(PREFIX)/share/leap/python
# The manual pages come from --help, which a cross build must emulate.
EMULATOR ?=

BINDIR = $(DESTDIR)$(PREFIX)/bin
SHARE = $(DESTDIR)$(PREFIX)/share
DOCDIR = $(SHARE)/doc/leap
COMPLETION = $(SHARE)/bash-completion/completions/leap
LIBS_TO = $(DESTDIR)$(LIBDIR)
RELOAD_LIBS = [ -n '$(DESTDIR)' ] || ldconfig 2>/dev/null || true

# An ELF file's fifth byte is 1 for 32 bits, and 2 for 64.
FILL_IN = sed -e 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|' \
	-e 's|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|' \
	-e "s|@LIBDIR_TO_INCLUDE@|$$(realpath -ms --relative-to='$(LIBDIR)' '$(PREFIX)/include')|" \
	-e "s|@POINTER_BYTES@|$$((4 * $$(od -An -j4 -N1 -tu1 $(BUILD)/lib/$(SONAME))))|"
install_template = $(FILL_IN) $(1).in | install -D -m 644 /dev/stdin '$(LIBS_TO)/$(2)/$(notdir $(1))'
EXAMPLES := $(wildcard workloads/rust/*.rs workloads/java/*.java) workloads/go/go.mod \
	$(call below,.go,workloads/go)

install: all install-r
	install -D -m 644 -t '$(LIBS_TO)' $(BUILD)/lib/libleap.a $(BUILD)/lib/$(SONAME)
	ln -sf $(SONAME) '$(LIBS_TO)/libleap.so'
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/include/leap' caliper/include/leap/*
	$(call install_template,caliper/leap.pc,pkgconfig)
	$(call install_template,caliper/cmake/leap-config.cmake,cmake/leap)
	$(call install_template,caliper/cmake/leap-config-version.cmake,cmake/leap)
	$(RELOAD_LIBS)
	install -D -m 644 -t '$(DESTDIR)$(PYTHONDIR)' caliper/python/leap.py python/pytest_leap.py
	install -D -m 644 -t '$(DESTDIR)$(PYTHONDIR)/_leap' python/_leap/*.py python/_leap/py.typed
	install -D -m 644 -t '$(SHARE)/leap/udev' udev/*
	install -D -t '$(BINDIR)' $(filter-out %.sh,$(PROGRAMS))
	install -m 644 -t '$(BINDIR)' $(filter %.sh,$(PROGRAMS))
	install -D -m 644 cli/completion.bash '$(COMPLETION)'
	scripts/man-pages $(BUILD)/bin '$(SHARE)/man/man1' $(EMULATOR)
	install -D -m 644 -t '$(DOCDIR)' README.md LICENSE CITATION.cff
	install -D -m 644 -t '$(DOCDIR)/docs' docs/*.md docs/*.svg
	install -D -m 644 -t '$(DOCDIR)/docs/guides' docs/guides/*.md
	install -D -m 644 -t '$(DOCDIR)/docs/instruments' docs/instruments/*.md
	install -D -m 644 -t '$(DOCDIR)/workloads' workloads/*.json workloads/*.py $(WORKLOAD_SRC)
	install -t '$(DOCDIR)/workloads' workloads/*.sh
	set -e; for file in $(EXAMPLES); do install -D -m 644 $$file '$(DOCDIR)'/$$file; done

# The package's source, for R CMD INSTALL, with leap.R and analysis.R beside it.
R_FILES := $(wildcard $(addprefix r/,DESCRIPTION NAMESPACE LICENSE *.R R/*.R man/*.Rd inst/*/*/*.tsv))
install-r:
	set -e; for file in $(R_FILES); do install -D -m 644 $$file '$(SHARE)/leap'/$$file; done

# A page is known by its title line, since another program may be a leap-*.
uninstall:
	$(RM) $(patsubst %,'$(BINDIR)/%',$(notdir $(PROGRAMS))) '$(COMPLETION)'
	$(RM) $(patsubst %,'$(LIBS_TO)/%',libleap.a libleap.so $(SONAME) pkgconfig/leap.pc)
	$(RM) -r '$(LIBS_TO)/cmake/leap'
	$(RM) -r '$(DOCDIR)' '$(DESTDIR)$(PREFIX)/include/leap' '$(SHARE)/leap' \
		$(patsubst %,'$(DESTDIR)$(PYTHONDIR)/%',leap.py pytest_leap.py _leap)
	grep -lsZ '^\.TH .* "leap [0-9][^"]*" ' '$(SHARE)/man/man1'/leap*.1 \
		$(patsubst %,'$(SHARE)/man/man1/%.1',getticks control_append) | xargs -0 $(RM)
	$(RELOAD_LIBS)

# Permissions change who may use a device, so they are a step of their own.
ETC = $(DESTDIR)/etc
RELOAD_UDEV = [ -n '$(DESTDIR)' ] || \
	{ udevadm control --reload && udevadm trigger; } || true
install-rules:
	[ -n '$(DESTDIR)' ] || groupadd --force --system leap
	install -D -m 644 -t '$(ETC)/udev/rules.d' udev/60-leap.rules
	install -D -m 644 udev/limits.conf '$(ETC)/security/limits.d/leap.conf'
	$(RELOAD_UDEV)

install-rapl-rule: install-rules
	install -m 644 -t '$(ETC)/udev/rules.d' udev/60-leap-rapl.rules
	$(RELOAD_UDEV)

uninstall-rules:
	$(RM) '$(ETC)'/udev/rules.d/60-leap*.rules \
		'$(ETC)/security/limits.d/leap.conf'

# Atom-LEAP's commands and paths. LINE is built into probe.ko, since old scripts
# load that without parameters.
ATOM = $(DESTDIR)/usr/atom_LEAP/code
COMPAT := leapfrog start_sampling sync.py user_caliper_report.py
install-compat: install
	install -t '$(BINDIR)' $(addprefix compat/,$(COMPAT))
	install -m 644 -t '$(BINDIR)' compat/leap-compat.sh
	install -d '$(ATOM)/frog' '$(ATOM)/sync' '$(DESTDIR)/usr/bin'
	sed 's|@BINDIR@|$(PREFIX)/bin|' compat/frogscripts.sh >'$(ATOM)/frog/frogscripts.sh'
	ln -sf '$(PREFIX)/bin/leapfrog' '$(ATOM)/frog/'
	case '$(PREFIX)' in /usr | /usr/local) ;; *) \
		for name in $(COMPAT) getticks; do \
			ln -sf '$(PREFIX)'/bin/$$name '$(DESTDIR)/usr/bin/'; done ;; esac
	[ -d '$(DESTDIR)/ramdisk' ] || install -d -m 777 '$(DESTDIR)/ramdisk'
	@if [ -d '$(KDIR)' ]; then set -e; \
		$(MAKE) -s modules MODULE_FOLDERS=kmod MODULES=$(BUILD)/probe \
			LEAP_DEFAULT_LINE='$(LINE)'; \
		install -m 644 $(BUILD)/probe/kmod/leap_sync.ko '$(ATOM)/sync/probe.ko'; \
	else echo 'No kernel headers in $(KDIR), so no probe.ko.' >&2; fi

uninstall-compat:
	cd '$(BINDIR)' && $(RM) $(COMPAT) leap-compat.sh
	for name in $(COMPAT) getticks; do \
		[ "$$(readlink '$(DESTDIR)'/usr/bin/$$name)" != '$(PREFIX)'/bin/$$name ] || \
			$(RM) '$(DESTDIR)'/usr/bin/$$name; done
	$(RM) '$(ATOM)/sync/probe.ko' '$(ATOM)/frog/frogscripts.sh' '$(ATOM)/frog/leapfrog'

DKMS_SOURCE = /usr/src/leap-$(VERSION)
install-dkms-source:
	install -D -m 644 -t '$(DESTDIR)$(DKMS_SOURCE)' kmod/Kbuild kmod/*.[ch]
	sed 's/@VERSION@/$(VERSION)/' kmod/dkms.conf >'$(DESTDIR)$(DKMS_SOURCE)/dkms.conf'

install-dkms: uninstall-dkms
	@$(MAKE) --no-print-directory install-dkms-source DESTDIR=
	dkms install leap/$(VERSION) $(if $(KERNEL_RELEASE),-k $(KERNEL_RELEASE))

uninstall-dkms:
	@command -v dkms >/dev/null || scripts/packages --list dkms
	[ -z "$$(dkms status leap/$(VERSION))" ] || dkms remove leap/$(VERSION) --all
	$(RM) -r $(DKMS_SOURCE)

# Built from a copy, which keeps debhelper's litter out of the checkout.
deb:
	@scripts/packages build devices deb
	@$(RM) -r $(BUILD)/deb
	@scripts/copy-source $(BUILD)/deb/leap
	cd $(BUILD)/deb/leap && MAKEFLAGS= dpkg-buildpackage --no-sign --jobs=$(JOBS)

test-package:
	@scripts/packages build devices deb package
	@tests/package/run $(BUILD)
