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

# make, with every file of one age and no older than what it will write. So it is for a make that sees
# only whole seconds, when all happens within one. That make has no reason to warn of the clock.
make() {
	local status=0
	find . -exec touch -t 203701010000 {} +
	command make "$@" 2>"$BATS_FILE_TMPDIR/said.$BATS_TEST_NUMBER" || status=$?
	grep -v -e 'in the future' -e 'Clock skew' "$BATS_FILE_TMPDIR/said.$BATS_TEST_NUMBER" >&2 || true
	return $status
}

# run_of NAME STATUS 'WEIGHT STACK'...: a run directory whose program ended with that status.
run_of() {
	mkdir -p "$1"
	printf '%s\n' "${@:3}" | awk '{
		for (i = 0; i < $1; i++)
			printf "app 1 %.6f: 1000000 cpu-clock:\n\t1130 %s (/bin/app)\n\n", ++n / 1000, $2
	}' >"$1/perf.txt"
	printf '{"format": "xt-run", "version": 1, "recording": "perf.txt", "target_status": %s}\n' \
		"$2" >"$1/metadata.json"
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
	done
}

@test "a check sees the names that the binary gives" {
	cp -R "$DATA/demo.trace" .
	make -s demo.check XT_CHECK="'self_pct < 99'"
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
	run -0 make a.folded a.top
	[[ $output != *xt-* ]]
	run -0 make a.folded a.top XT_TOP=1
	[[ $output == *xt-top* && $output != *xt-fold* && $output != *xt-samples* ]]
	make -s a.folded XT_FILTER='--focus draw'
	same "$(cat a.folded)" 'main;draw 10'
	samples '7 main;draw' >a.tsv
	make -s a.folded XT_FILTER='--focus draw'
	same "$(cat a.folded)" 'main;draw 7'
}

@test "a failed stage leaves no target, not even the one from before" {
	make -s a.svg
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
	run -2 make -s hangs.check XT_CHECK="'duration < 250ms'"
	contains "$output" fail
	[ ! -e hangs.check ]
}

@test "a report has the names that the binary gives, and a failed one is tried again" {
	cp -R "$DATA/demo.trace" .
	make -s demo.report XT_BINARY="$DATA/demo"
	grep -q count_shades demo.report/PROFILE_REPORT.md
	touch demo.report/notes
	run -2 make demo.report XT_REPORT=--no-such-option
	run -2 make demo.report XT_REPORT=--no-such-option
	grep -q count_shades demo.report/PROFILE_REPORT.md
	[ -e demo.report/notes ]
	make -s demo.report
	run -1 grep count_shades demo.report/PROFILE_REPORT.md
}

@test "a gate that has passed is judged again after any change, however soon" {
	make -s a.gate a.check XT_CHECK="'self_pct < 99'"
	local target
	for target in a.gate a.check; do
		run -2 make -s $target XT_CHECK="'self_pct < 1'"
		run -2 make -s $target XT_CHECK="'self_pct < 1'"
		samples '30 main;parse' '10 main;draw' >a.tsv
		echo 'self_pct < 80' >budget
		make -s $target XT_CHECK=--budget=budget
		echo 'self_pct < 70' >budget
		run -2 make -s $target XT_CHECK=--budget=budget
		make -s $target XT_CHECK="'self_pct < 80'"
		samples '90 main;parse' '10 main;draw' >a.tsv
		run -2 make -s $target XT_CHECK="'self_pct < 80'"
	done
}

@test "a tightened gate fails at once, ten times of ten, with file times left alone" {
	for _ in {1..10}; do
		command make -s a.gate XT_CHECK="'self_pct < 99'"
		run -2 command make -s a.gate XT_CHECK="'self_pct < 1'"
		grep -q '< 1' a.gate.failed
	done
}

@test "a newer prerequisite and -B make a target again" {
	command make -s a.folded
	contains "$(command make -B a.folded)" xt-fold
	contains "$(command make -W a.tsv a.folded)" xt-samples
}

@test "the verdict of a failed gate is kept until the gate passes" {
	run -2 make -s a.gate XT_CHECK="'self_pct < 1'"
	grep -q fail a.gate.failed
	run -2 make -s a.gate XT_CHECK="'self_pct < 2'"
	grep -q '< 2' a.gate.failed
	make -s a.gate XT_CHECK="'self_pct < 99'"
	same "$(ls)" Makefile a.gate a.samples a.tsv
}

@test "a report that fails its budget or its gate is kept, and fails again" {
	echo 'function=parse: self_pct < 70' >budget
	run -2 make -s a.report XT_REPORT='--budget budget'
	grep -q 'Budget broken' a.report/PROFILE_REPORT.md
	run -2 make -s a.report XT_REPORT='--budget budget'
	run_of old.run 0 '400 parse'
	run_of new.run 0 '400 parse'
	make -s new.report XT_REPORT='--baseline old.run --fail-above 5'
	run_of old.run 0 '200 parse'
	run -2 make -s new.report XT_REPORT='--baseline old.run --fail-above 5'
	run -2 make -s new.report XT_REPORT='--baseline old.run --fail-above 5'
	grep -q 'The gate failed' new.report/PROFILE_REPORT.md
}

@test "a report that the user wrote or edited is not deleted" {
	mkdir a.report
	echo mine >a.report/PROFILE_REPORT.md
	run -2 make -s a.report
	run -2 make -s a.report
	same "$(cat a.report/PROFILE_REPORT.md)" mine
	rm a.report/PROFILE_REPORT.md
	make -s a.report
	echo remark >>a.report/PROFILE_REPORT.md
	make -s a.report
	run -2 make -s a.report XT_REPORT='--focus draw'
	contains "$output" 'was edited'
	grep -q remark a.report/PROFILE_REPORT.md
}

@test "a file of a target's name that the user wrote or edited is not replaced" {
	echo mine | tee a.svg a.svg.part >a.gate.failed
	run -2 make -s a.svg
	run -2 make -s a.svg
	contains "$output" 'a.svg was edited, or not made by this rule'
	run -2 make -s a.svg XT_FLAME=--no-such-option
	run -2 make -s a.gate XT_CHECK="'self_pct < 1'"
	make -s a.gate XT_CHECK="'self_pct < 99'"
	same "$(cat a.svg a.svg.part a.gate.failed)" mine mine mine
	make -s a.top
	echo remark >>a.top
	run -2 make -s a.top XT_TOP=1
	grep -q remark a.top
	xt-fold a.tsv >a.folded
	make -s a.folded
	make -s a.folded XT_FILTER='--focus draw'
	same "$(cat a.folded)" 'main;draw 10'
}

@test "a target from the rules of xt 0.1.0 is kept once, and made again" {
	echo 'perhaps edited' >a.folded
	echo '4294967295 0' >.a.folded.xt
	make -s a.folded
	make -s a.folded XT_FILTER='--focus draw'
	same "$(cat a.folded a.folded.old)" 'main;draw 10' 'perhaps edited'
}

@test "a comparison takes one run a side or repeats, and follows its baseline" {
	run_of old.run 0 '400 parse'
	run_of new.run 0 '400 parse'
	local gate='XT_COMPARE=--fail-above 5' i
	make -s new.compare XT_BEFORE=old.run "$gate"
	grep -q parse new.compare
	run_of old.run 0 '200 parse'
	run -2 make -s new.compare XT_BEFORE=old.run "$gate"
	run -2 make -s new.compare XT_BEFORE=old.samples "$gate"
	grep -q slower new.compare.failed
	[ ! -e new.compare ]
	run -2 make -s new.compare XT_BEFORE=old.folded
	contains "$output" 'folded stacks do not say how a run ended'
	for i in 1 2 3 4 5; do
		run_of "old$i.run" 0 "20$i parse"
		run_of "new$i.run" 0 "40$i parse"
	done
	make -s all.compare XT_BEFORE="$(echo new?.run)" XT_AFTER="$(echo old?.run)" "$gate"
	grep -q faster all.compare
	run -2 make -s all.compare XT_BEFORE="$(echo old?.run)" XT_AFTER="$(echo new?.run)" "$gate"
	grep -q slower all.compare.failed
}

@test "a run that crashed fails every gate, each time, unless that is to be ignored" {
	run_of bad.run 139 '400 parse'
	run_of good.run 0 '400 parse'
	local target settings=(XT_MERGE='good.samples bad.samples' XT_FILTER='--focus parse' XT_GATE='--by image')
	for target in bad.gate bad.check merged.gate merged.check; do
		make -s $target "${settings[@]}" XT_CHECK="--ignore-failure 'self_pct > 1'"
		run -2 make -s $target "${settings[@]}" XT_CHECK="'self_pct > 1'"
		run -2 make -s $target "${settings[@]}" XT_CHECK="'self_pct > 1'"
		contains "$output" --ignore-failure
		[ ! -e $target ]
	done
}

@test "a benchmark is run each time, and keeps its comment when it fails" {
	local settings=(XT_BEFORE_COMMAND="sh -c 'echo ran >>log'" XT_BENCH='--runs 1 --warmup 0 --times-only')
	make -s pr.bench "${settings[@]}" XT_AFTER_COMMAND=true
	grep -q -i 'wall' pr.bench/comment.md
	make -s pr.bench "${settings[@]}" XT_AFTER_COMMAND=true
	same "$(cat log)" ran ran
	run -2 make -s pr.bench "${settings[@]}" XT_AFTER_COMMAND=false
	run -2 make -s pr.bench "${settings[@]}" XT_AFTER_COMMAND=false
	grep -q 'status 1' pr.bench/comment.md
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
	run -0 make latest.top
	[[ $output != *xt-* ]]

	rm app
	make -s -j 4 latest.top runs/before.top NAME=new_work
	grep -q new_work latest.top
	grep -q old_work runs/before.top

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

@test "the log of a recording or a benchmark has no arguments, though the programs get them" {
	stand_in xt-record 'echo "$*" >>got; mkdir -p latest.run'
	stand_in xt-bench 'echo "$*" >>got'
	touch app
	run -0 make latest.run pr.bench XT_PROGRAM=app XT_ARGS=--password=SECRET1 \
		XT_RECORD='--env KEY=SECRET2' XT_BENCH="--prepare 'login SECRET3'" \
		XT_BEFORE_COMMAND='old SECRET4' XT_AFTER_COMMAND='KEY=SECRET5 new'
	contains "$output" "xt-record -f -o 'latest.run' ..."
	contains "$output" "xt-bench -o 'pr.bench' ..."
	[[ $output != *SECRET* ]]
	same "$(grep -o 'SECRET.' got | sort)" SECRET{1,2,3,4,5}
}

@test "a target that is made again keeps its permissions" {
	umask 022
	make -s a.folded
	chmod 600 a.folded
	samples '1 b' >a.tsv
	make -s a.folded
	same "$(cut -d ' ' -f 1 a.folded)" b
	same "$(find a.folded -perm 600)" a.folded
}
