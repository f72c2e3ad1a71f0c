#!/usr/bin/env bats
# leap profile: the stacks of its samples, and the names of their functions. The
# expected stacks are those of the programs' sources.
# shellcheck disable=SC2016 # the inner shells expand their own variables

load common

PATH=$LEAP_BUILD/tests/tools:$PATH
CHAIN='main;outer;middle;innermost;'
PYTHON_LOAD=$ROOT/tests/models/python_load.py
# Root without capabilities may open no more of /proc than an ordinary user.
AS_USER=(env)
[ "$(id -u)" != 0 ] || AS_USER=(setpriv --bounding-set=-all --inh-caps=-all)
AS=(env)
BASELINE=(--idle 0)

teardown() {
	local jobs
	mapfile -t jobs < <(jobs -p)
	kill -KILL "${jobs[@]}" 2>/dev/null || true
	[ ! -e maps ] || xargs rm -f <maps
}

needs_root() {
	[ "$(id -u)" = 0 ] || skip "needs root"
}

# build CLIENT [FLAG]...: compiles it as ./program, keeping each call.
build() {
	cc -O2 -fno-optimize-sibling-calls -pthread "$ROOT/tests/clients/$1.c" "${@:2}" -ldl -o program
}

# plugin NAME [FLAG]...: makes NAME.so, whose enter() works in the function NAME.
plugin() {
	cc -O1 -shared -fPIC -x c - "${@:2}" -o "$1.so" <<-END
		#include <time.h>
		static __attribute__((noinline)) void $1(void) { for (volatile int i = 0; i < 1000000; i++); }
		void enter(void) { for (clock_t end = clock() + 200000; clock() < end;) $1(); }
	END
}

# record ARGUMENT...: profiles into `run`, and lists the samples in `stacks`.
record() {
	rm -rf run
	"${AS[@]}" leap profile -d sim,rails=1 --sync none "${BASELINE[@]}" -o run "$@" >out 2>errors ||
		{ cat errors && false; }
	profile_stacks run/profile.leap >stacks
	grep -h '^/tmp/perf-[0-9]*\.map$' out >>maps || true
	grep warning errors || true
	sort -rn stacks | head -5
}

# share PATTERN: of the samples, those whose stack matches.
share() {
	PATTERN=$1 awk -F '\t' '
		{ all += $1 }
		$2 ~ ENVIRON["PATTERN"] { found += $1 }
		END { print (all >= 50 ? found / all : "NA") }' stacks
}

mostly() {
	holds "$(share "$1") >= 0.9"
}

# never FRAMES: they are matched whole, since a sample may fall in any function of
# libc or the loader, such as __libc_early_init.
never() {
	holds "$(share "(^|;)$1;") == 0"
}

# address SYMBOL FILE: in hexadecimal, as nm has it.
address() {
	nm "$2" | awk -v name="$1" '$3 == name { sub(/^0+/, "", $1); print $1 }'
}

@test "a program without frame pointers gives its whole chain of calls" {
	build known_stacks -fomit-frame-pointer
	record -- ./program chain
	mostly "^_start;__libc_start_main;[^;]*;$CHAIN"
	run -1 grep 'of the samples' errors
	has "$(leap export run --format folded --idle-power 0)" ";${CHAIN%;} "

	record -- ./program thread
	mostly '^[^[;]*;[^;]*;outer;middle;innermost;'
}

@test "a stack leads through a signal handler, the vDSO and into the kernel" {
	build known_stacks
	record -- ./program signal
	mostly '^_start;.*;main;interrupted;raise;.*;on_signal;middle;innermost;'

	record -- ./program clock
	mostly '^_start;.*;main;ask_time;'
	holds "$(share ';ask_time;clock_gettime;[^[]') + $(share ';clock_gettime;.vdso') > 0.05"

	needs_root
	record -- ./program kernel
	holds "$(share '^_start;.*;main;read_zeros;read;.kernel.;$') > 0.5"
}

@test "a stack that outgrows its copy is marked as cut, and a larger copy holds it" {
	build known_stacks
	record --stack-size 8 -- ./program deep
	mostly '^.cut.;(descend;)+outer;middle;innermost;'
	record --stack-size 40 -- ./program deep
	mostly "^_start;.*;main;$(printf 'descend;%.0s' {0..24})outer;"
}

@test "frame pointers give the chain of a program that keeps them, and else a cut stack" {
	build known_stacks -O0 -fno-omit-frame-pointer
	record --stacks fp -- ./program chain
	mostly "^[^[]*$CHAIN"

	[ "$(uname -m)" = x86_64 ] || return 0
	build known_stacks -fomit-frame-pointer
	record --stacks fp -- ./program chain
	mostly '^.cut.;.*innermost;'
}

@test "stripped functions are known by their starts, and no other symbol claims them" {
	build known_stacks -rdynamic -fno-toplevel-reorder
	local middle innermost
	middle=$(address middle program) innermost=$(address innermost program)
	strip program
	record -- ./program chain
	mostly ";main;outer;program.0x$middle;program.0x$innermost;"
	[ "$(grep -c 'of the samples' errors)" = 1 ]
	has "$(cat errors)" "$PWD/program, in functions whose names were stripped; install"
	# A table of processes shows no names, unless the stacks were asked for.
	record --by process -- ./program chain
	mostly ";main;outer;program.0x$middle;"
	run -1 grep stripped errors
	record --by process --stacks dwarf -- ./program chain
	has "$(cat errors)" "names were stripped"
}

@test "a debug file names a stripped program, unless it is of another build" {
	build known_stacks -Wl,--build-id
	objcopy --only-keep-debug program program.debug
	objcopy --strip-all --add-gnu-debuglink=program.debug program stripped
	record -- ./stripped chain
	mostly "$CHAIN"

	build known_stacks -Wl,--build-id -Dinnermost=impostor
	objcopy --only-keep-debug program program.debug
	record -- ./stripped chain
	never impostor

	rm program.debug
	mkfifo program.debug
	record -- ./stripped chain
	mostly ';stripped.0x[0-9a-f]*;'
}

# bats test_tags=profile
@test "debuginfod is asked only with --debuginfod, and the workload keeps its variable" {
	build known_stacks -Wl,--build-id=0x0123456789abcdef0123456789abcdef01234567
	mkdir -p server/buildid/0123456789abcdef0123456789abcdef01234567
	objcopy --only-keep-debug program "$(echo server/buildid/*)/debuginfo"
	strip program
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	record -- sh -c 'echo "$DEBUGINFOD_URLS"; exec ./program chain'
	never innermost
	[ ! -e cache ]
	has "$(cat out)" "$DEBUGINFOD_URLS"

	record --debuginfod -- ./program chain
	mostly "$CHAIN"
	run -1 grep stripped errors

	DEBUGINFOD_URLS='' DEBUGINFOD_CACHE_PATH=$PWD/other record --debuginfod -- ./program chain
	has "$(cat errors)" 'debuginfod gave no names: set DEBUGINFOD_URLS'
}

@test "a program that was deleted keeps its names while it runs" {
	build known_stacks
	AS=("${AS_USER[@]}")
	record -- sh -c 'exec 5<program; rm program; exec /proc/self/fd/5 chain'
	mostly "$CHAIN"
}

@test "a library that was replaced never takes the names of its replacement" {
	build known_stacks
	local replace='exec 5<before.so; mv after.so before.so; exec ./program plugins /proc/self/fd/5'
	for id in sha1 none; do
		plugin before -Wl,--build-id=$id
		plugin after -Wl,--build-id=$id
		AS=("${AS_USER[@]}")
		record -- sh -c "$replace"
		mostly '^.cut.;.unknown.;'
		never after
		has "$(cat errors)" "$PWD/before.so, which could not be read or had been deleted or replaced"
	done

	needs_root
	plugin before
	plugin after
	AS=(env)
	record -- sh -c "$replace"
	mostly ';main;call_plugins;enter;before;'
}

@test "libraries that follow each other at one address or one path keep their own names" {
	build known_stacks
	plugin first -Wl,--build-id=none
	plugin other -Wl,--build-id=none
	record -- ./program plugins ./first.so ./other.so
	near "$(share ';call_plugins;enter;first;')" 0.5 0.1
	near "$(share ';call_plugins;enter;other;')" 0.5 0.1

	# The pause lets leap read each version before cp overwrites it in place.
	record -- sh -c 'for name in first other; do cp $name.so same.so; ./program plugins ./same.so; sleep 0.3; done'
	holds "$(share ';enter;first;') < 0.6 && $(share ';enter;other;') < 0.6"
	holds "$(share ';enter;other;') > 0.4"
}

@test "a process with its own mounts and pids gets the names of its own files" {
	needs_root
	build small_jit
	mv program jit
	build known_stacks
	mkdir inside
	record -- unshare --mount --pid --fork sh -c 'mount -t tmpfs none inside && cp program jit inside &&
		cd inside && mount -t tmpfs none /tmp && ./program chain && ./jit "@ 20 contained
" run >/dev/null'
	holds "$(share "$CHAIN") > 0.4 && $(share ';run_generated;contained;') > 0.3"
}

@test "C++ names are demangled, without parameters or the suffixes of clones" {
	g++ -O2 -fno-optimize-sibling-calls -x c++ - -o program <<-'END'
		#include <ctime>
		namespace shapes {
		template <typename T> struct Grid {
			__attribute__((noinline)) static void fill(T count, const char *) { for (volatile T i = 0; i < count; i = i + 1); }
		};
		}
		void piece() asm("whole.part.0.cold");
		__attribute__((noinline)) void piece() { while (clock() < 250000) shapes::Grid<long>::fill(1000000, ""); }
		int main() { piece(); }
	END
	record -- ./program
	mostly ';main;whole;shapes::Grid<long>::fill;'
}

@test "a perf map names generated code as it grows, and later lines win" {
	build small_jit
	record -- ./program $'@ 20 early\n@ 20 first version\n' run run $'@ 20 second\n' run run
	never early
	holds "$(share ';main;run_generated;first version;') > 0.1"
	holds "$(share ';main;run_generated;second;') > 0.45"

	record -- ./program $'@ 20 old\n' run run empty $'@ 20 written anew\n' run run
	holds "$(share ';run_generated;written anew;') > 0.45"
}

@test "a perf map that is written only at the end names the earlier samples" {
	build small_jit
	record -- ./program run run '@ 20 at last'
	mostly '^_start;.*;main;run_generated;at last;'
	run -1 grep 'of the samples' errors
}

@test "a perf map may be untidy, and its bad lines are reported" {
	build small_jit
	record -- ./program $'\xef\xbb\xbf1 1 marked\n\n# a title\n' "2 1 $(printf 'x%.0s' {1..20000})" $'\n' \
		$' 0x@\t0X20  größe <b> \r\n@ 20\n@ -1 negative\nffffffffffffffff 10 wraps\n@ 0 empty\n@ 20,comma\n' run
	mostly ';run_generated;größe <b>;'
	has "$(cat errors)" '.map:3: not "START SIZE NAME" in hexadecimal; lines skipped: 5'
}

@test "a perf map that is older than its process, or another user's, is not trusted" {
	build small_jit
	record -- ./program $'@ 20 stale\n' old run
	mostly ';run_generated;.unknown.;'
	has "$(cat errors)" 'is older than its process; have the JIT write'

	needs_root
	record -- ./program foreign $'@ 20 planted\n' run
	mostly ';run_generated;.unknown.;'
	has "$(cat errors)" 'belongs to another user'
}

# bats test_tags=profile
@test "Node's compiled functions have their names" {
	record -- node --perf-basic-prof -e '
		console.log(`/tmp/perf-${process.pid}.map`)
		function hotSpot(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) % 1000003; return s }
		while (process.cpuUsage().user < 1e6) hotSpot(1e6)'
	holds "$(share '^_start;.*;node::Start;.*hotSpot') > 0.5"
}

# python_matches: each function's share of the time is what the script measured.
python_matches() {
	local name timed
	timed=$(share ';timed;')
	for name in hot_loop größe Parser.feed pack; do
		near "$(share ";timed;(.*;)?$name;") / $timed" "$(awk -v name="${name#*.}" '$1 == name { print $2 }' out)" 0.06
	done
	holds "$(share '^_start;.*;Py_BytesMain;.*;<module>;main;timed;hot_loop;$') > 0.25 * $timed"
	holds "$(share ';Thread.run;repeat;timed;pack;deflate;') > 0.1 * $timed"
	never 'timed;.*_PyEval[^;]*'
}

@test "Python's threads show their functions, for the times that the script measured" {
	record -- /usr/bin/python3 "$PYTHON_LOAD"
	python_matches
	mostly '^[^[]'
	holds "$(leap profile run --rail CPU --format tsv | cells time_s name=hot_loop) > 0.25"
}

# bats test_tags=profile
@test "the Python on the PATH shows its functions to an ordinary user" {
	AS=("${AS_USER[@]}")
	record -- "$(python3 -c 'import sys; print(sys.executable)')" "$PYTHON_LOAD"
	holds "$(share ';<module>;main;timed;hot_loop;$') > 0.05"
}

@test "Python shows its functions in a forked child, and when attached" {
	/usr/bin/python3 -c '
import os, time
def in_child():
    while time.process_time() < 0.3: sum(range(1000))
open("ready", "w").close()
while not os.path.exists("run/capture.leap"): time.sleep(0.01)
if not os.fork():
    in_child()
    os._exit(0)
os.wait()
def in_parent():
    while time.process_time() < 0.4: sum(range(1000))
in_parent()' 3>&- &
	eventually test -e ready
	BASELINE=()
	record --pid $!
	holds "$(share ';<module>;in_child;') > 0.1 && $(share ';<module>;in_parent;') > 0.1"
}

@test "a Python function that takes a freed one's place has its own name" {
	record -- /usr/bin/python3 -c '
import time
for i in range(8):
    scope = {"time": time}
    exec(f"def step_{i}(end):\n while time.process_time() < end: sum(range(999))", scope)
    scope[f"step_{i}"](time.process_time() + 0.05)
    scope.clear()'
	for i in {0..7}; do
		holds "$(share ";step_$i;") > 0 && $(share ";step_$i;") < 0.2"
	done
}

@test "work in short bursts is not laid to the Python function that sleeps between them" {
	record -- /usr/bin/python3 -c '
import time
def work():
    for i in range(15000): i * i
def rest(): time.sleep(0.003)
while time.process_time() < 0.4:
    work()
    rest()'
	holds "$(share ';rest;$') < 0.05 && $(share ';work;') > 0.2"
}

@test "a Python whose memory may not be read gives native frames, and says why" {
	cc -shared -fPIC -x c - -o refuse.so <<-'END'
		#include <errno.h>
		long process_vm_readv(void) { errno = EPERM; return -1; }
	END
	AS=(env "LD_PRELOAD=$PWD/refuse.so" "ASAN_OPTIONS=${ASAN_OPTIONS-}:verify_asan_link_order=0")
	record -- /usr/bin/python3 -c 'import time
while time.process_time() < 0.3: sum(range(1000))'
	holds "$(share ';_PyEval_EvalFrameDefault;') > 0.7"
	has "$(cat errors)" 'since leap may not read its memory; run leap as root'
}

@test "an unknown version of Python gives native frames, and says why" {
	build known_stacks -Douter=PyEval_EvalFrameEx
	record -- ./program chain
	mostly ';main;PyEval_EvalFrameEx;middle;innermost;'
	has "$(cat errors)" "$PWD/program is not a 64-bit CPython 3.8 to"
}

# bats test_tags=profile
@test "Debian's xz, gzip and sqlite3 give whole stacks" {
	seq 1500000 >numbers
	cat >query.sql <<-'END'
		create table t(a, b);
		with recursive c(x) as (select 1 union all select x + 1 from c where x < 300000)
			insert into t select x, hex(randomblob(8)) from c;
		create index i on t(b);
		select count(*) from t x join t y on x.b = y.b;
	END
	for command in 'xz -1 -k numbers' 'gzip -k numbers' 'sqlite3 :memory: <query.sql'; do
		record -- sh -c "exec /usr/bin/$command"
		mostly '^[^[;]*;__libc_start_main;'
	done
}
