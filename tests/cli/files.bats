#!/usr/bin/env bats
# Instruments' own files. tests/models/make_files.py describes the made-up load:
# 1200 samples at 3 V, of which 3 x 50 have 10 mA and the others 2 uA.

load common

export PYTHONDONTWRITEBYTECODE=1

make_file() {
	"$ROOT/tests/models/make_files.py" "$@"
}

# imported ARGUMENT...: leaves leap's messages in $output, and its report in `table`.
imported() {
	rm -rf run
	run -0 leap import "$@" -o run
	leap report run --format tsv >table
}

# refused MESSAGE ARGUMENT...
refused() {
	run -2 leap import "${@:2}" -o failed
	has "$output" "$1"
	[ ! -e failed ]
}

# whole COLUMN [NAME=VALUE]
whole() {
	cells "$1" tag=@capture "${@:2}" <table
}

# is COLUMN VALUE [NAME=VALUE]: for the whole capture, to a float32's precision.
is() {
	near "$(whole "$1" "${@:3}") / ($2)" 1 2e-7
}

# starts TAG
starts() {
	cells start_s "tag=$1" <table | awk '{ printf "%s%g", (NR > 1 ? " " : ""), $1 }'
}

# overwrite FILE OFFSET TEXT
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# The joules at 100 kHz, as means and as points.
HELD='(150 * 10e-3 + 1050 * 2e-6) * 3e-5'
TRAPEZOID="$HELD - 2e-6 * 3e-5"

@test "EM-Scope's PPK2 capture gives its publisher's mean current and energy" {
	real_ppk2
	imported real.ppk2 --volts 3.3
	is mean_a 10.280053e-6
	[ "$(whole flags)" = ok ]
	awk -F '[ ,}]+' '/- \{sample_offset/ { printf "e, event, %.5fs, %.5fs\n", $4 / 1e5, ($4 + $6) / 1e5 }' \
		52-p/emscope.yaml >calipers
	leap report run -e calipers --format tsv | cells energy_j tag=event >joules
	near "$(awk '{ sum += $1 } END { print sum / 11 }' joules)" 28.236e-6 0.002e-6
}

@test "a real .ppk gives the trapezoid's energy, and half a sample at each end" {
	need_trace ppk-legacy
	imported "$TRACE/ppk-data-logger.ppk" --volts 3.3
	near "$(whole energy_j)" 7.35834478 '7.36 * 1e-5'
	imported "$TRACE/ppk-data-logger.ppk" --volts 3.3 --kind point
	is energy_j 7.35834478
	[ "$(cells flags <table)" = ok ]
}

@test "a real .jls gives the trapezoid of its power, and its pair of markers" {
	need_trace joulescope-jls
	imported "$TRACE/event-B.jls"
	is energy_j 18.7090747e-6
	[ "$(whole flags)" = ok ]
	[ "$(starts 1)" = 0.001 ]
	near "$(cells duration_s tag=1 <table)" 0.0035 1e-12
}

@test "a real .rld gives the energies of its vendor's reader" {
	need_trace rocketlogger
	imported "$TRACE/test_full.rld"
	is energy_j 106.109768e-9 rail=I1
	is energy_j 96.0495169e-9 rail=I2
	[ "$(cells flags <table | sort -u)" = ok ]
}

@test "a .ppk2, a .ppk and the app's CSV give the same calipers and energies" {
	make_file ppk2 a.ppk2
	make_file ppk a.ppk
	make_file ppk older.ppk versioned=False
	make_file ppk full.ppk slots=1200
	make_file ppk2_csv a.csv
	imported a.csv --volts 3
	grep -v @capture table | cut -f 3-12,17 >expected
	for file in a.ppk older.ppk full.ppk a.ppk2; do
		imported $file --volts 3
		is energy_j "$HELD"
		holds "$(whole energy_err_j) > 0.1 * $HELD"
		grep -v @capture table | cut -f 3-12,17 | diff - expected
	done
	has "$output" 'start: 2023-11-14T22:13:20.250000000Z'
	[ "$(starts D0)" = '0.001 0.005 0.009' ]
	[ "$(starts D7)" = 0.003 ]
	near "$(cells energy_j tag=D0 rep=2 <table)" 15e-6 1e-12
	[ "$(jq -r .import.format run/run.json)" = ppk2 ]
}

@test "each format is known by its content, and comes through a pipe" {
	for format in ppk2 ppk jls rld sr; do
		make_file $format file
		imported file --unit 0=A
		mv table expected
		imported - --unit 0=A < <(cat file)
		diff table expected
		[ ! -e run/input ]
	done
}

@test "options apply as for tables, or are refused" {
	make_file ppk2 a.ppk2
	imported a.ppk2 -r 100000 --unit D7=none --sync D0
	is charge_c "$HELD / 3"
	[ "$(whole energy_j)" = NA ]
	[ "$(cells tag <table)" = @capture ]
	echo '{"rails": [{"name": "SoC", "current": {"channel": "current"}}]}' >board.json
	imported a.ppk2 -b board.json --volts 3 --kind point --unit D0-D7=none
	is energy_j "$TRAPEZOID" rail=SoC
	[ "$(cells tag <table)" = @capture ]
	refused 'recorded at 100000 Hz, not 1000' a.ppk2 -r 1000
	refused '--kind counter is for tables' a.ppk2 --kind counter
	refused '--time is for tables' a.ppk2 --time 0
	refused '--device is for tables' a.ppk2 --device 0
	refused 'use one of: current' a.ppk2 --unit amps=mA
	refused 'names no unit of a signal' a.ppk2 --unit current=J
	refused 'D9' a.ppk2 --sync D9
	make_file jls a.jls
	refused '--volts has no use' a.jls --volts 3
}

@test "samples that are no numbers are gaps" {
	for format in ppk2 jls; do
		make_file $format file 'missing=(510, 520)'
		imported file
		has "$output" '"current" lacks samples (10 in all)'
		has "$(whole flags)" gap
		[ "$(grep -c gap table)" = 2 ]
	done
	make_file ppk2 file 'missing=(0, 1200)'
	refused 'has no samples' file
}

@test "a PPK2's running average is doubted where it matters" {
	# Each burst of 0.2 ms has 6 uJ, and the file shows less than 4 uJ of that.
	make_file ppk2_averaged slow.ppk2 hz=1000 period=10000 burst=20 bursts=3
	imported slow.ppk2 --volts 3 --unit D0=none
	has "$output" 'record at 100 kHz'
	has "$(whole flags)" suspect
	awk 'BEGIN { print "Timestamp(ms),Current(uA),D0-D7"
		for (i = 0; i < 300; i++) print i "," 2 + 1000 * exp(-((i + 50) % 100)) ",00000000" }' >slow.csv
	imported slow.csv --volts 3
	has "$(whole flags)" suspect
	make_file ppk2_averaged long.ppk2 hz=10000 period=10000 burst=5000 bursts=3
	imported long.ppk2 --volts 3 --unit D0=none
	has "$output" 'each burst has a tail'
	[ "$(whole flags)" = ok ]
	near "$(whole energy_j)" '15000 * 10e-3 * 3e-5' 5e-6
	imported long.ppk2 --volts 3
	has "$(whole flags)" suspect
	make_file ppk2 means.ppk2 hz=1000
	imported means.ppk2 --volts 3
	[ "$(whole flags)" = ok ]
}

@test "a cut or damaged ZIP is refused" {
	make_file ppk2 a.ppk2
	head -c -30 a.ppk2 >cut.ppk2
	refused 'its directory is missing' cut.ppk2
	python3 - <<-'END'
		import re, struct, zipfile
		whole = open("a.ppk2", "rb").read()
		entry = whole.index(b"PK\1\2")
		for name, at, value in ("crc", 16, 1), ("less", 24, 600), ("more", 24, 9000), ("huge", 24, 2**32 - 2):
		    changed = bytearray(whole)
		    struct.pack_into("<I", changed, entry + at, value)
		    open(name, "wb").write(changed)
		for name, text in ("rateless", "{"), ("later", '{"formatVersion": 3}'):
		    with zipfile.ZipFile(name, "w") as out:
		        out.writestr("session.raw", bytes(60))
		        out.writestr("metadata.json", text)
	END
	refused 'session.raw is damaged (CRC error)' crc
	refused 'session.raw is damaged' less
	refused 'session.raw is damaged' more
	refused 'inflates to more than 4 GiB' huge
	refused 'no usable samplesPerSecond' rateless
	refused 'a later version' later
	make_file ppk2 a.ppk2 spare=3
	imported a.ppk2 --volts 3
	is energy_j "$HELD"
	has "$(whole flags)" suspect
}

@test "a .ppk may lack pins or be cut, but not be damaged or overwritten" {
	make_file ppk a.ppk pins=False
	imported a.ppk --volts 3
	is energy_j "$HELD"
	[ "$(cells flags <table)" = ok ]
	make_file ppk a.ppk
	head -c -12 a.ppk >cut.ppk
	imported cut.ppk --volts 3
	is energy_j "$HELD"
	has "$(whole flags)" suspect
	python3 -c 'import sys, zlib
inflated = zlib.decompress(sys.stdin.buffer.read(), -15)
sys.stdout.buffer.write(zlib.compress(inflated[:-8])[2:-4])' <a.ppk >short.ppk
	refused 'is damaged' short.ppk
	make_file ppk a.ppk timed=3200
	refused "outlasted the app's buffer" a.ppk
}

@test "a .jls gives current times voltage, or what it has of them" {
	make_file jls a.jls
	imported a.jls
	has "$output" 'start: 2023-11-14T22:13:20.000000000Z'
	is energy_j "$TRAPEZOID"
	is charge_c "($TRAPEZOID) / 3"
	[ "$(whole flags)" = ok ]
	for signals in p ip vp; do
		make_file jls a.jls "signals='$signals'"
		imported a.jls
		is energy_j "$TRAPEZOID"
	done
	make_file jls a.jls "signals='i'"
	imported a.jls --volts 6
	is energy_j "2 * ($TRAPEZOID)"
	make_file jls a.jls "signals='vg'"
	refused 'no samples of current or power' a.jls
	make_file jls a.jls power_factor=1.25
	imported a.jls
	has "$output" "0.8 times the file's own power; --unit 1=none"
	imported a.jls --unit 1=none
	is energy_j "1.25 * ($TRAPEZOID)"
	make_file jls a.jls sources=2
	refused '--device, by number or name: 1 (JS220-1), 2 (JS220-2)' a.jls
	imported a.jls --device JS220-2
	is energy_j "2 * ($TRAPEZOID)"
}

@test "a .jls has pins at any rate, in summaries too, and pairs of markers" {
	for factor in 1 4; do
		make_file jls a.jls pin_factor=$factor volts_from=10 \
			'markers=[("1b", 260), ("2", 5), ("1a", 60), ("3a", 70), ("4a", 0), ("4b", 50)]'
		imported a.jls
		has "$output" 'markers make no caliper (2 in all)'
		[ "$(starts 'gpi[0]')" = '0.0009 0.0049 0.0089' ]
		[ "$(cells flags 'tag=gpi[0]' <table | sort -u)" = ok ]
		[ "$(starts 1)" = 0.0005 ]
		near "$(cells energy_j tag=1 <table)" '(50 * 10e-3 + 150 * 2e-6) * 3e-5' 1e-12
		has "$(cells flags tag=4 <table)" outside
	done
	make_file jls a.jls pin_late_s=1
	imported a.jls
	has "$output" '"gpi[0]" is 1 s out of step'
}

@test "what a .jls omits, or has lost, is flagged" {
	make_file jls a.jls 'omitted=(800, 1200)'
	imported a.jls
	has "$output" 'lacks samples (400 in all)'
	has "$(whole flags)" suspect
	make_file jls a.jls 'omitted=(400, 800)'
	imported a.jls
	[ "$(whole flags)" = gap ]
	make_file jls a.jls closed=False
	imported a.jls
	is energy_j "$TRAPEZOID"
	has "$(whole flags)" suspect
	make_file jls a.jls "signals='i'"
	head -c 3000 a.jls >cut.jls
	imported cut.jls --volts 3
	has "$output" 'cut short or was never closed'
	is energy_j '(50 * 10e-3 + 429 * 2e-6) * 3e-5'
	# The third chunk of samples has its header at 1160, and its values from 1208.
	for offset in 1176 1300; do
		cp a.jls damaged.jls
		overwrite damaged.jls $offset '\x7f\x7f'
		imported damaged.jls --volts 3
		has "$output" 'lacks samples (80 in all)'
		has "$(whole flags)" suspect
		is energy_j "$TRAPEZOID"
	done
	overwrite a.jls 17 x
	refused 'header of this Joulescope file is damaged' a.jls
	make_file jls a.jls "signals='i'" jump=1000000000000
	refused 'gaps of more than 30 days' a.jls
}

# A RocketLogger's true rate is 0.996492 of the nominal one.
SLOW='100 * 49 * 2.048e6 / 100e6'

@test "an .rld takes the range that is valid, at the true rate" {
	for version in 2 4; do
		make_file rld a.rld version=$version late=4
		imported a.rld
		is energy_j "($TRAPEZOID) * $SLOW"
		[ "$(whole flags)" = ok ]
		[ "$(starts DI1)" = '0.100352 0.50176 0.903168' ]
	done
	has "$output" 'start: 2023-11-14T22:13:20.000000000Z'
	make_file rld a.rld high=False
	cp a.rld a_p1.rld
	imported a.rld
	has "$output" '"I1" lacks samples (150 in all)'
	has "$output" 'goes on in a_p1.rld'
	has "$(whole flags)" gap
}

@test "what an .rld has lost is flagged" {
	make_file rld a.rld lost=3
	imported a.rld
	has "$(whole flags)" gap
	[ "$(starts DI1)" = '0.100352 0.50176 0.903168' ]
	make_file rld a.rld
	head -c -20 a.rld >cut.rld
	imported cut.rld
	has "$output" 'holds 1198 samples but states 1200'
	is energy_j "($TRAPEZOID - 2 * 2e-6 * 3e-5) * $SLOW"
	has "$(whole flags)" suspect
	dd if=/dev/zero of=a.rld bs=512 seek=4 count=1 conv=notrunc status=none
	imported a.rld
	has "$output" 'a stretch of zero bytes'
	has "$(whole flags)" suspect
	head -c 100 a.rld >cut.rld
	refused 'damaged or cut short' cut.rld
	make_file rld a.rld stated=1000000000000
	imported a.rld
	is energy_j "($TRAPEZOID) * $SLOW"
	has "$(whole flags)" suspect
}

@test "an .sr needs units or a board file" {
	make_file sr a.sr
	refused "--unit 'shunt=mA', or describe a shunt in a board file" a.sr
	imported a.sr --unit shunt=A --unit supply=V
	is energy_j "10 * ($TRAPEZOID)"
	echo '{"rails": [{"name": "A", "shunt": {"channel": "shunt", "ohms": 10},
		"supply": {"channel": "supply"}}]}' >board.json
	imported a.sr -b board.json
	is energy_j "$TRAPEZOID"
	[ "$(starts radio)" = '0.001 0.005 0.009' ]
	make_file sr a.sr "rate=''"
	refused 'give it with -r HZ' a.sr -b board.json
	imported a.sr -b board.json -r 50000
	is energy_j "2 * ($TRAPEZOID)"
	make_file sr a.sr "without='analog-1-11-2'"
	refused 'cannot open its member analog-1-11-2' a.sr -b board.json
	make_file sr a.sr "without='analog-1-12-3'"
	imported a.sr -b board.json
	has "$(whole flags)" suspect
}

@test "an .sr of sigrok's demo driver gives what sigrok reads in it" {
	sigrok-cli -d demo:logic_channels=12:analog_channels=3 -C D9,A0,A2 \
		--config samplerate=150500 --samples 1005 -o demo.sr
	imported demo.sr --unit A0=mA --unit A2=V
	values() { sigrok-cli -i demo.sr -O analog | awk -v name="$1:" '$1 == name { print $2 }'; }
	near "$(whole energy_j)" "$(paste <(values A0) <(values A2) |
		awk '{ w = $1 * $2 / 1e3; if (NR > 1) sum += (w + last) / 2; last = w }
			END { printf "%.9g", sum / 150500 }')" 1e-9
	holds "($(whole energy_j)) ^ 2 > 1e-12"
	[ "$(cells tag tag=D9 <table | wc -l)" = "$(sigrok-cli -i demo.sr -O bits:width=2000 |
		sed -n 's/^D9://p' | tr -d ' \n' | sed 's/1$//' | grep -oE '1+' | wc -l)" ]
	sigrok-cli -d demo:analog_channels=0 --samples 10 -o logic.sr
	refused 'has no analog signal' logic.sr
}

@test "a format that leap cannot read is named, with the way to export it" {
	local magic name
	while IFS='|' read -r magic name; do
		printf '%b\0\0\1' "$magic" >file
		refused "$name" file
		has "$output" 'which leap cannot read; '
	done <<-'END'
		\xd3tagfmt \r\n \n  \x1a\x1c|Joulescope file of version 1
		TDSm|TDMS
		<SALEAE>|Saleae
		MATLAB 5.0 MAT-file|MATLAB
		\x89HDF\r\n\x1a\n|HDF5
		\x93NUMPY|NumPy
		PAR1|Parquet
		\x0f\x0f:WFM#003|Tektronix
		\x28\xb5\x2f\xfd|zstdcat FILE
	END
	printf 'time (s),P (W)\n0,1\n1,1\n' >table.csv
	python3 - <<-'END'
		import bz2, gzip, lzma, sqlite3, tarfile, zipfile
		for name, module in ("bzip2", bz2), ("gzip", gzip), ("xz", lzma):
		    open(name, "wb").write(module.compress(open("table.csv", "rb").read()))
		sqlite3.connect("SQLite").executescript("create table t(a)")
		with tarfile.open("tar", "w") as out:
		    out.add("table.csv")
		for name, member in (("Excel", "xl/workbook.xml"), ("OpenDocument", "content.xml"), ("ZIP", "a.csv"),
		                     ("Saleae", "digital-0.bin"), ("Otii", "a/a.otii3"), ("a.isd", "a")):
		    with zipfile.ZipFile(name, "w") as out:
		        out.writestr(member, "")
	END
	for name in bzip2 gzip xz SQLite tar Excel OpenDocument ZIP Saleae Otii; do
		refused " $name " - <$name
	done
	refused 'by its name this is a Simplicity Studio session' a.isd
	echo '{"project": 1}' >a.otii3
	refused 'by its name this is an Otii project' a.otii3
}

@test "any other binary file is refused as binary, and text is not" {
	python3 - <<-'END'
		import array, random
		random.seed(1)
		open("random", "wb").write(random.randbytes(3000))
		open("floats", "wb").write(array.array("f", [random.gauss(1e-3, 1e-4) for _ in range(3000)]))
		open("steady", "wb").write(array.array("f", [1.8] * 3000))
		open("codes", "wb").write(array.array("h", [random.randrange(2000, 2100) for _ in range(3000)]))
		open("small", "wb").write(array.array("h", [random.randrange(200) for _ in range(3000)]))
		open("zeros", "wb").write(bytes(3000))
	END
	for name in random floats steady codes small zeros; do
		refused "$name: this is a binary file" $name
	done
	cp codes a.pt5
	refused 'by its name this is a Monsoon recording' a.pt5
	for encoding in UTF-16 UTF-16BE UTF-16LE UTF-8 WINDOWS-1252; do
		printf 'MATLAB time (s),P (\xc2\xb5W)\n0,1\n1,1\n' | iconv -f UTF-8 -t $encoding >table.csv
		imported table.csv
		is energy_j 1e-6
	done
}
