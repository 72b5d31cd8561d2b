#!/usr/bin/env bats
# The text of perf script. All of it is synthetic, except what the first test records.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

# script LINE...: those lines, with a tab for a leading ">".
script() {
	printf '%s\n' "${@/#>/$'\t'}"
}

two_samples() {
	script 'my app 2   701 [003]    50.250000:     250000 cpu-clock:u: ' \
		'>ffffffff81000010 schedule+0x10 ([kernel.kallsyms])' \
		'>            1186 ns::work(int, char (*)[4]) const+0x3d (/opt/my app (1)/app (deleted))' \
		'>            11c2 main+0x23 (/opt/app)' '' \
		'tmux: server   702 [000]    50.750000:     500000 cpu-clock:u: ' \
		'>            2040 [unknown] (/usr/lib/libz.so.1)' \
		'>    7f0000001000 [unknown] ([unknown])' ''
}

# headline LINE COLUMN...: those columns of a sample that starts with the line.
headline() {
	script "$1" '>            11c2 main (/opt/app)' '' | xt-samples | columns "${@:2}"
}

@test "a real recording agrees with perf report on its hot function" {
	[ "$(uname)" = Linux ] || skip "not permitted: only Linux has perf"
	need perf cc
	cat >spin.c <<-'END'
		volatile unsigned sink;
		void heavy(void) { for (int i = 0; i < 90000000; i++) sink += i; }
		void light(void) { for (int i = 0; i < 10000000; i++) sink += i; }
		int main(void) { heavy(); light(); }
	END
	cc -O0 -fno-omit-frame-pointer spin.c -o spin
	perf record -q -N -e cpu-clock -g -o perf.data ./spin ||
		skip "not permitted: perf may not record here"
	perf report -i perf.data --stdio --no-children -g none -F period,sample,sym |
		awk '!/^#/ && NF { print $1, $2, $NF }' | sort -rn >ranking
	contains "$(sed -n 1p ranking)" heavy

	local fields
	for fields in '' --header '-F +pid --ns' '--show-mmap-events --show-task-events' '-F -time'; do
		# shellcheck disable=SC2086 # several options
		perf script -i perf.data $fields >perf.txt
		same "$(xt-top 1 perf.txt | columns self samples function | tr '\t' ' ')" "$(sed -n 1p ranking)"
		same "$(xt-samples perf.txt | sum weight)" "$(awk '{ n += $1 } END { printf "%.0f", n }' ranking)"
	done
	contains "$(xt-fold perf.txt)" 'main;heavy '
	refuses 'give the text of perf script' xt-top perf.data
}

@test "a sample has its thread, core, period, time from the first, and frames from the root" {
	same "$(two_samples | xt-samples | columns time tid thread core event weight count pc image stack)" \
		'0|701|my app 2|3|cpu-ns|250000|1|0xffffffff81000010|[kernel.kallsyms]|main;ns::work(int, char (*)[4]) const;schedule' \
		'500000000|702|tmux: server|0|cpu-ns|500000|1||libz.so.1|0x7f0000001000;libz.so.1+0x2040'
	same "$(two_samples | xt-samples | columns addrs | sed -n 1p)" \
		'app@+11c2;1+1186;[kernel.kallsyms]@+ffffffff81000010'
}

@test "any choice of fields is understood" {
	local wanted='pid tid thread core event weight'
	same "$(headline 'V8 Worker 3 70/71 [001] 5.5:         12 cycles: ' "$wanted")" '70|71|V8 Worker 3|1|cycles|12'
	same "$(headline 'Worker 3    71 cycles: ' "$wanted")" '|71|Worker 3||samples|1'
	same "$(headline 'Worker    71         12 cycles: ' "$wanted")" '|71|Worker||cycles|12'
	same "$(headline 'tmux: server    71 cycles: ' "$wanted")" '|71|tmux: server||samples|1'
	same "$(headline 'app    70/71    ' "$wanted")" '70|71|app||samples|1'
	same "$(headline ':-1    -1 [002] 5.5:         12 cycles: ' "$wanted")" '||:-1|2|cycles|12'
	same "$(headline 'app 71 U     2020-01-02 03:04:05.5 5.5:          9 cycles: ' "$wanted")" '|71|app||cycles|9'
	same "$(script '' '>1 b' '>2 a' '' '' '>3 c' '>2 a' | xt-fold)" 'a;b 1' 'a;c 1'
}

@test "without a call graph the one frame is on the sample's line" {
	script '              dd    71     5.000000:         10 cycles:      55a10a039192 copy+0x9 (/bin/dd)' \
		'  dd.c:12' \
		'              dd    71     5.100000:         20 cycles:      7f0000000010     55a10a039200 main+0x1 (/bin/dd)' >flat
	same "$(xt-samples flat | columns weight pc image stack file line)" \
		'10|0x55a10a039192|dd|copy|dd.c|12' '20|0x55a10a039200|dd|main||'
}

@test "a process has the name of its main thread" {
	same "$(script 'app 70/70 1.0: 1 cycles: ' '' 'worker 70/71 2.0: 1 cycles: ' '' | xt-samples |
		columns process thread)" 'app|app' 'app|worker'
}

@test "inlined frames get their host's image, and source lines are read" {
	script 'app 71 1.0: 1 cycles: ' '>1186 inner+0x3d' '  a.c:4 (inlined)' '>1186 outer+0x3d (/app)' \
		'  a.c:5' '>2730 alias+0x84 (inlined)' '>1080 _start+0x20 (/app)' '  ??:0' '' >inlined
	same "$(xt-samples inlined | columns image file line stack addrs)" \
		'app|a.c|4|_start;alias;outer;inner|app@+1080;0x2730;1+1186;1+1186i'
}

@test "names are demangled and lose Rust's hashes, and the kernel's marks are no frames" {
	same "$(script 'app 71 1.0: 1 cycles: ' '>1 _ZN2ns1fEi+0x1 (/app)' '>2 app::run::h0123456789abcdef (/app)' \
		'>fffffffffffffe00 [unknown] ([unknown])' '>3 (anonymous namespace)::f (/app)' | xt-fold)" \
		'(anonymous namespace)::f;app::run;ns::f(int) 1'
}

@test "events lose their modifiers, and two that count the same work stay apart" {
	local event
	for event in cycles:uppp cycles:k cpu_core/instructions/u cpu_atom/instructions:Pu/ \
		task-clock/period=9/ cpu-clock cpu/event=0x3c,umask=0/; do
		script "app 71 1.0: 9 $event: " ''
	done >events
	same "$(xt-samples events | columns event cluster)" 'cycles|' 'cycles:k|' 'instructions|P' \
		'instructions|E' 'cpu-ns|' 'cpu-clock|' 'cpu/event=0x3c,umask=0/|'
}

@test "a tracepoint counts once, and its text is no frame" {
	same "$(script '  app 71 [000] 1.0: block:block_rq_issue: 8 W 4096 () 12 + 8 [app]' | xt-samples |
		columns event weight stack)" 'block:block_rq_issue|1|'
}

@test "the header gives the start of the recording, and periods that the samples lack" {
	script '# ========' '# captured on    : today' \
		'# event : name = cpu-clock, , size = 128, { sample_period, sample_freq } = 500, freq = 1' \
		'# time of first sample : 50.250000' \
		'# reference time: 2020-01-02 03:04:05.000000 = 1577934245.000000 (TOD) = 50.000000000 (monotonic)' \
		'#' >header
	refuses 'perf recorded no samples' xt-top header
	same "$(script 'app 71 50.250000: cpu-clock: ' | cat header - | xt-samples | columns time event weight)" \
		'250000000|cpu-ns|2000000'
}

@test "lost records are reported, and are no samples" {
	{
		script 'Failed to open /gone.so, continuing without symbols'
		two_samples
		script 'app   701 [003]    51.000000: PERF_RECORD_LOST lost 17'
	} >lost
	run -0 --separate-stderr xt-fold lost
	same "$output" "$(two_samples | xt-fold)"
	contains "$stderr" 'perf lost 17 records'
}

@test "CRLF, a BOM, gzip, spaces for tabs, and more or fewer blank lines change nothing" {
	two_samples | xt-samples >expected
	{ printf '\357\273\277' && two_samples | sed $'s/$/\r/'; } | gzip | xt-samples | diff - expected
	two_samples | expand | xt-samples | diff - expected
	two_samples | sed 's/^[[:space:]]*//' | xt-samples | diff - expected
	two_samples | sed G | xt-samples | diff - expected
	printf %s "$(two_samples | grep .)" | xt-samples | diff - expected
}

@test "text that is cut short or foreign is refused" {
	printf %s "$(two_samples | sed -n '3s/const.*//; 1,3p')" >in-frame
	refuses 'line 3: the text is cut short' xt-top in-frame
	two_samples | sed -n 1,6p >after-headline
	refuses 'cut short' xt-top after-headline
	two_samples | sed '4s/11c2/oops/' >foreign
	refuses 'line 4: "oops main+0x23 (/opt/app)" is neither' xt-top foreign
}

@test "times count from the earliest sample, or samples that come too late are refused" {
	script 'app 7 10.000000: 5 cycles:' '>  10 early (/a)' '' >early
	script 'app 7 12.000000: 5 cycles:' '>  20 late (/a)' '' >late
	same "$(cat late early | xt-samples | columns time function)" '2000000000|late' '0|early'
	echo '# time of first sample : 9.000000' | cat - early >headed
	cat late headed | xt-samples | sort | diff - <(cat headed late | xt-samples | sort)
	awk '{ text = text $0 "\n" } END { for (i = 0; i < 30000; i++) printf "%s", text }' late >long
	refuses 'line 90001: this sample was taken before' xt-top <(cat long early)
	# Another CPU's buffer may be a moment behind.
	same "$(sed 's/10.000000/11.999900/' early | cat long - | xt-samples | columns time function | tail -n 1)" '0|early'
}

# cut_anywhere FILE: every cut inside a line is refused, unless it gives what a whole line does.
cut_anywhere() {
	local text size
	text=$(cat "$1")
	for ((size = $(sed 2q "$1" | wc -c) + 1; size < ${#text}; size++)); do
		[[ ${text:size-1:2} != *$'\n'* ]] || continue
		printf %s "${text:0:size}" >part
		if xt-fold part >folded 2>message; then
			echo "taken as whole: $(tail -n 1 part)"
			return 1
		fi
		grep -q 'cut short' message
	done
	printf %s "$text" | xt-samples | diff - <(xt-samples "$1")
}

@test "text that is cut anywhere in a line is refused, with or without images and call graphs" {
	two_samples >graphs
	cut_anywhere graphs
	script 'app 7 1.0: 5 cycles:' '>  10 leaf' '>  20 main' '' 'app 7 1.1: 5 cycles:' '>  30 other' >names
	printf %s "$(cat names)" >part
	refuses 'add the newline if it is whole' xt-top part
	script '>  20 main' | cat names - | sed 2d >repeats
	cut_anywhere repeats
	printf '%16s 7 1.%s: 5 cycles: %16s %s\n' app 0 10 'f (/a)' app 1 20 'g (/a)' app 2 30 'h(int (*)) (/a)' >flat
	cut_anywhere flat
}

@test "a headline of only a command may end where a block of the input does" {
	# Samples of 16 bytes after one of 28 put the end of a headline at every multiple of 16.
	awk 'BEGIN { print "app\n\t10 g234567890123 (/a)\n"; for (i = 0; i < 40000; i++) print "app\n\t1 f (/ab)\n" }' >bare
	same "$(xt-fold bare)" 'f 40000' 'g234567890123 1'
}

@test "a stack may be 100,000 deep" {
	awk 'BEGIN { print "app 71 1.0: 1 cycles: "; for (i = 0; i < 100000; i++) printf "\t%x f%d (/app)\n", i, i }' >deep
	same "$(xt-fold deep | tr ';' '\n' | sed -n '1p; $p; $=')" f99999 'f0 1' 100000
}

@test "the benchmark's text folds to the weight that it holds" {
	need python3
	python3 "$ROOT/tests/bench/generate_text.py" perf 1 >generated
	same "$(xt-samples generated | sum count)" "$(grep -c cpu-clock generated)"
}

@test "names that perf lacked are not promised by xt-symbolize" {
	local leaf
	for leaf in '2040 [unknown] (/usr/lib/libz.so.1)' 'ffffffff81000010 [unknown] ([unknown])'; do
		script 'app 7 1.0: 5 cycles: ' ">$leaf" '' >perf.txt
		contains "$(xt-top perf.txt 2>&1)" 'has no name; perf needs unstripped binaries'
		contains "$(xt-report perf.txt)" 'name;** perf needs'
	done
}
