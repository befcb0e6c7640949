# Running Lua against the checkout: the demo, the REPL and the specs.

# Debian's busted starts Lua 5.1 unless it is passed to another interpreter.
BUSTED ?= "$$(command -v busted)"
BUSTED_ARGUMENTS = $(BUSTED) --output=spec/support/summary.lua $(BUSTED_FLAGS) $(SPEC)

# Debian has no busted for Lua 5.5, so it is built from Debian's sources.
ifeq ($(LUA_VERSION),5.5)
BUSTED_TREE := build/busted-5.5
BUSTED_ENV := export LUA_PATH="$(CURDIR)/$(BUSTED_TREE)/?.lua;$(CURDIR)/$(BUSTED_TREE)/?/init.lua;;" \
	LUA_CPATH="$(CURDIR)/$(BUSTED_TREE)/?.so;;";

$(BUSTED_TREE): FORCE
	@test -d $@ || CC="$(CC)" sh tools/build_busted.sh $@ $(LUA_CFLAGS)
endif

# Stack traces need only line tables, which compile much faster than full debug information.
SANITIZER_BUILD := SANITIZE=1 CFLAGS='-O1 -g1'
SANITIZER_ENV := UBSAN_OPTIONS=print_stacktrace=1 ASAN_OPTIONS=detect_leaks=1:allocator_may_return_null=1

.PHONY: ready demo repl run test sanitize sanitized-specs test-api-checks

ready:
	@$(call install_packages,$(BUILD_PACKAGES))
	@$(MAKE) all

demo: ready
	@$(LUA_ENV) $(LUA) examples/demo.lua build/demo.html

repl: ready
	@$(LUA_ENV) $(LUA) -e 'bullet3d = require "bullet3d"' -i

run: all
	@$(LUA_ENV) $(LUA) $(FILE)

test:
	@$(call install_packages,$(TEST_PACKAGES))
	@$(MAKE) all $(BUSTED_TREE) WITH_HDF5=1
	@$(BUSTED_ENV) $(LUA_ENV) $(LUA) $(BUSTED_ARGUMENTS)

sanitize:
	@$(call install_packages,$(TEST_PACKAGES))
	@$(MAKE) sanitized-specs $(SANITIZER_BUILD) WITH_HDF5=1

# ASan must be loaded before Lua starts, and the C++ runtime with it for ASan to intercept exceptions. The wrapper sets
# arg[-1] to itself, so the specs that start another Lua process also go through it.
SANITIZED_LUA = $(abspath $(LUA_BUILD))/bin/$(LUA_NAME)
$(SANITIZED_LUA): spec/support/unset_preload.c make/run.mk
	@mkdir -p $(@D)
	@$(CC) -std=c23 -shared -fPIC $(WARNINGS) -o $(@D)/unset_preload.so $<
	@printf '#!/bin/bash\nLD_PRELOAD="%s %s %s" exec -a "$$0" "%s" "$$@"\n' "$$($(CC) -print-file-name=libasan.so)" \
		"$$($(CXX) -print-file-name=libstdc++.so)" "$(@D)/unset_preload.so" "$$(command -v $(LUA))" > $@
	@chmod +x $@

sanitized-specs: all $(SANITIZED_LUA) $(BUSTED_TREE)
	@$(BUSTED_ENV) $(LUA_ENV) $(SANITIZER_ENV) $(SANITIZED_LUA) $(BUSTED_ARGUMENTS)

# Runs the specs on a Lua 5.4 that asserts the preconditions of each C API call, such as free stack slots.
CHECKED_LUA := $(CURDIR)/build/api-checks/lua
$(CHECKED_LUA):
	@sh tools/download_debian_sources.sh $(@D) lua5.4
	@$(CC) -O2 -g -DLUA_USE_LINUX -DLUA_USE_APICHECK -DLUA_COMPAT_5_3 -Wl,-E -o $@ \
		$$(ls $(@D)/lua5.4/src/*.c | grep -v luac.c) -lm

test-api-checks: $(CHECKED_LUA)
	@LUA_PATH="$$(lua5.4 -e 'print(package.path)')" LUA_CPATH="$$(lua5.4 -e 'print(package.cpath)')" \
		$(MAKE) test LUA=$(CHECKED_LUA)
