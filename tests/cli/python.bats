#!/usr/bin/env bats
# The Python package: its installation, its page, and the tests in tests/python.
# shellcheck disable=SC2016 # backticks are Markdown's
# bats file_tags=python

load common

# Debian's Python is the one that has Debian's pandas.
PYTHON=${LEAP_PYTHON:-/usr/bin/python3}
export PYTHONDONTWRITEBYTECODE=1 PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels \
	PIP_NO_CACHE_DIR=1 PIP_CONFIG_FILE=/dev/null
unset PYTHONPATH

# pip starts several times, and is quicker once it is unpacked and compiled.
setup_file() {
	"$PYTHON" -m zipfile -e "$PIP_FIND_LINKS"/pip-*.whl "$BATS_FILE_TMPDIR"
}

# pip_install ARGUMENT...: into ./venv.
pip_install() {
	PYTHONDONTWRITEBYTECODE='' venv/bin/python "$BATS_FILE_TMPDIR/pip" install -q --no-compile "$@"
}

# passes FILE: the tests of tests/python/FILE, on the checkout's own code.
passes() {
	PYTHONPATH=$ROOT/python PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 timeout 600 "$PYTHON" -m pytest -q --tb=short \
		-p no:cacheprovider --basetemp="$PWD/tmp" "$ROOT/tests/python/$1" 3>&-
}

# block LANGUAGE N: that block of docs/python.md, from 1.
block() {
	awk -v fence='```'"$1" -v n="$2" '/^```/ { inside = $0 == fence && ++seen == n; next } inside' \
		"$ROOT/docs/python.md"
}

@test "leap.load gives the command line's tables and samples" {
	passes test_load.py
}

@test "leap.measure measures a block, however that ends" {
	passes test_measure.py
}

@test "the plugin makes a caliper of each test" {
	passes test_plugin.py
}

@test "pip installs a git URL, and the examples of the page work" {
	"$ROOT/scripts/copy-source" source
	git -C source init -q
	git -C source add -A
	git -C source -c user.name=test -c user.email=test@example.org commit -qm all
	"$PYTHON" -m venv --system-site-packages --without-pip venv
	PATH=$PWD/venv/bin:$PATH
	pip_install "git+file://$PWD/source"
	grep -x 'Requires-Dist: pandas[^;]*' venv/lib/*/site-packages/leap-*/METADATA
	printf '#!/bin/sh\nexec python -m pytest "$@"\n' | install /dev/stdin venv/bin/pytest

	block sh 1 | sh -e
	run -0 python <(block python 1)
	has "$output" "simulated  0.1"
	block python 3 >test_sort.py
	run -0 sh -e <(block sh 2)
	has "$output" "test_sort.py::test_sort"
	has "$output" "Budget: passed (1 passed)"
	# A lone leap.py that comes first on the path still finds the rest.
	export PYTHONPATH=$ROOT/caliper/python
	run -0 python <(block python 2)
	has "$output" "<leap.Measurement on total (simulated): "
}

@test "pip installs the folder without pandas, in the Makefile's version, and leaves it as it was" {
	"$ROOT/scripts/copy-source" source
	sed -i 's/^VERSION := .*/VERSION := 7.8.9/' source/Makefile
	install -D /dev/null source/build/lib/libleap.a
	find source | sort >before
	"$PYTHON" -m venv --without-pip venv
	pip_install --no-deps ./source
	find source | sort | diff before -

	site=$(echo venv/lib/*/site-packages)
	[ "$(find "$site" -mindepth 1 -maxdepth 1 -printf '%f\n' | LC_ALL=C sort | xargs)" = "_leap leap leap-7.8.9.dist-info pytest_leap.py" ]
	cmp "$site/leap/__init__.py" "$ROOT/caliper/python/leap.py"
	[ -f "$site/leap/py.typed" ]
	run -1 venv/bin/python -c 'import leap, sys, time
assert "_leap" not in sys.modules
with leap.measure(device="sim,rails=1,watts=2") as m:
    time.sleep(0.1)
print(f"{m.watts:.1f} W")
m.run'
	has "$output" "2.0 W"
	has "$output" "pip install pandas"
}

@test "a copy of leap.py alone says where leap.load is" {
	cp "$ROOT/caliper/python/leap.py" .
	run -1 "$PYTHON" -S -c 'import leap, pydoc; pydoc.render_doc(leap); print("helps"); leap.load'
	has "$output" "helps"
	has "$output" "alone has only calipers; for leap.load, install"
}
