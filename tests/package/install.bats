#!/usr/bin/env bats
# leap as installed. Each test has a root of its own: an overlay on this
# machine's, whose changes are kept in memory, and where the checkout is empty.
# tests/package/run builds what is installed, and provides the namespace.
# shellcheck disable=SC2016 # scripts expand their own variables

load ../cli/common

DEBS=$LEAP_BUILD/deb
VERSION=$(sed -n 's/^VERSION := //p' "$ROOT/Makefile")

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir layers
	mount -t tmpfs layers layers
	cd layers || return
	mkdir changes work root
	mount -t overlay -o lowerdir=/,upperdir=changes,workdir=work root root
	mount -t proc proc root/proc
	mount --rbind /dev root/dev
	mount --rbind /sys root/sys
	mount -t tmpfs tmp root/tmp
	[ ! -d "root$ROOT" ] || mount -t tmpfs hidden "root$ROOT"
	# The machine may have a leap of its own, and may be set to drop manuals.
	inside 'dpkg --purge leap leap-dkms libleap-dev libleap1 2>/dev/null
		rm -f /etc/dpkg/dpkg.cfg.d/* /usr/local/{bin/leap,lib/libleap*,lib/pkgconfig/leap.pc,lib/cmake/leap/*}'
}

teardown() {
	cd / && umount --lazy "$BATS_TEST_TMPDIR/layers"
}

# inside SCRIPT [USER]
inside() {
	chroot --userspec="${2:-root}" root env -i HOME=/tmp LC_ALL=C.UTF-8 LEAP_RAMDISK=/absent \
		PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin bash -ec "cd /tmp; $1" 3>&-
}

# Of what is installed, as opposed to dpkg's, adduser's and the linker's own records.
files_left() {
	(cd changes && find . -regex './\(var\|etc\|run\)' -prune -o \( -type f -o -type l \) -print) |
		tee >(cat >&2)
}

install_debs() {
	for name; do
		cp "$DEBS/${name}_"*.deb root/tmp
	done
	inside 'dpkg --install *.deb && rm *.deb'
}

# works_from PREFIX: as a user without privileges. Each rail draws 2 W.
works_from() {
	[ "$(inside 'command -v leap')" = "$1/bin/leap" ]
	[ "$(inside 'leap --version')" = "leap $VERSION" ]
	inside "examples=$1/share/doc/leap/workloads
		export PYTHONPATH=$1/share/leap/python"'
		cc -o sort "$examples/sort.c" $(pkg-config --cflags --libs leap)
		leap acquire -d sim,rails=1,watts=2 -o run -- sh -ec "
			TMPDIR=/tmp $examples/untar.sh 2
			./sort
			control_append \$(getticks) \$(sleep 0.2; getticks) program
			python3 -c \"import leap, time; leap.caliper(\\\"python\\\")(time.sleep)(0.2)\""
		leap plot run' nobody 2>report || { cat report && false; }
	inside "PYTHONPATH=$1/share/leap/python python3 -c 'from leap import load, measure'"
	for tag in untar sort program python; do
		near "$(cells mean_w tag=$tag <root/tmp/run/summary.tsv)" 2 0.02
	done
	grep -q Dygraph root/tmp/run/plot.html
	has "$(inside 'ldd sort')" "libleap.so.1 => /"
	inside "printf '%s\n' 'project(sort C)' 'find_package(leap $VERSION REQUIRED)' \
			'add_executable(sort $1/share/doc/leap/workloads/sort.c)' \
			'target_link_libraries(sort leap::leap)' >CMakeLists.txt
		cmake -Wno-dev -B built && cmake --build built && built/sort" nobody
	has "$(inside 'man leap-report' nobody)" "--effective"
	has "$(inside ". $1/share/bash-completion/completions/leap; complete -p leap")" _leap
}

@test "lintian finds no error or warning in the source or the four packages" {
	[ "$(cd "$DEBS" && echo *.deb | sed -E 's/[^ ]*-dbgsym[^ ]* //g; s/_[^ ]*//g')" = \
		"leap-dkms leap libleap-dev libleap1" ]
	lintian --allow-root --fail-on error,warning "$DEBS"/*.changes
}

@test "the packages have the program's version, and name the source that it embeds" {
	deb=$(echo "$DEBS"/leap_*.deb)
	[ "$(dpkg-deb --field "$deb" Version)" = "$VERSION" ]
	[ "$(dpkg-deb --field "$deb" Built-Using | sed 's/, /\n/' | sort | paste -sd ,)" = \
		"dygraphs (= $(dpkg-query -W -f '${source:Version}' libjs-dygraphs)),libiberty (= $(
			dpkg-query -W -f '${source:Version}' libiberty-dev))" ]
	for library in libgsl libcomedi libftdi libusb; do
		has "$(dpkg-deb --field "$deb" Depends)" $library
	done
	[[ $(dpkg-deb --field "$DEBS"/libleap1_*.deb Depends) =~ ^libc6\ [^,]*$ ]]
}

@test "from the packages leap measures, and purging them leaves no file" {
	install_debs leap libleap1 libleap-dev
	works_from /usr
	inside 'getent group leap; test -f /lib/udev/rules.d/60-leap.rules'
	[ -z "$(find changes -path '*/rules.d/*rapl*')" ]
	inside 'dpkg --purge leap libleap-dev libleap1'
	[ -z "$(files_left)" ]
	[ ! -e root/etc/security/limits.d/leap.conf ]
}

@test "leap-dkms builds the module for a kernel that has headers, and removes it" {
	kernel=$(find /lib/modules/*/build -maxdepth 0 | cut -d / -f 4 | sort -V | tail -n 1)
	install_debs leap-dkms
	inside "dkms install leap/$VERSION -k $kernel"
	has "$(inside "modinfo -k $kernel -F parm leap_sync")" line:
	inside 'dpkg --purge leap-dkms'
	[ -z "$(find changes -name 'leap*' ! -type c)" ]
}

@test "from a clone leap measures once the clone is gone, and make uninstall leaves no file" {
	# The copy of the source that the packages were built in saves a second build.
	cp -a "$DEBS/leap" root/tmp/clone
	inside 'umask 077; make -s -C clone install; make -s -C clone clean; mv clone gone; chmod 0 gone'
	works_from /usr/local
	inside 'echo .TH STRANGER 1 >/usr/local/share/man/man1/leap-stranger.1
		make -s -C gone uninstall; make -s -C gone uninstall'
	[ "$(files_left)" = ./usr/local/share/man/man1/leap-stranger.1 ]
	[[ $(inside 'ldconfig --print-cache') != */usr/local/lib/libleap* ]]
}
