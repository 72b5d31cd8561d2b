#!/usr/bin/env bats
# xt-poll, against servers of the tests' own on loopback.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers
load server

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
	need jq python3
	start_server
}

teardown() {
	stop_servers
}

# One tick, with time to spare on a busy machine.
once() {
	xt-poll -d 0 --interval 10s "$@"
}

causes() {
	jq -r '.errors[] | .name + "|" + .error'
}

await() {
	for _ in $(seq 500); do
		! grep -q -s "$1" "$2" || return 0
		sleep 0.02
	done
	return 1
}

@test "a line has the time in UTC, each body and the errors" {
	before=$(date +%s)
	TZ=Asia/Kolkata once a="$SERVER/status" b="$SERVER/fail?code=503" >line
	same "$(jq -c 'del(.ts)' line)" \
		'{"a":{"requests":1,"height":"1001","state":"ok","queue":{"depth":2,"workers":[1,1]}},"b":null,"errors":[{"name":"b","error":"HTTP 503"}]}'
	grep -E '^\{"ts":"[0-9-]{10}T[0-9:]{8}\.[0-9]{3}Z",' line
	sent=$(jq '.ts[:19] + "Z" | fromdate' line)
	[ "$sent" -ge "$before" ]
	[ "$sent" -le "$(date +%s)" ]
}

@test "a body is put on one line, and its numbers keep their digits" {
	printf '\357\273\277{\r\n "a": [1.10, 1e3, -0, 123456789012345678901234567890],\r\n "b c": "x \\" y"\r\n}\r\n' >body
	echo 42 >number
	contains "$(once a="$SERVER/file/body" n="$SERVER/file/number")" \
		'"a":{"a":[1.10,1e3,-0,123456789012345678901234567890],"b c":"x \" y"},"n":42,"errors":[]}'
}

@test "each kind of failure is recorded with its cause, beside a good answer" {
	local up=$SERVER route endpoints=()
	printf '{"a": 1} secret' >trailing
	printf '"\377"' >latin1
	python3 -c 'print("[" * 101 + "]" * 101)' >deep
	for route in huge bomb html empty fail drop cut loop file/trailing file/latin1 file/deep; do
		endpoints+=("${route#*/}=$up/$route")
	done
	once "${endpoints[@]}" good="$up/status" >line
	causes <line >said
	same "$(grep -v -e ^drop -e ^cut said)" \
		'huge|the body is larger than 1048576 bytes' 'bomb|the body is larger than 1048576 bytes' \
		'html|not JSON: the body is HTML or XML' 'empty|not JSON: the body is empty' \
		'fail|HTTP 500' 'loop|more than 5 redirects' \
		'trailing|not JSON: end of file expected in line 1' \
		'latin1|not JSON: unable to decode byte 0xff in line 1' \
		'deep|the body is nested more than 100 deep'
	same "$(jq -c '[.drop, .cut, .good.state, (.errors | length)]' line)" '[null,null,"ok",11]'
	same "$(once --max-size 20B a="$up/status" | causes)" 'a|the body is larger than 20 bytes'
	stop_servers
	same "$(once a="$up/status" | causes)" 'a|cannot connect: Connection refused'
}

@test "slow endpoints cost neither a tick nor another's answer, and failures pass" {
	xt-poll --interval 500ms -d 2s slow="$SERVER/slow" drip="$SERVER/drip" \
		flaky="$SERVER/flaky" >lines
	same "$(jq .flaky.requests lines)" 1 null 3 null
	same "$(causes <lines | sort -u)" 'drip|timed out after 450 ms' 'flaky|HTTP 503' \
		'slow|timed out after 450 ms'
}

@test "ticks that are missed while suspended are not made up for" {
	xt-poll --interval 100ms -d 1s a="$SERVER/status" >lines 3>&- &
	await ts lines
	kill -STOP $!
	sleep 1
	kill -CONT $!
	wait $!
	[ "$(wc -l <lines)" -lt 10 ]
}

@test "a signal ends it with status 0, while it waits for a tick or for an answer" {
	xt-poll --interval 10m a="$SERVER/status" >lines 3>&- &
	await ts lines
	kill -INT $!
	wait $!
	same "$(jq .a.requests lines)" 1

	xt-poll --interval 10m a="$SERVER/slow?s=600" >lines 3>&- &
	await slow server.log
	kill -TERM $!
	wait $!
	[ ! -s lines ]
}

@test "a closed pipe ends it quietly" {
	xt-poll --interval 20ms a="$SERVER/status" 2>said | head -n 1 >line
	[ -s line ]
	[ ! -s said ]
}

@test "credentials reach the server, and are hidden where it echoes them" {
	local host=${SERVER#http://}
	printf 'X-Api-Key: k3y"from\\file\r\nCookie: a=1; id=c00kie-value\r\n' >headers
	once --header @headers a="http://me:p%40ss%2Fword@$host/echo?token=t0p+secret&limit=10" >all
	once --header 'Authorization: Bearer abc' b="$SERVER/echo?x=Zm9vYmFy99" >>all
	once --format table c="http://loneuser@$host/echo" >>all
	for secret in k3y c00kie t0p abc Zm9vYmFy99 bWU6cEBzcy93b3Jk bG9uZXVzZXI; do
		grep -q "$secret" server.log
		run -1 grep "$secret" all
	done
	run -1 grep -e word -e loneuser all
	same "$(head -n 1 all | jq -c .a.query)" '{"token":"[redacted]","limit":"10"}'
}

@test "a credential is hidden however the server respells it" {
	local password='p@ss "w/ö+rd&?>>😀' token='ab+cd/ef~~~=='
	python3 - "$password" "$token" >body <<-'END'
		import base64, html, json, os, sys
		from urllib.parse import quote, quote_plus
		def coded(text, how=base64.b64encode):
		    return how(text.encode()).decode()
		ways = [lambda s: quote(s, safe=""), quote_plus, lambda s: quote(quote(s, safe="")),
		        lambda s: "".join(f"%{byte:02x}" for byte in s.encode()),
		        json.dumps, lambda s: json.dumps(json.dumps(s).replace("/", "\\/")), html.escape,
		        coded, lambda s: quote(coded(s), safe=""), lambda s: coded(s, base64.urlsafe_b64encode),
		        lambda s: coded("a" + s + "z"), lambda s: coded("ab" + s + "z"), lambda s: coded("me:" + s)]
		secrets = [os.fsencode(word).decode() for word in sys.argv[1:]]
		print(json.dumps({"echoes": [way(s) for s in secrets for way in ways],
		                  "other": "100%25 \\n &amp; \\ %"}))
	END
	local url=$SERVER/file/body
	once --header "X-Key: $token" \
		a="${url/\/\////me:$(jq -rn --arg text "$password" '$text | @uri')@}" >lines
	once --header "Authorization: Basic $(printf 'me:%s' "$password" | base64)" \
		a="$url?token=$(jq -rn --arg text "$token" '$text | @uri')" >>lines
	# All that may be left is quotes, padding and the digits shared with what stood around it.
	jq '[.a.echoes[] | select(test("^.{0,4}\\[redacted\\].{0,8}$"))] | length' lines >counts
	same "$(cat counts)" 26 26
	same "$(jq -r .a.other lines | uniq)" '100%25 \n &amp; \ %'
}

@test "https works with a certificate that is trusted, and sends nothing otherwise" {
	need openssl
	openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test \
		-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>said
	cat key.pem cert.pem >both.pem
	start_server tls both.pem
	local url=https://me:hunter2@${SERVER#https://}
	contains "$(CURL_CA_BUNDLE='' once a="$url/echo" | causes)" 'a|the certificate is not trusted'
	export CURL_CA_BUNDLE=cert.pem
	contains "$(once a="${url/127.0.0.1/localhost}/echo" | causes)" 'or is for another name'
	[ ! -s tls.log ]
	same "$(once a="$url/redirect" b="$url/echo" | jq -c '[.a.state, .b.login, .errors]')" \
		'["ok","[redacted]",[]]'
}

@test "figures that happen to equal a short credential or a parameter are kept" {
	echo '{"depth": 7, "load": "7", "worker01": "pending", "pin": 12345678}' >body
	contains "$(once --header 'X-Pin: 12345678' \
		a="http://depth:7@${SERVER#http://}/file/body?state=pending&pool=worker01")" \
		'{"depth":7,"load":"7","worker01":"pending","pin":"[redacted]"}'
}

@test "no message quotes a URL or a header" {
	local host=${SERVER#http://} endpoint
	for endpoint in "http://me:hunter2@$host/?a=b" "me:hunter2@$host/?a=b" \
		"a=http://me:hunter2@$host:x/" "a=ftp://me:hunter2@$host/"; do
		refuses 'endpoint 1: ' once "$endpoint"
		[[ $stderr != *hunter2* ]]
	done
	refuses "header 1: expected 'Name: value'" once --header 'Bearer hunter2' a="$SERVER"
	[[ $stderr != *hunter2* ]]
	refuses 'on one line' once --header $'A: b\r\nC: d' a="$SERVER"
	once a="https://me:hunter2@$host/?token=hunter2" >line
	same "$(jq '.errors | length' line)" 1
	run -1 grep hunter2 line
}

@test "a redirect is followed within the origin, and nothing goes to another" {
	local first=$SERVER
	start_server other
	echo 1 >local.json
	once --header 'X-Key: s3cret-key' same="http://me:pw@${first#http://}/redirect?to=$first/echo" \
		port="$first/redirect?to=$SERVER/status" file="$first/redirect?to=file://$PWD/local.json" >line
	same "$(jq -c '[.same.login, .same.headers["X-Key"], .port, .file]' line)" \
		'["[redacted]","[redacted]",null,null]'
	contains "$(causes <line)" 'port|HTTP 302 to another scheme, host or port'
	[ ! -s other.log ]
}

@test "a proxy in the environment is not used for loopback" {
	local first=$SERVER
	start_server proxy
	export http_proxy=$SERVER all_proxy=$SERVER no_proxy='' NO_PROXY=''
	same "$(once a="$first/status" b="http://localhost:${first##*:}/status" | jq -c .errors)" '[]'
	[ ! -s proxy.log ]
}

@test "- reads further endpoints, as people save them" {
	printf '\357\273\277b=%s\r\n\r\n# a comment\r\nc=%s' "$SERVER/status" "$SERVER/status?x=y" >list
	same "$(once a="$SERVER/status" - <list | jq -c keys_unsorted)" '["ts","a","b","c","errors"]'
	refuses "line 1: the name 'b' is given twice" once b="$SERVER" - <list
	refuses 'no NAME=URL line' once - </dev/null
}

@test "names stay text, and those that clash are refused" {
	# shellcheck disable=SC2016 # the backticks are the point
	local name='a "b" \ `c` <é>'
	once "$name=$SERVER/html" >line
	same "$(jq -r 'keys_unsorted[1], .errors[0].name' line)" "$name" "$name"
	refuses "its own 'ts'" once ts="$SERVER"
	refuses "its own 'errors'" once errors="$SERVER"
	refuses printable once $'a\e[2J'="$SERVER"
}

@test "bad options are refused before any request" {
	refuses 'name an endpoint' xt-poll
	refuses 'http:// or https://' once a="file://$PWD/server.port"
	refuses 'below the interval' xt-poll --timeout 1s a="$SERVER"
	refuses 'at least 1ms' xt-poll --interval 0 a="$SERVER"
	refuses 'size with a unit' once --max-size 5s a="$SERVER"
	refuses 'add -o DIR' once --label x a="$SERVER"
	[ ! -s server.log ]
}

@test "the log names each field, and neither form lets a body drive the terminal" {
	printf '{"a":{"b":1.50,"c":{},"d":[{"e":1}]},"f":"\\u001b[2J\302\2332J"}' >body
	same "$(once --format table long="$SERVER/file/body" x="$SERVER/fail" | cut -c 27-)" \
		'long  a.b=1.50  a.c={}  a.d=[{"e":1}]  f="\u001B[2J\u009B2J"' 'x     FAILED: HTTP 500'
	contains "$(once a="$SERVER/file/body")" '"f":"\u001B[2J\u009B2J"'
}

@test "-o makes a run directory, also when it is stopped" {
	xt-poll --interval 10m -o 'runs/my run' --label 'a "b"' --format table a="$SERVER/status" \
		>path 2>log 3>&- &
	await requests=1 log
	kill -TERM $!
	wait $!
	same "$(cat path)" 'runs/my run'
	same "$(jq -r '.format, .label, .snapshots' 'runs/my run/metadata.json')" \
		xt-run 'a "b"' snapshots.ndjson
	same "$(jq .a.requests 'runs/my run/snapshots.ndjson')" 1
}

@test "only -f replaces a run, only with answers, and never another folder" {
	once -o run a="$SERVER/status"
	refuses run once -o run a="$SERVER/status"
	refuses 'kept as it was' once -f -o run a="$SERVER/fail"
	same "$(jq .a.requests run/snapshots.ndjson)" 1
	once -f -o run a="$SERVER/status"
	same "$(jq .a.requests run/snapshots.ndjson)" 2
	mkdir mine
	touch mine/notes
	refuses mine once -f -o mine a="$SERVER/status"
	same "$(find . -type d | sort)" . ./mine ./run
	same "$(ls mine)" notes
}
