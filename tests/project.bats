#!/usr/bin/env bats
# What holds the project together: layout, manual, completions, and the Makefile's other targets.

load helpers

programs() {
	local source
	for source in "$ROOT"/cmd/*.c; do
		basename "$source" .c
	done
}

# options PROGRAM: the long options of its own in its --help, sorted.
options() {
	"$1" --help | sed -n -E '/^options:/,/^$/s/^  (-., )?(--[a-z0-9-]+).*/\2/p' | sort
}

# query_options PROGRAM: those of the query, if it takes one.
query_options() {
	"$1" --help | sed -n '/^query:/,/^$/p' | awk '{ for (i = 1; i <= NF; i++) if (sub(/^--/, "--", $i)) print $i }' |
		tr -d , | sort
}

# documented PAGE: the long options that the page explains, sorted.
documented() {
	grep '^\.It ' "$ROOT/man/$1" | grep -o -E 'Fl -[a-z0-9-]+' | sed 's/^Fl /-/' |
		grep -v -x -e --help -e --help-query -e --version | sort -u
}

# The Makefile, on the build under test as it is, and apart from any make that runs the tests.
project_make() {
	MAKEFLAGS='' make -s -C "$ROOT" -o all BUILD="$XT_BUILD" "$@"
}

typed_in_bash() {
	"$TOOLS/press-tab" ". '$ROOT/completions/xt.bash'" "$1" bash --norc -i
}

typed_in_zsh() {
	mkdir -p functions
	cp "$ROOT/completions/xt.zsh" functions/_xt
	"$TOOLS/press-tab" "fpath=('$PWD/functions' \$fpath); autoload compinit; compinit -u -D" \
		"$1" zsh -f -i
}

offered_by_fish() {
	# shellcheck disable=SC2016 # fish expands these
	HOME=$BATS_TEST_TMPDIR/home fish -c 'source $argv[1]; complete -C $argv[2]' \
		"$ROOT/completions/xt.fish" "$1" | cut -f 1
}

# completes TYPIST: the cases that bash and zsh must both get right.
completes() {
	mkdir symbols
	touch 'my export.xml' symptoms
	same "$("$1" 'xt-top --call --inv')" '--call|--invert'
	same "$("$1" 'xt-top --format mark')" '--format|markdown'
	same "$("$1" 'xt-top --format=mark')" '--format=markdown'
	same "$("$1" 'xt-fold --count my')" '--count|my export.xml'
	same "$("$1" 'xt-symbolize --binary symp')" '--binary|symptoms'
	same "$("$1" 'xt-symbolize --search sym' | tr -d /)" '--search|symbols'
	same "$("$1" 'xt-samples --pid my')" '--pid|my'
}

@test "a folder of common/ includes only from itself and the folders before it" {
	local order='base table binary sample xml bundle import names input aggregate figures judge
		render annotate report record poll bench'
	cd "$ROOT"
	awk -v order="${order//$'\n'/ }" '
		BEGIN { for (i = split(order, folders, " "); i; i--) rank[folders[i]] = i }
		/^#include "/ {
			split(FILENAME, own, "/")
			split(substr($2, 2), other, "/")
			if (!rank[other[1]] || rank[other[1]] > rank[own[2]]) {
				print FILENAME " includes " $2
				wrong = 1
			}
		}
		END { exit wrong }' common/*/*.[ch]
}

@test "no name of a struct, union or enum is defined in two files of common/" {
	cd "$ROOT"
	grep -o -E '(struct|union|enum) [A-Za-z0-9_]+ \{' common/*/*.[ch] >"$BATS_TEST_TMPDIR/types"
	awk -F '[: ]' '
		$3 in file && file[$3] != $1 {
			print $3 " is defined in " file[$3] " and in " $1
			wrong = 1
		}
		{ file[$3] = $1 }
		END { exit wrong }' "$BATS_TEST_TMPDIR/types"
}

@test "each program's page documents exactly its options" {
	local program
	for program in $(programs); do
		echo "$program"
		diff <(options "$program" | grep -v -x -e --help -e --help-query -e --version) \
			<(documented "$program.1")
		[ -z "$(query_options "$program")" ] || grep -q 'Xr xt-query 7' "$ROOT/man/$program.1"
	done
	diff <(query_options xt-top) <(documented xt-query.7)
}

@test "mandoc finds no fault in the manual" {
	need mandoc
	# References to other pages are only looked up at the style level, among the installed ones.
	run --separate-stderr mandoc -Tlint -Wstyle "$ROOT"/man/*.[157]
	[ "$status" -le 1 ]
	same "$(grep -v -e 'referenced manual not found' -e 'outdated mandoc.db' <<<"$output")" ''
}

@test "every page of the project that the manual refers to exists" {
	local name section
	grep -h -E '^\.Xr xt[ -]' "$ROOT"/man/*.[157] | sort -u >references
	while read -r _ name section _; do
		ls "$ROOT/man/$name.$section"
	done <references
}

@test "the completions are what make completions would write" {
	# shellcheck disable=SC2046 # one word for each program
	"$ROOT/completions/generate" . $(programs)
	diff -u "$ROOT/completions/xt.bash" xt.bash
	diff -u "$ROOT/completions/xt.fish" xt.fish
	diff -u "$ROOT/completions/xt.zsh" xt.zsh
}

@test "bash completes options, choices, files and folders" {
	completes typed_in_bash
}

@test "zsh completes options, choices, files and folders" {
	need zsh
	completes typed_in_zsh
}

@test "zsh accepts the completion of every program" {
	need zsh
	local program
	for program in $(programs); do
		same "$(typed_in_zsh "$program --vers")" --version
	done
}

@test "fish offers every option, and choices, files and folders" {
	need fish
	local program
	for program in $(programs); do
		diff <({ options "$program" && query_options "$program"; } | sort) \
			<(offered_by_fish "$program --" | grep -v = | sort)
	done
	mkdir symbols
	touch symptoms
	same "$(offered_by_fish 'xt-top --format mark')" markdown
	same "$(offered_by_fish 'xt-symbolize --binary symp')" symptoms
	same "$(offered_by_fish 'xt-symbolize --search sym')" symbols/
	same "$(offered_by_fish 'xt-samples --pid sym')" ''
}

@test "make install fills a DESTDIR, and make uninstall leaves no file there" {
	local where=(DESTDIR="$PWD/staging area" PREFIX='/opt/my tools') program
	local prefix="$PWD/staging area/opt/my tools"
	project_make install "${where[@]}"
	for program in $(programs); do
		contains "$("$prefix/bin/$program" --version)" "$program"
		cmp "$ROOT/man/$program.1" "$prefix/share/man/man1/$program.1"
		cmp "$ROOT/completions/xt.bash" "$prefix/share/bash-completion/completions/$program"
		cmp "$ROOT/completions/xt.fish" "$prefix/share/fish/vendor_completions.d/$program.fish"
	done
	cmp "$ROOT/completions/xt.zsh" "$prefix/share/zsh/site-functions/_xt"
	cmp "$ROOT/man/xt.7" "$prefix/share/man/man7/xt.7"
	cmp "$ROOT/man/xt-stream.5" "$prefix/share/man/man5/xt-stream.5"

	touch "$prefix/bin/xt-not-ours"
	project_make uninstall "${where[@]}"
	same "$(find . -type f)" './staging area/opt/my tools/bin/xt-not-ours'
}

@test "make demo shows the pipeline and its result" {
	run -0 --separate-stderr project_make demo
	contains "${lines[0]}" 'xt-export tests/data/demo.trace | xt-samples | xt-symbolize'
	[ "$(sed 1d <<<"$output" | sum samples)" -gt 0 ]
}

@test "make -j deps asks pkg-config for flags only after installing it" {
	mkdir fake
	printf '#!/bin/sh\nexit 1\n' >fake/dpkg-query
	printf '#!/bin/sh\nexec "$@"\n' >fake/sudo
	printf '#!/bin/sh\ncat "%s"\n' "$PWD/installed" >fake/pkg-config
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\n[ "$1" = update ] || echo -DFROM_PKG_CONFIG >"%s"\n' "$PWD/installed" \
		>fake/apt-get
	chmod +x fake/*
	PATH=$PWD/fake:$PATH run -0 project_make -j 4 deps objects BUILD="$PWD/build" CC='echo cc'
	contains "$output" 'cmd/xt-top.c'
	same "$(grep '^cc ' <<<"$output" | grep -v FROM_PKG_CONFIG)" ''
}
