#!/usr/bin/env bats
# Bad input gets its own message and status 2 from every program, and never an empty result.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

all_refuse() {
	local program
	for program in xt-export xt-samples xt-symbolize xt-top xt-fold; do
		refuses "$1" "$program" "$2"
		contains "$stderr" "$program: $2: "
		[ -z "$output" ] || contains "${lines[${#lines[@]} - 1]}" '#error: '
	done
}

profile() {
	table time-profile 'weight:weight stack:backtrace' "$@"
}

GOOD='<weight id="1">1</weight><backtrace id="2"><frame id="3" name="f" addr="0x11"/></backtrace>'

@test "a dangling ref, and a ref to another kind" {
	profile "$GOOD" '<weight ref="1"/><backtrace ref="238"/>' >t.xml
	all_refuse 'row 2: <backtrace ref="238"> refers to an id that was never defined' t.xml
	profile "$GOOD" '<weight ref="2"/><backtrace ref="2"/>' >t.xml
	all_refuse 'another kind' t.xml
}

@test "a file that is cut off, plain or gzipped" {
	"$TOOLS/write_export.py" 16 "$DATA/demo.json" >whole.xml
	head -c 3000 whole.xml >t.xml
	all_refuse 'the XML is cut off' t.xml
	gzip whole.xml
	head -c 3000 whole.xml.gz >t.xml.gz
	all_refuse 'gzip data is cut off' t.xml.gz
}

@test "XML that is not well formed, or whose rows do not fit their schema" {
	profile "$GOOD" '<weight id="4">1 & 2</weight><sentinel/>' >t.xml
	all_refuse "bad XML at byte $(($(grep -b -o '& 2' t.xml | cut -d : -f 1) + 1))" t.xml
	profile "$GOOD" '<weight ref="1"/>' >t.xml
	all_refuse 'row 2: it has 1 cells, but the table has 2 columns' t.xml
}

@test "an empty file, and one that is not there" {
	: >empty
	all_refuse 'empty' empty
	all_refuse 'No such file' missing
	refuses 'standard input: this is empty' sh -c ': | xt-top'
}

@test "an export with no table, or with no samples" {
	printf '<?xml version="1.0"?>\n<trace-query-result/>\n' >t.xml
	all_refuse 'holds no table' t.xml
	profile >t.xml
	all_refuse 'no samples' t.xml
	profile '<weight id="1">1</weight><sentinel/>' >t.xml
	refuses 'none of its 1 samples has a stack' xt-top t.xml
}

@test "a failed recording, and a folder that is no bundle" {
	mkdir -p shell.trace/Trace1.run folder
	all_refuse 'failed' shell.trace
	all_refuse 'not a' folder
}

@test "a zipped bundle" {
	python3 -m zipfile -c run.trace.zip "$DATA/demo.trace"
	all_refuse 'unzip it' run.trace.zip
}

@test "files of other kinds" {
	cp "$DATA/demo" "$DATA/demo.c" .
	all_refuse 'Mach-O binary' demo
	all_refuse 'text without tabs' demo.c
	echo '<svg xmlns="http://www.w3.org/2000/svg"/>' >t.svg
	all_refuse 'root <svg>' t.svg
	echo '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>' >t.xml
	all_refuse 'document of type a' t.xml
}

@test "mistakes on the command line" {
	refuses 'unknown option --nope; see xt-top --help' xt-top --nope
	refuses '--by needs a value' xt-top --by
	refuses 'takes one of' xt-top --format pdf
	refuses 'only one of' xt-top --tree --callers f "$DATA/demo.trace"
	refuses 'no runs or tables' xt-top --run 1 <(samples '1 a')
	cp -R "$DATA/demo.trace" ./--by
	[ "$(xt-top 1 -- --by | rows)" = 1 ]
}
