#!/usr/bin/env bats
# The README and docs/: their commands work, and their links and options exist.
# shellcheck disable=SC2016 # backticks are Markdown's
# bats file_tags=manual

load common
load manual

pages() {
	(cd "$ROOT" && find README.md docs -name '*.md')
}

# prose PAGE: without its fenced blocks.
prose() {
	awk '/^```/ { fenced = !fenced; next } !fenced' "$ROOT/$1"
}

# anchors PAGE: as GitHub makes them of the headings.
anchors() {
	prose "$1" | sed -nE 's/^#+ //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

@test "the README's commands work" {
	[ "$LEAP_BUILD" = "$ROOT/build" ] || skip "only for the ordinary build"
	export PREFIX=$PWD/prefix DESTDIR=/ TMPDIR=$PWD
	PATH=$PREFIX/bin:/usr/bin:/bin
	mkdir clone
	cd clone
	ln -s "$ROOT"/* .
	rm -f leap-runs demo power.svg
	# shellcheck disable=SC2317 # the page calls these
	{
		sudo() { "$@"; }
		# This is `make test`, which is not to start itself.
		make() { if [ "$1" = test ]; then command make -n test; else command make "$@"; fi; }
	}
	export -f sudo make
	follow README.md
	resembles README.md

	[ -x "$PREFIX/bin/leap" ]
	[ "$(cells n tag=untar rail=total < <(cat leap-runs/*/summary.tsv))" = 3 ]
	[ "$(cells n tag=untar rail=total <demo/summary.tsv)" = 5 ]
	xmllint --noout power.svg
}

# bats test_tags=r
@test "the tutorial's commands work, and its line of R leaves the warm-up out" {
	mkdir library
	R CMD INSTALL --no-docs --no-byte-compile --library=library "$ROOT/r"
	export R_LIBS=$PWD/library
	follow docs/first-measurement.md
	resembles docs/first-measurement.md

	[ "$(cells tag rail=total <parts/summary.tsv | paste -sd ' ')" = "compress expand @command @capture" ]
	[ "$(cells n tag=compress rail=total <repeated/summary.tsv)" = 10 ]
	holds "$(cells net_j tag=compress rail=total <repeated/summary.tsv) < 1e9"
	[ "$(leap compare levels --format tsv | cells n_b rail=total)" = 10 ]
	cmp repeated.tsv repeated/regions.tsv
	[ -s repeated/plot.html ]
	xmllint --noout parts.svg

	# The first of the eleven is the warm-up. Make it one that no mean could hide.
	mean_j=$(cells energy_j tag=compress rail=total <repeated.tsv | awk 'NR > 1 { j += $1 } END { printf "%.9g", j / 10 }')
	awk -F '\t' -v OFS='\t' 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "energy_j") j = i }
		/warmup/ { $j = 1000000; found = 1 } { print } END { exit !found }' repeated.tsv >repeated/regions.tsv
	bash -c "$(grep '^Rscript' "$ROOT/docs/first-measurement.md")" >means
	near "$(awk '$2 == "compress" && $3 == "total" { print $4 }' means) / $mean_j" 1 1e-5
}

@test "the citation is of this version" {
	grep -qx "version: $(sed -n 's/^VERSION := //p' "$ROOT/Makefile")" "$ROOT/CITATION.cff"
}

@test "the example of a log gives its energy" {
	follow docs/find.md
	near "$(leap report run -e calipers.txt --format tsv | cells energy_j tag=tx)" 900e-6 1e-12
}

@test "every link leads to a file and a heading" {
	for page in $(pages); do
		while IFS='#' read -r file anchor; do
			target=$page
			[ -z "$file" ] || target=$(dirname "$page")/$file
			echo "$page: $file#$anchor" >>checked
			if [ ! -e "$ROOT/$target" ] ||
				{ [ -n "$anchor" ] && ! grep -qxF -- "$anchor" < <(anchors "$target"); }; then
				echo "$page: $file#$anchor" >>broken
			fi
		done < <(prose "$page" | grep -oE '\]\([^)]+\)' | sed -E 's/^..(.*).$/\1/; /^https?:/d')
	done
	[ "$(wc -l <checked)" -gt 100 ]
	[ ! -e broken ] || { cat broken && false; }
}

@test "the README lists every page, and the page of commands every command" {
	for page in "$ROOT"/docs/*.md "$ROOT"/docs/guides/*.md; do
		has "$(cat "$ROOT/README.md")" "(${page#"$ROOT"/})"
	done
	for page in "$ROOT"/docs/instruments/*.md; do
		has "$(cat "$ROOT/docs/instruments.md")" "(instruments/${page##*/})"
	done
	for command in $(leap --help | sed -nE '/^Commands:$/,/^$/ s/^  ([a-z]+) .*/\1/p'); do
		has "$(grep '^| ' "$ROOT/docs/commands.md")" "[\`$command\`]("
	done
}

@test "each option that the manual gives a command is one of that command's" {
	# Up to the workload, another program or the end of the quotation.
	(cd "$ROOT" && pages | xargs grep -ohP '(^ {4}|^|`|\$ +|sudo |\| |&& )\Kleap [a-z]+ ((?! -- | \| [a-z]| && |`|#).)*') |
		sort -u >uses
	[ "$(wc -l <uses)" -gt 80 ]
	while read -r _ command words; do
		while read -r option; do
			grep -qE -- "^  (-., |    )?${option}[ ,]" < <(leap "$command" --help) ||
				[ "$option" = --help ] || echo "leap $command $option" >>unknown
		done < <(sed "s/'[^']*'//g; s/^-- .*//" <<<"$words" | grep -oP '(^|[ [])\K--?[a-z][a-z-]*')
	done <uses
	[ ! -e unknown ] || { cat unknown && false; }
}
