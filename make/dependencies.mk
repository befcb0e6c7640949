# What the build needs from the system. Only `make demo`, `make test` and the like install it; the rock never does.

# Debian has no Lua 5.5.
LUA_PACKAGES.lua5.4 := lua5.4 liblua5.4-dev
LUA_PACKAGES.luajit := luajit libluajit-5.1-dev lua-compat53 lua-compat53-dev
LUA_PACKAGES := $(LUA_PACKAGES.$(LUA_NAME))

BUILD_PACKAGES := pkg-config $(LUA_PACKAGES) libbullet-dev libjansson-dev
TEST_PACKAGES := $(BUILD_PACKAGES) lua-busted libhdf5-dev

# A target that calls this builds in a second make, which finds the flags of whatever was installed.
install_packages = sh tools/install_packages.sh $(1)

# Stops unless the command (1) succeeds, naming what is missing (2) and its Debian package (3).
require = { $(1); } >/dev/null 2>&1 || \
	{ echo "bullet3d needs $(2). On Debian or Ubuntu: sudo apt-get install $(3)" >&2; exit 1; }

# Stops unless the compiler (1) for the language (2), which the variable (3) names, is new enough.
require_compiler = $(1) -dM -E -x $(2) /dev/null 2>/dev/null | \
	awk '$$2 == "__GNUC__" && $$3 >= 16 || $$2 == "__clang_major__" && $$3 >= 22 { found = 1 } END { exit !found }' || \
	{ echo "bullet3d needs GCC 16 or later, but $(3)=$(1) is $$($(1) -dumpversion 2>/dev/null || echo missing)." \
	"Name another with CC=gcc-16 CXX=g++-16." >&2; exit 1; }

LUA_VERSION_PATTERN := 'LUA_VERSION_\(NUM 50[14]\|MINOR_N 5\)'

.PHONY: check-dependencies
check-dependencies:
	@$(call require_compiler,$(CC),c,CC)
	@$(call require_compiler,$(CXX),c++,CXX)
	@$(call require,$(PKG_CONFIG) --version,pkg-config,pkg-config)
	@$(call require,$(CC) $(LUA_CFLAGS) -include lua.h -dM -E -x c /dev/null | grep $(LUA_VERSION_PATTERN),the headers \
		of Lua 5.4 or 5.5 or of LuaJIT (LUA_INCDIR names their directory),$(or $(LUA_PACKAGES),liblua5.4-dev))
ifdef IS_LUAJIT
	@$(call require,$(CC) $(LUA_CFLAGS) -include compat-5.3.h -E -x c /dev/null,compat-5.3.h and compat-5.3.c for \
		LuaJIT (COMPAT53_INCDIR names their directory),lua-compat53 lua-compat53-dev)
endif
	@$(call require,echo '$(BULLET_CFLAGS)' | grep BT_USE_DOUBLE_PRECISION,Bullet in double precision but the \
		pkg-config package '$(BULLET_PACKAGE)' is missing or single (BULLET_PACKAGE in the environment names another),libbullet-dev)
	@$(call require,$(PKG_CONFIG) --exists jansson,Jansson,libjansson-dev)
ifeq ($(WITH_HDF5),1)
	@$(call require,$(PKG_CONFIG) --exists $(or $(HDF5_PACKAGE),hdf5),HDF5 for WITH_HDF5=1,libhdf5-dev)
endif
