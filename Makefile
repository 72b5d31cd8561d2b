# Written for GNU make 3.81, which is what macOS has. Everything it makes goes under $(BUILD).

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g

BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share
INCLUDEDIR ?= $(PREFIX)/include

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers

# expat, zlib and libcurl come with macOS, and pkg-config may not know them there.
PACKAGES = jansson libplist-2.0
PACKAGE_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) capstone libxxhash))
PACKAGE_LIBS ?= $(shell pkg-config --libs $(PACKAGES))
CAPSTONE_LIBS ?= $(shell pkg-config --libs capstone)
CURL_LIBS ?= -lcurl
ifeq ($(shell uname -s),Darwin)
SYSTEM_LIBS ?= -lc++abi -Wl,-dead_strip_dylibs
# Homebrew keeps these two, which tests and benchmarks use, out of PATH.
KEGS = $(foreach prefix,$(shell brew --prefix 2>/dev/null),$(prefix)/opt/llvm/bin:$(prefix)/opt/expat/bin:)
else
SYSTEM_LIBS ?= -lstdc++ -ldl
LINK_FLAGS ?= -Wl,--as-needed
endif

# Not ":=": pkg-config must be asked only when a recipe runs, which is after `deps` has.
XT_CFLAGS = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Icommon $(PACKAGE_CFLAGS)
XT_LIBS = $(LINK_FLAGS) $(PACKAGE_LIBS) -lexpat -lz -lm -pthread $(SYSTEM_LIBS)

# `make deps` installs what building needs. Beside one of these goals, it adds the tests' tools.
TESTING := $(filter test bench test-deps,$(MAKECMDGOALS))
LLVM_VERSION ?= 19
# These often come from a version manager or their makers' own package, which the system's would
# displace.
unless_on_path = $(if $(shell command -v $(1) 2>/dev/null),,$(2))
APT_PACKAGES = gcc g++ pkg-config libcapstone-dev libexpat1-dev libjansson-dev libplist-dev \
	libcurl4-openssl-dev libxxhash-dev zlib1g-dev $(if $(TESTING),$(APT_TEST_PACKAGES))
APT_TEST_PACKAGES = bats chromium expat fish git jq libdevel-nytprof-perl libxml2-utils \
	linux-perf locales mandoc openssl python3 sqlite3 strace wabt zsh \
	$(call unless_on_path,go,golang-go) $(call unless_on_path,node,nodejs) \
	clang-$(LLVM_VERSION) lld-$(LLVM_VERSION) llvm-$(LLVM_VERSION)
BREW_PACKAGES = pkgconf capstone jansson libplist xxhash $(if $(TESTING),$(BREW_TEST_PACKAGES))
BREW_TEST_PACKAGES = bats-core expat fish flamegraph jq lld llvm mandoc wabt \
	$(call unless_on_path,go,go) $(call unless_on_path,node,node)

RELEASE = xt-$(shell sed -n 's/.*define XT_VERSION "\(.*\)"/\1/p' common/base/program.h)
NAMES := $(patsubst cmd/%.c,%,$(wildcard cmd/*.c))
PROGRAMS := $(NAMES:%=$(BUILD)/bin/%)
PAGES := $(notdir $(wildcard man/*.[157]))
FOLDERS := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard common/*/*.c)))))
# An object's name starts with its folder's, since Apple's tools know an archive's members by name.
objects_of = $(patsubst common/$(1)/%.c,$(BUILD)/obj/common/$(1)/$(1)-%.o,$(wildcard common/$(1)/*.c))
COMMON := $(foreach name,$(FOLDERS),$(call objects_of,$(name))) \
	$(patsubst %.js,$(BUILD)/obj/%.js.o,$(wildcard common/*/*.js))
# Each of these C files is a program that only tests and benchmarks use.
TEST_SOURCES := $(wildcard tests/unit/*.c tests/tools/*.c tests/bench/*.c)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
OBJECTS := $(COMMON) $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/*.c) $(TEST_SOURCES))
LIBRARY := $(BUILD)/libxt.a

# In `make -j deps test`, everything else waits for the packages.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))
WITH_BUILD = XT_BUILD="$(abspath $(BUILD))" PATH="$(KEGS)$$PATH"
DEMO = xt-export tests/data/demo.trace | xt-samples | xt-symbolize --binary tests/data/demo | xt-top 20
DEMO_ANNOTATION = xt-annotate --binary tests/data/demo --mode source tests/data/demo.trace

.PHONY: all objects test-programs deps test-deps demo test bench mac-check completions
.PHONY: dist install uninstall clean flags
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS)

objects: $(OBJECTS)

test-programs: $(TEST_PROGRAMS)

define object_rule
$(1): $(2) | $(AFTER_DEPS)
	@mkdir -p $$(@D)
	$$(CC) $$(XT_CFLAGS) $$(WARNINGS) $$(CPPFLAGS) $$(CFLAGS) -MMD -MP -c -o $$@ $$<
endef
$(foreach name,$(FOLDERS),$(eval \
	$(call object_rule,$(BUILD)/obj/common/$(name)/$(name)-%.o,common/$(name)/%.c)))
$(eval $(call object_rule,$(BUILD)/obj/%.o,%.c))

# NAME.js becomes the string NAME_js, as numbers: it is longer than C promises for a literal.
$(BUILD)/obj/%.js.o: %.js | $(AFTER_DEPS)
	@mkdir -p $(@D)
	@{ echo 'const unsigned char $(*F)_js[] = {'; od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; } >$(@:.o=.c)
	$(CC) $(XT_CFLAGS) $(CFLAGS) -c -o $@ $(@:.o=.c)

$(LIBRARY): $(COMMON)
	@rm -f $@
	@$(AR) qcs $@ $(COMMON)

$(BUILD)/bin/xt-annotate: XT_LIBS += $(CAPSTONE_LIBS)
$(BUILD)/bin/xt-poll: XT_LIBS += $(CURL_LIBS)

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(XT_LIBS) $(LDLIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(XT_LIBS) $(LDLIBS)

TESTS_SKIP = so the tests that need it will be skipped.

deps:
	@set -e; \
	if command -v apt-get >/dev/null; then \
		missing=; \
		for package in $(APT_PACKAGES); do \
			dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || \
				missing="$$missing $$package"; \
		done; \
		[ -n "$$missing" ] || exit 0; \
		[ "$$(id -u)" = 0 ] && sudo= || sudo=sudo; \
		(set -x; $$sudo apt-get update); \
		wanted=; \
		for package in $$missing; do \
			if echo " $(APT_TEST_PACKAGES) " | grep -qF " $$package " && \
				! LC_ALL=C apt-cache policy $$package | grep -q 'Candidate: [0-9]'; then \
				echo "This system has no $$package, $(TESTS_SKIP)"; \
			else \
				wanted="$$wanted $$package"; \
			fi; \
		done; \
		[ -n "$$wanted" ] || exit 0; \
		set -x; \
		$$sudo env DEBIAN_FRONTEND=noninteractive \
			apt-get install -y --no-install-recommends $$wanted; \
	elif command -v brew >/dev/null; then \
		for package in $(BREW_PACKAGES); do \
			(set -x; brew install $$package) || { \
				echo " $(BREW_TEST_PACKAGES) " | grep -qF " $$package " || exit 1; \
				echo "Homebrew could not install $$package, $(TESTS_SKIP)"; }; \
		done; \
	else \
		echo "Found neither apt-get nor brew; install the likes of: $(APT_PACKAGES)" >&2; \
		exit 1; \
	fi

test-deps: deps

demo: all | $(AFTER_DEPS)
	@echo '$(DEMO)'
	@PATH="$(abspath $(BUILD))/bin:$$PATH"; $(DEMO)
	@echo; echo '$(DEMO_ANNOTATION)'
	@PATH="$(abspath $(BUILD))/bin:$$PATH"; $(DEMO_ANNOTATION) --format table

# TESTS names bats files, and may start with options for bats: TESTS='-f fold tests/top.bats'.
test: all test-programs | $(AFTER_DEPS)
	$(WITH_BUILD) tests/run $(TESTS)

# BENCH holds options and rows for tests/bench/run: BENCH='--megabytes 40 top'.
bench: all test-programs | $(AFTER_DEPS)
	$(WITH_BUILD) PYTHONDONTWRITEBYTECODE=1 tests/bench/run $(BENCH)

# For a Mac with Xcode: whether xt reads new recordings as xctrace does.
mac-check: all | $(AFTER_DEPS)
	@$(WITH_BUILD) tests/mac-check

completions: all
	completions/generate completions $(PROGRAMS)

# Of the last commit, so that no stray file gets in.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar.gz HEAD

BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
FISH_COMPLETIONS ?= $(DATADIR)/fish/vendor_completions.d
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions

# In PREFIX=~/.local, zsh and sh leave the tilde as it is.
at_home = $(subst <start>,,$(subst <start>~/,$(HOME)/,<start>$(1)))
folder = "$(call at_home,$(DESTDIR)$(call at_home,$(1)))"

# Calls the shell function `each MODE SOURCE FOLDER NAME` for every file that is installed.
# Bash and fish look for completions under the name of the command.
EACH_INSTALLED = \
	for name in $(NAMES); do \
		each 755 "$(BUILD)/bin/$$name" $(call folder,$(BINDIR)) $$name; \
		each 644 completions/xt.bash $(call folder,$(BASH_COMPLETIONS)) $$name; \
		each 644 completions/xt.fish $(call folder,$(FISH_COMPLETIONS)) $$name.fish; \
	done; \
	each 644 completions/xt.zsh $(call folder,$(ZSH_COMPLETIONS)) _xt; \
	each 644 common/xt.mk $(call folder,$(INCLUDEDIR)) xt.mk; \
	for page in $(PAGES); do \
		each 644 man/$$page $(call folder,$(MANDIR))/man$${page\#\#*.} $$page; \
	done

install: all
	@set -e; umask 022; \
	each() { echo "install $$3/$$4"; mkdir -p "$$3"; install -m $$1 "$$2" "$$3/$$4"; }; \
	$(EACH_INSTALLED)

uninstall:
	@set -e; each() { echo "remove $$3/$$4"; rm -f "$$3/$$4"; }; $(EACH_INSTALLED)

flags:
	@echo $(XT_CFLAGS)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
