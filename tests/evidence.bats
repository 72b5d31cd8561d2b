#!/usr/bin/env bats
# A pass needs evidence: a program that did its work, and the names that a rule is about.

load helpers

# run_dir NAME 'MORE JSON': a run directory around the file `recording`.
run_dir() {
	mkdir "$1"
	cp recording "$1/recording"
	printf '{"format":"xt-run","version":1,"recording":"recording","duration_ns":2000000000,%s}\n' \
		"$2" >"$1/metadata.json"
}

# gate_by_route STATUS INPUT RULE COMMAND...: the status is the same behind each command.
gate_by_route() {
	local status=$1 input=$2 rule=$3 route
	run "-$status" xt-check "$rule" "$input"
	for route in "${@:4}"; do
		$route "$input" >routed
		run "-$status" xt-check "$rule" routed
		xt-check --ignore-failure "$rule" routed
	done
}

@test "a program that crashed is status 2 by every route, unless that is ignored" {
	xt-samples "$DATA/demo.trace" | cut -f 1-18 >recording
	run_dir crashed '"target_status":139'
	refuses 'status 139, a crash by signal 11 (SIGSEGV)' xt-check 'self_pct < 101' crashed
	gate_by_route 2 crashed 'self_pct < 101' xt-export xt-samples 'xt-samples --json' xt-top \
		'xt-top 0 --tree --min-pct 0' 'xt-top 0 --by image'
	gate_by_route 2 crashed 'cpu_ms < 5000' xt-samples xt-summary 'xt-summary --json'
	same "$(xt-summary crashed | sed -n 2p)" 'run_failed|1|count|status 139, a crash by signal 11 (SIGSEGV)'
	xt-samples "$DATA/demo.trace" crashed >joined
	refuses 'a crash' xt-check 'self_pct < 101' joined
}

@test "so is one that exited with an error, also in a table that is not samples or has no rows" {
	local hang='<start-time>1</start-time><duration>300000000</duration><hang-type>Hang</hang-type>'
	local columns='start:start-time duration:duration hang-type:hang-type'
	table potential-hangs "$columns" "$hang" >recording
	run_dir one '"target_status":3'
	refuses 'ended with status 3,' xt-check 'hang_count < 2' one
	gate_by_route 2 one 'hang_count < 2' xt-export 'xt-export --json' xt-summary
	table potential-hangs "$columns" >recording
	run_dir none '"target_status":3'
	gate_by_route 2 none 'hang_count == 0' xt-export xt-summary
}

@test "a program that was stopped has not failed" {
	local more
	xt-samples "$DATA/demo.trace" | cut -f 1-18 >recording
	for more in '"target_status":0' '"target_status":130' '"target_status":1,"end":"stopped"' \
		'"target_status":143,"end":"time-limit"'; do
		run_dir run "$more"
		gate_by_route 0 run 'self_pct < 101' xt-samples xt-top
		rm -r run
	done
}

@test "a rule about functions is status 2 if weight without a name could break it" {
	local demo=$DATA/demo.trace route
	refuses 'no name in demo, a function could have 91.5%' xt-check 'self_pct < 20' "$demo"
	for route in xt-samples 'xt-top 0' xt-top 'xt-top 1' 'xt-top --json 0'; do
		$route "$demo" >routed
		refuses 'could have' xt-check 'self_pct < 20' routed
		refuses 'could have' xt-check 'self < 400ms' routed
		run -1 xt-check 'self_pct < 5' routed
	done
	refuses 'could have' xt-check 'cpu_self_pct < 20' "$demo"
	xt-fold "$demo" >folded
	refuses 'could have' xt-check 'self_pct < 20' folded
	refuses 'could have' xt-check 'self_pct < 20' <(xt-top 1 folded)
	refuses 'could have' xt-check 'image=demo: self_pct < 99' 'optional function=blur: self_pct < 5' "$demo"
	run -1 xt-check --binary "$DATA/demo" 'self_pct < 20' "$demo"
	xt-check --binary "$DATA/demo" 'self_pct < 60' 'cpu_self_pct < 60' "$demo"
	xt-check 'self_pct < 92' 'image=demo: self_pct < 92' 'function=_platform_memmove: self_pct < 9' "$demo"
}

@test "unnamed weight counts in its own image only, and as a caller too" {
	# shellcheck disable=SC2016 # the backticks part an image from a name
	samples '30 main;parse' '15 main;app+0x10' '25 main;app+0x20;lib`copy' '30 main;lib`lib+0x8' >rows
	xt-check 'function=parse: self_pct < 46' 'image=app, function!=: self_pct < 46' rows
	refuses 'could have 45%' xt-check 'function=parse: self_pct < 40' rows
	refuses 'in lib, a function could have 55%' xt-check 'self_pct < 50' rows
	refuses 'could have 70%' xt-check 'function=parse: total_pct < 50' rows
	refuses 'could have 45%' xt-check 'function=parse: self_pct > 40' rows
	run -1 xt-check 'function=parse: self_pct > 50' rows
	xt-check 'function=app+0x10: self_pct < 16' rows
}

@test "many addresses whose shares round to nothing still add up" {
	awk 'BEGIN { print "main;parse 10000"; for (i = 0; i < 30000; i++) printf "main;0x%x 1\n", 4096 + i }' >folded
	xt-top 0 folded >top.tsv
	refuses 'could have 100%' xt-check 'self_pct < 50' top.tsv
}

@test "a report says first that the program failed, and neither its gate nor its budgets pass" {
	xt-samples "$DATA/demo.trace" | cut -f 1-18 >recording
	run_dir good '"target_status":0'
	run_dir crashed '"target_status":134'
	echo 'cpu_ms < 5000' >budget
	contains "$(xt-report crashed | grep -m 1 '^- ')" 'The program failed:** it ended with status 134'
	run -2 xt-report --budget budget -o report crashed
	grep -q 'No budget was judged' report/PROFILE_REPORT.md
	run -1 grep -e '| pass |' -e 'Every budget holds' report/PROFILE_REPORT.md
	refuses 'this run: the recorded program' xt-report --baseline good --fail-above 5 crashed
	refuses 'the baseline: the recorded program' xt-report --baseline crashed --fail-above 5 good
	contains "$output" 'The gate cannot decide'
	xt-report --ignore-failure --budget budget --baseline good --fail-above 5 crashed
}

@test "nor does a rule of xt.mk" {
	local target rules=(-s -f "$ROOT/common/xt.mk" XT_BEFORE=good.run)
	xt-samples "$DATA/demo.trace" | cut -f 1-18 >recording
	run_dir good.run '"target_status":0'
	run_dir crashed.run '"target_status":134'
	echo 'self_pct < 101' >budget
	for target in gate check compare report; do
		run -2 make "${rules[@]}" "crashed.$target" XT_BUDGET=budget XT_REPORT='--budget budget' \
			XT_COMPARE='--fail-above 5'
		contains "$output" 'a crash by signal 6'
		make "${rules[@]}" "crashed.$target" XT_BUDGET=budget XT_CHECK=--ignore-failure \
			XT_REPORT='--budget budget --ignore-failure' XT_COMPARE='--fail-above 5 --ignore-failure'
	done
}
