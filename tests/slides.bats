# xt-symbolize --slides: recorded load addresses, and guesses.
# shellcheck disable=SC2154 # bats sets $stderr

load helpers
load programs/programs

DEMO_UUID=4C4C4437-5555-3144-A16B-E51135E54A53

export_as() {
	"$TOOLS/write_export.py" "$1" "${2:-$DATA/demo.json}"
}

# slides COLUMNS RECORDING [OPTION...]
slides() {
	xt-symbolize --slides "${@:2}" | columns "$1"
}

# called_from BINARY LOAD ALIGNMENT: a description in which each call is sampled in its target,
# beside a thousand made-up stacks in other code.
called_from() {
	llvm llvm-objdump -d --section=__text --no-show-raw-insn "$1" | python3 -c '
import json, random, re, sys
slide = int(sys.argv[1], 16) - 2**32
code = re.findall(r"^ *(\w+):\s+(\w+)[ \t]*(0x\w+)?", sys.stdin.read(), re.M)
stacks = [[int(target, 16) + slide if target else 0x180001000, int(after[0], 16) + slide]
          for (_, name, target), after in zip(code, code[1:]) if name in ("bl", "blr", "callq")]
random.seed(1)
step = int(sys.argv[2])
stacks += [[0x110000000 + random.randrange(0, 2**22, step) for _ in range(4)] for _ in range(1000)]
json.dump({"runs": [{"processes": [{"pid": 7, "name": "app"}],
    "threads": [{"tid": 1, "pid": 7, "name": "main"}],
    "samples": [{"stack": stack} for stack in stacks]}]}, sys.stdout)' "$2" "$3"
}

@test "a bundle and every export with images give the UUID, the load address and the slide" {
	for dialect in 16 26 27; do
		export_as $dialect | gzip >$dialect.xml.gz
	done
	for recording in "$DATA/demo.trace" *.gz; do
		same "$(slides 'pid image uuid load_address slide samples guess' "$recording" --binary "$DATA/demo")" \
			"501|demo|$DEMO_UUID|0x104a00000|0x4a00000|1830|" \
			"501|libsystem_platform.dylib|EEEEEEEE-EEEE-EEEE-EEEE-EEEEEEEEEEEE|0x180420000||170|" \
			"501|dyld|DDDDDDDD-DDDD-DDDD-DDDD-DDDDDDDDDDDD|0x180004000||0|"
	done
}

@test "a kdebug export has no names and no samples, but a binary lends its name" {
	export_as kdebug >kdebug.xml
	same "$(slides 'image load_address slide samples' kdebug.xml --dsym "$DATA/demo.dSYM")" \
		"demo|0x104a00000|0x4a00000|" "|0x180004000||" "|0x180420000||"
	export_as kdebug | xt-symbolize --slides - --table kdebug | diff - <(xt-symbolize --slides kdebug.xml)
}

@test "a stream places the images that were sampled, and without a binary there is no slide" {
	xt-samples "$DATA/demo.trace" >in.tsv
	run -0 --separate-stderr slides 'image load_address slide' - <in.tsv
	same "$output" "demo|0x104a00000|" "libsystem_platform.dylib|0x180420000|" "dyld||"
	contains "$stderr" "add --binary"
	same "$(xt-samples --hide memmove in.tsv | slides 'image load_address' -)" "demo|0x104a00000" "dyld|"
}

@test "a real bundle and its export agree" {
	need_corpus
	slides 'pid image uuid load_address' "$XT_CORPUS/bundles/c-16.4.trace" >bundle
	slides 'pid image uuid load_address' "$XT_CORPUS/bundles/c-16.4.export.xml" >exported
	[ "$(grep -c -F -x -f exported bundle)" -eq 4 ]
}

@test "bare addresses give a guess, which is applied only when asked" {
	for dialect in kperf 12 14; do
		export_as $dialect >bare.xml
		same "$(slides 'guess load_address slide samples try' bare.xml --binary "$DATA/demo")" \
			"1|0x104a00000|0x4a00000|1830|--load-address 0x104a00000"
	done
	run -0 xt-symbolize --slides bare.xml --binary "$DATA/demo" --format table
	contains "$output" "1. --load-address 0x104a00000"
	contains "$output" "strong: 4 of 4 return addresses follow a call"
	xt-symbolize --binary "$DATA/demo" bare.xml | cut -f 1-18 | diff - <(xt-symbolize bare.xml)
}

@test "calls pick the true address and slice from among far more stacks of other code" {
	need_llvm llvm-objdump llvm-lipo
	llvm llvm-lipo -create "$(built shapes arm64 -O0)" "$(built shapes x86_64 -O0)" -output app
	while read -r arch load step; do
		called_from "$(built shapes "$arch" -O0)" "$load" "$step" >run.json
		calls=$(($(grep -o '"stack"' run.json | wc -l) - 1000))
		export_as kperf run.json >bare.xml
		slides 'try evidence' bare.xml --binary app >guesses
		[ "$(wc -l <guesses)" -eq 1 ]
		contains "$(tr '\t' '|' <guesses)" "--arch $arch --load-address $load|strong: $calls of $calls return"
		# shellcheck disable=SC2046 # options
		xt-symbolize --binary app $(cut -f 1 guesses) bare.xml | grep -c lower_hull
	done <<-END
		arm64 0x102f5c000 4
		x86_64 0x10a3e7000 1
	END
}

@test "another build gets no strong guess" {
	need_llvm llvm-objdump
	called_from "$(built shapes arm64 -O0)" 0x102f5c000 4 >run.json
	export_as kperf run.json >bare.xml
	slides evidence bare.xml --binary "$(built primes arm64 -O0)" >guesses
	grep -q '^weak' guesses
	run -1 grep strong guesses
	echo '{"runs": [{"processes": [{"pid": 7, "name": "app"}], "threads": [{"tid": 1, "pid": 7, "name": "main"}],
		"samples": [{"stack": ["0x104a004b0", "0x104a004b8"]}]}]}' >run.json
	export_as kperf run.json >bare.xml
	refuses "none fits the samples" xt-symbolize --slides bare.xml --binary "$DATA/demo"
}

@test "a dSYM alone has no code, so its guess is weak" {
	export_as kperf >bare.xml
	contains "$(slides 'load_address evidence' bare.xml --dsym "$DATA/demo.dSYM" | tr '\t' '|')" \
		"0x104a00000|weak: samples fall in its code"
}

@test "with several binaries the option to try names its own" {
	need_llvm
	export_as kperf >bare.xml
	cp "$DATA/demo" 'my app'
	same "$(slides try bare.xml --binary 'my app' --binary "$(built primes x86_64)" | sed -n 1p)" \
		"--load-address 'my app'=0x104a00000"
}

@test "what cannot be answered is refused" {
	need_llvm
	export_as kperf >bare.xml
	cp "$(built primes arm64)" demo
	refuses "add --binary for guesses" xt-symbolize --slides bare.xml
	refuses "the recorded demo has $DEMO_UUID" xt-symbolize --slides "$DATA/demo.trace" --binary demo
	refuses "absent: No such file" xt-symbolize --slides absent
	refuses "and not bare.xml" xt-symbolize --slides "$DATA/demo.trace" bare.xml
	refuses "leave out --images" xt-symbolize --slides bare.xml --load-address 0x1000
	refuses "go with --slides" xt-symbolize --format table bare.xml
	head -c 3000 bare.xml >cut.xml
	refuses "cut.xml: " xt-symbolize --slides cut.xml --binary "$DATA/demo"
}
