#!/usr/bin/env bats
# One query, one answer, by whatever route. `tests/tools/routes.py --help` says how to run a part.

load helpers

# stand_in QUERY [SHELL]: wrong/, which has the programs under test, but an xt-top whose --help
# lists that query and which first runs those commands.
stand_in() {
	mkdir wrong
	ln -s "$XT_BUILD"/bin/xt-* wrong/
	rm wrong/xt-top
	cat >wrong/xt-top <<-END
		#!/bin/sh
		[ "\$1" != --help ] || exec printf 'options:\nquery:\n  %s\nexamples:\n' '$1'
		${2:-}
		exec '$XT_BUILD/bin/xt-top' "\$@"
	END
	chmod +x wrong/xt-top
}

routes_of_stand_in() {
	TMPDIR=$PWD "$TOOLS/routes.py" --bin wrong --program xt-top --input '^stream$' "$@"
}

@test "every route gives the same answer on synthetic inputs" {
	"$TOOLS/routes.py"
}

@test "every route gives the same answer on real recordings" {
	need_corpus
	"$TOOLS/routes.py" --corpus "$XT_CORPUS"
}

@test "the route test fails if a route gives another answer" {
	stand_in '--from TIME' 'case $* in *.gz) echo extra ;; esac'
	run -1 routes_of_stand_in --route gzip:file
	contains "$output" 'the outputs differ'
	contains "$output" '+extra'
}

@test "the route test fails if a route that loses nothing refuses" {
	stand_in '--from TIME' 'case $* in */dev/stdin) exit 2 ;; esac'
	run -1 routes_of_stand_in --route stdin
	contains "$output" 'the route refuses, though it loses nothing'
}

@test "the route test fails if every route refuses" {
	stand_in '--from TIME' 'exit 2'
	run -1 routes_of_stand_in --route stdin
	contains "$output" 'Too little was compared'
}

@test "a new option joins the route test, which fails if it has no value to give" {
	stand_in 'choose: --pid N[,N], --until TIME, --quiet'
	run -0 routes_of_stand_in --list
	contains "$output" '--until 500000000ns'
	contains "$output" '--quiet stream.tsv'
	rm -r wrong
	stand_in '--flavour FLAVOUR'
	run -2 routes_of_stand_in
	contains "$output" 'no value for --flavour FLAVOUR'
}
