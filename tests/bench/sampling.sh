# shellcheck shell=bash
# What sampling costs the machine that it measures, and how fast it can go.
# sigrok-cli makes up its samples in the thread that stores them, so that work
# counts against it; leap's virtual board has a thread of its own, which does not.
# shellcheck source=tests/bench/common.bash
. "$(dirname "$0")/common.bash"

WINDOW_S=50 # long enough for a turn of the follower
SHORT_WINDOW_S=10
PEER_WINDOW_S=5
CEILING_S=30
ROUNDS=${ROUNDS:-3}
KILLS=20
PACED=$LEAP_BUILD/tests/bench/paced_calipers

# sigrok CHANNELS RATE SECONDS FORMAT
sigrok() {
	exec sigrok-cli -d "demo:logic_channels=0:analog_channels=$1" -c "samplerate=$2" \
		--time "$3s" -O "$4" -o "peer.$4"
}

# apart FILE COMMAND...: adds a line of steady() to the file, from a folder of its own.
apart() {
	rm -rf "in-$1" && mkdir "in-$1"
	(cd "in-$1" && steady $WINDOW_S "${@:2}") >>"$1"
}

# A wake-up's cost varies from minute to minute, so the four run at the same time.
sampling=(leap acquire -d "sim,rails=4" -o run --)
for _ in $(seq "$ROUNDS"); do
	apart plain "${sampling[@]}" sleep $((WINDOW_S + 3)) &
	apart idle "${sampling[@]}" "$PACED" 0 $((WINDOW_S + 3)) &
	apart paced "${sampling[@]}" "$PACED" 100 $((WINDOW_S + 3)) &
	# sigrok-cli 0.7.2 can crash in so long a run.
	for _ in 1 2 3 4; do
		steady $SHORT_WINDOW_S sigrok 8 10000 $((SHORT_WINDOW_S + 3)) wav >>peer
	done
	wait
done
steady $SHORT_WINDOW_S "${sampling[@]}" sleep $((SHORT_WINDOW_S + 3)) >early
cpu=$(median plain 1)
peer="sigrok-cli to wav"
versus "8 channels and sync at 10 kHz (simulated)" "$peer" % 0.75 "$cpu" "$(median peer 1)"
versus "  with libleap, and no calipers" "$peer" % 0.75 "$(median idle 1)" "$(median peer 1)"
versus "  with libleap, and 100 calipers a second" "$peer" % 0.75 "$(median paced 1)" "$(median peer 1)"
for format in srzip csv; do
	steady $PEER_WINDOW_S sigrok 8 10000 $((PEER_WINDOW_S + 3)) $format >theirs
	versus "  share of a core" "sigrok-cli to $format" % - "$cpu" "$(median theirs 1)"
done
versus "  wake-ups" "$peer" /s - "$(median plain 2)" "$(median peer 2)"
figure "  wake-ups with libleap's calipers" /s 25 "$(median paced 2)"
versus "  memory" "$peer" MiB - "$(median plain 3)" "$(median peer 3)"
figure "  growth in $SHORT_WINDOW_S s" KiB 64 "$(median early 4)"

size=$(awk "BEGIN { print $(stat -c %s run/capture.leap) / 9 / $(scans run) }")
figure "size of a 16-bit sample" B 2.1 "$size"
versus "  size" "sigrok-cli's csv" B - "$size" \
	"$(awk "BEGIN { print $(stat -c %s peer.csv) / 8 / 10000 / ($PEER_WINDOW_S + 3) }")"
hz=$(jq .machine.counter_hz run/run.json)
rm -r run peer.*

# The guardian is killed too, since it would rescue the calipers.
for _ in $(seq $KILLS); do
	leap acquire -d sim,rails=4 -o run -- "$PACED" 1000 10 >log 2>&1 &
	sleep 1
	from=$(getticks)
	sleep "1.$((RANDOM % 10))$((RANDOM % 10))"
	guardian=$(pgrep -P $!)
	disown
	kill -STOP "$guardian"
	kill -KILL $! "$guardian"
	to=$(getticks)
	sleep 0.2
	echo "until the kill, last, $from, $to" >last
	awk -v hz="$hz" -v from="$from" -v to="$to" \
		-v coverage="$(leap report run -e last --format json 2>log | jq '.[0].coverage')" \
		-v mark="$("$LEAP_BUILD/tests/tools/dump_marks" run/capture.leap | tail -n 1 | cut -f 4)" \
		-v caliper="$(tail -n 1 run/Energy_Caliper_Control_File | cut -d , -f 4)" \
		'BEGIN { print (1 - coverage) * (to - from) / hz, (to - mark) / hz, (to - caliper) / hz }' >>lost
	rm -r run
done
for what in 1:samples 2:marks 3:calipers; do
	figure "most lost in $KILLS kills: ${what#*:}" s 0.5 "$(cut -d ' ' -f "${what%:*}" lost | sort -g | tail -n 1)"
done

# The board waits for its own thread, so a run that loses nothing may still lag.
began=$(date +%s.%N)
steady $((CEILING_S - 4)) leap acquire -d sim,rails=8,buffer=0.5 -r 1000000 \
	--duration $CEILING_S -o run >ours
read -r cpu _ mib _ <ours
figure "16 channels and sync at 1 MHz, $CEILING_S s: gaps" "" 0 \
	"$(leap verify run | grep -c 'a recorded gap' || true)"
figure "  scans missing" "" 0 $((CEILING_S * 1000000 - $(scans run)))
figure "  time beyond its duration" s 1 \
	"$(awk "BEGIN { print $(stat -c %.9Y run/capture.leap) - $began - $CEILING_S }")"
figure "  memory, with 6 s of buffer" MiB - "$mib"
rm -r run
steady $PEER_WINDOW_S sigrok 16 1000000 $((PEER_WINDOW_S + 3)) wav >theirs
read -r peer_cpu _ <theirs
versus "  share of a core" "sigrok-cli to wav" % - "$cpu" "$peer_cpu"
