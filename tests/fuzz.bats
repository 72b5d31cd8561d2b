#!/usr/bin/env bats
# Small files that once crashed a parser, or cost time or memory out of proportion to their size.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

CORE=corespace/run1/core
STORE=$CORE/stores/indexed-store-1

# look_up CASE COUNT: an address in each unit of that dSYM.
look_up() {
	"$ROOT/tests/fuzz/cases.py" "$@" >case
	awk -v count="$2" 'BEGIN { for (i = 0; i < count; i++) printf "0x%x\n", 16 * i }' |
		lookup --dsym case
}

# one_table COLUMNS ROWS: a.trace with a table called "t".
one_table() {
	printf '{"runs": [{"tables": [{"schema": "t", "columns": "time:StartTime %s", "rows": [%s]}]}]}' \
		"$1" "$2" | "$TOOLS/write_bundle.py" - a.trace
}

@test "DWARF may share a table a few times, but not thousands" {
	for name in ranges lines abbreviations fields sections; do
		look_up $name 3
	done
	refuses '__debug_ranges is damaged' look_up ranges 2000
	refuses '__debug_line is damaged' look_up lines 200
	refuses '__debug_abbrev is damaged' look_up abbreviations 2000
	refuses '__debug_abbrev is damaged' look_up fields 2000
	refuses 'load command is damaged' look_up sections 200
}

@test "a property list that would unfold without end, or nests very deep, is refused" {
	one_table n:EventCount '[1, 2]'
	"$ROOT/tests/fuzz/cases.py" shared-arrays 40 >"a.trace/$STORE/bulkstore_descriptor"
	refuses 'not a whole property list' xt-export --table t a.trace
	"$ROOT/tests/fuzz/cases.py" nested-arrays 200000 >"a.trace/$STORE/bulkstore_descriptor"
	refuses 'not a whole property list' xt-export --table t a.trace
}

@test "a message cannot repeat one long string into gigabytes" {
	one_table text:NarrativeEntry '[1, ['"$(printf '["NarrativeText", "marker"], %.0s' {1..999})"'["Duration", 1]]]'
	python3 -c 'import sys, zlib
text = zlib.decompress(open(sys.argv[1], "rb").read())
open(sys.argv[1], "wb").write(text.replace(b"marker", b"x" * 100_000))' "a.trace/$CORE/uniquing/strings"
	refuses 'has no end' xt-export --table t a.trace
}
