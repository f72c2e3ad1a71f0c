# What the tests of leap bench --resume share.
# shellcheck disable=SC2016,SC2034 # the commands expand their own variables; the tests use these

SIM=(-d 'sim,rails=1' -r 1000)
# The parent of a command is its guardian, whose parent is leap.
LEAP_PID='$(cut -d " " -f 4 /proc/$PPID/stat)'
NOTE='echo "$LEAP_ITERATION {x}" >>log'

# stop SIGNAL ROUND: a command that sends leap the signal once, in that round, and waits to be ended.
stop() {
	echo "if [ \$LEAP_ITERATION = $2 ] && mkdir stopped-$2 2>/dev/null; then kill -$1 $LEAP_PID; sleep 60; fi"
}

# kill_when_stored ROUND: a hook that kills leap once, before that round, when the
# earlier rounds lie within the capture.
kill_when_stored() {
	echo "if [ \$LEAP_ITERATION = $1 ] && mkdir stopped-$1 2>/dev/null; then
		for try in \$(seq 600); do
			leap report run --format tsv >now 2>&1 &&
				! grep -qE '@command.*outside|last session is left out' now && break
			sleep 0.1
		done
		kill -KILL $LEAP_PID; sleep 60; fi"
}

# has_rounds RUN N COMMAND...: each command has the iterations 1 to N once, and all of them count.
has_rounds() {
	local regions summary command
	regions=$(leap report "$1" --format tsv 2>/dev/null | awk 'NR == 1 || !/warmup/')
	summary=$(leap report "$1" --summary --format tsv 2>/dev/null)
	for command in "${@:3}"; do
		[ "$(cells iteration tag=@command "command=$command" <<<"$regions" | xargs)" = "$(seq "$2" | xargs)" ]
		[ "$(cells n tag=@command "command=$command" <<<"$summary")" = "$2" ]
	done
	[[ $(cells flags tag=@command <<<"$regions") != *@(failed|outside|unclosed)* ]]
}
