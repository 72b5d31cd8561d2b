# Written for GNU make 3.81, which is what macOS has. Everything it makes goes under $(BUILD).

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g

BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DATADIR ?= $(PREFIX)/share

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers

# expat and zlib come with macOS, and pkg-config may not know them there.
PACKAGES = jansson libplist-2.0
PACKAGE_CFLAGS ?= $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) libxxhash))
PACKAGE_LIBS ?= $(shell pkg-config --libs $(PACKAGES))
ifeq ($(shell uname -s),Darwin)
SYSTEM_LIBS ?= -lc++abi -Wl,-dead_strip_dylibs
else
SYSTEM_LIBS ?= -lstdc++ -ldl
LINK_FLAGS ?= -Wl,--as-needed
endif

XT_CFLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Icommon $(PACKAGE_CFLAGS)
XT_LIBS := $(LINK_FLAGS) $(PACKAGE_LIBS) -lexpat -lz -lm $(SYSTEM_LIBS)

PROGRAMS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
COMMON := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard common/*/*.c))
# Each of these C files is a program that only tests and benchmarks use.
TEST_SOURCES := $(wildcard tests/unit/*.c tests/tools/*.c tests/bench/*.c)
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(TEST_SOURCES))
OBJECTS := $(COMMON) $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard cmd/*.c))
LIBRARY := $(BUILD)/libxt.a

.PHONY: all objects test-programs deps demo test bench completions install uninstall clean flags
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS)

objects: $(OBJECTS)

test-programs: $(TEST_PROGRAMS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(XT_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(COMMON)
	@rm -f $@
	@$(AR) qcs $@ $(COMMON)

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(XT_LIBS) $(LDLIBS)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(XT_LIBS) $(LDLIBS)

test: all test-programs
	XT_BUILD="$(abspath $(BUILD))" tests/run $(TESTS)

flags:
	@echo $(XT_CFLAGS)

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
