VERSION := 0.3.0

PREFIX ?= /usr/local
BUILD := build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= /usr/bin/python3
# The compiler's warnings are errors in `make test`, and never in a packager's build.
WERROR :=

# scripts/install-packages unpacks there what it cannot install without removing another package.
FIND_LIBRARIES = PKG_CONFIG_PATH="$(addsuffix :,$(wildcard build/beside/usr/lib/*/pkgconfig))$(PKG_CONFIG_PATH)" $(PKG_CONFIG)
PACKAGES := glib-2.0 jansson libelf zlib libzstd libxxhash yaml-0.1 libarchive libunwind-ptrace \
	libunwind-generic capstone
# For dwarf.h alone. Debian 12's libdwarf has no pkg-config file.
DWARF_CFLAGS ?= $(shell $(FIND_LIBRARIES) --cflags libdwarf 2>/dev/null || echo -I/usr/include/libdwarf)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(FIND_LIBRARIES) --cflags $(PACKAGES) 2>/dev/null) $(DWARF_CFLAGS))
# The C++ runtime is linked for its demangler alone.
LIBRARIES := $(shell $(FIND_LIBRARIES) --libs $(PACKAGES) 2>/dev/null) -lZydis -pthread -l:libstdc++.so.6 -lm

OWN_FLAGS := -std=gnu11 -D_GNU_SOURCE -DBOLTGUARD_VERSION=\"$(VERSION)\" -I. -Iwrapper \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_68
# On x86, GCC would clear the proof's small structs with `rep stos`, which is slow to start.
TUNING := $(shell $(CC) -mstringop-strategy=libcall -E - </dev/null >/dev/null 2>&1 && echo -mstringop-strategy=libcall)
COMPILE = $(CC) $(OWN_FLAGS) $(TUNING) $(LIBRARY_CFLAGS) -Wall -Wextra $(WERROR) $(CPPFLAGS) $(CFLAGS)

SOURCES := $(sort $(shell find support profiles analysis wrapper -name '*.c'))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
MODULES := $(filter-out %/main.o,$(OBJECTS))

.PHONY: all libraries install uninstall dist deb clean
.DELETE_ON_ERROR:

all: $(BUILD)/boltguard $(BUILD)/boltguard.1

libraries:
	@$(FIND_LIBRARIES) --exists --print-errors $(PACKAGES) 'glib-2.0 >= 2.68' || { \
		echo "Libraries are missing or too old. To install them: scripts/install-packages build" >&2; exit 1; }

$(BUILD)/%.o: %.c Makefile | libraries
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c $< -o $@

$(BUILD)/boltguard: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBRARIES) $(LDLIBS) -o $@

$(BUILD)/boltguard.1: docs/boltguard.1.in $(BUILD)/boltguard
	$(BUILD)/boltguard help options.roff >$@.options
	sed -e 's/@VERSION@/$(VERSION)/' -e '/^@OPTIONS@$$/{r $@.options' -e 'd;}' $< >$@

ROOT = $(DESTDIR)$(PREFIX)
LINKS := llvm-bolt merge-fdata perf2bolt
INSTALLED := bin/boltguard $(LINKS:%=lib/boltguard/%) share/man/man1/boltguard.1 \
	share/bash-completion/completions/boltguard share/zsh/site-functions/_boltguard \
	share/boltguard/report.schema.json

install: all
	install -D -m 755 $(BUILD)/boltguard "$(ROOT)/bin/boltguard"
	install -d "$(ROOT)/lib/boltguard"
	for link in $(LINKS); do ln -sf ../../bin/boltguard "$(ROOT)/lib/boltguard/$$link"; done
	install -D -m 644 $(BUILD)/boltguard.1 "$(ROOT)/share/man/man1/boltguard.1"
	install -D -m 644 packaging/completion.bash "$(ROOT)/share/bash-completion/completions/boltguard"
	install -D -m 644 packaging/completion.zsh "$(ROOT)/share/zsh/site-functions/_boltguard"
	install -D -m 644 docs/report.schema.json "$(ROOT)/share/boltguard/report.schema.json"

uninstall:
	for file in $(INSTALLED); do rm -f "$(ROOT)/$$file"; done
	-rmdir "$(ROOT)/lib/boltguard" "$(ROOT)/share/boltguard"

dist:
	@mkdir -p $(BUILD)
	packaging/make-tarball $(VERSION) $(BUILD)/boltguard-$(VERSION).tar.gz

deb: all
	packaging/make-deb $(VERSION) $(BUILD)

clean:
	rm -rf $(BUILD)

include tests/tests.mk packaging/static.mk
-include $(OBJECTS:.o=.d)
