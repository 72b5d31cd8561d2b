#!/usr/bin/env bats
# What xt 0.1.0 wrote still opens, with the same figures. tests/data/released/README has those.

load helpers

setup() {
	set -o pipefail
	cp -R "$DATA/released" "$BATS_TEST_TMPDIR/"
	cd "$BATS_TEST_TMPDIR/released" || return
}

# ranks_the_samples ARGUMENT...: xt-top gives the ten running samples their functions.
ranks_the_samples() {
	same "$(xt-top 4 "$@" | columns self total samples function)" \
		'4000000|7000000|4|blur' '3000000|3000000|3|clamp' \
		'2000000|2000000|2|count_shades' '1000000|1000000|1|_platform_memmove'
}

# figure METRIC: its value in the summary on standard input.
figure() {
	columns metric value | awk -v metric="$1" '$1 == metric { print $2 }'
}

@test "samples are ranked from TSV, from NDJSON, without a header and merged" {
	local file
	for file in samples.tsv samples.ndjson headerless.tsv merged.tsv; do
		ranks_the_samples $file
		xt-samples $file | ranks_the_samples
	done
}

@test "samples keep their times, threads, cores, lines and inline frames" {
	local file
	for file in samples.tsv samples.ndjson headerless.tsv; do
		same "$(xt-samples --thread worker --from 9ms $file | columns time core cluster line)" \
			'9000000|5|P|38' '10000000|5|P|38'
		same "$(xt-samples --no-inlines $file | xt-top 1 | columns self function)" '7000000|blur'
	done
}

@test "the columns of samples stay where they were" {
	xt-samples samples.tsv | cut -f 1-18 | diff samples.tsv -
	xt-samples "$DATA/demo.trace" | cut -f 1-18 | sed -n 1p | diff <(sed -n 1p samples.tsv) -
}

@test "the columns of counters and of a ranking stay where they were" {
	xt-samples counters.tsv | cut -f 1-20 | diff counters.tsv -
	xt-top samples.tsv | cut -f 1-7 | diff top.tsv -
}

@test "samples join those of this version, also without a header" {
	xt-samples --binary "$DATA/demo" "$DATA/demo.trace" >new.tsv
	same "$(cat samples.tsv new.tsv samples.ndjson | xt-top 1 | columns samples function)" '660|blur'
	same "$(xt-top 1 new.tsv headerless.tsv | columns samples function)" '656|blur'
}

@test "samples have a summary, but no rate, as they do not say how long the run was" {
	same "$(xt-summary samples.tsv | figure cpu_ms)" 10
	run -2 xt-check 'cpu_ms_per_s < 500' samples.tsv
}

@test "exported samples get their names, and still hold the threads that were not running" {
	local file
	for file in export.tsv export.ndjson; do
		xt-symbolize --binary "$DATA/demo" $file | ranks_the_samples
		same "$(xt-samples $file | sum count)" 10
		same "$(xt-samples --all-states $file | sum count)" 15
	done
}

@test "counters go by their names, and by their numbers without a header" {
	same "$(xt-fold --metric MISSES counters.tsv)" 'main;parse 17' 'main;render 3' 'main;save 6'
	same "$(xt-fold --metric 2 headerless-counters.tsv)" 'main;parse 304' 'main;render 102' 'main;save 104'
	same "$(xt-samples --events counters.tsv | columns name kind weight)" \
		'LOADS|event|2500' 'MISSES|counter|26' 'HITS|counter|510'
}

@test "an exported table is summarised and checked" {
	same "$(xt-summary hangs.tsv | figure hang_total_ms)" 900
	run -1 --separate-stderr xt-check 'duration < 500ms' hangs.tsv
	same "$(columns value result <<<"$output")" '600000000|fail'
}

@test "a ranking is checked and compared" {
	local file
	for file in top.tsv top.ndjson; do
		same "$(xt-check 'function=blur: total_pct < 71' $file | columns value result | sed 's/\.00//')" '70|pass'
		run -1 xt-check 'self_pct < 35' $file
		same "$(xt-compare top.tsv $file | columns function before after | awk '/^blur/ && !seen++')" 'blur|4000000|4000000'
	done
}

@test "a summary is checked and compared" {
	local file
	for file in summary.tsv summary.ndjson; do
		same "$(xt-check 'cpu_ms_per_s < 6' 'hang_worst_ms < 1s' $file | columns value result)" '5|pass' '600|pass'
		run -1 xt-check 'hang_count == 0' $file
		contains "$(xt-compare summary.tsv $file | grep hang_total_ms)" $'900\t900'
	done
}

@test "a run directory of xctrace gives its samples and its facts" {
	cp -R "$DATA/demo.trace" xctrace.run/recording.trace
	same "$(xt-summary xctrace.run | figure cpu_ms_per_s)" 999.5
	same "$(xt-top 1 xctrace.run | columns samples function)" '170|_platform_memmove'
	run -0 --separate-stderr xt-report xctrace.run
	contains "$output" before
	contains "$output" 2023-11-14T22:13:20
}

@test "a run directory of sample gives its samples and its snapshots" {
	same "$(xt-fold sample.run)" 'main;work 30000000'
	echo 'field=status.queue.depth: max < 8' >depth.budget
	run -1 --separate-stderr xt-report --budget depth.budget sample.run
	contains "$output" '30 samples'
}

@test "snapshots are reported and held to a budget" {
	echo 'field=status.queue.depth: max == 8' >depth.budget
	echo 'field=status.height: change == 3' >>depth.budget
	run -0 --separate-stderr xt-report --state sample.run/snapshots.ndjson --budget depth.budget
	same "$(grep -c '| pass ' <<<"$output")" 2
}

@test "a budget passes, warns and fails at its levels" {
	hitches() {
		table hitches 'start:start-time duration:duration' \
			"<start-time>0</start-time><duration>${1}000000</duration>" >hitches.xml
		xt-check --budget hitches.budget --duration 10s hitches.xml | columns value result
	}
	same "$(hitches 5)" '0.5|pass'
	same "$(hitches 20)" '2|warn'
	run -1 --separate-stderr hitches 60
	same "$output" '6|fail'
}

@test "a budget with alternatives judges the categories of its rules" {
	samples '3 (garbage collector)' '7 app.js`work' | with process V8 >v8.tsv
	xt-top 0 --by category --rules v8.rules v8.tsv >categories.tsv
	run -1 --separate-stderr xt-check --budget v8.budget categories.tsv
	same "$(columns value result <<<"$output" | sed -n '1s/\.00//p')" '30|fail'
}

@test "category rules sort samples" {
	same "$(xt-top 2 --by category --rules native.rules samples.tsv | columns category self)" \
		'own code|9000000' 'copying|1000000'
}
