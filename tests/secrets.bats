#!/usr/bin/env bats
# Credentials reach no file and no view, and control characters reach no terminal.
# Every made-up credential here has "s3cr" in it.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; launched shells expand their own words

load helpers

setup() {
	set -o pipefail
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
	export XCTRACE=$TOOLS/mock-xctrace MOCK_XCTRACE=$PWD/mock MOCK_SAMPLE=$PWD/mock
	export TMPDIR=$PWD/tmp XT_SAMPLE=$TOOLS/mock-sample
	mkdir -p mock/1 tmp
	ln -s "$DATA/demo.trace" mock/recorded.trace
	cat >mock/toc.xml <<-'EOF'
		<trace-toc><run number="1"><info><target>
		<process arguments="--password=s3cr-x postgres://u:s3cr-y@db" name="app" pid="1"/>
		<environment><item key="KEY" value="s3cr-z"/></environment></target></info>
		<data><table schema="time-profile"/><table schema="said"/></data></run></trace-toc>
	EOF
	table said text:string '<string>sent Long-s3cr&amp;Token to db</string>' >mock/1/said.xml
	# It works until the recorder's log has the text $UNTIL, and for $STEPS steps.
	cat >app <<-'EOF'
		#!/bin/sh
		echo "$KEY $*" >got
		while [ -n "$UNTIL" ] && ! grep -q -s "$UNTIL" run*/recorder.log; do sleep 0.02; done
		while [ $((i += 1)) -lt "${STEPS:-0}" ]; do :; done
	EOF
	chmod +x app
}

# has_no_secret PATH...
has_no_secret() {
	run -1 grep -r -l s3cr "$@"
	[ -z "$(find "$@" -name '*s3cr*')" ]
}

# masked WORD...: the command as it is written down, without quotes.
masked() {
	local line
	line=$(xt-record --with sample --dry-run -o run -- "$@" 2>/dev/null)
	eval "set -- ${line% & *}"
	printf '%s\n' "$*" | sed 's/\[redacted\]/#/g'
}

# records_secrets RECORDER
records_secrets() {
	xt-record --with "$1" --label 'try --token s3cr-l' -- env KEY=s3cr-z ./app \
		--password=s3cr-x postgres://u:s3cr-y@db --token 'Long-s3cr&Token' >path 2>said
	same "$(cat got)" 's3cr-z --password=s3cr-x postgres://u:s3cr-y@db --token Long-s3cr&Token'
	mv "$(cat path)" run
	has_no_secret run path said
	contains "$(cat run/command.txt)" 'postgres://u:[redacted]@db'
	same "$(jq -r '.target, (.launched | join(" "))' run/metadata.json)" ./app \
		'env KEY=[redacted] ./app --password=[redacted] postgres://u:[redacted]@db --token [redacted]'
	same "$(ls run/binary)" app
}

need_perf() {
	need perf
	export STEPS=50000
	perf record -o probe.data true >/dev/null 2>&1 || skip "not permitted: perf may not record here"
}

@test "options, URLs, headers and connection strings lose their credentials" {
	same "$(masked app --password=s3cr --token s3cr -v --apiKey s3cr -Ddb.passwd=s3cr n=1)" \
		'app --password=# --token # -v --apiKey # -Ddb.passwd=# n=1'
	same "$(masked app redis://:s3cr@h pg://u:s3/cr@h/d https://s3cr@h 'u:s3cr@tcp(h)/d')" \
		'app redis://:#@h pg://u:#@h/d https://#@h u:#@tcp(h)/d'
	same "$(masked app '--url=https://h/p?limit=10&api_key=s3cr&v=Xs3crXs3cr&b=2')" \
		'app --url=https://h/p?limit=10&api_key=#&v=#&b=2'
	same "$(masked curl -H 'Authorization: Bearer s3cr' -H 'X-Mine:s3cr' -H 'Accept: a/b' -u me:s3cr)" \
		'curl -H Authorization: # -H X-Mine:# -H Accept: a/b -u me:#'
	same "$(masked app 'Server=h;Password=s3cr;Db=d' "host=h password='a s3cr' port=1")" \
		"app Server=h;Password=#;Db=d host=h password='#' port=1"
	same "$(masked app '{"secret": "a s3cr", "n": 1}' ghp_0000s3cr0000s3cr0000)" \
		'app {"secret": "#", "n": 1} #'
	same "$(masked mysql -ps3cr -P 3306)" 'mysql -p# -P 3306'
}

@test "variables lose their values, after env and inside a shell's script" {
	same "$(masked nice env -u OLD A=s3cr 'B=a s3cr' JOBS=4 KEY=1234 app in=file)" \
		'nice env -u OLD A=# B=# JOBS=4 KEY=# app in=file'
	same "$(masked sh -ec 'A=s3cr app --token "a s3cr" x=y && export B=s3cr; C=s3\ cr app')" \
		'sh -ec A=# app --token "#" x=y && export B=#; C=# app'
	same "$(masked env -S 'A=s3cr app -v')" 'env -S A=# app -v'
}

@test "ordinary arguments stay as they are" {
	local words=(app --codec h264 --passes 3 --author me --signal INT --max-tokens 100 --key=2
		--password-file secrets.txt --no-password db --ask-password -v -p 8080 if=/dev/zero
		git@host:a/b.git http://localhost:3000/@vite/client 'http://[::1]:80/a?page=2'
		image:tag@sha256:00ff "it's a key" 'select a from b where c = 1' '')
	same "$(masked "${words[@]}")" "${words[*]}"
}

@test "a variable is masked wherever a shell's command can start" {
	local script options
	for script in 'for i in 1; do DB=s3cr app; done' 'if DB=s3cr a; then DB=s3cr b; else DB=s3cr c; fi' \
		'{ DB=s3cr app; }' 'time -p DB=s3cr app' '! DB=s3cr app' 'while DB=s3cr app; do :; done' \
		'2>err > out DB=s3cr app' 'f() { local DB=s3cr; }' $'A=1 \\\n DB=s3cr app x=y'; do
		same "$(masked sh -c "$script")" "sh -c ${script//s3cr/#}"
	done
	for options in '-c -e' -ce '-c --' '-c -o pipefail' '-co pipefail' '-c +o posix -u'; do
		# shellcheck disable=SC2086 # several words
		same "$(masked bash $options 'cd a; DB=s3cr app' x=y)" "bash $options cd a; DB=# app x=y"
	done
}

@test "less usual spellings of a credential are masked" {
	local words=(app postgres://u:s3cr@db --api-keys=s3cr --signingkey=s3cr --tokens s3cr
		PGPASS=s3cr -e DB=s3cr 'host=a password = s3cr port=1' 'host=a password= s3cr'
		jdbc:oracle:thin:scott/s3cr@db ssh://git:s3cr@h 'https://h/a;jsessionid=s3cr')
	local line=${words[*]}
	same "$(masked "${words[@]}")" "${line//s3cr/#}"
	same "$(masked app postgres://u:123/s3cr@db https://u:1/s3cr@10.0.0.1/a -u 1000:4321)" \
		'app postgres://u:#@db https://u:#@10.0.0.1/a -u 1000:#'
}

@test "what only resembles a credential stays" {
	local words=(app --sort-key name '--key=2,2' --skip-auth big.txt -u 1000:1000 ssh://git@h
		-c 'sorted(x, key=len)' --keys 100000 --hotkey F1 -e trace=open 'pg://db:5432/a?user=b@c'
		http://web:3000/react@18.2.0/a.js jdbc:oracle:thin:@//db:1521/a)
	same "$(masked "${words[@]}")" "${words[*]}"
}

@test "xt-bench masks what a failed command repeats of its credentials" {
	printf '#!/bin/sh\necho "no login for $2 with $DB" >&2; exit 1\n' >say
	chmod +x say
	run -2 xt-bench --runs 2 'DB=Long-s3cr ./say --password s3cr' ./app
	contains "$output" 'no login for [redacted] with [redacted]'
	[[ $output != *s3cr* ]]
	run -2 xt-bench --runs 2 --prepare 'DB=Long-s3cr ./say --password s3cr' ./app ./app
	contains "$output" 'no login for [redacted] with [redacted]'
}

@test "a missing program is named, and not the wrapper before it" {
	refuses 'cannot run ./nope: there is no such program' xt-record -o run -- env KEY=s3cr ./nope
	refuses 'cannot run KEY=[redacted]:' xt-record -o run -- nice -n 1 KEY=s3cr ./app
	[ ! -e run ]
	refuses 'xt-bench: cannot run ./nope' xt-bench ./nope ./app
}

# profile_of URL...: one sample in an unnamed function of each script.
profile_of() {
	printf '%s\n' "$@" | jq -R . | jq -s '[range(2; length + 2)] as $ids | {startTime: 0,
		endTime: 99000, samples: $ids, timeDeltas: map(1000),
		nodes: ([{id: 1, children: $ids, callFrame: {functionName: "(root)"}}] + (to_entries | map(
			{id: (.key + 2), callFrame: {functionName: "", url: .value, lineNumber: 1}})))}'
}

@test "a script's URL loses its session, and keeps what is no credential" {
	local urls=(npm://react@18.2.0/index.js 'https://h/x.js?keyboard=us&encode=utf8'
		'https://h/l.js?id=GTM-ABC1234' 'https://h/l.js?id=GTM-XYZ9876'
		webpack://app:main/node_modules/@babel/y.js)
	profile_of "${urls[@]}" 'https://h/e.js;jsessionid=s3cr?v=2' '/f.js;jsessionid=s3cr' >a.cpuprofile
	xt-samples a.cpuprofile >a.tsv
	has_no_secret a.tsv
	same "$(columns file <a.tsv)" "${urls[@]}" 'https://h/e.js;jsessionid=[redacted]?v=2' \
		'/f.js;jsessionid=[redacted]'
}

@test "no view shows the credentials in a stored stream" {
	local view name
	{
		printf 'time\tthread\tevent\tweight\timage\tfunction\tfile\tline\tstack\taddrs\n'
		for name in https://u:s3cr@h/a.js 'd.js?token=s3cr' 'e.js;jsessionid=s3cr'; do
			printf '1\t%s\tcpu-ns\t5\t%s\tf %s:2:2\t%s\t2\tmain;f %s:2:2\t;%s@+\n' \
				"$name" "$name" "$name" "$name" "${name/;/\\x3b}" "${name/;/\\x3b}"
		done
	} >old.tsv
	for view in xt-top xt-fold xt-flame xt-summary xt-timeline 'xt-top --by '{file,line,image,thread,pc,stack,addrs}; do
		$view old.tsv >shown 2>&1
		has_no_secret shown
	done
	xt-report -o report old.tsv
	has_no_secret report
	contains "$(xt-fold old.tsv)" 'main;f d.js?token=[redacted]:2:2 5'
}

@test "--dry-run masks, and says so" {
	run -0 --separate-stderr xt-record --with xctrace --dry-run --env MODE=fast \
		--env TOKEN=s3cr --env DB=pg://u:s3cr@h -- app --token s3cr
	contains "$output" '--env MODE=fast --env TOKEN="$TOKEN" --env DB="$DB"'
	contains "$output" "--token '[redacted]'"
	contains "$stderr" 'put the true values in place of [redacted]'
}

@test "xctrace: the program gets its credentials, and the run directory does not" {
	records_secrets xctrace
	contains "$(cat run/exports/toc.xml)" '<process name="app" pid="1"/>'
	grep -r -q 'sent \[redacted\] to db' run/exports
}

@test "sample: the program gets its credentials, and the run directory does not" {
	UNTIL=Sampling records_secrets sample
}

@test "perf: the program gets its credentials, and the run directory does not" {
	need_perf
	records_secrets perf
}

@test "perf samples the program, and not the wrappers before it" {
	need_perf
	xt-record --with perf --freq 10000 -o run -- nice env A=1 ./app
	same "$(xt-samples run | columns process | sort -u)" app
}

@test "a recorder that repeats its command leaks nothing into the log or an error" {
	printf '#!/bin/sh\necho "cannot do $*"; echo "cannot do $*" >&2; exit 3\n' >loud
	printf '#!/bin/sh\n[ "$1" != record ] || echo "$*" >&2\nexec "%s" "$@"\n' "$XCTRACE" >echoing
	chmod +x loud echoing
	XCTRACE=$PWD/loud run -2 xt-record --with xctrace --env A=s3cr -- ./app --token s3cr-t
	contains "$output" '--token [redacted]'
	[[ $output != *s3cr* ]]
	XCTRACE=$PWD/echoing xt-record --with xctrace -o run -- ./app --token 'Long-s3cr&Token'
	contains "$(cat run/recorder.log)" '--token [redacted]'
	has_no_secret run
}

@test "messages show no credential of a mistyped command or of a URL" {
	refuses 'cannot run KEY=[redacted]:' xt-record -- KEY=s3cr ./app
	refuses 'unknown option --password;' xt-record ./app --password=s3cr
	refuses 'https://u:[redacted]@host/a' xt-top https://u:s3cr@host/a
}

@test "the program behind wrappers is the one that is kept and named" {
	local name command
	mkdir sub
	cp app sub/inner
	cp app sub/time
	while read -r name command; do
		eval "set -- $command"
		# On a system without the wrapper, there is nothing to try.
		"$@" 2>/dev/null || continue
		xt-record --with xctrace -f -o run -- "$@"
		same "$(ls run/binary) $(basename "$(jq -r .target run/metadata.json)")" "$name $name"
	done <<-'EOF'
		app env -i -u B -- A=1 ./app
		inner env PATH=sub:/bin inner
		inner env -C sub ./inner
		app env -S 'A=1 ./app -v'
		app nice -n 5 nohup env A=1 ./app
		app timeout -s INT 60 ./app
		time sub/time ./app
		env env A=1
	EOF
	[ -d run ]
}

@test "credentials in a script's URL reach no view" {
	local url='https://me:s3cr@host/app.js?v=2&token=s3cr' file view
	jq -n --arg url "$url" '{startTime: 0, endTime: 5000, samples: [2, 3, 4, 5],
		timeDeltas: [1000, 1000, 1000, 1000], nodes: ([["(root)", ""], ["", $url],
			["", "https://me:s3cr@bare"], ["eval at " + $url, "/b.js?key=s3cr"], ["f", $url]]
		| to_entries | map({id: (.key + 1), children: (if .key == 0 then [2, 3, 4, 5] else [] end),
			callFrame: {functionName: .value[0], url: .value[1], lineNumber: 3, columnNumber: 4}}))
		}' >a.cpuprofile
	jq --arg url "$url" '[{name: "thread_name", ph: "M", pid: 1, tid: 1, args: {name: $url}},
		{name: "CpuProfile", ph: "I", pid: 1, tid: 1, ts: 0, args: {data: {cpuProfile: .}}}]' \
		a.cpuprofile >trace.json
	printf 'main;f %s:3:4 5\n' "$url" >a.folded
	printf 'node 1 1.0: 1 cpu-clock:\n\t10 JS:f %s:3:4 (/tmp/perf-1.map)\n\n' "$url" >perf.txt
	for file in a.cpuprofile trace.json a.folded perf.txt; do
		for view in xt-samples xt-top xt-fold xt-flame xt-summary; do
			"$view" "$file" >shown 2>&1
			has_no_secret shown
		done
	done
	url='https://me:[redacted]@host/app.js?v=2&token=[redacted]'
	same "$(xt-samples trace.json | columns thread file | head -1)" "$url|$url"
	same "$(xt-fold a.folded)" "main;f $url:3:4 5"
}

@test "no program shows a terminal the control characters of a hand-made stream" {
	need python3
	local bad=$'\e]0;x\a\e[35m\b\x7f\xc2\x9b\x9b\xe2\x80\xae\xe2\x81\xa6' program file format
	local json='\u001b]0;x\u0007\u001b[35m\b\u007f\u009b\u202e\u2066' column
	samples "5 main;i$bad\`f$bad" "7 main;g$bad" | with event "e$bad" >plain.tsv
	for column in process thread state cluster file; do
		with "$column" "$column$bad" <plain.tsv >next && mv next plain.tsv
	done
	awk -v extra="x$bad" '{ print $0 "\t" extra }' plain.tsv >"s$bad.tsv"
	printf 'time\tname%s\tsize%s\n1\ta%s\t2\n2\tb\t3\n' "$bad" "$bad" "$bad" >table.tsv
	printf '{"time":1,"weight":2,"event":"e%s","thread":"t%s","stack":"a;b%s","k%s":1}\n' \
		"$json" "$json" "$json" "$json" >samples.ndjson
	printf 'main;f%s 3\n' "$bad" >a.folded
	{ cat plain.tsv && printf '#error: %s\n' "$bad"; } >failed.tsv
	xt-record --with xctrace --label "l$bad" -o run -- ./app "$bad"
	for program in "$XT_BUILD"/bin/xt-*; do
		echo "$program '--no$bad'"
		case ${program##*/} in
		xt-record) echo "$program --dry-run -- app '$bad'" && continue ;;
		xt-poll | xt-bench) continue ;;
		xt-check) program="$program 'self_pct < 1'" ;;
		xt-compare) program="$program plain.tsv" ;;
		xt-report) program="$program -o 'report$bad'" ;;
		esac
		for file in "s$bad.tsv" table.tsv samples.ndjson a.folded failed.tsv run "no$bad"; do
			for format in '' '--format tsv' '--format markdown' --json; do
				echo "$program $format '$file'"
			done
		done
	done >commands
	echo "xt-top --by 'x$bad' 's$bad.tsv'" >>commands
	"$TOOLS/on_terminal.py" <commands >results
	# The commands must have shown the stream, and not only refused it.
	for program in samples top fold summary timeline compare export; do
		grep -q "^0.*xt-$program .*tsv" results
	done
}

@test "a pipe gets the rows of a stream as they are, and a terminal keeps its colours" {
	need python3
	printf 'a\tb\n1\tx\033y\n' >table.tsv
	xt-export table.tsv | cmp - table.tsv
	samples '5 main' >samples.tsv
	TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' xt-top samples.tsv \
		</dev/null >shown
	contains "$(cat shown)" $'\e[1m'
}
