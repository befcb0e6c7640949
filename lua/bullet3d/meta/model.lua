---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---Model files as plain tables: OBJ, OFF, PLY, STL, glTF and SuperDex's.
---@class bullet3d.model
local functions = {}

---Reads a file. One that is missing or malformed gives nil and a message.
---@param path string
---@param options? bullet3d.LoadOptions
---@return bullet3d.Model? model
---@return string? message
function functions.load(path, options) end

---As `load`, from a string. `format` is the extension without its dot.
---@param bytes string
---@param format string
---@param options? bullet3d.LoadOptions
---@return bullet3d.Model? model
---@return string? message
function functions.load_bytes(bytes, format, options) end

---Writes a .mochi.json or .mochi.h5 file, replacing it atomically.
---@param model bullet3d.Model
---@param path string
---@return boolean? saved
---@return string? message
function functions.save(model, path) end

return functions
