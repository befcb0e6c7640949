/* The nodes and root extensions of a glTF file as Lua tables, for lua/bullet3d/scene. */
#ifndef BINDING_FORMATS_SCENE_TABLE_H
#define BINDING_FORMATS_SCENE_TABLE_H

#include "binding/runtime/context.h"
#include "formats/gltf/asset.h"

/* Pushes a bullet3d.scene.Document (see lua/bullet3d/scene/document.lua) for a guarded `asset` whose nodes have all
 * been visited. On failure, sets the asset's error and leaves the stack unbalanced. Runs scripts. */
bool push_scene_document(lua_State *L, GltfAsset *asset);

/* Pushes a table with the fields `matrix` and `rotation`. Runs scripts. */
void push_scene_transform(lua_State *L, const GltfTransform *local);

/* Reads the `matrix` field, an array of four columns, of the table on top of the stack. */
Affine read_matrix_field(lua_State *L);

#endif
