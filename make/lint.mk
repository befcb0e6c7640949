# Formatting, static analysis and type checks, for the source, the specs and the benchmarks alike.

CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
LUA_LANGUAGE_SERVER ?= lua-language-server

FILES ?= $(shell find $(wildcard src spec bench tools fuzz) -name '*.[ch]' -o -name '*.[ch]pp' | sort)

# A fragment may leave out a file whose headers are not installed, or add the flags that find them.
TIDY_SKIPPED ?=
TIDY_FLAGS += -Isrc $(WARNINGS) $(LUA_CFLAGS) $(JANSSON_CFLAGS) $(call package_cflags,hdf5)

# The static analyzer's budget for each function. Clang's default, 225000, takes three times as long.
ANALYZER_NODES ?= 75000
TIDY_FLAGS += -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

TIDY_TARGETS := $(addprefix tidy/,$(filter-out $(TIDY_SKIPPED),$(filter %.c %.cpp,$(FILES))))

.PHONY: lint lint-format lint-tidy lint-includes lint-lua lint-types
lint: lint-format lint-tidy lint-includes lint-lua lint-types

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(FILES)

lint-tidy: $(TIDY_TARGETS)

tidy/%.c: FORCE
	@$(CLANG_TIDY) --quiet $*.c -- -std=c23 -fno-caret-diagnostics $(TIDY_FLAGS)

tidy/%.cpp: FORCE
	@$(CLANG_TIDY) --quiet $*.cpp -- -std=c++23 -fno-caret-diagnostics $(TIDY_FLAGS) \
		$(if $(filter src/%,$*),$(BULLET_CFLAGS),$(call package_cflags,bullet))

lint-includes:
	@$(LUA) tools/check_includes.lua src

lint-lua:
	@luacheck --quiet --no-color .

lint-types:
	@command -v $(LUA_LANGUAGE_SERVER) >/dev/null || \
		{ echo "lint-types needs lua-language-server on PATH, or named by LUA_LANGUAGE_SERVER" >&2; exit 1; }
	@$(LUA_LANGUAGE_SERVER) --check=. --checklevel=Warning \
		--logpath="$(CURDIR)/build/luals/log" --metapath="$(CURDIR)/build/luals/meta"
