# One file with no shared libraries. Debian has every library as an archive but Zydis, which is built
# from its source package unless ZYDIS_ARCHIVE names one.

ZYDIS_ARCHIVE ?= $(BUILD)/zydis/libZydis.a
# Nothing that we call in libarchive needs libxml2, which its pkg-config file asks for.
STATIC_LIBRARIES = $(filter-out -lxml2,$(shell $(FIND_LIBRARIES) --static --libs $(PACKAGES))) \
	$(ZYDIS_ARCHIVE) -lz -lzstd -lstdc++ -lm

.PHONY: static
static:
	@scripts/install-packages static
	@$(AGAIN) $(BUILD)/boltguard-static

# The linker's warnings are of GLib's user lookups, which packaging/static.c confines.
$(BUILD)/boltguard-static: $(OBJECTS) $(BUILD)/packaging/static.o $(ZYDIS_ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -Wl,--gc-sections $(filter %.o,$^) \
		-Wl,--start-group $(STATIC_LIBRARIES) -Wl,--end-group -o $@ 2>$@.log || { cat $@.log >&2; exit 1; }

$(BUILD)/zydis/libZydis.a:
	scripts/debian-source zydis $$(. /etc/os-release && echo "$$VERSION_CODENAME") $(@D)
	cd $(@D) && $(CC) -O2 -DNDEBUG -DZYDIS_STATIC_BUILD -Iinclude -Isrc -c src/*.c && $(AR) rcs $(@F) *.o
