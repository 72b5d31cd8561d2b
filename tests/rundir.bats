#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets $stderr

load helpers

# run_dir NAME RECORDING: a run directory around a copy of that file or bundle.
run_dir() {
	mkdir -p "$1"
	cp -R "$2" "$1/"
	printf '{"format": "xt-run", "version": 1, "recording": "%s"}\n' "$(basename "$2")" >"$1/metadata.json"
}

@test "every program reads a run directory as it would the recording with the kept binary" {
	run_dir 'a run' "$DATA/demo.trace"
	mkdir 'a run/binary'
	cp -R "$DATA/demo" "$DATA/demo.dSYM" 'a run/binary/'
	xt-symbolize --binary "$DATA/demo" "$DATA/demo.trace" >named.tsv
	xt-samples 'a run/' | cmp - named.tsv
	xt-export 'a run' | xt-samples | cmp - named.tsv
	for program in xt-top xt-fold xt-timeline 'xt-flame --title T'; do
		cmp <($program 'a run') <($program named.tsv)
	done
	cmp <(xt-annotate 'a run') <(xt-annotate --binary "$DATA/demo" named.tsv)
	cmp <(xt-export --toc 'a run') <(xt-export --toc "$DATA/demo.trace")
	same "$(xt-compare 'a run' named.tsv | columns verdict | uniq)" same
	contains "$(xt-summary 'a run')" clamp
	same "$(xt-check 'cpu_samples == 2000' 'a run' | columns result)" pass
}

@test "a run directory may hold another tool's profile" {
	printf 'main;f 3\nmain;g 1\n' >stacks.txt
	run_dir run stacks.txt
	same "$(xt-export run | xt-top 1 | columns self function)" '3|f'
	same "$(xt-summary run | columns metric value item | sed -n 2p)" 'samples_self_pct|75|f'
	same "$(xt-compare run stacks.txt | columns function before after | sed -n 1p)" 'f|3|3'
}

@test "tables that need xctrace come from the kept exports" {
	run_dir run "$DATA/demo.trace"
	refuses 'no sign of Leaks, but only xctrace can tell' xt-export --table leaks run
	mkdir run/exports
	echo '<trace-toc><run number="1"><tracks><track name="Leaks"><details><detail name="Leaks"/></details></track></tracks></run></trace-toc>' >run/exports/toc.xml
	echo '<trace-query-result><node xpath="//trace-toc[1]/run[1]/tracks[1]/track[1]/details[1]/detail[1]"><row leaked-object="Malloc 16 Bytes" size="32" count="2"/></node></trace-query-result>' |
		gzip >run/exports/leaks.xml
	same "$(xt-export --table leaks run | columns size count)" '32|2'
}

@test "a run directory that cannot be read says why" {
	run_dir run "$DATA/demo.json"
	rm run/demo.json
	refuses 'run: demo.json: No such file' xt-top run
	echo '{"format": "xt-run", "version": 2}' >run/metadata.json
	refuses 'of version 2, and this xt knows 1' xt-top run
	echo '{"format": "xt-run", "version": 1, "recording": "../other.tsv"}' >run/metadata.json
	refuses 'holds no recording' xt-top run
	echo '{"format": ' >run/metadata.json
	refuses 'run: metadata.json: line 2' xt-top run
}
