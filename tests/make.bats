#!/usr/bin/env bats
# xt.mk, as a project's Makefile includes it.

load helpers

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	unset MAKEFLAGS MAKELEVEL MFLAGS
	printf 'include %s\n' "$ROOT/common/xt.mk" >Makefile
	samples '30 main;parse' '10 main;draw' >a.tsv
}

# stand_in PROGRAM SCRIPT
stand_in() {
	mkdir -p fake
	printf '#!/bin/sh\n%s\n' "$2" >"fake/$1"
	chmod +x "fake/$1"
	PATH=$PWD/fake:$PATH
}

# Some makes see only whole seconds.
age() {
	find . -exec touch -t 202001010000 {} +
}

@test "a bundle becomes named samples, folded stacks, a flame graph and a top table" {
	cp -R "$DATA/demo.trace" .
	make -s demo.folded demo.svg demo.top XT_BINARY="$DATA/demo" XT_TOP='--by line'
	xt-symbolize --binary "$DATA/demo" demo.trace >expected
	cmp expected demo.samples
	xt-fold expected | cmp - demo.folded
	xt-flame --title demo expected | cmp - demo.svg
	xt-top --by line --format table expected | cmp - demo.top
}

@test "filters see the names that the binary gives" {
	cp -R "$DATA/demo.trace" .
	make -s demo.folded XT_BINARY="$DATA/demo" XT_FILTER="--focus '^(count_shades|none)'"
	same "$(cat demo.folded)" 'start;main;render_frame;count_shades 410000000'
}

@test "a binary does not change which samples the filters choose" {
	local more
	samples '30 main;parse' '10 main;wait' |
		sed $'1s/$/\tschema/; 1!s/$/\ttime-profile/; 3s/Running/Blocked/' >a.tsv
	same "$(xt-fold a.tsv)" 'main;parse 30'
	for more in '' --no-inlines; do
		make -s a.folded XT_BINARY="$DATA/demo" XT_SYMBOLIZE=$more XT_FILTER=--all-states
		same "$(cat a.folded)" 'main;parse 30' 'main;wait 10'
		age
	done
}

@test "a check sees the names that the binary gives" {
	cp -R "$DATA/demo.trace" .
	make -s demo.check XT_CHECK="'self_pct < 20'"
	age
	run -2 make -s demo.check XT_CHECK="'self_pct < 20'" XT_BINARY="$DATA/demo"
	contains "$output" 'function=blur'
	run -2 make -s demo.check XT_CHECK="'self_pct < 50'" XT_BINARY="$DATA/demo" XT_SYMBOLIZE=--no-inlines
	contains "$output" 71.00
}

@test "a run directory takes the binary only if it keeps none" {
	mkdir a.run
	cp -R "$DATA/demo.trace" a.run
	echo '{"format": "xt-run", "version": 1, "recording": "demo.trace"}' >a.run/metadata.json
	make -s a.folded XT_BINARY="$DATA/demo"
	grep -q count_shades a.folded
	age
	mkdir a.run/binary
	cp -R "$DATA"/demo{,.dSYM} a.run/binary
	make -s a.folded XT_BINARY=since-deleted
	grep -q count_shades a.folded
}

@test "with a binary, a report still has the recording's facts, and serves a template without samples" {
	cp -R "$DATA/demo.trace" .
	table potential-hangs 'start:start-time duration:duration' \
		'<start-time>0</start-time><duration>300000000</duration>' >hangs.xml
	make -s demo.report hangs.report XT_BINARY="$DATA/demo"
	grep -q 'Template.*Time Profiler' demo.report/PROFILE_REPORT.md
	grep -q '300 ms' hangs.report/PROFILE_REPORT.md
}

@test "other kinds of recording, and run directories of any name, are sources too" {
	echo 'main;parse 3' >b.collapsed
	gzip <a.tsv >c.tsv.gz
	mkdir -p runs/d e.run
	cp a.tsv runs/d
	cp a.tsv e.run
	echo '{"format": "xt-run", "version": 1, "recording": "a.tsv"}' | tee runs/d/metadata.json \
		>e.run/metadata.json
	make -s b.folded c.folded runs/d.folded e.folded
	same "$(cat b.folded)" 'main;parse 3'
	same "$(cat c.folded runs/d.folded e.folded | sort | uniq -c | tr -s ' ')" \
		' 3 main;draw 10' ' 3 main;parse 30'
}

@test "a target is made again when its recording or its settings change, and only then" {
	make -s a.folded a.top
	age
	run -0 make a.folded a.top
	[[ $output != *xt-* ]]
	run -0 make a.folded a.top XT_TOP=1
	[[ $output == *xt-top* && $output != *xt-fold* && $output != *xt-samples* ]]
	age
	make -s a.folded XT_FILTER='--focus draw'
	same "$(cat a.folded)" 'main;draw 10'
	age
	samples '7 main;draw' >a.tsv
	make -s a.folded XT_FILTER='--focus draw'
	same "$(cat a.folded)" 'main;draw 7'
}

@test "a failed stage leaves no target, not even the one from before" {
	make -s a.svg
	age
	echo '<broken' >a.tsv
	run -2 make a.svg
	same "$(ls)" Makefile a.svg a.tsv
	run -2 make a.svg
	samples '1 main' >a.tsv
	run -2 make a.svg XT_FLAME=--no-such-option
	same "$(ls)" Makefile a.samples a.tsv
}

@test "a stage that is killed after whole rows fails its pipeline" {
	# shellcheck disable=SC2016 # for the script
	stand_in xt-top 'printf "self_pct\tfunction\n1\ta\n"; kill -KILL $$'
	run -2 make a.gate XT_CHECK="'self_pct < 99'"
	contains "$output" 'an earlier stage failed'
	same "$(ls)" Makefile a.samples a.tsv fake
}

@test "a gate shows its verdict, is left only by a pass, and follows its budget" {
	echo 'function=parse: self_pct < 80' >budget
	run -0 make -s a.gate XT_BUDGET=budget
	contains "$output" pass
	grep -q pass a.gate
	age
	echo 'function=parse: self_pct < 70' >budget
	run -2 make -s a.gate XT_BUDGET=budget
	contains "$output" fail
	[ ! -e a.gate ]
	run -2 make -s a.gate
	[ ! -e a.gate ]
}

@test "a check judges the recording itself" {
	table potential-hangs 'start:start-time duration:duration' \
		'<start-time>0</start-time><duration>300000000</duration>' >hangs.xml
	make -s hangs.check XT_CHECK="'duration < 400ms'"
	age
	run -2 make -s hangs.check XT_CHECK="'duration < 250ms'"
	contains "$output" fail
	[ ! -e hangs.check ]
}

@test "a report has the names that the binary gives, and a failed one is tried again" {
	cp -R "$DATA/demo.trace" .
	make -s demo.report XT_BINARY="$DATA/demo"
	grep -q count_shades demo.report/PROFILE_REPORT.md
	age
	touch demo.report/notes
	run -2 make demo.report XT_REPORT=--no-such-option
	run -2 make demo.report XT_REPORT=--no-such-option
	[ ! -e demo.report/PROFILE_REPORT.md ]
	[ -e demo.report/notes ]
	make -s demo.report
	[ -s demo.report/PROFILE_REPORT.md ]
}

@test "make -j works through many recordings and merges their streams" {
	local i
	for i in $(seq 12); do
		samples "$i main;work" >"t$i.tsv"
	done
	cat >Makefile <<-EOF
		XT_MERGE = \$(patsubst %.tsv,%.samples,\$(wildcard t*.tsv))
		include $ROOT/common/xt.mk
		all: merged.folded \$(XT_MERGE:.samples=.svg) \$(XT_MERGE:.samples=.folded)
	EOF
	make -s -j 8
	same "$(cat merged.folded t5.folded)" 'main;work 78' 'main;work 5'
	same "$(grep -l '</svg>' ./*.svg | grep -c .)" 12
	age
	rm t12.*
	make -s -j 8
	same "$(cat merged.folded)" 'main;work 66'
}

@test "the program is built before it is recorded, and a rebuild replaces only that run" {
	need perf cc
	cat >app.c <<-EOF
		#include <stdlib.h>
		#include <time.h>
		static void FUNCTION(int ms)
		{
			while (clock() < ms * (CLOCKS_PER_SEC / 1000))
				for (volatile int i = 0; i < 100000; i++) {}
		}
		int main(int argc, char **argv) { FUNCTION(atoi(argv[argc - 1])); }
	EOF
	cat >Makefile <<-EOF
		XT_PROGRAM = app
		XT_ARGS = 100
		XT_RECORD = --with perf
		include $ROOT/common/xt.mk
		app: app.c ; cc -g -DFUNCTION=\$(NAME) -o app app.c
	EOF
	make -s runs/before.run XT_RUN=runs/before.run NAME=old_work
	make -s -j 4 latest.top latest.report
	grep -q old_work latest.report/PROFILE_REPORT.md
	age
	run -0 make latest.top
	[[ $output != *xt-* ]]

	touch app.c
	make -s -j 4 latest.top runs/before.top NAME=new_work
	grep -q new_work latest.top
	grep -q old_work runs/before.top

	age
	run -2 make latest.top XT_RECORD=--no-such-option
	run -2 make latest.top XT_RECORD=--no-such-option
	contains "$(xt-top latest.run)" new_work
}

@test "a name with quotes, backticks and ampersands stays text" {
	local name="it's\`>ran\`&\"more\""
	mv a.tsv "$name.tsv"
	make "$name.folded"
	same "$(cat "$name.folded")" 'main;draw 10' 'main;parse 30'
	[ ! -e ran ]
}

@test "make install puts it where make -I finds it" {
	make -s -C "$ROOT" -o all BUILD="$XT_BUILD" PREFIX="$PWD/prefix" install >/dev/null
	echo 'include xt.mk' >Makefile
	make -s -I prefix/include a.top
	grep -q parse a.top
}
