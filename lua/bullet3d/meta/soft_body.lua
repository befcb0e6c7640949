---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.soft_body.methods
local methods = {}

---Ropes, cloth and soft volumes.
---@class bullet3d.soft_body: bullet3d.soft_body.methods
local functions = {}

---Three numbers for each node, in the world frame. Reusing `out` allocates nothing.
---@param body bullet3d.SoftBody
---@param out? number[]
---@return number[]
function methods.get_positions(body, out) end

---Teleports the nodes, except attached ones. Three numbers for each node.
---@param body bullet3d.SoftBody
---@param positions number[]
function methods.set_positions(body, positions) end

---Three numbers for each node. Reusing `out` allocates nothing.
---@param body bullet3d.SoftBody
---@param out? number[]
---@return number[]
function methods.get_velocities(body, out) end

---Three numbers for each node. Pinned nodes stay at rest.
---@param body bullet3d.SoftBody
---@param velocities number[]
function methods.set_velocities(body, velocities) end

---Its current surface. A rod's is empty.
---@param body bullet3d.SoftBody
---@return bullet3d.Mesh
function methods.get_surface_mesh(body) end

---Its model's visual mesh, skinned, in the world frame.
---@param body bullet3d.SoftBody
---@return bullet3d.Mesh
function methods.get_visual_mesh(body) end

---Fixes a node at its current position.
---@param body bullet3d.SoftBody
---@param node integer
function methods.pin(body, node) end

---Attaches a node to an object, at the node's current position.
---@param body bullet3d.SoftBody
---@param node integer
---@param object bullet3d.Object
function methods.attach(body, node, object) end

---Releases a pinned or attached node.
---@param body bullet3d.SoftBody
---@param node integer
function methods.unpin(body, node) end

---On one node, or distributed over all, during the next step.
---@param body bullet3d.SoftBody
---@param force bullet3d.Vector
---@param node? integer
function methods.apply_force(body, force, node) end

---The velocity of the air, for drag and lift. Nil, the default, is a vacuum.
---@param body bullet3d.SoftBody
---@param velocity? bullet3d.Vector
function methods.set_wind(body, velocity) end

---False while it sleeps.
---@param body bullet3d.SoftBody
---@return boolean
function methods.is_awake(body) end

---The nearest hit on its surface, or nil.
---@param body bullet3d.SoftBody
---@param origin bullet3d.Vector
---@param translation bullet3d.Vector
---@return bullet3d.SoftBodyHit?
function methods.cast_ray(body, origin, translation) end

---The geometry that it was created from.
---@param body bullet3d.SoftBody
---@return bullet3d.Geometry
function methods.get_geometry(body) end

---The world that contains it.
---@param body bullet3d.SoftBody
---@return bullet3d.World
function methods.get_world(body) end

---Whether the value is a live soft body. It never raises.
---@param body any
---@return boolean
function methods.is_valid(body) end

---Removes it.
---@param body bullet3d.SoftBody
function methods.destroy(body) end

return functions
