# Under WITH_HDF5=1: the module bullet3d/hdf5.so, and the program bullet3d/hdf5_converter that it runs. Only the program
# links libhdf5. HDF5_PACKAGE names the pkg-config package where it is not hdf5.

ifeq ($(WITH_HDF5),1)
override HDF5_PACKAGE := $(or $(HDF5_PACKAGE),hdf5)
HDF5_SHARED_OBJECTS := $(patsubst %,$(BUILD)/objects/%.c.o,base/array base/error formats/model/schema \
	formats/hdf5/protocol)
HDF5_MODULE_OBJECT := $(LUA_BUILD)/lua_objects/binding/hdf5/module.c.o
HDF5_CONVERTER_OBJECTS := $(patsubst %,$(BUILD)/objects/formats/hdf5/%.c.o,converter read write)
MODULES += $(LUA_BUILD)/bullet3d/hdf5.so $(LUA_BUILD)/bullet3d/hdf5_converter

$(HDF5_CONVERTER_OBJECTS): private COMPILE_C += $(call package_cflags,$(HDF5_PACKAGE))

$(LUA_BUILD)/bullet3d/hdf5.so: $(HDF5_MODULE_OBJECT) $(HDF5_SHARED_OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(LINK_MODULE) $(CFLAGS) -o $@ $^ -lm

$(LUA_BUILD)/bullet3d/hdf5_converter: $(HDF5_CONVERTER_OBJECTS) $(HDF5_SHARED_OBJECTS)
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(CODE_FLAGS) $(WARNINGS) $(LDFLAGS) $(CFLAGS) -o $@ $^ $(call package_libs,$(HDF5_PACKAGE)) -lm

-include $(patsubst %.o,%.d,$(HDF5_MODULE_OBJECT) $(HDF5_CONVERTER_OBJECTS) $(HDF5_SHARED_OBJECTS))
endif
