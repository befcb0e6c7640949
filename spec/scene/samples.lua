-- Generates glTF scenes for the specs, and as seeds for the fuzzer.
local model_samples = require "spec.models.samples"

local samples = {}

-- An empty table is encoded as an object.
function samples.encode_json(value)
    if type(value) == "string" then
        return '"' .. value .. '"'
    elseif type(value) == "number" then
        return ("%.17g"):format(value)
    elseif type(value) ~= "table" then
        return tostring(value)
    end
    local parts = {}
    for i, element in ipairs(value) do
        parts[i] = samples.encode_json(element)
    end
    if #parts > 0 then
        return "[" .. table.concat(parts, ",") .. "]"
    end
    for key, member in pairs(value) do
        parts[#parts + 1] = ('"%s":%s'):format(key, samples.encode_json(member))
    end
    table.sort(parts)
    return "{" .. table.concat(parts, ",") .. "}"
end

local PHYSICS_KEYS = { motion = true, collider = true, trigger = true, joint = true }

-- Returns the glTF text for `scene`: { nodes, [shapes], [materials], [filters], [joints], [changes] }. A node has its
-- motion, collider, trigger and joint as direct fields. Mesh 0 is the box of spec.models.samples, from (0, 0, 0) to
-- (1, 2, 3.5), and shape 0 defaults to a unit cube. `changes` is passed to make_gltf.
function samples.make_scene(scene)
    local nodes = {}
    for i, fields in ipairs(scene.nodes) do
        local node, physics = {}, {}
        for key, value in pairs(fields) do
            (PHYSICS_KEYS[key] and physics or node)[key] = value
        end
        node.extensions = next(physics) and { KHR_physics_rigid_bodies = physics } or node.extensions
        nodes[i] = node
    end
    local changes = {
        scenes = false,
        nodes = samples.encode_json(nodes),
        extensions = samples.encode_json {
            KHR_implicit_shapes = { shapes = scene.shapes or { { type = "box" } } },
            KHR_physics_rigid_bodies = {
                physicsMaterials = scene.materials, collisionFilters = scene.filters, physicsJoints = scene.joints,
            },
        },
    }
    for key, text in pairs(scene.changes or {}) do
        changes[key] = text
    end
    return model_samples.make_gltf(changes)
end

-- Returns a new scene that uses most fields of the physics extensions.
function samples.make_full_scene()
    local function make_collider(shape)
        return { geometry = { shape = shape }, physicsMaterial = 0, collisionFilter = shape % 2 }
    end
    local function make_lock(key, axes)
        return { [key] = axes, min = 0, max = 0 }
    end
    return {
        shapes = {
            { type = "box", box = { size = { 1, 2, 3 } } }, { type = "sphere", sphere = { radius = 1 } },
            { type = "capsule", capsule = { height = 1, radiusTop = 0.5, radiusBottom = 0.5 } },
            { type = "cylinder", cylinder = { height = 1, radiusTop = 0.5, radiusBottom = 0 } },
            { type = "plane", plane = { sizeX = 9, sizeZ = 9, doubleSided = false } },
        },
        materials = { { dynamicFriction = 0.4, restitution = 0.1, frictionCombine = "minimum" } },
        filters = {
            { collisionSystems = { "a", "b" }, collideWithSystems = { "a" } },
            { collisionSystems = { "a" }, notCollideWithSystems = { "b" } },
        },
        joints = {
            { limits = { make_lock("linearAxes", { 0, 1, 2 }), make_lock("angularAxes", { 0, 1 }) },
                drives = { { type = "angular", mode = "force", axis = 2, velocityTarget = 1, damping = 2,
                    maxForce = 5 } } },
            { limits = { { angularAxes = { 0, 2 }, max = 1 },
                { linearAxes = { 1 }, min = 1, max = 1, stiffness = 50, damping = 1 } } },
        },
        nodes = {
            { name = "ground", translation = { 0, -3, 0 }, collider = make_collider(4) },
            { name = "body", children = { 2, 3, 4 }, scale = { 2, 2, -2 }, collider = make_collider(0), motion = {
                mass = 2, centerOfMass = { 0, 1, 0 }, inertiaDiagonal = { 1, 2, 2 }, linearVelocity = { 1, 0, 0 },
                angularVelocity = { 0, 1, 0 }, gravityFactor = 0.5 } },
            { rotation = { 0, 0.6, 0, 0.8 }, collider = { geometry = { mesh = 0, convexHull = true } } },
            { trigger = { geometry = { shape = 1 }, collisionFilter = 1 }, joint = { connectedNode = 5, joint = 0 } },
            { collider = make_collider(3), joint = { connectedNode = 0, joint = 1, enableCollision = true } },
            { name = "body", motion = { isKinematic = true }, translation = { 9, 0, 0 }, collider = make_collider(2) },
            { children = { 7 }, trigger = { nodes = { 7 } } },
            { mesh = 0, trigger = { geometry = { node = 7 } } },
        },
    }
end

samples.all = {
    { format = "scene", bytes = samples.make_scene(samples.make_full_scene()) },
    { format = "scene", bytes = model_samples.make_gltf(model_samples.make_deformable()) },
    { format = "scene", bytes = samples.make_scene { nodes = {
        { mesh = 0, scale = { 1, 2, 3 },
            extensions = { EXT_mesh_gpu_instancing = { attributes = { TRANSLATION = 0 } } } },
    } } },
}

return samples
