#!/usr/bin/env bats
# Each program opens each input once. Named pipes show that anywhere, as a second open waits for
# ever. strace shows it for regular files and folders too.

load helpers

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/files"
	cd "$BATS_FILE_TMPDIR/files" || return
	"$TOOLS/route_inputs.py" .
	printf '%s\n' 'self_pct < 99' 'thread=worker: self_pct < 99' 'cpu_samples > 10' >cpu.budget
	cat cpu.budget - >hangs.budget <<<'hang_count < 9'
	printf '%s\n' 'workers: thread = worker' 'the rest: else' >app.rules
	local name
	for name in run other; do
		mkdir $name.run
		cp -R $name.trace $name.run/recording.trace
		cp -R bin $name.run/binary
		echo '{"format": "xt-run", "version": 1, "recording": "recording.trace"}' >$name.run/metadata.json
	done
}

setup() {
	set -o pipefail
	FILES=$BATS_FILE_TMPDIR/files
	cd "$BATS_TEST_TMPDIR" || return
}

need_strace() {
	[ "$(uname)" = Linux ] || skip "not permitted: only Linux has strace"
	need strace
	strace -o /dev/null true || skip "not permitted: strace may not trace here"
}

# traced 'FILE...' COMMAND...: the command answers, and opens each of those files once.
traced() {
	local file count status=0 log=$BATS_TEST_TMPDIR/opens
	echo "${*:2}"
	# The leak checker cannot work in a process that is traced.
	(cd "$FILES" && ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 \
		strace -f -y -o "$log" -e 'trace=/^open' "${@:2}" >/dev/null </dev/null) || status=$?
	[ "$status" -le 1 ] || return
	for file in $1; do
		count=$(grep -c "= [0-9]*<.*/files/$file>\$" "$log") || true
		same "$file: $count" "$file: 1" || return
	done
}

# piped 'FILE...' COMMAND...: with named pipes for those files, the command gives the same answer.
piped() {
	local file writers='' expected=0 status=0 pipes
	echo "${*:2}"
	(cd "$FILES" && "${@:2}" </dev/null) >expected || expected=$?
	[ "$expected" -le 1 ] && [ -s expected ] || return

	pipes=$(mktemp -d "$PWD/pipes.XXXXXX")
	ln -s "$FILES"/* "$pipes/"
	for file in $1; do
		rm "$pipes/$file"
		mkfifo "$pipes/$file"
		cat "$FILES/$file" >"$pipes/$file" 3>&- &
		writers="$writers $!"
	done
	# macOS has no timeout(1). The alarm gives status 142.
	(cd "$pipes" && perl -e 'alarm 20; exec @ARGV' "${@:2}" </dev/null) >actual || status=$?
	# shellcheck disable=SC2086 # several ids
	kill $writers 2>/dev/null || true
	same "status $status" "status $expected" && diff expected actual
}

# each_program CHECK INPUT OTHER [INSIDE]: checks every program that reads samples, on that input.
# In a folder, the file that counts is INSIDE.
each_program() {
	local path program first=$2${4:+/$4} second=$3${4:+/$4} failed=
	for path in "$XT_BUILD"/bin/xt-*; do
		program=${path##*/}
		case $program in
		xt-record | xt-poll | xt-bench | xt-allocs | xt-power) ;;
		xt-annotate) "$1" "$first" "$program" --binary bin/demo "$2" ;;
		xt-check) "$1" "$first" "$program" 'self_pct < 99' "$2" ;;
		xt-compare) "$1" "$first $second" "$program" "$2" "$3" ;;
		*) "$1" "$first" "$program" "$2" ;;
		esac || failed="$failed $program"
	done
	same "failed:$failed" failed:
}

other_kinds() {
	local file
	for file in with-toc.xml perf.txt sample.txt app.cpuprofile stacks.folded deep-copy.txt stream.tsv; do
		"$1" $file xt-top $file
		"$1" $file xt-summary $file
		"$1" $file xt-report $file
	done
	"$1" allocations.xml xt-allocs allocations.xml
	"$1" allocations.xml xt-top allocations.xml
	"$1" 'power.xml less-power.xml' xt-power power.xml less-power.xml
	"$1" 'power.xml less-power.xml' xt-compare --process app power.xml less-power.xml
	"$1" hangs.xml xt-summary hangs.xml
	"$1" hangs.xml xt-report hangs.xml
}

reports() {
	"$1" 'export.xml other.xml cpu.budget app.rules' \
		xt-report --budget cpu.budget --rules app.rules --baseline other.xml export.xml
	"$1" 'counters.xml counters-toc.xml' xt-report --toc counters-toc.xml counters.xml
}

mixed_rules() {
	"$1" 'export.xml cpu.budget' xt-check --budget cpu.budget export.xml
	"$1" intervals.xml xt-check 'self_pct < 99' 'interval_count > 0' intervals.xml
	"$1" hangs.xml xt-check 'duration < 250ms' 'hang_count == 0' hangs.xml
}

second_passes() {
	"$1" intervals.xml xt-samples --during parse intervals.xml
	"$1" 'counters.xml counters-toc.xml' xt-samples --events --toc counters-toc.xml counters.xml
	"$1" addresses.xml xt-symbolize --binary bin/demo --slides addresses.xml
	"$1" 'addresses.xml kdebug.xml' xt-top --binary bin/demo --images kdebug.xml addresses.xml
	"$1" app.cpuprofile xt-symbolize --wasm app.wasm app.cpuprofile
	"$1" 'export.xml other.xml' xt-flame --diff other.xml export.xml
}

# folders SUFFIX INSIDE: what takes several views of the bundles or run directories of that suffix.
folders() {
	local first=run.$1/$2 second=other.$1/$2
	traced "$first $second" xt-report --budget hangs.budget --baseline "other.$1" "run.$1"
	traced "$first" xt-check --budget hangs.budget "run.$1"
	traced "$first" xt-samples --events "run.$1"
	traced "$first" xt-samples --during hangs "run.$1"
	traced "$first" xt-export --toc "run.$1"
	traced "$first" xt-symbolize --binary bin/demo --slides "run.$1"
}

@test "the checks notice a second open" {
	need_strace
	traced export.xml cat export.xml
	run -1 traced export.xml cat export.xml export.xml
	contains "$output" 'export.xml: 2'
}

@test "every program reads an export from a named pipe" {
	each_program piped export.xml other.xml
}

@test "every other kind of input is read from a named pipe" {
	other_kinds piped
}

@test "a report with a budget and a baseline reads them all from named pipes" {
	reports piped
}

@test "rules of several kinds are checked on a named pipe" {
	mixed_rules piped
}

@test "options that take a second pass work on a named pipe" {
	second_passes piped
}

@test "every program opens an export once" {
	need_strace
	each_program traced export.xml other.xml
}

@test "every other kind of input is opened once" {
	need_strace
	other_kinds traced
}

@test "a report with a budget and a baseline opens each file once" {
	need_strace
	reports traced
}

@test "rules of several kinds open their input once" {
	need_strace
	mixed_rules traced
}

@test "options that take a second pass open their input once" {
	need_strace
	second_passes traced
}

@test "every program opens a bundle once" {
	need_strace
	each_program traced run.trace other.trace form.template
}

@test "several views of a bundle open it once" {
	need_strace
	folders trace form.template
}

@test "every program opens a run directory and its bundle once" {
	need_strace
	each_program traced run.run other.run metadata.json
	each_program traced run.run other.run recording.trace/form.template
}

@test "several views of a run directory open it and its bundle once" {
	need_strace
	folders run metadata.json
	folders run recording.trace/form.template
}
