#!/usr/bin/env bats
# One question has one answer, however the data came. routes.bats tries every route; these are the
# ways in which answers can part.

load helpers

hangs() {
	local ms rows=()
	for ms; do
		rows+=("<start-time>1000000000</start-time><duration>${ms}000000</duration><hang-type>Hang</hang-type>")
	done
	table potential-hangs 'start:start-time duration:duration hang-type:hang-type' ${rows[@]+"${rows[@]}"}
}

# toc SECONDS REASON
toc() {
	printf '<?xml version="1.0"?>\n<trace-toc><run number="1"><info><target>'
	printf '<process name="demo" return-exit-status="3" termination-reason="exit(3)"/></target>'
	printf '<summary><duration>%s</duration><end-reason>%s</end-reason></summary></info>' "$@"
	printf '<data><table schema="time-profile"/></data></run></trace-toc>\n'
}

demo_export() {
	"$TOOLS/write_export.py" 16 "$DATA/demo.json"
}

figure() {
	columns metric value | sed -n "s/^$1	//p"
}

@test "the query on the last program gives what the whole pipeline does" {
	local query=(--thread 'Main Thread' --from 1s)
	xt-top --binary "$DATA/demo" "${query[@]}" "$DATA/demo.trace" >direct
	xt-export "$DATA/demo.trace" | xt-samples | xt-symbolize --binary "$DATA/demo" |
		xt-samples "${query[@]}" | xt-top | diff - direct
	contains "$(columns function <direct)" count_shades
}

@test "an option that cannot apply is an error" {
	hangs 300 >hangs.xml
	refuses '--event applies to samples' xt-compare --event nonsense hangs.xml hangs.xml
	refuses '--binary applies to samples' xt-summary --binary "$DATA/demo" hangs.xml
	refuses '--focus does not apply' xt-check --focus a 'duration < 1s' hangs.xml
	refuses '--thread does not apply' xt-summary --thread main hangs.xml
	refuses '--via chooses' xt-summary --via bundle hangs.xml
	refuses '--event removed' xt-summary --event nonsense "$DATA/demo.trace"
	refuses '--rules sorts samples' xt-summary --rules <(xt-top --show-rules native) hangs.xml
	xt-summary --optional-names --binary "$DATA/demo" hangs.xml | diff - <(xt-summary hangs.xml)
}

@test "a ranking of cycles is not taken for time" {
	samples '600000000 a' | with event cycles | xt-top 0 >cycles.tsv
	samples '600000000 a' | xt-top 0 >time.tsv
	xt-check 'self < 700ms' time.tsv
	refuses 'self is a count, but 700ms is a time' xt-check 'self < 700ms' cycles.tsv
	refuses 'unlike events' xt-compare cycles.tsv time.tsv
	xt-compare time.tsv time.tsv
}

@test "rows that were cut serve only the rules that the cut cannot affect" {
	samples '50 main;a' '30 main;b' '20 main;c' >in.tsv
	xt-top 2 in.tsv >cut.tsv
	same "$(columns cut whole event <cut.tsv | uniq)" 'self|100|cpu-ns'
	for rule in 'self_pct < 60' 'self < 60ns' 'function=b: total_pct < 40' 'function!=a: self_pct < 40'; do
		xt-check "$rule" cut.tsv | diff - <(xt-check "$rule" in.tsv)
	done
	for rule in 'sum(self) < 90ns' 'total_pct < 60' 'self_pct > 25' 'image=app: self_pct < 90' \
		'optional function=c: self_pct < 1'; do
		refuses 'rows that were left out' xt-check "$rule" cut.tsv
		run -1 xt-check "$rule" <(xt-top 0 in.tsv)
	done
	refuses 'rows that were left out' xt-check 'self_pct < 40' <(xt-top --filter b in.tsv)
	refuses 'only some of the rows' xt-compare cut.tsv <(xt-top 0 in.tsv)
}

@test "a summary that lists only its largest items says so" {
	samples '40 a' '30 b' '20 c' '10 d' >in.tsv
	xt-summary 2 in.tsv >cut.tsv
	same "$(columns metric value item <cut.tsv | grep ^cut_max)" 'cut_max|20|cpu_self_pct'
	xt-check 'cpu_self_pct < 50' cut.tsv
	refuses 'rows that were left out' xt-check 'sum(cpu_self_pct) < 80' cut.tsv
	run -1 xt-check 'sum(cpu_self_pct) < 80' in.tsv
}

@test "names cannot follow a filter that they would have changed" {
	local demo=$DATA/demo trace=$DATA/demo.trace
	for filter in --hide=clamp --ignore=clamp --focus=memmove --no-inlines; do
		refuses 'before they had these names' xt-symbolize --binary "$demo" <(xt-samples $filter "$trace")
	done
	xt-samples --binary "$demo" --hide clamp "$trace" >hidden.tsv
	xt-top --binary "$demo" hidden.tsv | diff - <(xt-top hidden.tsv)
	refuses 'before they had these names' xt-annotate --binary "$demo" <(xt-samples --ignore clamp "$trace")
	[ "$(grep -c clamp hidden.tsv)" = 0 ]
	xt-samples --only-image demo "$trace" | xt-symbolize --binary "$demo" |
		diff - <(xt-samples --only-image demo --binary "$demo" "$trace")
}

@test "a frame that a filter leaves innermost has its line, in whichever stage" {
	local demo=$DATA/demo trace=$DATA/demo.trace
	for filter in --no-inlines --hide=clamp --only-image=demo; do
		xt-samples --binary "$demo" $filter "$trace" >direct
		xt-symbolize --binary "$demo" $filter "$trace" | diff - direct
		xt-symbolize --binary "$demo" --json "$trace" | xt-samples $filter | diff - direct
		same "$(columns image file <direct | grep '^demo' | sort -u)" 'demo|./demo.c'
	done
}

@test "rules about rows and about figures go together" {
	hangs 100 200 >in.xml
	same "$(xt-check 'duration < 250ms' 'hang_count == 0' in.xml | columns value result)" \
		'200000000|pass' '0|pass'
	xt-export in.xml | xt-check 'duration < 250ms' 'hang_count == 0' |
		diff - <(xt-check 'duration < 250ms' 'hang_count == 0' in.xml)
}

@test "a rule that selects threads or an image judges the whole group" {
	samples '40 a' '40 b' '20 libc`c' | with thread worker worker-2 main | with tid 1 2 3 >in.tsv
	for rule in 'thread=worker: self_pct < 50' 'image=app: self_pct < 50'; do
		echo "$rule" >budget
		run -1 --separate-stderr xt-check "$rule" in.tsv
		same "$(columns value <<<"$output")" 80.00
		run -1 xt-report --budget budget in.tsv
		contains "$output" 'but it is 80.00%'
	done
	run -1 xt-check 'thread=worker: self_pct < 50' <(xt-top 0 --by thread in.tsv)
	run -1 xt-check 'image=app: self_pct < 50' <(xt-top 0 in.tsv)
	refuses 'do not add up' xt-check 'image=app: total_pct < 50' <(xt-top 0 in.tsv)
	xt-check 'image=app, function!=: self_pct < 50' in.tsv
}

@test "a budget can use categories of one's own" {
	samples '70 parse' '30 draw' >in.tsv
	echo 'reading: function ~ ^parse' >own.rules
	run -1 xt-check --rules own.rules 'category=reading: self_pct < 50' in.tsv
	run -1 xt-check --rules <(cat own.rules) 'item=reading: category_pct < 50' 'category=reading: self_pct < 80' in.tsv
}

@test "samples say how long the run was, why it ended and how the program exited" {
	{ toc 4 'Target app exited' && demo_export; } >in.xml
	same "$(xt-samples in.xml | columns run_ns run_end run_exit covers | uniq)" '4000000000|exit|3|running'
	{ demo_export && toc 4 'Time limit reached'; } >late.xml
	same "$(xt-export late.xml | columns run_ns run_end run_exit | uniq)" '4000000000|time-limit|'
	same "$(xt-export in.xml | awk -F '\t' '{ print $NF }' | uniq)" schema time-profile
}

@test "the rate of CPU time is the same by every route, also in a window" {
	{ toc 4 'Target app exited' && demo_export; } >in.xml
	mkdir perf.run
	printf 'app 1 1.000000: 2000000 cpu-clock:\n\t1 main (app)\n\n' >perf.run/perf.txt
	echo '{"format":"xt-run","version":1,"recording":"perf.txt","duration_ns":10000000}' >perf.run/metadata.json
	same "$(xt-summary in.xml | figure cpu_ms_per_s)" 500
	same "$(xt-summary --table time-profile in.xml | figure cpu_ms_per_s)" 500
	same "$(xt-export --json in.xml | xt-samples | grep -v '^time' | xt-summary | figure cpu_ms_per_s)" 500
	same "$(xt-samples --from 1001ms in.xml | xt-summary --to 3001ms | figure cpu_ms_per_s)" 500
	same "$(xt-samples perf.run | xt-summary | figure cpu_ms_per_s)" 200
}

@test "without a header, the facts of the run are not taken for counters" {
	same "$(xt-export "$DATA/demo.trace" | grep memmove | xt-samples --events | columns name)" cpu-ns
	xt-samples "$DATA/demo.trace" | sed 1d | xt-samples | diff - <(xt-samples "$DATA/demo.trace")
}

@test "threads that wait count in every program or in none" {
	samples '1 work' '9 wait' | with state Running Blocked | with schema time-profile >source.tsv
	same "$(xt-summary source.tsv | figure cpu_samples)" 1
	same "$(xt-samples --all-states source.tsv | xt-summary | figure cpu_samples)" 2
	xt-check 'sum(weight) == 1ns' 'sum(self) == 1ns' source.tsv
	xt-check --all-states 'sum(weight) == 10ns' 'waiting_samples == 1' source.tsv
	refuses '--all-states gives it' xt-check 'waiting_samples == 1' source.tsv
	refuses 'an earlier stage left out' xt-top --all-states <(xt-samples source.tsv)
}

@test "xt-export keeps the waiting threads of another profiler" {
	need_corpus
	local report=$XT_CORPUS/text/sample-electron.txt
	same "$(xt-export "$report" | xt-top 0 --all-states | sum samples)" 80762
	same "$(xt-export "$report" | xt-top 0 | sum samples)" 9
}

@test "blocks with backtraces rank by image as their samples do" {
	need_corpus
	local list=$XT_CORPUS/tables/allocations-list.xml
	xt-samples "$list" | xt-top 0 --by image | diff - <(xt-top 0 --by image "$list")
}

@test "samples with fewer columns are still samples" {
	samples '3 a' '1 b' >in.tsv
	same "$(cut -f 9,10,17 in.tsv | xt-summary | figure cpu_self_pct)" 75 25
	same "$(cut -f 5,10 in.tsv | xt-summary | figure cpu_weight)" 4
}

@test "a table without rows is the same as TSV and as NDJSON" {
	hangs >in.xml
	xt-check 'hang_count == 0' in.xml >direct
	xt-export in.xml | xt-check 'hang_count == 0' | diff - direct
	xt-export --json in.xml | xt-check 'hang_count == 0' | diff - direct
	table syscall duration:duration | xt-export >unnamed.tsv
	refuses 'does not say what it is' xt-summary unnamed.tsv
	xt-check --table syscall 'syscall_count == 0' unnamed.tsv
}

@test "network bytes are gated per second, from power's rows and from its summary" {
	power() {
		printf 'process\tpid\tseconds\tinstr_mps\trx_bytes\napp\t1\t%s\t10\t%s\n' "$@"
	}
	summary() {
		printf 'metric\tvalue\tunit\titem\nseconds\t%s\ts\tapp\ninstr_mps\t10\tM/s\tapp\nrx_bytes\t%s\tbytes\tapp\n' "$@"
	}
	for rows in power summary; do
		xt-compare --fail-above 5 <($rows 10 1000) <($rows 20 2000)
		run -1 xt-compare --fail-above 5 <($rows 10 1000) <($rows 10 2000)
		contains "$output" rx_bytes_per_s
	done
}

@test "text after gzip data is read" {
	echo 'a 1' | gzip >joined
	echo 'b 2' >>joined
	same "$(xt-fold joined)" 'a 1' 'b 2'
	same "$(echo 'a 1' | gzip | cat - /dev/zero 2>/dev/null | head -c 4096 | xt-fold)" 'a 1'
}

@test "each side of a comparison takes the binary that has its UUID" {
	local other
	other=$(sed 's/4C4C4437/5C4C4437/' "$DATA/demo.json")
	"$TOOLS/write_export.py" 16 <(echo "$other") >other.xml
	demo_export >demo.xml
	contains "$(xt-compare --binary "$DATA/demo" other.xml demo.xml | columns function)" blur
	refuses 'give the build that was recorded' xt-compare --binary "$DATA/demo" demo.xml other.xml
}

@test "standard input is read from where it stands, also twice" {
	{ echo 'not for xt' && hangs 100 && demo_export; } >in
	sed 1d in >in.xml
	{ read -r && xt-check 'hang_count == 0' 'self_pct < 99'; } <in | diff - <(xt-check 'hang_count == 0' 'self_pct < 99' in.xml)
}

@test "in a large export, a later table or table of contents counts" {
	generate app --megabytes 6 >large.xml
	RUN=2 table time-profile 'time:sample-time weight:weight stack:backtrace' \
		'<sample-time>1</sample-time><weight>7</weight><backtrace><frame name="late" addr="0x1"/></backtrace>' >later.xml
	cat large.xml later.xml >runs.xml
	same "$(xt-fold runs.xml)" 'late 7'
	same "$(xt-summary <(cat runs.xml) | figure cpu_samples)" 1
	refuses 'give a file and not a pipe' xt-fold <(cat runs.xml)
	{ cat large.xml && toc 4 'Time limit reached'; } >described.xml
	same "$(xt-samples described.xml | columns run_end | uniq)" time-limit
	contains "$(xt-compare described.xml described.xml 2>&1)" 'time limit'
}

@test "sums, timelines and annotations of cycles are not taken for time either" {
	xt-samples --binary "$DATA/demo" "$DATA/demo.trace" >time.tsv
	with event cycles <time.tsv >cycles.tsv
	refuses 'is a count' xt-check 'sum < 700s' <(xt-summary --value weight cycles.tsv)
	refuses 'never added' xt-summary --value weight <(cat time.tsv cycles.tsv)
	refuses 'is a count' xt-check 'weight < 700s' <(xt-annotate --binary "$DATA/demo" cycles.tsv)
	refuses 'unlike events' xt-compare <(xt-timeline time.tsv) <(xt-timeline cycles.tsv)
}

@test "every program that leaves out rows says so" {
	local left='rows that were left out'
	xt-samples --binary "$DATA/demo" "$DATA/demo.trace" >in.tsv
	refuses "$left" xt-check 'after < 9G' <(xt-compare 1 in.tsv in.tsv)
	refuses "$left" xt-check 'sum(samples) < 1400' <(xt-annotate --binary "$DATA/demo" --min-pct 5 in.tsv)
	refuses 'only some of the rows' xt-summary --value self <(xt-top 3 in.tsv)
	refuses "$left" xt-check 'sum(self) < 9s' <(xt-top 3 in.tsv | with note x)
	printf 'cut\tprice\nideal\t5\n' | xt-check 'sum(price) < 6'
}

@test "lines and calls give a group's self, and never its total" {
	xt-samples --binary "$DATA/demo" "$DATA/demo.trace" >in.tsv
	for by in '--by line' '--tree --min-pct 0'; do
		# shellcheck disable=SC2086 # several words
		xt-top 0 $by in.tsv >rows
		refuses 'do not add up' xt-check 'function=blur: total_pct < 50' rows
		xt-check 'image=demo: self_pct < 95' rows | diff - <(xt-check 'image=demo: self_pct < 95' in.tsv)
	done
}

@test "an optional rule is not left out for want of a column of the ranking" {
	refuses 'there is no column thread' xt-check 'optional thread=a: self_pct < 1' 'self_pct < 101' <(samples '1 a' | xt-top 0)
	samples '1 a' | xt-check 'optional thread=a: self_pct < 1' 'self_pct < 101'
}

@test "a rule on a column finds its table among those of an export or a stream" {
	local rules=('self_pct < 99' 'hang_count == 0' 'duration < 150ms' 'sum(weight) == 2s')
	{ demo_export && hangs 100 200; } >both.xml
	run -1 --separate-stderr xt-check "${rules[@]}" both.xml
	same "$(columns result <<<"$output")" pass pass fail pass
	{ demo_export | xt-export && hangs 100 200 | xt-export; } >both.tsv
	same "$(xt-check "${rules[@]}" both.tsv | columns result)" pass pass fail pass
	refuses 'no rule needs one' xt-check --duration 3s 'self_pct < 99' both.xml
}
