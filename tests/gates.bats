#!/usr/bin/env bats
# The gates of xt-compare: status 0 needs evidence.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers
load comparing

# timed 'MILLISECONDS STACK'...: summed samples of a millisecond each.
timed() {
	counted "$@" | awk -F '\t' -v OFS='\t' 'NR > 1 { $10 = $10 "000000" } 1'
}

# ended END MILLISECONDS [STATUS]: the stream on standard input, of a run that ended so.
ended() {
	with run_ns "${2}000000" | with run_end "$1" | with run_exit "${3:-}" | with covers running
}

# recording REASON SECONDS MILLISECONDS: an export with that much CPU time in one function.
recording() {
	printf '<?xml version="1.0"?>\n<trace-toc><run number="1"><info><target>'
	printf '<process type="launched" return-exit-status="0" name="app" pid="1"/></target>'
	printf '<summary><duration>%s</duration><end-reason>%s</end-reason></summary>' "$2" "$1"
	printf '</info><data><table schema="time-profile"/></data></run></trace-toc>\n'
	# shellcheck disable=SC2046 # a word for each sample
	table time-profile 'weight:weight stack:backtrace' \
		'<weight id="1">1000000</weight><backtrace id="2"><frame id="3" name="poll" addr="0x1001"/></backtrace>' \
		"$(printf '<weight ref="1"/><backtrace ref="2"/>' && printf '</row><row><weight ref="1"/><backtrace ref="2"/>%.0s' $(seq 3 "$3"))"
}

# every_route STATUS PART ARGUMENT...: xt-compare --fail-above 5 has that status, says PART and
# prints the same rows, whichever way the files among the arguments reach it.
every_route() {
	local wanted=$1 part=$2 route word words rows=
	shift 2
	for route in cat xt-samples 'xt-samples --json' xt-export 'xt-export --json' gzip 'xt-samples | gzip'; do
		case "$route $*" in xt-export*.tsv) continue ;; esac
		words=()
		for word; do
			if [ -f "$word" ]; then
				sh -c "$route" <"$word" >"$word.sent"
				word=$word.sent
			fi
			words+=("$word")
		done
		echo "through $route"
		run "-$wanted" --separate-stderr xt-compare --fail-above 5 "${words[@]}"
		contains "$stderr" "$part"
		[ "$output" = "${rows:=$output}" ]
	done
}

# many COUNT CALLER [NAME]: that many samples in each of 40 functions under the caller.
many() {
	local i
	for ((i = 0; i < 40; i++)); do
		echo "$1 $2;${3:-small}$i"
	done
}

# profile: the lines 'COUNT STACK' on standard input, as samples.
profile() {
	local line lines=()
	while read -r line; do
		lines+=("$line")
	done
	counted "${lines[@]}"
}

@test "one very slow repeat does not hide a regression, by any route" {
	local n
	for n in 500 510 520 530 540; do
		timed "$n main;parse" >"old$n.tsv"
	done
	for n in 1000 1020 1040 1060 9000; do
		timed "$n main;parse" >"new$n.tsv"
	done
	every_route 1 'failed: the total' --before old*.tsv --after new*.tsv
}

@test "a total over the limit that noise could explain is undecided, until the remedy is taken" {
	refuses 'recordings about 4 times as long' xt-compare --fail-above 5 <(counted '300 a') <(counted '330 a')
	run -1 xt-compare --fail-above 5 <(counted '1200 a') <(counted '1320 a')

	local n old=() new=()
	for n in 9500 10000 10500 11000 11500; do
		counted "$n a" >"run$n"
	done
	refuses 'more runs a side' xt-compare --fail-above 5 --before run{9500,10000,10500} --after run{10500,11000,11500}
	n=${stderr##*about }
	for ((n = ${n%% *} + 3; n > 0; n -= 3)); do
		old+=(run{9500,10000,10500})
		new+=(run{10500,11000,11500})
	done
	run -1 xt-compare --fail-above 5 --before "${old[@]}" --after "${new[@]}"
}

@test "runs too noisy to rule out a gross rise do not pass" {
	local n
	for n in 5000 9800 10000 10200 15000; do
		counted "$n a" >"run$n"
	done
	refuses 'could hide a rise far over 5%' xt-compare --fail-above 5 --before run{5000,10000,15000} --after run{5000,10000,15000}
	xt-compare --fail-above 5 --before run{9800,10000,10200} --after run{9800,10000,10200}
}

@test "an idle app that got busier fails, by any route" {
	recording 'Time limit reached' 10.0 150 >idle.xml
	recording 'Time limit reached' 10.0 600 >busier.xml
	recording 'Time limit reached' 40.0 600 >longer.xml
	every_route 1 'failed: the total: +300.0%' idle.xml busier.xml
	every_route 0 '15.0 ms a second' idle.xml longer.xml
}

@test "a program that was busy until the time limit needs --work or --normalize, by any route" {
	recording 'Time limit reached' 1.0 950 >busy.xml
	every_route 2 'give the operations done as --work' busy.xml busy.xml
	refuses 'was busy' xt-compare --require-gain 0 busy.xml busy.xml
	run -1 xt-compare --fail-above 5 --work 2,1 busy.xml busy.xml
	xt-compare --fail-above 5 --normalize rate busy.xml busy.xml
	xt-compare --fail-above 5 --normalize share busy.xml busy.xml
	xt-compare busy.xml busy.xml
}

@test "busy counts all threads and either side, and only an idle baseline can show a regression" {
	timed '1000 a' | ended time-limit 10000 >idle
	timed '5000 a' | ended time-limit 10000 >half
	timed '2500 a' '2500 a' '2500 a' '2500 a' | with tid 1 2 3 4 | ended time-limit 10000 >pool
	timed '20000 a' | ended time-limit 10000 >two
	refuses 'was busy' xt-compare --fail-above 5 pool pool
	refuses 'was busy' xt-compare --fail-above 5 pool two
	refuses 'was busy' xt-compare --fail-above 5 pool idle
	refuses 'may have been busy' xt-compare --fail-above 5 half half
	run -1 xt-compare --fail-above 5 idle pool
	run -1 xt-compare --fail-above 5 half pool
}

@test "cycles show whether a program was busy, and other events do not" {
	timed '1000 a' | ended time-limit 10000 | with event cycles >idle
	timed '30000 a' | ended time-limit 10000 | with event cycles >busy
	with event cache-misses <idle >misses
	xt-compare --fail-above 5 idle idle
	run -1 xt-compare --fail-above 5 idle busy
	refuses 'was busy' xt-compare --fail-above 5 busy busy
	refuses 'do not show whether' xt-compare --fail-above 5 misses misses
}

@test "a program that hangs until the time limit does not pass for using less CPU" {
	refuses 'ran to its end in one' xt-compare --fail-above 5 \
		<(timed '500 a' | ended exit 2000 0) <(timed '500 a' | ended time-limit 60000)
}

@test "an added sleep does not pass with one run a side, by any route" {
	recording 'Target app exited' 0.5 450 >quick.xml
	recording 'Target app exited' 0.55 450 >near.xml
	recording 'Target app exited' 1.5 450 >sleepy.xml
	every_route 2 'wall time rose by 200.0%' quick.xml sleepy.xml
	same "$(columns function before after total_after <<<"$output")" \
		'poll|450000000|450000000|450000000' '[wall time]|500000000|1500000000|'
	[[ $stderr != *'differ in length'* ]]
	xt-compare --fail-above 5 quick.xml near.xml
	xt-compare --fail-above 5 sleepy.xml quick.xml
	xt-compare --fail-above 250 quick.xml sleepy.xml
	xt-compare --fail-above 5 --work 1,3 quick.xml sleepy.xml
}

@test "repeats gate the wall time" {
	local n
	for n in 1000 1010 1020 1150 1160 1170; do
		timed '900 a' | ended exit "$n" 0 >"run$n.tsv"
	done
	every_route 1 'failed: wall time: +14.9%' --before run10*.tsv --after run11*.tsv
	xt-compare --fail-above 5 --before run11*.tsv --after run10*.tsv
}

@test "only a whole run of a launched program has a wall time" {
	timed '900 a' | with time 5000000 | ended exit 1000 0 >whole
	timed '900 a' | ended exit 1000 >attached
	timed '900 a' | ended stopped 1000 0 >halted
	same "$(xt-compare whole whole | columns function)" a '[wall time]'
	same "$(xt-compare 1 whole whole | columns function cut)" 'a|other'
	local arguments
	for arguments in 'whole attached' 'halted whole' '--from 1ms whole whole' '--to 9ms whole whole' \
		'--normalize share whole whole'; do
		# shellcheck disable=SC2086 # several words
		same "$(xt-compare $arguments | columns function)" a
	done
}

@test "an attached program and --during have no wall time, and perf's start-up is no part of one" {
	recording 'Target app exited' 0.5 450 | sed 's/"launched"/"attached"/' >quick.xml
	recording 'Target app exited' 1.5 450 | sed 's/"launched"/"attached"/' >late.xml
	every_route 0 'differ in length' quick.xml late.xml
	timed '900 a' | ended exit 1000 0 | with covers running,lead-in=40000000 >run.tsv
	same "$(xt-samples run.tsv | xt-compare run.tsv - | columns after | tail -n 1)" 960000000
	with covers running,during <run.tsv >part.tsv
	same "$(xt-compare part.tsv part.tsv | columns function)" a
}

@test "a rise spread over small functions is caught at their caller alone, by any route" {
	{ echo '90000 main;big' && many 100 'main;load;parse'; } | profile >before.tsv
	{ echo '90000 main;big' && many 125 'main;load;parse'; } | profile >after.tsv
	every_route 1 'failed: parse, app: +25.0%' before.tsv after.tsv
	[ "$(grep -c failed <<<"$stderr")" = 1 ]
	xt-compare --fail-above 30 before.tsv after.tsv
	xt-compare --fail-above 5 --min-pct 10 before.tsv after.tsv
	run -1 xt-compare --fail-above 5 <(xt-fold before.tsv) <(xt-fold after.tsv)
}

@test "a spread rise is caught through recursion, and when each small function shows it too" {
	{ echo '900000 main;big' && many 500 'main;parse;value;parse;value'; } | profile >before
	{ echo '900000 main;big' && many 1000 'main;parse;value;parse;value'; } | profile >after
	run -1 --separate-stderr xt-compare --fail-above 5 before after
	same "$(grep -o 'failed: [a-z]*' <<<"$stderr")" 'failed: value'
}

@test "shared helpers are blamed on the caller that uses them more" {
	{ echo '90000 main;big' && many 100 'main;parse' && many 100 'main;draw'; } | profile >before
	{ echo '90000 main;big' && many 140 'main;parse' && many 100 'main;draw'; } | profile >after
	run -1 --separate-stderr xt-compare --fail-above 5 before after
	same "$(grep -o 'failed: [a-z]*' <<<"$stderr")" 'failed: parse'
}

@test "a caller that inherits a change is not blamed" {
	{ echo '90000 main;big' && echo '2000 main;parse;hot' && many 50 'main;parse'; } | profile >before
	{ echo '90000 main;big' && echo '4000 main;parse;hot' && many 50 'main;parse'; } | profile >after
	run -1 --separate-stderr xt-compare --fail-above 5 before after
	same "$(grep -o 'failed: [a-z]*' <<<"$stderr")" 'failed: hot'
}

@test "work that moves or is renamed is no regression, unless it also grows" {
	{ echo '90000 main;big' && echo '2000 main;draw' && many 100 'main;parse'; } | profile >before
	local move
	for move in '101 main;parse;helper' '101 main;draw' '101 main;other' '101 main;other renamed'; do
		# shellcheck disable=SC2086 # several words
		{ echo '90000 main;big' && echo '2000 main;draw' && many $move; } | profile >after
		xt-compare --fail-above 5 before after >/dev/null
	done
	{ echo '90000 main;big' && echo '2000 main;draw' && many 150 'main;parse;helper'; } | profile >after
	run -1 --separate-stderr xt-compare --fail-above 5 before after
	same "$(grep -o 'failed: [a-z]*' <<<"$stderr")" 'failed: helper'
}

@test "Markdown has the verdict, and only the rows that matter" {
	{ printf '%s\n' '90000 main;big' '2000 main;load;hot' '20 main;tiny' && many 100 'main;parse'; } | profile >before
	{ printf '%s\n' '90000 main;big' '5000 main;load;hot' '200 main;tiny' && many 150 'main;parse'; } | profile >after
	run -1 --separate-stderr xt-compare --format markdown --fail-above 10 before after
	same "${lines[0]}" '### Slower. The gate failed (one run a side: only sampling error was tested)'
	contains "$output" 'failed: hot, app'
	contains "$output" 'only sampling error was tested'
	same "$(awk -F ' *[|] *' 'NF > 2 && $(NF - 1) == "app" { print $2 "\t" $(NF - 2) }' <<<"$output")" \
		'slower|hot' 'slower with callees|parse' 'same|big'
	contains "$(xt-compare 0 --format markdown before after)" tiny
	same "$(xt-compare --format markdown --fail-above 5 after before | sed -n 1p)" '### Faster. The gate passed (one run a side: only sampling error was tested)'
	run -2 xt-compare --format markdown --fail-above 5 <(counted '300 a') <(counted '330 a')
	same "${lines[0]}" '### Too noisy to tell. The gate cannot decide (one run a side: only sampling error was tested)'
	contains "$(xt-report --baseline before after)" 'with what it calls)'
	[[ $(xt-compare --before before before --after after after 2>&1) != *'one run a side'* ]]
}

@test "a run that crashed is status 2 at a gate, and is named without one" {
	timed '900 a' | ended exit 1000 0 >good.tsv
	timed '300 a' | ended exit 400 139 >crashed.tsv
	every_route 2 'a crash by signal 11' good.tsv crashed.tsv
	every_route 2 'a crash by signal 11' --before good.tsv crashed.tsv --after good.tsv good.tsv
	every_route 0 'a crash by signal 11' --ignore-failure good.tsv crashed.tsv
	contains "$(xt-compare --format markdown good.tsv crashed.tsv)" 'the program ended with status 139'
	for view in 'xt-top 0' 'xt-summary 0'; do
		$view good.tsv >before
		$view crashed.tsv >after
		refuses 'a crash by signal 11' xt-compare --require-gain 5 before after
		xt-compare --ignore-failure --require-gain 5 before after
	done
}

@test "a busy program that was stopped by hand cannot pass, and an idle one is compared as it is" {
	timed '1000 a' | ended stopped 1000 >long.tsv
	timed '800 a' | ended stopped 800 >short.tsv
	every_route 2 'busy until it was stopped' long.tsv short.tsv
	every_route 2 'busy until it was stopped' short.tsv long.tsv
	timed '1000 a' | ended stopped 9000 >idle.tsv
	timed '2000 a' | ended stopped 9000 >busier.tsv
	every_route 0 'same' idle.tsv idle.tsv
	every_route 1 'failed' idle.tsv busier.tsv
}

@test "a ranking and a summary pass on a time limit and a wall time" {
	local view run
	timed '1000 a' | ended time-limit 1000 >limited.tsv
	timed '500 a' | ended exit 600 0 >quick.tsv
	timed '500 a' | ended exit 1600 0 >sleepy.tsv
	for view in 'xt-top 0' 'xt-summary 0'; do
		for run in limited quick sleepy; do
			$view $run.tsv >$run
		done
		refuses 'ended before the program did' xt-compare --fail-above 5 limited limited
		xt-compare --fail-above 5 --normalize none limited limited
		xt-compare --fail-above 5 quick quick
		refuses 'wall time rose by 166.7%' xt-compare --fail-above 5 quick sleepy
	done
}

@test "less CPU time is no gain if the program takes longer, and a typical run does not excuse a very slow one" {
	local i
	for i in 1 2 3 4 5; do
		timed "100$i a" | ended exit "110$i" 0 >"old$i.tsv"
		timed "50$i a" | ended exit "330$i" 0 >"new$i.tsv"
	done
	run -1 xt-compare --require-gain 20 --before old?.tsv --after new?.tsv
	contains "$output" '--require-gain 20 failed: wall time'
	refuses 'wall time rose' xt-compare --require-gain 20 old1.tsv new1.tsv
	timed '10000 a' | ended exit 11000 0 >slow.tsv
	refuses 'a typical run would pass' xt-compare --fail-above 5 --before old?.tsv --after old[1-4].tsv slow.tsv
	xt-compare --fail-above 5 --before old[1-4].tsv slow.tsv --after old?.tsv
}
