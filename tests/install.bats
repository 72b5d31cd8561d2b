#!/usr/bin/env bats
# From a tarball or a clone to an installation that stands without them, and what `deps` asks for.

load helpers

# Apart from any make that runs the tests, and from its settings.
plain_make() {
	env -u MAKEFLAGS -u BUILD -u CFLAGS -u PREFIX -u DESTDIR make -s "$@"
}

# A repository of the files as they are now, its tarball, and one build for all tests.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	unset "${!GIT_@}"
	export GIT_CONFIG_GLOBAL=/dev/null
	mkdir origin
	cp -R "$ROOT"/{.gitignore,Makefile,README.md,cmd,common,completions,man,tests} origin
	git -C origin init -q
	git -C origin add .
	git -C origin -c user.name=xt -c user.email=xt@localhost commit -q -m Start
	touch origin/cmd/stray.c
	plain_make -C origin dist
	RELEASE=xt-$(xt-top --version | awk '{ print $NF }')
	export RELEASE TARBALL=$PWD/origin/build/$RELEASE.tar.gz
	tar -xzf "$TARBALL"
	plain_make -C "$RELEASE" -j 4 CFLAGS=-O0
	mv "$RELEASE/build" build
	rm -r "$RELEASE"
}

# installs_from FOLDER: installs, deletes the folder, and uses the result.
installs_from() {
	local prefix="$PWD/my prefix" source
	cp -R "$BATS_FILE_TMPDIR/build" "$1"
	# The objects must be the newest files. What make has left to do is to link and install.
	find "$1/build" -type f -exec touch {} +
	rm -r "$1/build/bin" "$1/build/libxt.a"
	plain_make -C "$1" -j 4 install PREFIX="$prefix"
	cp -R "$1"/tests/data/demo{,.dSYM,.trace} .
	rm -rf "$1"

	local PATH=$prefix/bin:$PATH
	for source in "$ROOT"/cmd/*.c; do
		contains "$("$prefix/bin/$(basename "$source" .c)" --help)" usage:
	done
	same "$(xt-export demo.trace | xt-samples | xt-symbolize --binary demo | xt-top 1 |
		columns function samples)" 'blur|652'
	plain_make -I "$prefix/include" -f - XT_BINARY=demo demo.svg <<<'include xt.mk'
	grep -q count_shades demo.svg
	contains "$(mandoc -T ascii "$prefix/share/man/man1/xt-top.1")" XT-TOP
	contains "$(bash -c '. "$1" && complete -p xt-top' - \
		"$prefix/share/bash-completion/completions/xt-top")" xt-top
}

# uninstalls_from FOLDER: one that was never built.
uninstalls_from() {
	plain_make -C "$1" uninstall PREFIX="$PWD/my prefix"
	same "$(find 'my prefix' ! -type d)" ''
}

# wanted GOAL...: the packages that `make deps GOAL...` would install, a line each.
wanted() {
	plain_make -C "$ROOT" -n -o all -o test-programs deps "$@" |
		sed -n -E 's/.*(for package in|brew install) (.*);.*/\2/p' | tr -s ' ' '\n'
}

@test "the tarball has what a clone has, and no stray file" {
	tar -xzf "$TARBALL"
	git clone -q "$BATS_FILE_TMPDIR/origin" clone
	diff -r -x .git clone "$RELEASE"
	[ ! -e "$RELEASE/cmd/stray.c" ]
}

@test "an installation from the tarball works without it, and can be removed" {
	need mandoc
	tar -xzf "$TARBALL"
	installs_from "$RELEASE"
	tar -xzf "$TARBALL"
	uninstalls_from "$RELEASE"
}

@test "an installation from a clone works without it, and can be removed" {
	need mandoc
	git clone -q "$BATS_FILE_TMPDIR/origin" clone
	installs_from clone
	git clone -q "$BATS_FILE_TMPDIR/origin" clone
	uninstalls_from clone
}

@test "a tilde that the shell left in a folder's name means the home" {
	tar -xzf "$TARBALL"
	cp -R "$BATS_FILE_TMPDIR/build" "$RELEASE"
	HOME=$PWD/home plain_make -C "$RELEASE" -o all install 'PREFIX=~/.local'
	[ -x home/.local/bin/xt-top ]
	[ ! -e "$RELEASE/~" ]
	HOME=$PWD/home plain_make -C "$RELEASE" uninstall 'PREFIX=~/.local'
	same "$(find home ! -type d)" ''
}

@test "make deps installs the tools of the tests only beside test or bench" {
	local goal
	for goal in '' demo install; do
		wanted $goal >packages
		grep -x libjansson-dev packages
		run -1 grep -E 'bats|chromium|llvm|python' packages
	done
	for goal in test bench; do
		same "$(wanted $goal | grep -x -E 'libjansson-dev|bats|bats-core')" libjansson-dev bats bats-core
	done
}
