/* Models as plain Lua tables. */
#ifndef BINDING_FORMATS_MODEL_TABLE_H
#define BINDING_FORMATS_MODEL_TABLE_H

#include "binding/runtime/input.h"
#include "formats/model/model.h"

/* Pushes a guard that holds an empty model. Runs scripts. */
Model *push_model_guard(lua_State *L);

/* Fills a guarded `model` from a Lua table and validates it. Raises if it is invalid. */
void read_model(Input input, Model *model);

/* Pushes the table for a guarded model. Runs scripts. */
void push_model(lua_State *L, const Model *model);

/* Returns nil and "<path>: <message>" from a binding function. `path` is nullptr for a file given as bytes. */
int return_file_failure(lua_State *L, const char *path, const char *message);

#endif
