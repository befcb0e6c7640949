/* Shape properties: the fields that an entry has besides its geometry and transform. */
#ifndef BINDING_API_OBJECT_PROPERTIES_H
#define BINDING_API_OBJECT_PROPERTIES_H

#include "binding/runtime/input.h"
#include "physics/body/slot.h"

/* The properties that are Lua values, and so live in the shape's handle: the stack index of each, or 0. */
typedef struct ScriptValues {
    int indices[SLOT_VALUE_COUNT + 1]; /* by SLOT_USER_DATA and so on */
} ScriptValues;

/* Overwrites only the fields that the table has. `user_data` is left to the caller, as objects have one too. */
void read_property_fields(Fields *fields, SlotDef *def, ScriptValues *values);

bool has_script_values(const ScriptValues *values);

/* Sets all of them in the shape's handle at `index`, which may be blank, and sets has_targets in the anchor's world. */
void store_script_values(lua_State *L, int index, int anchor, const ScriptValues *values);

/* Sets a field of the table on top for each property, taking Lua values from the handle at `index`. Runs scripts. */
void put_properties(lua_State *L, int index, const ShapeProperties *properties);

/* Raises if the shape at 1 has an owner whose key is not argument `key`. */
void check_owner_key(lua_State *L, int key);

#endif
