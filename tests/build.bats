#!/usr/bin/env bats
# The build on systems other than this one.

load helpers

# deps ARGUMENT...: make deps with the stand-ins in ./fake, where no package is installed yet.
deps() {
	printf '#!/bin/sh\nexit 1\n' >fake/dpkg-query
	printf '#!/bin/sh\nexec "$@"\n' >fake/sudo
	chmod +x fake/*
	PATH=$PWD/fake:$PATH MAKEFLAGS='' make -s -C "$ROOT" "$@"
}

@test "no two members of the library have one name" {
	[ -f "$XT_BUILD/libxt.a" ] || skip 'there is no library beside these programs'
	ar t "$XT_BUILD/libxt.a" >members
	grep -q 'run\.o$' members
	same "$(sort members | uniq -d)" ''
}

@test "a tool of the tests that the system lacks is left out, and a library is not" {
	mkdir fake
	printf '#!/bin/sh\necho "$*" >"%s"\n' "$PWD/asked" >fake/apt-get
	# shellcheck disable=SC2016 # for the script
	printf '#!/bin/sh\ncase $2 in linux-perf | libjansson-dev) ;; *) echo "Candidate: 1" ;; esac\n' \
		>fake/apt-cache
	run -0 deps test-deps
	contains "$output" 'This system has no linux-perf'
	same "$(tr ' ' '\n' <asked | grep -x -E 'linux-perf|libjansson-dev|bats')" libjansson-dev bats
}
