#!/usr/bin/env bats
# xt-report: what it finds, what it refuses to claim, and the files it writes.
# shellcheck disable=SC2016,SC2154 # backticks are Markdown; bats sets $stderr

load helpers

# profile [BUSY_FROM BUSY_TO]: 10 s at 100 Hz on three threads. In those seconds it compacts.
profile() {
	awk -v from="${1:-4}" -v to="${2:-7}" 'BEGIN {
		for (i = 0; i < 1000; i++)
			print 10000000, (i >= from * 100 && i < to * 100 ? \
				"main;loop;compact;libsystem_platform.dylib`memmove" : "main;loop;serve")
	}' | {
		local lines=() line
		while IFS= read -r line; do lines+=("$line"); done
		samples "${lines[@]}"
	} | with thread worker-1 worker-2 io | with tid 1 2 3 |
		awk -F '\t' -v OFS='\t' 'NR > 1 { $1 = (NR - 2) "0000000"; sub(/^0+$/, "0", $1) } 1'
}

# snapshots DEPTH...: one a second from 12:00:00 UTC. A "-" is a failure.
snapshots() {
	printf '%s\n' "$@" | awk '{
		printf "{\"ts\":\"2026-03-01T12:00:%02d.000Z\",\"status\":", NR - 1
		if ($1 == "-")
			print "null,\"errors\":[{\"name\":\"status\",\"error\":\"HTTP 503\"}]}"
		else
			print "{\"depth\":" $1 ",\"done\":\"" NR * 100 "\",\"lanes\":[1," NR "]},\"errors\":[]}"
	}'
}

# make_run DIR [START]: the queue grows while the profile compacts.
make_run() {
	mkdir "$1"
	cp "$BATS_FILE_TMPDIR/profile.tsv" "$1"
	snapshots 0 0 1 0 0 100 200 300 0 1 0 >"$1/snapshots.ndjson"
	jq -n --arg start "${2:-2026-03-01T12:00:00Z}" '{format: "xt-run", version: 1,
		recording: "profile.tsv", snapshots: "snapshots.ndjson", start_date: $start}' >"$1/metadata.json"
}

# section TITLE: its lines, up to the next heading.
section() {
	awk -v title="$1" '/^<!--/ { exit } /^#/ { name = $0; sub(/^#* /, "", name); inside = name == title; next } inside && NF'
}

setup_file() {
	profile >"$BATS_FILE_TMPDIR/profile.tsv"
}

teardown() {
	[ -z "${server:-}" ] || kill "$server" 2>/dev/null || true
}

@test "the first finding names the field and the own function of the phase, not its callers" {
	make_run run
	xt-report run >report
	same "$(section Findings <report | sed -n 1p)" \
		'- **`status.depth` rose from 0 to 300** between 4.0 s and 7.0 s, and ended at 0. While it was rising, **`compact`**, called from `loop`, ran at 100% of a core, against 0% otherwise.'
	same "$(section 'While a field was rising' <report | awk -F ' *[|] *' 'NR > 3 { print $2, $3, $4 }')" \
		'status.depth 3.0 s (everything)' 'status.depth  compact' 'status.depth  memmove'
	same "$(grep '^## ' report | cut -c 4-)" Findings 'The run' 'Snapshot health' 'Snapshots over time' Fields CPU
}

@test "a short phase that starts and ends between snapshots is found" {
	make_run run
	profile 4.5 6.5 >run/profile.tsv
	snapshots 0 0 1 0 2 50 150 3 0 1 0 >run/snapshots.ndjson
	contains "$(xt-report run | section Findings)" 'While it was rising, **`compact`**'
}

@test "a running total that pauses is not blamed, and a queue that never drains is" {
	make_run run
	# served DEPTHS TOTALS: the findings on those two fields.
	served() {
		jq -c --argjson depth "[$1]" --argjson served "[$2]" '(input_line_number - 1) as $at |
			.status = {served: $served[$at], depth: $depth[$at]}' run/snapshots.ndjson >state
		xt-report run --state state | section Findings | grep status | grep -o '\*\*`[^`]*' | cut -c 4-
	}
	same "$(served 90,90,90,90,90,190,290,390,90,90,90 0,1,2,3,4,4,4,4,8,9,10)" status.depth compact
	same "$(served 1,2,3,4,5,9,13,17,18,19,20 1,2,3,4,5,5,5,5,6,7,8)" status.depth
	profile 0 4 >run/profile.tsv
	same "$(served 5,6,7,8,9,8,7,6,5,5,5 0,0,0,0,0,2,4,6,8,9,10)" status.depth compact
	profile 6 10 >run/profile.tsv
	same "$(served 9,9,9,9,9,9,9,10,11,12,13 0,1,2,3,4,5,6,6,6,6,6)" status.depth compact
}

@test "a function that got little of the CPU for most of its phase is found" {
	make_run run
	profile 2 7 | awk 'NR <= 201 || NR > 601 || NR % 5 == 0' >run/profile.tsv
	snapshots 0 0 0 100 200 300 400 500 0 0 0 >run/snapshots.ndjson
	contains "$(xt-report run | section Findings)" 'While it was rising, **`compact`**'
}

@test "a field that rises at other times is blamed on nothing" {
	make_run run
	snapshots 0 50 0 50 0 50 0 50 0 50 0 >other
	xt-report run --state other >report
	contains "$(section Findings <report)" 'No function clearly ran more'
	run -1 grep 'While it was rising, ' report
}

@test "the zone of the start date, and that of the machine, do not shift the alignment" {
	make_run run
	xt-report run >expected
	local start
	for start in 2026-03-01T17:30:00+05:30 2026-03-01T04:00:00.000-0800 2026-03-02T01:00:00+13:00; do
		rm -r run
		make_run run $start
		TZ=Asia/Tokyo xt-report run | grep -v -e Files: -e '^<!--' | diff - <(grep -v -e Files: -e '^<!--' expected)
	done
	contains "$(xt-report run --start 2026-03-01T12:00:30Z)" 'holds 0 of them, which is too few'
	refuses 'with a zone' xt-report run --start 2026-03-01T12:00:00
}

@test "snapshots from another time are said not to belong, and keep their own times" {
	make_run run
	local start
	for start in 2026-02-27T12:00:00Z 2026-03-01T11:00:00Z 2026-03-01T12:05:00Z 2027-01-01T00:00:00Z; do
		xt-report run --start $start -o out 2>said
		contains "$(cat said)" 'from another time'
		section Findings <out/PROFILE_REPORT.md >found
		same "$(sed -n 1p found)" \
			"- **The snapshots are not of this recording:** they begin at 2026-03-01T12:00:00Z, and the recording at $start. Their times count from the first of them."
		contains "$(cat found)" 'rose from 0 to 300** between 4.0 s and 7.0 s'
		contains "$(section CPU <out/PROFILE_REPORT.md)" 'in 1000 samples. The snapshots are from another time'
		contains "$(cat out/*timeline.svg)" 'class="curve" d="M330'
	done
}

@test "of a file that was added to on several days, only the recording's day counts" {
	make_run run
	snapshots 7000 - 9000 | sed s/03-01/02-28/ >before
	snapshots 8000 | sed s/03-01/03-02/ >after
	cat before run/snapshots.ndjson after >state
	xt-report run --state state >report
	contains "$(section 'Snapshot health' <report)" 'Left out: 4 more'
	diff <(xt-report run | grep -v -e '^$' -e '^<!--') <(grep -v -e '^$' -e '^<!--' -e 'Left out' -e 'Snapshots:' report)
	cat before after >state
	contains "$(xt-report run --state state)" 'in 1000 samples. The snapshots are from another time'
}

@test "an array sums to 0 also before its first number, and blank lines may lead the file" {
	{
		echo
		snapshots '[]' '[]' '[4]' '[4,5]'
	} >state
	contains "$(xt-report state)" '| status.depth.sum | 0 | 9 |'
}

@test "a bundle is aligned by its own start date" {
	snapshots 1 2 | sed 's/2026-03-01T12:00:00.000Z/2023-11-14T23:13:20.623+01:00/
		s/2026-03-01T12:00:01.000Z/2023-11-14T22:13:21.123Z/' >state
	contains "$(xt-report "$DATA/demo.trace" --state state)" \
		'in 500 samples, in the span of good snapshots, from 0.5 s to 1.0 s'
}

@test "the CPU sections count the span of good snapshots, as xt-top would" {
	make_run run
	snapshots - - 0 0 0 100 - 300 - - - >state
	xt-report run --state state >report
	contains "$(section CPU <report)" 'in 500 samples, in the span of good snapshots, from 2.0 s to 7.0 s'
	same "$(section 'Hottest functions' <report | awk -F ' *[|] *' 'NR > 2 && /^[|]/ { print $2, $4, $7 }')" \
		"$(xt-samples --from 2s --to 7s run | xt-top 2 | columns function self_pct samples |
			awk '{ print $1, $2 "%", $3 }')"
	contains "$(section Findings <report)" '`status` failed 6 of 11 times, with no answer after 7.0 s'
	same "$(section 'Snapshot health' <report | grep -c 'HTTP 503')" 3
}

@test "samples without times or a start date are all counted, and the report says why" {
	make_run run
	xt-fold run >folded
	contains "$(xt-report folded --state run/snapshots.ndjson)" 'They have no times'
	contains "$(xt-report run/profile.tsv --state run/snapshots.ndjson)" \
		'in 1000 samples. The recording has no start date'
	contains "$(xt-samples run | xt-report - --state run/snapshots.ndjson --start 2026-03-01T12:00:00Z)" \
		'While it was rising, **`compact`**'
}

@test "snapshots alone make a report, with derived fields and a cut-off last line" {
	snapshots 0 5 20 3 >state
	printf '{"ts":"2026-03-01T12:00:04.000Z","sta' >>state
	run -0 --separate-stderr xt-report --state state --derive 'lag=status.done - status.depth'
	contains "$stderr" 'cut off'
	contains "$output" 'The last line is cut off'
	contains "$output" '| lag | 100 | 397 | 3.0 s | +297 | +99 |'
	contains "$output" '| status.lanes.sum | 2 | 5 |'
	contains "$(xt-report state)" '`status.depth` rose from 0 to 20'
	refuses 'give them with --state' xt-report "$DATA/demo.trace" --derive a=b
}

@test "--state takes a run directory, and a run that ended before its first snapshot has a report" {
	make_run run
	make_run short
	: >short/snapshots.ndjson
	contains "$(xt-report short --state run | section Findings)" '`status.depth` rose'
	run -0 --separate-stderr xt-report short
	contains "$stderr" 'no snapshots'
	contains "$output" 'The hottest function'
}

@test "a field that only jitters is no finding beside one that rose" {
	make_run run
	jq -c '.status = {depth: .status.depth, noise: (input_line_number * 7 % 5)}' \
		run/snapshots.ndjson >state
	same "$(xt-report run --state state | section Findings | grep -o 'status[.a-z]*')" status.depth
}

@test "threads are bucketed by name, or by rules on threads" {
	make_run run
	same "$(xt-report run | section 'Thread buckets' | awk -F ' *[|] *' 'NR > 2 { print $2, $5, $6 }')" \
		'worker 667 2' 'io 333 1'
	echo 'pool: thread ~ 1|io' >rules
	xt-report run --rules rules -o out
	contains "$(section 'Thread buckets' <out/PROFILE_REPORT.md)" '| pool | 6.67 s |'
	contains "$(section Categories <out/PROFILE_REPORT.md)" '| copying | 3.00 s |'
	echo 'upkeep: nearest function = compact' >rules
	contains "$(xt-report run --rules rules | section Findings)" '30.0% is `upkeep`'
}

@test "the baseline is compared as by xt-compare" {
	make_run run
	profile 4 5 >before.tsv
	xt-report run --baseline before.tsv >report
	same "$(section 'Against the baseline' <report | grep '^|' | tr '|' /)" \
		"$(xt-compare --format markdown before.tsv run | grep '^|' | tr '|' /)"
	contains "$(section Findings <report)" '`memmove` (slower, +200%)'
}

@test "a broken budget leads the findings and gives status 1, also from a pipe" {
	make_run run
	printf '%s\n' 'function=compact: total_pct < 20 # compact less' 'category=copying: self_pct < 50' \
		'thread=io: self_pct < 50' 'cpu_samples == 1000' >budget
	run -1 xt-report -o out --budget budget - < <(cat run/profile.tsv)
	same "$(section Findings <out/PROFILE_REPORT.md | sed -n 1p)" \
		'- **Budget broken:** “function=compact: total_pct \< 20”, but it is 30.00%. compact less'
	same "$(section Budgets <out/PROFILE_REPORT.md | grep -c '| pass |')" 3
	echo 'field=status.depth: max <= 300' >budget
	contains "$(xt-report run --budget budget)" 'Every budget holds'
	echo 'field=status.depth: max < 300' >budget
	run -1 xt-report run --budget budget
	snapshots 1 300.04 >state
	echo 'field=status.depth: max <= 300' >budget
	run -1 xt-report --state state --budget budget
	contains "$output" 'but it is 300.04'
	echo 'function=absent: self_pct < 1' >budget
	refuses 'no row matches' xt-report run --budget budget
}

@test "-o replaces an earlier report and nothing else, and an error leaves it whole" {
	make_run run
	echo mine >run/flame.svg
	xt-report run -o run
	xmllint --noout run/PROFILE_REPORT-{flame,timeline}.svg
	cp -R run first
	xt-report run -o run
	refuses absent xt-report run -o run --baseline absent
	diff -r first run
	xt-report --state run/snapshots.ndjson -o run
	[ ! -e run/PROFILE_REPORT-flame.svg ]
	same "$(cat run/flame.svg)" mine
	echo notes >run/PROFILE_REPORT.md
	refuses 'was not written by xt-report' xt-report run -o run
	same "$(cat run/PROFILE_REPORT.md)" notes
	refuses 'is not a directory' xt-report run -o run/flame.svg
	xt-report run -o new/deeper
	[ -s new/deeper/PROFILE_REPORT.md ]
}

@test "a file of a report that was edited is not replaced" {
	make_run run
	xt-report run -o first
	local file change
	for file in PROFILE_REPORT{.md,-flame.svg,-timeline.svg}; do
		for change in '1s/^/remark/' '$s/$/ remark/' '$G'; do
			rm -rf out
			cp -R first out
			sed "$change" "first/$file" | tee edited >"out/$file"
			refuses "$file was edited" xt-report --state run/snapshots.ndjson -o out
			cmp edited "out/$file"
		done
	done
	mkdir printed
	xt-report run >printed/PROFILE_REPORT.md
	xt-report run -o printed
	diff -r first printed
}

@test "a report without checksums is kept once, with its pictures" {
	make_run run
	mkdir out
	printf 'remark\n<!-- Written by xt-report. -->\n' | tee out/PROFILE_REPORT-flame.svg >out/PROFILE_REPORT.md
	cp -R out first
	run -0 xt-report run -o out
	contains "$output" "kept in out/earlier; it may hold the program's arguments"
	xt-report run -o out
	diff -r first out/earlier
	same "$(ls out)" PROFILE_REPORT{-flame.svg,-timeline.svg,.md} earlier
}

@test "a new report keeps the permissions of the one before" {
	umask 022
	make_run run
	xt-report run -o out
	chmod 600 out/PROFILE_REPORT.md
	xt-report run -o out
	same "$(find out -perm 600)" out/PROFILE_REPORT.md
}

@test "budgets judge the whole recording, and not the span of good snapshots" {
	make_run run
	snapshots 0 0 0 0 - - - - - - - >run/snapshots.ndjson
	printf '%s\n' 'function=compact: total_pct < 20' 'cpu_samples == 1000' 'function=serve: self_pct < 80' >budget
	run -1 xt-report run --budget budget -o out
	contains "$(section CPU <out/PROFILE_REPORT.md)" 'in 300 samples, in the span of good snapshots'
	contains "$(section Findings <out/PROFILE_REPORT.md)" 'but it is 30.00%'
	same "$(section Budgets <out/PROFILE_REPORT.md | grep -c '| pass |')" 2
}

@test "--fail-above gives the status of xt-compare, and its result leads the findings" {
	samples '10000000 main;parse' | awk 'NR == 1; NR == 2 { for (i = 0; i < 4000; i++) print }' >long.tsv
	sed 2001q long.tsv >short.tsv
	sed 11q long.tsv >few.tsv
	# gate STATUS RESULT BEFORE AFTER
	gate() {
		run "-$1" xt-compare --fail-above 5 "$3" "$4"
		run "-$1" xt-report --fail-above 5 --baseline "$3" "$4" -o out
		contains "$(section Findings <out/PROFILE_REPORT.md | sed -n 1p)" "**The gate $2:**"
	}
	gate 0 passed long.tsv short.tsv
	gate 2 'cannot decide' few.tsv few.tsv
	contains "$(section Findings <out/PROFILE_REPORT.md | sed -n 2p)" '- one side has only 10 samples'
	gate 1 failed short.tsv long.tsv
	contains "$output" '--fail-above 5 failed'
	contains "$(section Findings <out/PROFILE_REPORT.md | sed -n 2p)" '+100'
	echo 'self_pct < 50' >budget
	run -1 xt-report --fail-above 5 --baseline long.tsv short.tsv --budget budget
	refuses 'give --baseline' xt-report --fail-above 5 long.tsv
}

@test "the program's arguments are shown only on request, and then without credentials" {
	make_run run
	cp run/metadata.json plain.json
	local words='["./app", "--file=private", "--password", "hunter2", "postgres://u:hunter2@db"]' keys
	echo "./app --file=private --password hunter2 postgres://u:hunter2@db & perf" >run/command.txt
	for keys in "{launched: $words, command: [\"perf\", \"record\"]}" \
		"{command: ([\"xctrace\", \"--launch\", \"--\"] + $words)}" '{}'; do
		jq ". + $keys + {label: \"postgres://u:hunter2@db\"}" plain.json >run/metadata.json
		xt-report run --baseline run -o out
		xt-report run >out/printed
		run -1 grep -r -e private -e hunter2 out
		xt-report run --show-arguments -o out
		grep -q '^    ./app .*private.* --password' out/PROFILE_REPORT.md
		run -1 grep -r hunter2 out
	done
}

@test "a full disk leaves the earlier report, and no draft" {
	make_run run
	xt-report run -o out
	cp -R out first
	run ! bash -c 'ulimit -f 4; xt-report run -o out'
	diff -r first out
	run ! bash -c 'ulimit -f 4; xt-report run -o new'
	[ ! -e new ]
}

@test "names, labels, paths and commands stay text" {
	local evil='<b>x|y`z` [a](b) *c*' name='my "run" <i>`'
	make_run "$name"
	jq --arg evil "$evil"$'\n# heading' '.label = $evil' "$name/metadata.json" >metadata
	mv metadata "$name/metadata.json"
	printf '%s\n' "perf '\`\`\`" "# heading <b>'" >"$name/command.txt"
	sed 's/compact/<b>x|y[a](b)/g; s/worker/<b>|/' "$BATS_FILE_TMPDIR/profile.tsv" >"$name/profile.tsv"
	snapshots 0 - 0 0 0 100 200 300 0 0 0 |
		sed 's/status/<b>|`/g; s/depth/![a](b)/; s/HTTP 503/<b>\\n# heading/' >"$name/snapshots.ndjson"
	xt-report "$name" -o out --show-arguments
	xmllint --noout out/*.svg
	same "$(grep -A 1 '^    perf' out/PROFILE_REPORT.md)" "    perf '\`\`\`" "    # heading <b>'"
	# What is left once code and escaped characters are gone must hold no markup of theirs.
	grep -v '^    ' out/PROFILE_REPORT.md | sed 's/\\.//g; s/`[^`]*`//g' >bare
	run -1 grep -e '<[bi]>' -e '\[a\]' -e '^# heading' -e '`' -e '\*c\*' bare
	awk -F '|' '!/^\|/ { width = 0; next } width && NF != width { exit 1 } { width = NF }' bare
	contains "$(section Findings <out/PROFILE_REPORT.md)" '\<b\>x\|y\[a\](b)'
}

@test "other families get their figures, and every kind of real file a report" {
	need_corpus
	contains "$(xt-report "$XT_CORPUS/tables/hitches.xml" | section Findings)" '`hitch_count` is 11'
	contains "$(xt-report "$XT_CORPUS/tables/hitches.xml" --duration 10s)" '| hitch_ms_per_s | 61.67 |'
	contains "$(xt-report "$XT_CORPUS/tables/launch-b.xml" --baseline "$XT_CORPUS/tables/launch-a.xml")" \
		'`first_frame_ms` went from 138.5 to 274.3 (+98.0%)'
	xt-report "$XT_CORPUS/bundles/signposts-26.2.trace" >report
	contains "$(section Findings <report)" 'has no samples'
	contains "$(section Signposts <report)" '| signpost_count | 463 |'
	local file
	for file in "$XT_CORPUS"/{cpu/*.xml,tables/*,text/*,v8/*,bundles/{activity*,c-16.4*,tagged*}}; do
		xt-report "$file" -o out 2>stderr || { cat stderr && false; }
		contains "$(section Findings <out/PROFILE_REPORT.md)" '- '
	done
}

@test "a server that fails in any way shows in snapshot health" {
	python3 "$TOOLS/poll_server.py" port >/dev/null 3>&- &
	server=$!
	until [ -s port ]; do sleep 0.05; done
	local at name
	at=http://127.0.0.1:$(cat port)
	xt-poll -d 1s --interval 500ms "slow=$at/slow" "html=$at/html" "huge=$at/huge" "down=$at/drop" >state || true
	xt-report --state state >report
	for name in slow html huge down; do
		contains "$(section 'Snapshot health' <report)" "| $name | 0 | "
	done
	contains "$(section Findings <report)" 'Snapshots are missing'
}

@test "a server recorded by perf: the report names the queue and what ran while it backed up" {
	need perf
	perf record -q -N -e cpu-clock -o probe.data true || skip "not permitted: perf may not record here"
	mkfifo said
	queue-server 8 >said 3>&- &
	server=$!
	local port
	read -r port <said
	xt-record -p "$server" -o run --poll "status=http://127.0.0.1:$port/" --interval 200ms
	xt-report run -o run
	section Findings <run/PROFILE_REPORT.md | sed -n 1p >finding
	contains "$(cat finding)" '`status.queue.depth` rose from'
	contains "$(cat finding)" 'While it was rising, **`rebuild_index`**'
}

# shellcheck disable=SC2016 # Markdown
@test "a finding names an item once for all its figures" {
	need_corpus
	run -0 --separate-stderr xt-report "$XT_CORPUS/bundles/signposts-26.2.trace"
	contains "$output" '463; for `Watchdog`, `signpost_total_ms` is 154.7 ms, `signpost_count` is 463.'
}

@test "a folder that cannot be made is refused with the cause" {
	touch file
	refuses 'Not a directory' xt-report -o file/report "$DATA/demo.trace"
	[ "$(id -u)" != 0 ] || return 0
	mkdir -m 555 closed
	refuses 'Permission denied' xt-report -o closed/report "$DATA/demo.trace"
}

@test "a binary names the run and a baseline of its build, and leaves one of another build alone" {
	xt-report --binary "$DATA/demo" --baseline "$DATA/demo.trace" "$DATA/demo.trace" >report.md
	contains "$(section 'Against the baseline' <report.md)" '| same | 652 ms | 652 ms '
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" | sed 's/demo@[0-9A-F]\{8\}/demo@01234567/' >old.tsv
	xt-report --binary "$DATA/demo" --baseline old.tsv "$DATA/demo.trace" >report.md
	contains "$(section 'Against the baseline' <report.md)" '| same | 652 ms | 652 ms '
	refuses 01234567 xt-report --binary "$DATA/demo" old.tsv
}

@test "the checksum of a stored report stays the same in every version" {
	mkdir out
	printf '# A report\n<!-- Written by xt-report. Checksum 1ea48ca86ece09c6. -->\n' >out/PROFILE_REPORT.md
	xt-report -o out "$DATA/demo.trace"
	grep -q '^# Profile report' out/PROFILE_REPORT.md
	[ ! -e out/earlier ]
}
