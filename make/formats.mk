# The libraries that decode compressed glTF. Debian's meshoptimizer has no pkg-config file.

BUILD_PACKAGES += libdraco-dev libmeshoptimizer-dev
TEST_PACKAGES += libdraco-dev libmeshoptimizer-dev
COMPRESSION_LIBS := $(call package_libs,draco) -lmeshoptimizer
LIBS += $(COMPRESSION_LIBS)

$(BUILD)/objects/shim/draco.cpp.o: private COMPILE_CXX += $(call package_cflags,draco)

.PHONY: check-compression-libraries
check-dependencies: check-compression-libraries
check-compression-libraries:
	@$(call require,$(PKG_CONFIG) --exists draco,Draco and pkg-config,libdraco-dev pkg-config)
	@$(call require,test -z "$$(command -v $(firstword $(CC)))" || \
		$(CC) $(CPPFLAGS) -include meshoptimizer.h -E -x c /dev/null,meshoptimizer,libmeshoptimizer-dev)
