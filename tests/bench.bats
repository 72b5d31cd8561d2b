#!/usr/bin/env bats
# The benchmark's inputs and its checks of the answers. Nothing here depends on a time.

load helpers

# bench ARGUMENT...: at small sizes, on links to the build, which a test may replace.
bench() {
	XT_BUILD=$PWD/build "$ROOT/tests/bench/run" --megabytes 1 --large-megabytes 2 --samples 500 \
		--table-megabytes 1 --rounds 1 "$@"
}

link_build() {
	mkdir -p build/bin
	ln -s "$XT_BUILD"/bin/* build/bin/
	ln -s "$XT_BUILD/tests" build/
}

@test "a generated export depends on its seed alone, and is well formed" {
	need xmlwf
	generate app --megabytes 1 >first.xml
	generate app --megabytes 1 | cmp - first.xml
	generate app --megabytes 1 --seed 2 >second.xml
	run -1 cmp -s first.xml second.xml
	same "$(xmlwf first.xml second.xml)" ''
}

@test "the generator's dialects hold the same samples" {
	local dialect
	generate app --rows 300 | xt-samples >expected
	for dialect in C D; do
		generate app --rows 300 --dialect $dialect | xt-samples | cmp - expected
	done
}

@test "app has stacks of about 40 frames, 60% of them distinct" {
	generate app --rows 2000 | xt-samples | columns addrs | awk -F ';' '
		{ frames += NF; distinct += !seen[$0]++ }
		END { printf "%.0f %.0f\n", frames / NR / 10, distinct / NR * 10 }' >shape
	same "$(cat shape)" '4 6'
}

@test "the benchmark finds our answers right" {
	need xmlwf
	link_build
	run --separate-stderr bench top pipeline bundle memory,2MB summary allocs
	[ "$status" -le 1 ]
	same "$(grep -c -E 'meets|MISSED' <<<"$output")" 25
}

@test "a program that loses samples is called broken, not fast" {
	need xmlwf
	link_build
	rm build/bin/xt-symbolize build/bin/xt-export
	printf '#!/bin/sh\nexec sed 2d\n' >build/bin/xt-symbolize
	printf '#!/bin/sh\necho time\n' >build/bin/xt-export
	chmod +x build/bin/xt-symbolize build/bin/xt-export
	run -2 --separate-stderr bench pipeline,hot memory,xt-export,hot,1MB,file
	same "$(grep -c BROKEN <<<"$output")" 2
}

@test "the matrix fails a cell whose memory grows, or whose answer differs from its twin's" {
	need xmlwf
	link_build
	rm build/bin/xt-allocs build/bin/xt-fold
	cat >build/bin/xt-allocs <<-'EOF'
		#!/bin/sh
		exec python3 -c 'import sys; print(len(open(sys.argv[1]).read() * 200))' "$1"
	EOF
	printf '#!/bin/sh\nexec cksum "$@"\n' >build/bin/xt-fold
	chmod +x build/bin/xt-allocs build/bin/xt-fold
	run -1 --separate-stderr bench --matrix-megabytes 0.01 0.05 matrix,allocs,allocs.tsv matrix,power.tsv
	grep '^allocs allocs.tsv .*MISSED: memory grows' <<<"$output"
	grep '^power power.tsv .* flat$' <<<"$output"
	run -2 --separate-stderr bench --matrix-megabytes 0.01 0.05 matrix,top,app.xml.gz
	grep 'BROKEN: it folds to other stacks' <<<"$output"
}
