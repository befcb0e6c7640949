-- A retained copy of the drawable state of a world's objects and shapes, updated from the world's change log. It has
-- no transforms, which change without being logged. It refers to handles weakly, so it does not keep the world alive.
local bullet3d = require "bullet3d"
local meshes = require "bullet3d.draw.meshes"
local native = require "bullet3d.draw.native"
local style = require "bullet3d.draw.style"

local vmath = bullet3d.vmath

---@class bullet3d.draw.Node
---@field index integer The entity index.
---@field id? string Of an object.
---@field type? string|false Of an object; false while it is disabled.
---@field state? string|false Of an object: an element of style.STATES, or false while it is disabled or destroyed.
---@field is_moving? boolean Of an object: whether its transform can change without being logged.
---@field owner? bullet3d.draw.Node Of a shape.
---@field instance? bullet3d.draw.Instance|false Of a shape; false while it is not drawn.

---@class bullet3d.draw.Scene
---@field nodes table<integer, bullet3d.draw.Node> By entity index.
---@field handles table<integer, any> By entity index.
---@field package nodes_by_handle table<any, bullet3d.draw.Node>
---@field package cursor integer
local Scene = {}
Scene.__index = Scene

---@return bullet3d.draw.Scene
function Scene.new()
    return setmetatable({
        nodes = {},
        handles = setmetatable({}, { __mode = "v" }),
        nodes_by_handle = setmetatable({}, { __mode = "k" }),
        cursor = 0,
    }, Scene)
end

-- Returns the keys of the set `nodes`, by ascending index.
local function sort_nodes(nodes)
    local list = {}
    for node in pairs(nodes) do
        list[#list + 1] = node
    end
    table.sort(list, function(a, b) return a.index < b.index end)
    return list
end

-- Returns whether the object's type changed, which affects all of its shapes.
local function update_object(node, object)
    local previous_type = node.type
    node.type = object:is_enabled() and object:get_type()
    node.is_moving = (node.type == "dynamic" or node.type == "kinematic") and object:is_active()
    node.state = node.type == "dynamic" and (node.is_moving and "awake" or "sleeping") or node.type
    node.id = object:get_id()
    return node.type ~= previous_type
end

local function update_shape(node, shape, planar)
    local instance = node.owner.state and shape:get_world_drawing() and meshes.instantiate_shape(shape, planar)
    if instance then
        local color = shape:get_custom_color()
        instance.color = color and style.pack_color(color.x, color.y, color.z) or nil
        instance.is_trigger = shape:is_trigger() or node.owner.type == "trigger" or nil
    end
    node.instance = instance
end

-- Makes `handle`, which may be false, the entity at `index`. Adds the node that it replaces to `removed`.
local function assign_handle(self, index, handle, removed)
    local node = self.nodes[index]
    if node and not rawequal(self.handles[index], handle) then
        node.state, node.is_moving, node.instance, removed[node] = false, false, false, true
        node = nil
    end
    if handle and not node then
        node = { index = index }
        self.nodes_by_handle[handle] = node
    end
    self.nodes[index], self.handles[index] = node, handle or nil
    return node
end

---Applies the changes since the last call, in time proportional to their number.
---@param world any The same one in every call.
---@return bullet3d.draw.Node[] objects That may have changed, by ascending index.
---@return bullet3d.draw.Node[] shapes The same for shapes.
---@return bullet3d.draw.Node[] removed The objects and shapes that were destroyed.
function Scene:update(world)
    local cursor, indices, handles = native.read_change_log(world, self.cursor)
    local objects, shapes, removed = {}, {}, {}
    for i, index in ipairs(indices) do
        local node = assign_handle(self, index, handles[i], removed)
        if node and bullet3d.shape.is_valid(handles[i]) then
            shapes[node] = handles[i]
        elseif node then
            objects[#objects + 1] = node
        end
    end
    for _, node in ipairs(objects) do
        local object = self.handles[node.index]
        for _, shape in ipairs(update_object(node, object) and object:get_shapes() or {}) do
            shapes[self.nodes_by_handle[shape]] = shape
        end
    end
    for node, shape in pairs(shapes) do
        node.owner = self.nodes_by_handle[shape:get_collision_object()]
        update_shape(node, shape, world:is_planar())
    end
    self.cursor = cursor
    return objects, sort_nodes(shapes), sort_nodes(removed)
end

---@param node bullet3d.draw.Node Of a live object.
---@return any matrix From the object's frame to the world.
function Scene:get_object_matrix(node)
    local position, rotation = self.handles[node.index]:get_world_transform()
    return vmath.matrix4_compose(position, rotation, vmath.vector3(1))
end

return Scene
