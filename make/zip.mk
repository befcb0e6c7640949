# bullet3d/zip.so, which reads the library archives of Defold projects. It is a module of its own so that the core never
# loads libzip. It is built where its libraries are installed; WITH_ZIP=1 requires it, and WITH_ZIP=0 omits it.

ZIP_PACKAGES := libzip libmd
TEST_PACKAGES += libzip-dev libmd-dev lua-dkjson zip

ifndef WITH_ZIP
WITH_ZIP := $(shell $(PKG_CONFIG) --exists $(ZIP_PACKAGES) 2>/dev/null && echo 1)
endif

ifeq ($(WITH_ZIP),1)
ZIP_OBJECT := $(LUA_BUILD)/lua_objects/binding/zip/module.c.o
MODULES += $(LUA_BUILD)/bullet3d/zip.so

$(ZIP_OBJECT): private COMPILE_C += $(call package_cflags,$(ZIP_PACKAGES))

$(LUA_BUILD)/bullet3d/zip.so: $(ZIP_OBJECT)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LINK_MODULE) $(CFLAGS) -o $@ $^ $(call package_libs,$(ZIP_PACKAGES))

.PHONY: check-zip-libraries
check-dependencies: check-zip-libraries
check-zip-libraries:
	@$(call require,$(PKG_CONFIG) --exists $(ZIP_PACKAGES),libzip and libmd for WITH_ZIP=1,libzip-dev libmd-dev)

-include $(ZIP_OBJECT:.o=.d)
else
TIDY_SKIPPED += src/binding/zip/module.c
endif
