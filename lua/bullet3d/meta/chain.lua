---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.chain.methods
local methods = {}

---One-sided terrain in a planar world.
---@class bullet3d.chain: bullet3d.chain.methods
local functions = {}

---Its shapes, in order.
---@param chain bullet3d.Chain
---@return bullet3d.Shape[]
function methods.get_segments(chain) end

---Whether the value is a live chain. It never raises.
---@param chain any
---@return boolean
function methods.is_valid(chain) end

---Removes it, with its shapes.
---@param chain bullet3d.Chain
function methods.destroy(chain) end

return functions
