---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---A handle to a chain, from `collision_object.add_chain`. It has the methods of `bullet3d.chain`.
---@class bullet3d.Chain: bullet3d.chain.methods

---What `add_chain` takes. Shape properties go to every segment.
---@class bullet3d.ChainDefinition: bullet3d.ShapeProperties
---It is solid on the right as you follow them, so ground runs from right to left.
---@field vertices bullet3d.Points
---Joins the last vertex to the first.
---@field loop? boolean
