#!/usr/bin/env bats
# What the workload inherits, and what happens when things die.
# shellcheck disable=SC2016,SC2154 # workloads expand their own variables; bats sets $stderr

load common

teardown() {
	tmux -S socket kill-server 2>/dev/null || true
}

gone() {
	! kill -0 "$1" 2>/dev/null
}

screen_has() {
	tmux -S socket capture-pane -p -J -S - | grep -q -- "$1"
}

in_terminal() {
	tmux -S socket -f /dev/null new-session -d -x 100 -y 50 "$1; echo status=\$?; sleep 60"
}

@test "the exit status is the workload's" {
	run -43 leap acquire -d sim -o a -- sh -c 'exit 43'
	[ "$(cells flags tag=@command rail=CPU <a/regions.tsv | grep -c failed)" = 1 ]
	run -139 leap acquire -d sim -o b -- sh -c 'ulimit -c 0; kill -SEGV $$'
	[ "$(jq '.runs[0].signal' b/run.json)" = 11 ]
	run -127 leap acquire -d sim -o c -- ./absent
	has "$output" "cannot run ./absent"
	touch plain
	run -126 leap acquire -d sim -o c -- ./plain
	[ ! -e c ]
}

@test "standard input and output are the workload's alone" {
	[ "$(echo hello | leap acquire -d sim -o run -- cat 2>/dev/null)" = hello ]
}

@test "the workload inherits no descriptor, priority or signal setting of leap's" {
	look='ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; cut -d" " -f19,40,41 /proc/self/stat'
	[ "$(leap acquire -d sim -o a -- sh -c "$look")" = "$(sh -c "$look")" ]
	chrt -f 10 true || skip "real-time priority is not allowed here"
	[ "$(chrt -f 10 leap acquire -d sim -o b -- sh -c "$look")" = "$(sh -c "$look")" ]
}

@test "the sampler is real-time where that is allowed" {
	chrt -f 80 true || skip "real-time priority is not allowed here"
	run -0 --separate-stderr leap acquire -d sim -o run -- \
		sh -c 'ps -L -o cls=,comm= -p $(ps -o ppid= -p $PPID)'
	has "$output" "FF leap-sampler"
	has "$output" "TS leap-writer"
}

@test "without real-time priority it warns once, with the remedy, and goes on" {
	drop=()
	[ "$(id -u)" != 0 ] || drop=(setpriv --bounding-set=-sys_nice --inh-caps=-sys_nice)
	run -0 prlimit --rtprio=0 "${drop[@]}" leap acquire -d sim -o run -- true
	[ "$(grep -c 'without real-time priority.*rtprio 80' <<<"$output")" = 1 ]
	[ -f run/regions.tsv ]
}

@test "fault 26: SIGTERM reaches the workload, and the capture is closed" {
	leap acquire -d sim -o run -- sh -c 'sleep 100 & echo $! >pid; wait' 2>log 3>&- &
	eventually test -s pid
	kill -TERM $!
	status=0
	wait $! || status=$?
	[ "$status" = 143 ]
	gone "$(cat pid)"
	[ "$(cells flags tag=@capture <run/regions.tsv | sort -u)" = ok ]
	[ "$(jq '.runs[0].signal' run/run.json)" = 15 ]
}

@test "a SIGCONT is taken for a pause, unless it follows a signal to end" {
	run -0 leap acquire -d sim -o paused -- sh -c 'kill -CONT $(ps -o ppid= $PPID); sleep 1'
	has "$output" "includes the pause"
	run -0 leap acquire -d sim -o run -- sh -c \
		'trap "" TERM; leap=$(ps -o ppid= $PPID); kill -TERM $leap; kill -CONT $leap; sleep 1'
	[[ $output != *pause* ]]
	[ "$(cells flags tag=@command <run/regions.tsv | sort -u)" = ok ]
}

@test "children that the workload leaves behind are ended" {
	run -0 leap acquire -d sim -o run -- sh -c 'trap "" TERM; setsid sleep 100 & echo $! >pid'
	has "$output" "left processes running"
	gone "$(cat pid)"
}

@test "a child is ended whatever its name holds" {
	ln -s "$(command -v sleep)" $'a) R 1\nb'
	run -0 leap acquire -d sim -o run -- sh -c 'setsid ./a* 20 >/dev/null 2>&1 3>&- & echo $! >pid
		until grep -q ^b /proc/$!/comm; do sleep 0.01; done'
	gone "$(cat pid)"
}

@test "fault 17: after SIGKILL the run is readable, and the workload is gone" {
	leap acquire -d sim,watts=2 -o run -- sh -c '
		echo "$LEAP_CONTROL" >inbox
		setsid sleep 100 & echo $! >pid
		start=$(getticks); sleep 0.3
		control_append "$start" "$(getticks)" early "well before the kill"
		until grep -q early run/Energy_Caliper_Control_File; do sleep 0.05; done
		size=$(stat -c %s run/capture.leap)
		until [ "$(stat -c %s run/capture.leap)" -gt $((size + 90000)) ]; do sleep 0.05; done
		control_append "$(getticks)" "$(getticks)" late "just before it"
		printf "half a line, cut, $start, 12" >"$LEAP_CONTROL"
		touch ready; sleep 100' 2>log 3>&- &
	eventually test -e ready
	kill -KILL $!
	eventually gone "$(cat pid)"
	eventually test ! -e "$(cat inbox)"
	run -0 --separate-stderr leap report run --format tsv
	has "$stderr" "cut short"
	[ "$(cells tag rail=CPU <<<"$output" | xargs)" = "early late @command @capture" ]
	near "$(cells mean_w tag=early rail=CPU <<<"$output")" 2 0.002
	[ "$(cells flags tag=early rail=CPU <<<"$output")" = ok ]
	[ "$(cells flags tag=@command rail=CPU <<<"$output")" = unclosed ]
}

@test "SIGKILL of the whole group leaves the command unclosed, not failed" {
	setsid leap acquire -d sim -o run -- sh -c 'echo "$LEAP_CONTROL" >inbox; sleep 0.6; touch ready; sleep 100' 2>log 3>&- &
	eventually test -e ready
	kill -KILL -- -$!
	eventually test ! -e "$(cat inbox)"
	[ "$(leap report run --format tsv | cells flags tag=@command rail=CPU)" = unclosed ]
}

@test "fault 19: a file size limit stops the run, and what was written is readable" {
	run -125 prlimit --fsize=200000 leap acquire -d sim,watts=2 -o run -- \
		sh -c 'echo $$ >pid; exec sleep 100'
	has "$output" "run/capture.leap: cannot write: File too large"
	gone "$(cat pid)"
	run -0 --separate-stderr leap report run --format tsv
	[ "$(cells flags tag=@command rail=CPU <<<"$output")" = unclosed ]
	near "$(cells mean_w tag=@capture rail=CPU <<<"$output")" 2 0.002
}

@test "fault 19: a full disk stops the run, and what was written is readable" {
	mkdir small
	unshare -rm mount -t tmpfs none small || skip "no mount namespaces here"
	run -0 unshare -rm sh -c '
		mount -t tmpfs -o size=300k none small
		leap acquire -d sim,watts=2 -o small/run -- sleep 100
		echo "status=$?"
		leap report small/run --format tsv >table'
	has "$output" "the disk is full"
	has "$output" "status=125"
	near "$(cells mean_w tag=@capture rail=CPU <table)" 2 0.002
}

@test "fault 19: a missing folder is an error before the workload starts" {
	run -125 leap acquire -d sim -o no/such/run -- touch ran
	has "$output" "no/such/run: cannot create the run"
	[ ! -e ran ]
}

@test "the workload reads the terminal, and gets Ctrl-C once" {
	cat >workload <<-'END'
		trap 'echo interrupted >>signals; stop=1' INT
		echo ready; read -r word </dev/tty; echo "got $word"
		until [ -n "$stop" ]; do sleep 0.1; done
		sleep 0.3; exit 7
	END
	in_terminal "trap : INT; leap acquire -d sim -o run -- sh workload"
	eventually screen_has ready
	tmux -S socket send-keys typed Enter
	eventually screen_has "got typed"
	tmux -S socket send-keys C-c
	eventually screen_has status=7
	[ "$(cat signals)" = interrupted ]
}

@test "without a workload a terminal shows time and watts, until Ctrl-C" {
	in_terminal "trap : INT; leap acquire -d sim,watts=2.5 -o run"
	eventually screen_has 'simulated [0-9.]* s  CPU 2.5 W  HDD 2.5 W'
	tmux -S socket send-keys C-c
	eventually screen_has status=0
	[ "$(cells flags <run/regions.tsv | sort -u)" = ok ]
}
