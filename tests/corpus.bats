#!/usr/bin/env bats
# Exports that real Macs made, against what other tools made of them.
# shellcheck disable=SC2154 # bats sets $stderr
load helpers

@test "every export in the corpus gives all its rows, the same with and without the recogniser" {
	need_corpus
	for file in "$XT_CORPUS"/{cpu,tables}/*.xml; do
		xt-export "$file" >rows.tsv
		[ "$(rows <rows.tsv)" = "$(grep -o '<row[ >]' "$file" | grep -c row)" ]
		[ "$(awk -F '\t' '{ print NF }' rows.tsv | sort -u | grep -c .)" = 1 ]
		XT_XML=expat xt-export "$file" | diff - rows.tsv
		[ "$(rows <rows.tsv)" = 0 ] || xt-export --json "$file" | xt-export >again.tsv
		[ "$(rows <rows.tsv)" = 0 ] || [ "$(rows <again.tsv)" = "$(rows <rows.tsv)" ]
	done
}

@test "every table of contents in the corpus lists its tables" {
	need_corpus
	for file in "$XT_CORPUS"/toc/*.xml; do
		[ "$(xt-export --toc "$file" | columns kind | grep -c table)" = "$(grep -c '<table \|<detail ' "$file")" ]
	done
}

@test "JMH's expected rows are reproduced, with the bias removed and unnamed frames as xt spells them" {
	need_corpus
	for expected in "$XT_CORPUS"/cpu/*.expected.csv; do
		xt-samples --all-states "${expected%.expected.csv}.xml" >found.tsv
		python3 - "$expected" <<-'EOF'
			import sys
			header, *rows = (line.rstrip("\n").split("\t") for line in open("found.tsv", encoding="utf-8"))
			expected = [line.rstrip("\n").split(";") for line in open(sys.argv[1], encoding="utf-8")]
			assert len(rows) == len(expected) > 0
			bias = 0 if "12.5" in sys.argv[1] else 1
			for fields, (time, weight, address, name, image, counters) in zip(rows, expected):
			    row = dict(zip(header, fields))
			    assert (row["time"], row["weight"]) == (time, weight), row
			    assert row["pc"] == ("" if address == "0x0" else hex(int(address, 16) - bias)), row
			    assert row["image"] == image.replace("[unknown]", ""), row
			    if name.startswith("0x"):
			        assert row["function"].startswith(f"{image}+0x" if image else row["pc"]), row
			    else:
			        assert row["function"] == name, row
			    assert " ".join(fields[18 : header.index("run_ns")]) == counters, row
		EOF
	done
}

@test "inferno's expected stacks are reproduced" {
	need_corpus
	sed 's/0x18d3df0f1/dyld+0x710f0/' "$XT_CORPUS/cpu/time-profile-rust.expected.folded" | sort |
		diff - <(xt-fold --count "$XT_CORPUS/cpu/time-profile-rust.xml")
}

@test "real time-sample rows lose their stackshots and junk link registers" {
	need_corpus
	run -0 --separate-stderr xt-samples "$XT_CORPUS/cpu/time-sample-26.4.xml"
	contains "$stderr" 'left out 2 samples'
	[ "$(columns event <<<"$output" | sort -u)" = samples ]
	[ "$(columns addrs <<<"$output" | tr ';' '\n' | grep -c -v '^0x1[0-9a-f]\{8\}r\{0,1\}$')" = 0 ]
}

@test "Xcode 27's inline frames are recognised" {
	need_corpus
	xt-fold "$XT_CORPUS/cpu/time-profile-27-swift.xml" | grep -q '^start;main;work();fib'
	xt-samples --no-inlines "$XT_CORPUS/cpu/time-profile-27-swift.xml" | xt-fold | grep -q '^start;main;fib'
}
