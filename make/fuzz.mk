# libFuzzer on the model readers, the scene loader and world.deserialize, under ASan and UBSan. It needs clang and its
# runtime (libclang-rt-22-dev).
#
#   make fuzz       each reader in turn, for FUZZ_SECONDS
#   make fuzz-obj   one of them; fuzz-scene is the scene loader, and fuzz-world is world.deserialize
#
# Inputs that reach new code, and any that fail, are kept in build/fuzz.

FUZZ_CC ?= clang-22
FUZZ_SECONDS ?= 300
FUZZ_FORMATS := obj off ply stl gltf glb json
FUZZ_FLAGS := -Isrc $(JANSSON_CFLAGS) $(LUA_CFLAGS) -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_OBJECTS := $(patsubst src/%,build/fuzz/objects/%.o,$(filter src/base/% src/geometry/% src/formats/% \
	src/shim/decimal.% src/shim/draco.%,$(SOURCES)))

FUZZ_SCENE_OBJECTS := $(patsubst %,build/fuzz/objects/binding/formats/%.c.o,scene scene_table)
FUZZ_WORLD_OBJECTS := $(patsubst src/%,build/fuzz/objects/%.o,$(filter src/physics/world/snapshot/% \
	src/physics/state/% %_schema.c src/binding/snapshot/%,$(SOURCES)))
FUZZ_TARGETS := $(FUZZ_FORMATS:%=fuzz-%) fuzz-scene fuzz-world

.PHONY: fuzz $(FUZZ_TARGETS)
fuzz: $(FUZZ_TARGETS)

$(FUZZ_WORLD_OBJECTS): FUZZ_FLAGS += -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
$(FUZZ_OBJECTS) $(FUZZ_SCENE_OBJECTS) $(FUZZ_WORLD_OBJECTS): build/fuzz/objects/%.o: src/%
	@mkdir -p $(@D)
	@echo "compile $< for fuzzing"
	@$(FUZZ_CC) -std=$(if $(filter %.c,$<),c23,c++23) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

# From an archive the linker takes only what is used, which leaves out the contact code and its call to Bullet.
build/fuzz/readers.a: $(FUZZ_OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

$(FUZZ_FORMATS:%=build/fuzz/read_%): build/fuzz/read_%: fuzz/read_model.c build/fuzz/readers.a
	@$(FUZZ_CC) -std=c23 $(FUZZ_FLAGS) -fsanitize=fuzzer -DFUZZ_FORMAT='"$*"' -o $@ $^ $(call package_libs,jansson) \
		$(COMPRESSION_LIBS) -lm

# The rest of the core is linked uninstrumented, from the ordinary build, with the C++ runtime of its compiler.
with_plain_objects = $(1) $(filter-out $(1:build/fuzz/%=$(BUILD)/%) \
	$(1:build/fuzz/objects/%=$(LUA_BUILD)/lua_objects/%),$(OBJECTS))
build/fuzz/read_scene: $(call with_plain_objects,$(FUZZ_OBJECTS) $(FUZZ_SCENE_OBJECTS))
build/fuzz/read_world: $(call with_plain_objects,$(FUZZ_OBJECTS) $(FUZZ_WORLD_OBJECTS))
build/fuzz/read_scene build/fuzz/read_world: build/fuzz/read_%: fuzz/run_script.c
	@$(FUZZ_CC) -std=c23 $(FUZZ_FLAGS) -fsanitize=fuzzer -DFUZZ_SCRIPT='"fuzz/check_$*.lua"' -o $@ $^ $(LIBS) \
		$(call package_libs,lua5.4) $$($(CXX) -print-file-name=libstdc++.so)

# Lua frees memory later than the input that allocated it, so the targets with Lua check for leaks only at exit.
fuzz-world: all
$(FUZZ_TARGETS): fuzz-%: build/fuzz/read_%
	@mkdir -p build/fuzz/$*
	@$(LUA_ENV) $(LUA) fuzz/write_seeds.lua $* build/fuzz/$*
	$(LUA_ENV) $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -malloc_limit_mb=256 -print_final_stats=1 \
		$(if $(filter scene world,$*),-detect_leaks=0) \
		-artifact_prefix=build/fuzz/$*- build/fuzz/$*

-include $(FUZZ_OBJECTS:.o=.d) $(FUZZ_SCENE_OBJECTS:.o=.d) $(FUZZ_WORLD_OBJECTS:.o=.d)
