# Builds the rock into $(BUILD), laid out as it is installed.
#
#   make                 quick optimised build in build/release; after an edit only that file is compiled again
#   make LTO=1           with link-time optimisation, in build/lto: what luarocks installs and `make bench` times
#   make demo            runs examples/demo.lua, which saves the replay build/demo.html
#   make dist            writes the source rock to build/dist
#   make test            runs the specs; SPEC="spec/a_spec.lua spec/b" selects some, BUSTED_FLAGS=... adds options
#   make sanitize        as `make test`, under ASan and UBSan with leak checks, in build/sanitize
#   make repl            starts Lua with bullet3d loaded
#   make run FILE=x.lua  runs a script against this checkout
#   make lint            lint-format, lint-tidy (FILES=... selects some), lint-includes, lint-lua and lint-types
#   make reference       writes docs/reference/ and the editor annotations; `make picture` redraws the README's
#   make bench           see docs/performance.md
#
# LUA names the interpreter: lua5.4, luajit, or the path of one such as Lua 5.5. WITH_HDF5=1 adds the HDF5 module,
# WERROR=1 makes warnings errors, BULLET_DIR is the prefix of a Bullet outside the system's directories, and
# BULLET_PACKAGE names the pkg-config package of a double-precision Bullet. The fragments in make/ hold other targets.

# An installation uses link-time optimisation, and includes the HDF5 module where HDF5 is installed.
PKG_CONFIG ?= pkg-config
ifeq ($(MAKECMDGOALS),install)
LTO ?= 1
ifndef WITH_HDF5
WITH_HDF5 := $(shell $(PKG_CONFIG) --exists $(or $(HDF5_PACKAGE),hdf5) && echo 1)
endif
endif

BUILD ?= build/$(if $(filter 1,$(SANITIZE)),sanitize,$(if $(filter 1,$(LTO)),lto,release))
LUA ?= lua5.4
BULLET_PACKAGE ?= bullet-float64
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
# luarocks passes only CC, so CC=gcc-16 implies CXX=g++-16.
ifeq ($(origin CXX)$(findstring gcc,$(notdir $(CC))),defaultgcc)
CXX := $(foreach word,$(CC),$(if $(findstring /,$(word)),$(dir $(word)))$(subst gcc,g++,$(notdir $(word))))
endif
PREFIX ?= /usr/local
LUADIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
LIBDIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)

# 5.4, 5.5, or 5.1 for LuaJIT. Until the interpreter is installed, its name decides.
LUA_VERSION := $(or $(shell $(LUA) -e 'print(_VERSION:sub(5))' 2>/dev/null),$(if $(findstring jit,$(LUA)),5.1,5.4))
IS_LUAJIT := $(filter 5.1,$(LUA_VERSION))
LUA_NAME := $(if $(IS_LUAJIT),luajit,lua$(LUA_VERSION))

# The modules and the objects that include Lua's headers. All versions share the other objects, in $(BUILD)/objects.
LUA_BUILD := $(BUILD)$(if $(filter-out lua5.4,$(LUA_NAME)),/$(LUA_NAME))

# Compiler and linker flags of pkg-config packages. Warnings in their headers are not ours.
package_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1) 2>/dev/null))
package_libs = $(shell $(PKG_CONFIG) --libs $(1) 2>/dev/null)

# An interpreter in a prefix of its own, such as conda's, has its headers there. pkg-config finds those of the others.
LUA_PREFIX := $(abspath $(dir $(shell command -v $(LUA)))..)
LUA_INCDIR ?= $(dir $(wildcard $(LUA_PREFIX)/include/lua.h))
ifndef LUA_CFLAGS
LUA_CFLAGS := $(if $(LUA_INCDIR),-isystem $(LUA_INCDIR),$(call package_cflags,$(LUA_NAME)))
endif
ifdef IS_LUAJIT
override LUA_CFLAGS += $(if $(COMPAT53_INCDIR),-isystem $(COMPAT53_INCDIR),$(call package_cflags,lua5.1-compat53-string))
endif

# The run-time search path has each library directory that pkg-config lists, and it lists none of the system's.
BULLET_PKG_CONFIG := $(if $(BULLET_DIR),PKG_CONFIG_PATH="$$PKG_CONFIG_PATH:$(BULLET_DIR)/lib/pkgconfig") $(PKG_CONFIG)
BULLET_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(BULLET_PKG_CONFIG) --cflags $(BULLET_PACKAGE) 2>/dev/null))
BULLET_LIBS := $(shell $(BULLET_PKG_CONFIG) --libs $(BULLET_PACKAGE) 2>/dev/null)
RPATH_FLAGS = $(foreach directory,$(patsubst -L%,%,$(filter -L%,$(LIBS))),-Xlinker -rpath -Xlinker $(directory))
JANSSON_CFLAGS := $(call package_cflags,jansson)
LIBS := $(BULLET_LIBS) $(call package_libs,jansson) -lm

# Flags that the compiler and the linker both need. -ffp-contract=off keeps results independent of FMA support, and
# LuaJIT needs unwind tables to raise an error through C frames.
CODE_FLAGS := -fno-math-errno -ffp-contract=off -fno-plt -funwind-tables
IS_GCC := $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),,1)
IS_X86_64 := $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null))
ifeq ($(IS_GCC)$(IS_X86_64),1x86_64)
# GCC clears and copies a struct with `rep stos` and `rep movs`, whose start-up cost exceeds a call to the C library.
CODE_FLAGS += -mstringop-strategy=libcall
endif
ifeq ($(LTO),1)
CODE_FLAGS += -flto=auto
# Hot paths pass small structs through many short functions, which GCC's default limits do not inline.
INLINING := --param=max-inline-insns-auto=80 --param=max-inline-insns-single=200 --param=inline-unit-growth=100
CODE_FLAGS += $(if $(IS_GCC),$(INLINING))
endif
ifeq ($(SANITIZE),1)
CODE_FLAGS += -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

# -Wpsabi is about passing 32-byte vectors without AVX, which only inlined functions do.
WARNINGS := -Wall -Wextra -Wshadow -Wpedantic -Wno-psabi $(if $(filter 1,$(WERROR)),-Werror)
COMMON := -Isrc -fPIC -fvisibility=hidden $(CODE_FLAGS) -MMD -MP $(WARNINGS)
COMPILE_C = -std=c23 $(COMMON) $(JANSSON_CFLAGS) $(CPPFLAGS) $(CFLAGS)
COMPILE_CXX = -std=c++23 $(COMMON) -fvisibility-inlines-hidden $(BULLET_CFLAGS) $(CPPFLAGS) $(CXXFLAGS)

# Links a Lua module: only luaopen_* is exported, and the interpreter that loads it supplies Lua. The module is never
# unloaded, because a closing LuaJIT state runs the finalizers of values created by finalizers after dlclose.
ONLY_LUAOPEN := -Wl,--version-script=make/exports.map -Wl,-z,nodelete
LUA_FROM_HOST := -Wl,-undefined,dynamic_lookup
LINK_MODULE := -shared $(CODE_FLAGS) $(WARNINGS) $(LDFLAGS) \
	$(if $(filter Darwin,$(shell uname)),$(LUA_FROM_HOST),$(ONLY_LUAOPEN))

SOURCES := $(filter-out src/formats/hdf5/% src/binding/hdf5/% src/binding/zip/%,\
	$(sort $(shell find src -name '*.c' -o -name '*.cpp')))
OBJECTS := $(patsubst $(BUILD)/objects/binding/%,$(LUA_BUILD)/lua_objects/binding/%,$(SOURCES:src/%=$(BUILD)/objects/%.o))

# What `all` builds and `install` installs. A fragment may add to it.
MODULES := $(LUA_BUILD)/bullet3d/core.so

# Runs Lua against this checkout, from any directory.
LUA_ENV = LUA_PATH="$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;./?/init.lua;$${LUA_PATH:-;}" \
	LUA_CPATH="$(abspath $(LUA_BUILD))/?.so;$${LUA_CPATH:-;}"
unexport LUA_PATH_5_4 LUA_CPATH_5_4 LUA_PATH_5_5 LUA_CPATH_5_5

MAKEFLAGS += --no-print-directory
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all install clean FORCE

# lint.mk is last, because the other fragments add to its TIDY_SKIPPED.
include $(filter-out make/lint.mk,$(sort $(wildcard make/*.mk))) make/lint.mk

all: $(MODULES)
	@:

$(LUA_BUILD)/bullet3d/core.so: $(OBJECTS) $(BUILD)/sources
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CXX) $(LINK_MODULE) $(CXXFLAGS) -o $@ $(OBJECTS) $(LIBS) $(RPATH_FLAGS)

$(BUILD)/objects/%.c.o: src/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CC) $(COMPILE_C) -c -o $@ $<

$(LUA_BUILD)/lua_objects/%.c.o: src/%.c $(BUILD)/flags $(LUA_BUILD)/lua_flags
	@mkdir -p $(@D)
	@echo "compile $< for $(LUA_NAME)"
	@$(CC) $(COMPILE_C) $(LUA_CFLAGS) -c -o $@ $<

$(BUILD)/objects/%.cpp.o: src/%.cpp $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "compile $<"
	@$(CXX) $(COMPILE_CXX) -c -o $@ $<

# can_use_avx2 in base/simd.h chooses these objects at run time.
$(BUILD)/objects/%_avx2.c.o: private COMPILE_C += $(if $(IS_X86_64),-mavx2)

# These files change only when their text does, so that new flags or a deleted source cause a rebuild.
record = mkdir -p $(@D) && { echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@; }
RECORDED_FLAGS := $(COMPILE_C) $(COMPILE_CXX) $(LINK_MODULE) $(BULLET_LIBS)
$(BUILD)/flags: FORCE | check-dependencies
	@$(call record,$(RECORDED_FLAGS))
$(LUA_BUILD)/lua_flags: FORCE | check-dependencies
	@$(call record,$(LUA_CFLAGS))
$(BUILD)/sources: FORCE
	@$(call record,$(SOURCES))

install: all
	mkdir -p "$(DESTDIR)$(LUADIR)" "$(DESTDIR)$(LIBDIR)/bullet3d"
	cp -R lua/. "$(DESTDIR)$(LUADIR)"
	cp $(MODULES) "$(DESTDIR)$(LIBDIR)/bullet3d"

clean:
	rm -rf build build-rock

-include $(OBJECTS:.o=.d)
