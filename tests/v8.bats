#!/usr/bin/env bats
# V8's CPU profiles and Chrome traces.
load helpers

# profile [FILTER]: three samples on three functions, changed by a jq filter.
profile() {
	jq -nc 'def node($id; $name; $path): {id: $id, hitCount: ($id - 1), callFrame:
			{functionName: $name, url: $path, lineNumber: 4, columnNumber: 2}};
		{nodes: [node(1; "(root)"; "") + {children: [2, 3, 4]},
			node(2; "f"; "file:///p/index.js"), node(3; "f"; "file:///p/lib/index.js"),
			node(4; ""; "file:///p/a%20b.js")],
		startTime: 0, endTime: 6000, samples: [2, 3, 4], timeDeltas: [1000, -200, 1200]} | '"${1:-.}"
}

@test "a ranking of the file equals that of its stream, and evaluated code is JavaScript" {
	need_corpus
	for file in "$XT_CORPUS"/v8/*; do
		diff <(xt-top 0 "$file") <(xt-samples "$file" | xt-top 0)
		diff <(xt-fold "$file") <(xt-samples "$file" | xt-fold)
	done
	same "$(xt-top 1 --by category "$XT_CORPUS/v8/simple.cpuprofile" | columns category self_pct)" 'js|100.00'
}

@test "deep stacks that start alike stay apart" {
	awk 'BEGIN { for (i = 1; i <= 2300; i++) { stack = stack (i > 1 ? ";" : "") "f" i % 7; if (i > 1990) print stack, i } }' |
		sort -t ' ' -k 2.3 >deep.folded
	sed 's/f3 /g /' deep.folded | grep ';g ' >>deep.folded.more
	cat deep.folded deep.folded.more >all.folded
	xt-fold all.folded | sort | cmp - <(sort all.folded)
}

@test "samples are sorted by time and weigh the gap to the next" {
	same "$(profile | xt-samples | columns time weight image stack file line)" \
		'800000|200000|lib/index.js|f|/p/lib/index.js|5' \
		'1000000|1000000|index.js|f|/p/index.js|5' \
		'2000000|600000|a b.js|(anonymous) a b.js:5:3|/p/a b.js|5'
}

@test "hit counts alone share the duration" {
	same "$(profile 'del(.samples, .timeDeltas)' | xt-samples | columns time weight count)" \
		'|1000000|1' '|2000000|2' '|3000000|3'
}

@test "a profile gives the same however it is saved" {
	profile | xt-top >expected
	profile | xt-samples | xt-top | diff expected -
	profile '{profile: .}' | xt-top | diff expected -
	profile '{title: ("x" * 200000), samples} + .' | xt-top | diff expected -
	{ printf '\357\273\277' && profile | jq -S --tab . | sed $'s/$/\r/'; } | gzip | xt-top | diff expected -
}

@test "chunks of a trace are joined across threads, in either wrapper" {
	profile '[{ph: "P", name: "Profile", pid: 1, tid: 2, id: "0x1", args: {data: {startTime}}},
		{ph: "P", name: "ProfileChunk", pid: 1, tid: 9, id: "0x1",
			args: {data: {cpuProfile: {nodes, samples}, timeDeltas}}}]' >trace
	same "$(xt-samples trace | columns tid weight)" '2|200000' '2|1000000' '2|600000'
	jq '{traceEvents: .}' trace | xt-samples | diff <(xt-samples trace) -
	sed 's/]$/,/' trace | xt-samples | diff <(xt-samples trace) -
}

@test "a chunk that has its deltas twice counts them once" {
	profile '[{ph: "P", name: "Profile", pid: 1, id: 1, args: {data: {startTime}}},
		{name: "ProfileChunk", pid: 1, id: 1, args: {data: {cpuProfile: ., timeDeltas}}}]' |
		xt-top | diff <(profile | xt-top) -
}

@test "an anonymous function has its script's Windows path as it is" {
	same "$(profile '.nodes[3].callFrame.url = "c:\\p\\node_modules\\m\\a.js" | .samples = [4, 4, 4]' |
		xt-top --format json | jq -r '.function, .image')" '(anonymous) m\a.js:5:3' 'm\a.js'
}

@test "the end of an earlier profile does not spoil a trace" {
	profile '{traceEvents: [{name: "ProfileChunk", pid: 1, id: "0x1",
			args: {data: {cpuProfile: {samples: [8, 9]}, timeDeltas: [5, 5]}}},
		{name: "Profile", pid: 1, tid: 2, id: "0x2", args: {data: {startTime}}},
		{name: "ProfileChunk", pid: 1, id: "0x2", ts: 2,
			args: {data: {cpuProfile: {samples: .samples[1:]}, timeDeltas: .timeDeltas[1:]}}},
		{name: "ProfileChunk", pid: 1, id: "0x2", ts: 1,
			args: {data: {cpuProfile: {nodes, samples: .samples[:1]}, timeDeltas: .timeDeltas[:1]}}},
		{name: "ProfileChunk", pid: 1, id: "0x2", args: {}}]}' >trace
	xt-top trace 2>notes | diff <(profile | xt-top) -
	grep -q 'left out 2 samples of a profile that began before' notes
	refuses 'unknown node id' xt-top <(jq 'del(.traceEvents[3])' trace)
}

@test "a wait of Bun is not the work of what ran before it" {
	local waits='.samples = [2, 2, 3, 4, 4] | .timeDeltas = [9, 1000, 1000, 900000, 1000]'
	local bun="$waits | .startTime = 1798905768834815.2"
	same "$(profile "$bun" | xt-samples 2>notes | columns time weight)" '9000|1000000' \
		'1009000|1000000' '2009000|1000000' '902009000|1000000' '903009000|1000000'
	grep -q 'left out 899 ms' notes
	same "$(profile "$bun" | xt-top | sum self)" 5000000
	same "$(profile "$waits" | xt-top 1 | columns self)" 900000000
	same "$(profile "$bun"' | .nodes[1].callFrame.functionName = "(program)"' |
		xt-top 1 | columns self)" 900000000
}

@test "the wasm of Bun is wasm" {
	profile '.nodes[1].callFrame = {functionName: ".wasm-function[7]", url: ""} |
		.nodes[2].callFrame = {functionName: "m.wasm-function[hot]", url: ""} |
		.nodes[3].callFrame = {functionName: "(unknown)", url: ""}' >bun
	same "$(xt-samples bun | columns function image)" 'hot|wasm' 'wasm-function[7]|wasm' '(unknown)|'
	same "$(xt-top 1 --by category bun | columns category samples)" 'wasm|2'
}

@test "a folder called internal is not the runtime, unless it is that of an old Node" {
	same "$(profile '.nodes[2].callFrame.url = "file:///p/internal/index.js" |
		.nodes[3].callFrame.url = "internal/modules/cjs/loader.js"' |
		xt-top 2 --by category | columns category self)" 'js|1200000' 'runtime|600000'
	same "$(profile '.nodes[].callFrame.url = ""' | xt-top 1 --by category | columns category samples)" 'js|3'
}

@test "idle is left out, and reasons not to optimise are kept" {
	same "$(profile '.nodes[3].callFrame.functionName = "(idle)" | .nodes[1].deoptReason = "eval"' |
		xt-samples | columns image deopt)" 'lib/index.js|' 'index.js|eval'
}

@test "damage is named" {
	refuses cycle xt-top <(profile '.nodes[1].children = [1]')
	refuses 'unknown node id 9' xt-top <(profile '.samples[0] = 9')
	refuses 'unequal length' xt-top <(profile '.samples += [2]')
	refuses 'cut off' xt-top <(profile | head -c 200)
	refuses 'heap snapshot' xt-top <(echo '{"snapshot":{"meta":{"node_fields":[]}}}')
	refuses Firefox xt-top <(echo '{"label":"a","profile":{"threads":[{"stackTable":{}}]}}')
}

@test "a tree 100,000 deep is read" {
	same "$(profile '.nodes = [range(1; 100001) | {id: ., callFrame: {functionName: "f"}} +
		if . > 1 then {parent: (. - 1)} else {} end] | .samples[0] = 100000' |
		xt-top | columns function samples)" 'f|3'
}

@test "a tree 100,000 deep with every node sampled is refused, and one 3,000 deep is not" {
	chain() {
		profile ".nodes = [range(1; $1 + 1) | {id: ., hitCount: 1, callFrame: {functionName: \"f\"}} +
			if . > 1 then {parent: (. - 1)} else {} end] | del(.samples, .timeDeltas)"
	}
	refuses 'come to over 100000000 frames' xt-flame <(chain 100000)
	same "$(chain 3000 | xt-top | columns function samples)" 'f|3000'
}

@test "real profiles have as many samples as they say" {
	need_corpus
	local file
	for file in "$XT_CORPUS"/v8/*; do
		same "$(xt-samples --all-states "$file" | sum count)" \
			"$(jq '[.. | .samples? | arrays | length] | add' "$file")"
	done
}
