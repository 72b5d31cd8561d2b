#!/usr/bin/env bats
# Input past the limits of xt-formats(5), and surroundings that fail: disks, pipes and signals.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; inner shells expand their own arguments
load helpers

# capped COMMAND...: with 20 s of CPU and, where the system and the build allow a cap, 1 GB.
capped() {
	(
		ulimit -t 20
		if (ulimit -v 1000000 && xt-top --version) >/dev/null 2>&1; then
			ulimit -v 1000000
		fi
		exec "$@"
	)
}

# capped_on_endless START REPEATED COMMAND...: bash 3.2 closes a <(...) that is passed through run.
capped_on_endless() {
	{ printf '%b' "$1" && yes "$2"; } 2>/dev/null | capped "${@:3}" /dev/stdin
}

# endless PART START REPEATED COMMAND...: the command refuses an input that never ends.
endless() {
	refuses "$1" capped_on_endless "${@:2}"
}

# repeated COUNT TEXT: on one line, without its end.
repeated() {
	python3 -c 'import sys; sys.stdout.write(sys.argv[2] * int(sys.argv[1]))' "$1" "$2"
}

# inflate FILE MIB: the file of a bundle, compressed again with so many zeros after it.
inflate() {
	python3 - "$@" <<-'EOF'
		import pathlib, sys, zlib
		path, packer = pathlib.Path(sys.argv[1]), zlib.compressobj(9)
		raw = path.read_bytes()
		def packed(data): return packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH)
		start = packed(zlib.decompress(raw) if raw[:1] == b"x" else raw)
		path.write_bytes(start + packed(bytes(2**20)) * int(sys.argv[2]))
	EOF
}

# each_program COMMAND...: runs it with the command line of every program that reads samples.
each_program() {
	local program
	for program in xt-samples xt-symbolize xt-top xt-fold xt-flame xt-timeline xt-report; do
		"$@" "$program"
	done
	"$@" xt-annotate --binary "$DATA/demo"
	"$@" xt-compare "$DATA/demo.trace"
}

# Rows whose header comes last, so that a reader must keep them in a temporary file.
spilling() {
	awk 'BEGIN { for (i = 0; i < 200000; i++) print "1\tmain"; print "weight\tstack" }'
}

NODE='<trace-query-result><node><schema name="t"><col><mnemonic>a</mnemonic></col></schema>'

@test "endless zeros and an endless line are refused" {
	zeros() {
		refuses 'binary data' capped "$@" /dev/zero
	}
	each_program zeros
	refuses 'longer than 256 MiB' capped xt-check --budget /dev/zero "$DATA/demo.trace"
}

@test "a row with too many fields, or too many values of JSON" {
	{ printf 'weight\tstack\n1' && repeated 70000 $'\t' && echo; } | gzip >wide.gz
	refuses 'over 65536 fields' capped xt-top wide.gz
	{ printf '{"weight":1,"a":[' && repeated 600000 '{},' && echo '1]}'; } >row
	refuses 'over 1048576 commas and brackets' capped xt-top row
	refuses 'over 1048576 commas and brackets' capped xt-report --state row
}

@test "a stack may have 2^20 frames and no more" {
	{ repeated 1048575 'f;' && echo 'g 1'; } >deepest
	same "$(capped xt-top 1 deepest | columns function)" g
	{ printf 'f;' && cat deepest; } >deeper
	refuses 'over 1048576 frames' capped xt-top deeper
	endless 'over 1048576 frames' 'app 1 1.0: 1 cycles:\n' $'\t10 f (/app)' xt-top
}

@test "XML that never ends a row, its nesting, its nodes or its contents" {
	endless 'a row has over' "$NODE<row>" '<sentinel/>' xt-export
	endless '256 levels' "$NODE<row>" '<a>' xt-export
	endless 'nodes, columns and items' "$NODE" '</node><node>' xt-export
	endless 'nodes, columns and items' '<trace-toc><run><data>' '<table schema="t"/>' xt-export --toc
}

@test "a value that doubles with every row" {
	local i rows=('<s id="1">text</s>')
	for ((i = 1; i < 60; i++)); do
		rows+=("<s id=\"$((i + 1))\"><s ref=\"$i\"/><s ref=\"$i\"/></s>")
	done
	table t a:s "${rows[@]}" >t.xml
	refuses 'the parts of <s> come to over 1 MiB' capped xt-export t.xml
}

@test "ids far apart come back right, up to 2^36" {
	awk -v start="$NODE" 'BEGIN {
		print start
		for (i = 1; i <= 2000; i++) printf "<row><n id=\"%d\">%d</n></row>\n", i * 9001, i
		for (i = 1; i <= 2000; i++) printf "<row><n ref=\"%d\"/></row>\n", i * 9001
		print "</node></trace-query-result>"
	}' >t.xml
	capped xt-export t.xml | columns a | diff - <(seq 2000 && seq 2000)
	table t a:n '<n id="68719476735">7</n>' '<n ref="68719476735"/>' >t.xml
	same "$(capped xt-export t.xml | columns a)" 7 7
	table t a:n '<n id="68719476736">7</n>' >t.xml
	refuses 68719476736 capped xt-export t.xml
}

@test "a V8 profile that never ends a value or its nesting" {
	endless 'takes over 512 MiB' '{"timeDeltas":[],"a":[' '{},{},{},{},' xt-top
	endless 'nested more deeply' '{"timeDeltas":[],"a":' '[' xt-top
}

@test "files of a bundle that inflate to gigabytes" {
	local store=run.trace/corespace/run1/core/stores/indexed-store-1
	cp -R "$DATA/demo.trace" run.trace
	inflate run.trace/form.template 4000
	run -0 --separate-stderr capped xt-top run.trace
	contains "$stderr" 'form.template: it inflates to over 32 MiB'
	inflate $store/bulkstore 4000
	refuses 'bulkstore: it inflates to over 512 MiB' capped xt-top run.trace
}

@test "weights near 2^63 stay exact in views and gates" {
	local big=9223372036854775809
	samples "$big main;a" '5 main;b' >in.tsv
	same "$(xt-top in.tsv | columns self total)" "$big|$big" '5|5' '0|9223372036854775814'
	same "$(xt-samples --json in.tsv | xt-fold)" "main;a $big" 'main;b 5'
	same "$(xt-timeline in.tsv | columns weight)" 9223372036854775814
	contains "$(xt-report in.tsv)" '9223372037 s'
	xt-top 1 in.tsv >top.tsv
	xt-check "self <= $big" top.tsv
	run -1 xt-check 'self <= 9223372036854775808' top.tsv
	samples '1000 main;a' | with count 1000 >small.tsv
	samples "$big main;a" | with count 1000 >large.tsv
	run -1 xt-compare --fail-above 5 small.tsv large.tsv
	xt-compare --require-gain 99 large.tsv small.tsv
}

@test "a sum past 2^64 is refused" {
	local program
	samples '9223372036854775808 a' '9223372036854775808 a' >in.tsv
	for program in xt-top xt-fold xt-flame xt-timeline xt-report 'xt-samples --merge' 'xt-compare in.tsv'; do
		# shellcheck disable=SC2086 # some have arguments
		refuses 'does not fit in 64 bits' $program in.tsv
	done
}

@test "output that cannot be written is an error" {
	unwritable() {
		refuses 'cannot write the output' sh -c '"$@" 1</dev/null' sh "$@" "$DATA/demo.trace"
	}
	each_program unwritable
	unwritable xt-export
	unwritable xt-summary
	unwritable xt-check 'weight > 0'
	refuses 'File too large' sh -c 'ulimit -f 8; xt-samples "$1" >out' sh "$DATA/demo.trace"
}

@test "a Deep Copy weight of a million digits is refused quickly" {
	printf 'Weight\tSelf Weight\tSymbol Name\n%01000000d.\t1 s\tmain\n' 1 >copy.txt
	refuses 'is not a weight' capped xt-fold copy.txt
}

@test "a closed pipe is quiet, and a gate keeps its status" {
	# closed STATUS COMMAND...
	closed() {
		run "-$1" --separate-stderr python3 -c 'import os, sys
ends = os.pipe()
os.close(ends[0])
os.dup2(ends[1], 1)
os.execvp(sys.argv[1], sys.argv[1:])' "${@:2}" "$DATA/demo.trace"
		[[ $stderr != *write* ]]
	}
	each_program closed 0
	closed 0 xt-export
	closed 1 xt-check 'weight < 1ns'
}

@test "a temporary folder that is full or missing is named, and small inputs need none" {
	spilling >in.tsv
	same "$(xt-fold in.tsv)" 'main 200000'
	refuses 'set TMPDIR to a folder with more room' sh -c 'ulimit -f 64; xt-fold in.tsv'
	refuses "a temporary file in $PWD/missing" env TMPDIR="$PWD/missing" xt-fold in.tsv
	without_folder() {
		TMPDIR=$PWD/missing "$@" "$DATA/demo.trace" >out
	}
	each_program without_folder
}

@test "no signal leaves a temporary file" {
	mkdir tmp
	mkfifo pipe
	spilling | sed '$d' >rows
	# killed SIGNAL COMMAND...: when cat ends, all but a pipe's worth has been read and spilled.
	killed() {
		local pid status=0
		TMPDIR=$PWD/tmp "${@:2}" - <pipe >out 3>&- &
		pid=$!
		{
			cat rows
			kill "-$1" "$pid"
		} >pipe
		wait "$pid" || status=$?
		[ "$status" -gt 128 ]
		[ -z "$(ls -A tmp)" ]
	}
	each_program killed KILL
	killed TERM xt-summary
	# Under nohup the signal would stay ignored.
	killed HUP python3 -c 'import os, signal, sys
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.execvp(sys.argv[1], sys.argv[1:])' xt-report -o report
	[ ! -e report ]
}
