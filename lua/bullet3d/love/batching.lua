-- Groups the shapes, soft bodies and debug lines of a world into batches.
local Batch = require "bullet3d.love.batch"
local Scene = require "bullet3d.draw.scene"
local encode = require "bullet3d.draw.encode"
local framing = require "bullet3d.draw.framing"
local gpu_meshes = require "bullet3d.love.gpu_meshes"
local meshes = require "bullet3d.draw.meshes"
local style = require "bullet3d.draw.style"

local batching = {}

local IDENTITY = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0 }

-- No value refers to its key: LuaJIT has no ephemeron tables, and would never collect such an entry.
local function create_weak_map()
    return setmetatable({}, { __mode = "k" })
end

local scenes_by_world = create_weak_map()
local solid_batches, trigger_batches = create_weak_map(), create_weak_map() -- By mesh.
local instance_matrices = create_weak_map() -- The flattened matrix of each instance.
local soft_body_states = create_weak_map()
local scratch_transforms, scratch_lines = {}, {}
local line_batch

-- Stores the product of the transform that follows transforms[offset] and the flattened matrix `m` in `out`.
local function multiply_transform(transforms, offset, m, out)
    local x, y, z, w = transforms[offset + 4], transforms[offset + 5], transforms[offset + 6], transforms[offset + 7]
    for column = 1, 4 do
        local vx, vy, vz = m[column], m[4 + column], m[8 + column]
        local tx, ty, tz = 2 * (y * vz - z * vy), 2 * (z * vx - x * vz), 2 * (x * vy - y * vx)
        out[column] = vx + w * tx + y * tz - z * ty
        out[4 + column] = vy + w * ty + z * tx - x * tz
        out[8 + column] = vz + w * tz + x * ty - y * tx
    end
    out[4], out[8] = out[4] + transforms[offset + 1], out[8] + transforms[offset + 2]
    out[12] = out[12] + transforms[offset + 3]
end

local function get_local_matrix(scene, node, focus)
    local instance = node.instance
    if instance.is_plane then
        local plane_matrix = scene:get_object_matrix(node.owner) * instance.matrix
        return encode.flatten_matrix(instance.matrix * framing.get_grid_matrix(plane_matrix, focus))
    end
    instance_matrices[instance] = instance_matrices[instance] or encode.flatten_matrix(instance.matrix)
    return instance_matrices[instance]
end

local function get_batch(instance)
    local cache = instance.is_trigger and trigger_batches or solid_batches
    if not cache[instance.mesh] then
        local batch = Batch.new(instance.mesh)
        batch.is_trigger, batch.is_plane, cache[instance.mesh] = instance.is_trigger, instance.is_plane, batch
    end
    return cache[instance.mesh]
end

local function add_shapes(batches, world, focus, interpolate)
    scenes_by_world[world] = scenes_by_world[world] or Scene.new()
    local scene, shapes, objects, offsets = scenes_by_world[world], {}, {}, {}
    scene:update(world)
    for _, node in pairs(scene.nodes) do
        if node.instance then
            shapes[#shapes + 1] = node
            if not offsets[node.owner] then
                offsets[node.owner], objects[#objects + 1] = 7 * #objects, scene.handles[node.owner.index]
            end
        end
    end
    local get_transforms = interpolate and world.get_interpolated_transforms or world.get_transforms
    local transforms, is_listed = get_transforms(world, objects, scratch_transforms), {}
    for _, node in ipairs(shapes) do
        local instance = node.instance
        local batch = get_batch(instance)
        if not is_listed[batch] then
            batch.count, is_listed[batch], batches[#batches + 1] = 0, true, batch
        end
        local red, green, blue = style.unpack_color((style.get_instance_color(instance, node.owner.state)))
        multiply_transform(transforms, offsets[node.owner], get_local_matrix(scene, node, focus),
            batch:add_instance(red, green, blue, instance.stretch or 0))
    end
end

local function add_soft_bodies(batches, world)
    for _, soft_body in ipairs(world:get_soft_bodies()) do
        local state = soft_body_states[soft_body]
        if state then
            local vertices = meshes.get_soft_body_vertices(soft_body, state.mesh)
            gpu_meshes.set_vertices(state.mesh, vertices, state.batch.faces, state.batch.lines)
        else
            state = { mesh = meshes.create_soft_body_mesh(soft_body) }
            state.batch, soft_body_states[soft_body] = Batch.new(state.mesh), state
            local red, green, blue = style.unpack_color(style.COLORS.soft)
            table.move(IDENTITY, 1, 12, 1, state.batch:add_instance(red, green, blue, 0))
        end
        batches[#batches + 1] = state.batch
    end
end

---Returns the uploaded batches of the world's shapes and soft bodies. They are valid until the next call.
---@param world any
---@param focus table The AABB that the grid of a plane is centered on and sized for.
---@param interpolate boolean
---@return bullet3d.love.Batch[]
function batching.build_shape_batches(world, focus, interpolate)
    local batches = {}
    add_shapes(batches, world, focus, interpolate)
    add_soft_bodies(batches, world)
    for _, batch in ipairs(batches) do
        batch:upload()
    end
    return batches
end

---Returns the lines of `layers` as uploaded instances of a unit segment, or nil if there are none.
---@param world any
---@param layers table<string, boolean>
---@return bullet3d.love.Batch?
function batching.build_line_batch(world, layers)
    local lines = world:get_debug_lines(scratch_lines, layers)
    if lines.count == 0 then
        return nil
    end
    line_batch = line_batch or Batch.new(meshes.create_polyline { 0, 0, 0, 1, 0, 0 })
    line_batch.count = 0
    local points, colors = lines.points, lines.colors
    for i = 0, lines.count - 1 do
        local row = line_batch:add_instance(colors[3 * i + 1], colors[3 * i + 2], colors[3 * i + 3], 0)
        for axis = 1, 3 do
            local from = points[6 * i + axis]
            row[4 * axis - 3], row[4 * axis] = points[6 * i + 3 + axis] - from, from
        end
    end
    line_batch:upload()
    return line_batch
end

return batching
