/*
 * The Lua half of a snapshot: which handle each entity index has, and that handle's user values, held by reference.
 *
 * A handle image is a Lua table of pages, so the collector traces it. Pages are copied on write, and the world keeps
 * the image of its last save or restore in WORLD_HANDLE_IMAGE, so both cost only by the handles that changed. Every
 * function takes the world's handle at stack index 1.
 */
#ifndef BINDING_SNAPSHOT_HANDLE_IMAGE_H
#define BINDING_SNAPSHOT_HANDLE_IMAGE_H

#include "binding/runtime/handle.h"

/* Pushes an immutable image that is current when the function returns. Runs scripts. */
void push_handle_image(lua_State *L);

/* Allocates all that apply_handle_image needs for the image at `image`. Can raise, but runs no script. */
void prepare_handle_image(lua_State *L, int image);

/* Never raises, and runs no script. */
void apply_handle_image(lua_State *L, int image);

/* Drops WORLD_HANDLE_IMAGE, and with it the references to values that only released snapshots needed. */
void discard_handle_image(lua_State *L, int world);

#endif
