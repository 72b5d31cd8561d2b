#!/usr/bin/env bats
# xt-bench on real commands. Every effect is gross, so that a busy machine changes no verdict.
# shellcheck disable=SC2016,SC2088,SC2154 # commands are for xt-bench to split; bats sets $stderr
load helpers

# script NAME LINE...
script() {
	printf '%s\n' '#!/bin/sh' "${@:2}" >"$1"
	chmod +x "$1"
}

workload() {
	need cc
	cc -O2 -g "$ROOT/tests/programs/workload.c" -o app
}

once() {
	xt-bench --times-only --warmup 0 --runs 1 "$@"
}

# result KIND COLUMN...: those columns of the rows of that kind in $output.
result() {
	awk -F '\t' -v kind="$1" 'NR == 1 || $1 == kind' <<<"$output" | columns "${@:2}"
}

# mock_side NAME SAMPLES: a program, and a recording of it with so many samples in one function.
mock_side() {
	script "$1" :
	mkdir "$1.mock"
	echo '<trace-toc><run number="1"><data><table schema="time-profile"/></data></run></trace-toc>' >"$1.mock/toc.xml"
	cat >"$1.json" <<-EOF
		{"runs": [{"processes": [{"pid": 7, "name": "app", "path": "/bin/app", "images": [{"name": "app",
			"uuid": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA", "load": "0x100000000", "size": 16384,
			"symbols": [{"name": "parse<a|b>", "offset": 256, "size": 64}, {"name": "steady", "offset": 512, "size": 64}],
			"lines": [{"offset": 256, "size": 64, "file": "/src/parse.c", "line": 42}]}]}],
			"threads": [{"tid": 70, "pid": 7, "name": "Main Thread"}],
			"samples": [{"stack": ["0x100000110"], "repeat": $2}, {"stack": ["0x100000210"], "repeat": 200}]}]}
	EOF
	"$TOOLS/write_bundle.py" "$1.json" "$1.mock/recorded.trace"
}

@test "a command is split as a shell would split it" {
	script show 'printf "[%s]" "$A" "$B" "$@" >>seen' 'cat >>seen' 'echo >>seen' 'echo noise'
	local command='A=1 B="x y" ./show a\ b "c \" \$ \d" '\''e $f | "g"'\'' "" h"i"j C=2 k#l~ \
		\*'
	run -0 --separate-stderr once "$command" true <<<'not for the command'
	[[ $output != *noise* ]]
	sh -c "$command" </dev/null
	same "$(uniq seen)" '[1][x y][a b][c " $ \d][e $f | "g"][][hij][C=2][k#l~][*]'
}

@test "a PATH before the command finds the program" {
	mkdir elsewhere
	script elsewhere/mine ': >ran'
	run -0 once "PATH=$PWD/elsewhere mine" true
	[ -f ran ]
}

@test "what needs a shell is refused, and so are mistakes in the options" {
	local command
	for command in 'a | b' 'a >b' 'a; b' 'a && b' 'a $B' 'a "$B"' 'a `b`' 'a *.c' '~/a' $'a\nb'; do
		refuses "sh -c" xt-bench true "$command"
		contains "$stderr" 'the after command'
	done
	refuses 'is not closed' xt-bench "a 'b" true
	refuses 'is not closed' xt-bench 'a "b' true
	refuses 'names no program' xt-bench 'A=1' true
	refuses 'give two commands' xt-bench true
	refuses 'give two commands' xt-bench ./app input ./other
	refuses 'above 0' xt-bench --runs 0 true true
	refuses 'fewer than 8 runs' xt-bench --runs 3 --fail-above 5 true true
	refuses 'under 100' xt-bench --require-gain 100 true true
}

@test "each command leads half of the pairs, after the warm-up, and each run is prepared" {
	script log 'echo "$1" >>order'
	run -0 xt-bench --times-only --warmup 2 --runs 60 --prepare './log pa' --prepare './log pb' --json \
		'./log a' './log b'
	same "$(paste - - - - <order | sed 1,2d | sort | uniq -c | awk '{ print $1, $2, $3, $4, $5 }')" \
		'30 pa a pb b' '30 pb b pa a'
	# A fixed pattern would give one kind of block.
	[ "$(paste - - - - - - - - <order | sort -u | wc -l)" -eq 2 ]
	[ "$(jq -c 'select(.kind == "pair" and .name == "wall_ns")' <<<"$output" | wc -l)" -eq 60 ]
}

@test "a sleep breaks the gate, and is called waiting" {
	run -1 --separate-stderr xt-bench --times-only --fail-above 5 'sleep 0' 'sleep 0.2'
	same "$(result result verdict)" failed
	same "$(result measure name verdict | sed -n 1p)" 'wall_ns|slower'
	contains "$(result remark text)" 'waits more'
	contains "$stderr" 'over the limit of +5%'
}

@test "a gain meets --require-gain and --fail-above, and a loss does not" {
	run -0 --separate-stderr xt-bench --times-only --require-gain 20 --fail-above 900 'sleep 0.2' 'sleep 0'
	same "$(result result verdict)" passed
	run -1 xt-bench --times-only --require-gain 20 'sleep 0' 'sleep 0.1'
	contains "$output" 'a gain of 20% is required'
}

@test "CPU time is gated by itself, and includes a shell's children" {
	workload
	run -1 --separate-stderr xt-bench --times-only --fail-above 300 'sleep 0.2' 'sh -c "./app; true"'
	same "$(result measure name verdict | sed -n 2p)" 'cpu_ns|slower'
}

@test "a gate that is open at the end is status 2, with what would decide it" {
	run -2 --separate-stderr xt-bench --times-only --warmup 0 --fail-above 5 --max-time 3s 'sleep 0.25' 'sleep 0.25'
	same "$(result result verdict)" undecided
	contains "$stderr" 'needs at least 8 runs of each, and a verdict often more; try --max-time'
}

@test "a program that is very slow now and then does not pass by its typical run" {
	script uneven 'echo >>count' '[ "$(wc -l <count)" -ne 20 ] || sleep 3'
	script even 'echo >>other' '[ "$(wc -l <other)" -ne 0 ] || sleep 3'
	run -2 --separate-stderr xt-bench --times-only --runs 30 --fail-above 100 ./even ./uneven
	same "$(result result verdict)" undecided
}

@test "a doubled heap is in the headline" {
	workload
	run -0 --separate-stderr xt-bench --times-only --runs 12 './app hash=0 heap=40' './app hash=0 heap=80'
	contains "$(result result text)" 'peak memory'
	result measure name before after verdict |
		awk '$1 == "peak_bytes" && $2 > 41e6 && $3 - $2 > 38e6 && $3 - $2 < 46e6 && $4 == "larger"' | grep .
}

@test "a crash is status 2 with the end of its standard error, and a comment says so" {
	workload
	ulimit -c 0
	refuses 'the after command was ended by signal 6' xt-bench --fail-above 5 -o out ./app './app crash=1'
	contains "$stderr" 'the table is corrupt'
	same "$(result result verdict)" error
	contains "$(head -n 1 out/comment.md)" 'No verdict: the after command was ended by signal 6'
}

@test "--ignore-failure counts failed runs, but not a failed --prepare" {
	refuses 'the before command exited with status 1' once false true
	run -0 once --ignore-failure --runs 3 false true
	contains "$output" 'The before command failed 3 times'
	refuses 'the --prepare command exited with status 1' once --ignore-failure --prepare false true true
}

@test "a program that cannot be run is named before anything runs" {
	refuses 'cannot run ./missing: there is no such program' once --ignore-failure 'touch ran' ./missing
	[ ! -e ran ]
	script local :
	refuses 'put ./ before it' once local true
	printf '#!/no/such/shell\n' >local
	refuses 'could not be started' once --ignore-failure ./local true
	script original :
	run -0 once --prepare 'cp original built' ./built ./built
}

@test "a command that never ends is stopped with its children" {
	script hang 'sleep 600 & echo $! >pid' wait
	refuses 'the after command was still running' xt-bench --max-time 2s true ./hang
	[ -s pid ]
	# It is gone, or dead and not yet reaped. A signal takes a moment to arrive.
	for _ in {1..50}; do
		ps -o stat= -p "$(cat pid)" | grep -q '^ *[^Z ]' || return 0
		sleep 0.1
	done
	false
}

@test "an interruption gives no verdict, and leaves the earlier result and nothing else" {
	once -o out true true
	cp -R out kept
	script stop 'kill -TERM $PPID' 'exec sleep 600'
	refuses 'no verdict' xt-bench -o out true ./stop
	same "$output" ''
	diff -r kept out
}

@test "without a recorder there are times, and a remark" {
	[ "$(uname)" = Linux ] || skip "not permitted: only Linux has perf"
	mkdir temporary
	script idle :
	run -0 --separate-stderr env PATH=/nonexistent TMPDIR="$PWD/temporary" "$XT_BUILD/bin/xt-bench" --runs 2 ./idle ./idle
	same "$(result measure name runs)" 'wall_ns|2' 'cpu_ns|2' 'peak_bytes|2'
	contains "$(result remark text)" 'no recorder works here'
	contains "$stderr" 'cannot run perf'
	same "$(ls -A temporary)" ''
}

@test "perf names the function that got slower, and the runs and a flame graph are kept" {
	[ "$(uname)" = Linux ] || skip "not permitted: only Linux has perf"
	workload
	perf record -q -N -e cpu-clock -o perf.data true || skip "not permitted: perf may not record here"
	run -1 --separate-stderr xt-bench --fail-above 5 -o out ./app './app hash=600'
	same "$(result function name verdict image | sed -n 1p)" 'hash_items|slower|app'
	contains "$(cat out/comment.md)" '| hash_items |'
	[ "$(wc -l <out/comment.md)" -le 24 ]
	xmllint --noout out/flame.svg
	grep -q hash_items out/flame.svg
	same "$(xt-top 1 out/runs/after-1 | columns function)" hash_items

	# A later result without recordings takes away these, but nothing of the user's.
	echo mine >out/runs/after-1/notes
	echo edited >>out/runs/before-1/command.txt
	cp -R out/runs first
	once -o out true true
	same "$(ls -A out)" .xt-bench comment.md earlier result.ndjson
	same "$(ls out/earlier/runs)" after-1 before-1
	diff -r first/after-1 out/earlier/runs/after-1
	diff -r first/before-1 out/earlier/runs/before-1
}

@test "a function has its file and line where the recording knows them, and its name stays text" {
	mock_side old 100
	mock_side new 300
	script xctrace "case \"\$*\" in *./new) side=new ;; *) side=old ;; esac" \
		"MOCK_XCTRACE='$PWD'/\$side.mock exec '$TOOLS/mock-xctrace' \"\$@\""
	XCTRACE=$PWD/xctrace run -0 --separate-stderr xt-bench --runs 2 -o out ./old ./new
	same "$(result function name before after verdict file line)" \
		'parse<a|b>|100000000|300000000|slower|/src/parse.c|42'
	contains "$(cat out/comment.md)" '| parse\<a\|b\> | 100 ms | 300 ms | +200% |'
	contains "$(cat out/comment.md)" '| slower | parse.c:42 |'
	grep -q -F 'parse&lt;a|b&gt;' out/flame.svg
}

@test "-o moves an edited run away whole, and replaces the other runs" {
	mock_side app 100
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/app.mock
	xt-bench --runs 2 -o out './app one' './app one'
	echo remark >>out/runs/after-1/command.txt
	echo mine >out/runs/notes
	cp -R out/runs/after-1 first
	run -0 xt-bench --runs 2 -o out './app two' './app two'
	contains "$output" 'kept in out/earlier'
	same "$(ls out/earlier/runs)" after-1
	diff -r first out/earlier/runs/after-1
	grep -q 'app two' out/runs/after-1/command.txt
	run -1 grep -r 'app one' out/runs
	same "$(cat out/runs/notes)" mine
}

@test "-o replaces its own files, and refuses to replace others" {
	mkdir out
	echo mine >out/notes.md
	once -o out true true
	chmod 600 out/comment.md
	once -o out --runs 2 true true
	contains "$(cat out/comment.md)" '2 timed runs'
	same "$(find out/comment.md -perm 600)" out/comment.md
	echo 'my remark' >>out/comment.md
	refuses 'out/comment.md was edited' once -o out 'touch ran' true
	[ ! -e ran ]
	contains "$(cat out/comment.md)" 'my remark'
	same "$(cat out/notes.md)" mine
	mkdir other
	echo mine >other/flame.svg
	refuses 'not written by xt-bench' once -o other true true
	refuses 'is not a directory' once -o out/notes.md true true
}

@test "credentials are masked everywhere, and the comment has arguments only on request" {
	local command='API_TOKEN=hunter2 true --password=hunter2 postgres://u:hunter2@db plain-argument' format
	for format in table tsv json markdown; do
		once --format $format --show-arguments -o $format "$command" true >$format.out 2>&1
		contains "$(cat $format.out $format/comment.md)" plain-argument
	done
	run -1 grep -r hunter2 .
	run -0 once --format markdown "$command" true
	[[ $output != *plain-argument* ]]
}

@test "a command stays text in Markdown and on a terminal" {
	local command=$'true \'</sub><img src=x> `a` \e[2J\n# b\''
	run -0 once --format markdown --show-arguments "$command" true
	contains "${lines[${#lines[@]} - 1]}" '\</sub\>\<img src=x\> \`a\`'
	run -0 once --format table "$command" true
	[[ $output != *$'\e'* ]]
}

@test "the manual's CI recipe posts the comment and fails a slower change" {
	need git make
	awk '/^\.Sh EXAMPLES/ { inside = 1 } inside && /^\.Ed/ { exit } shown { gsub(/\\e/, "\\"); print }
		inside && /^\.Bd/ { shown = 1 }' "$ROOT/man/xt-bench.1" >recipe
	mkdir bin project
	script bin/gh "echo \"\$*\" >'$PWD/called'" "cp \"\$5\" '$PWD/posted'"
	cd project
	printf 'app: app.sh\n\tcp app.sh app\n' >Makefile
	script app.sh 'sleep 0'
	git init -q .
	git add .
	git -c user.name=test -c user.email=test@example.invalid commit -q -m base
	script app.sh 'sleep 0.1'
	run -1 env PATH="$PWD/../bin:$PATH" BASE=HEAD PR=7 MAKEFLAGS= sh ../recipe
	same "$(cat ../called)" 'pr comment 7 --body-file bench/comment.md'
	contains "$(head -n 1 ../posted)" 'Failed: '
	contains "$(cat ../posted)" '| wall time |'
}
