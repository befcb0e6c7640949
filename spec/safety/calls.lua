-- A scene, and calls on it that allocate in Lua, for the scripts that interrupt each allocation in turn.
local bullet3d = require "bullet3d"

local VERTICES = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } }
local MESH = {
    type = "mesh", vertices = VERTICES, indices = { 1, 3, 2, 1, 2, 4 },
    materials = { "stone", "grass" }, triangle_materials = { 2, 1 },
}
local TETRAHEDRON = { type = "tet_mesh", vertices = VERTICES, indices = { 1, 2, 3, 4 } }
local PLY = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
    .. "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3\n"
local GLTF_SCENE = require("spec.scene.samples").make_scene {
    filters = { { collisionSystems = { "a" } } }, joints = { {} },
    nodes = {
        { name = "new", motion = {}, collider = { geometry = { shape = 0 } },
            joint = { connectedNode = 1, joint = 0 } },
        { collider = { geometry = { mesh = 0 }, collisionFilter = 0 } },
    },
}
require "bullet3d.scene.loader" -- On LuaJIT, a module whose loading has failed cannot be required again.
local TARGET = {}
function TARGET.on_contact_begin() end
function TARGET.on_pre_solve() end

local calls = {}

calls.JOINT_TYPES = {
    "point_to_point", "hinge", "cone_twist", "slider", "generic_6dof", "generic_6dof_spring", "universal", "hinge2",
}

function calls.create_scene()
    local scene = { world = bullet3d.world.create(), mesh = bullet3d.geometry.create(MESH) }
    scene.world:create_object { type = "static", shape = { type = "plane" } }
    scene.object = scene.world:create_object {
        id = "crate", position = { 0, 0.99, 0 }, scale = 2, contact_events = true,
        shapes = {
            { type = "hull", vertices = VERTICES, custom_color = { 1, 0, 0 }, user_data = "first" },
            { type = "box", position = { 2, 0, 0 }, callback_target = TARGET, pre_solve_callbacks = true },
            { type = "sphere", position = { -2, 0, 0 } },
        },
    }
    scene.shape = scene.object:get_shape(1)
    scene.joint = bullet3d.constraint.create_point_to_point(scene.object, nil, { pivot_a = { 0, 0, 0 } })
    scene.world:step(1 / 60)
    return scene
end

-- Registers `run(scene)`. Unless `is_non_atomic` is set, it must succeed completely or change nothing.
local function add_call(name, run, is_non_atomic)
    calls[#calls + 1] = { name = name, run = run, is_non_atomic = is_non_atomic }
end

add_call("create_object", function(scene)
    scene.world:create_object {
        id = "new", type = "static", user_data = {},
        shapes = { scene.mesh, MESH, { geometry = scene.mesh, user_data = 1 },
            { type = "box", callback_target = TARGET } },
    }
end)
add_call("add_shape", function(scene)
    scene.object:add_shape { geometry = scene.mesh, collider = "hull", user_data = 2 }
end)
add_call("create_objects", function(scene)
    local definition = { type = "static", shapes = { scene.mesh, { type = "box", user_data = 1 } } }
    scene.world:create_objects(definition, { 9, 0, 0, 0, 0, 0, 1, 12, 0, 0, 0, 0, 0, 1, 15, 0, 0, 0, 0, 0, 1 })
end)
add_call("object.get_definition", function(scene) scene.object:get_definition() end)
add_call("get_velocities", function(scene) scene.world:get_velocities { scene.object } end)
add_call("set_transforms", function(scene) scene.world:set_transforms({ scene.object }, { 0, 5, 0, 0, 0, 0, 1 }) end)
add_call("detach", function(scene) scene.shape:detach { id = "debris", mass = 2 } end)
add_call("shape.destroy", function(scene) scene.shape:destroy() end)
add_call("object.destroy", function(scene) scene.object:destroy() end)
add_call("get_shape", function(scene) scene.shape:get_shape() end)
add_call("set_shape", function(scene)
    scene.shape:set_shape { type = "hull", vertices = { 0, 0, 0, 3, 0, 0, 0, 3, 0, 0, 0, 3 } }
end)
add_call("get_geometry", function(scene) scene.shape:get_geometry() end)
add_call("set_heights", function(scene)
    local heights = {}
    for i = 1, 2 * 18 do
        heights[i] = i
    end
    local terrain = scene.world:create_object {
        type = "static", position = { 0, 0, -16 },
        shape = { type = "heightfield", columns = 2, rows = 18, heights = heights, holes = { 3 }, materials = { "a" } },
    }:get_shape(1)
    terrain:set_heights(1, 16, 2, { 1, 1, 1, 1 })
    terrain:get_shape()
end, true)
add_call("set_geometry", function(scene) scene.shape:set_geometry { type = "cone" } end)
add_call("get_definition", function(scene) scene.shape:get_definition() end)
add_call("set_definition", function(scene)
    scene.shape:set_definition { type = "hull", vertices = VERTICES, user_data = 3 }
end)
add_call("apply_explosion", function(scene)
    local shapes = {}
    for i = 1, 140 do -- More than a query holds without allocating.
        shapes[i] = scene.mesh
    end
    scene.world:create_object { type = "static", position = { 0, 20, 0 }, shapes = shapes }
    function scene.check_unchanged() assert(scene.object:get_linear_velocity().x < 1) end
    scene.world:apply_explosion { position = { -9, 1, 0 }, radius = 50, impulse_per_area = 100 }
end, true)
add_call("a body in a fluid", function(scene)
    scene.world:create_object {
        type = "trigger", shape = { type = "box", dimensions = { 20, 4, 20 }, fluid = { density = 1000 } },
    }:get_shape(1):get_fluid()
    function scene.check_unchanged() assert(scene.object:get_linear_factor().y == 1) end
    scene.world:step(1 / 60)
end, true)
add_call("get_surface_material", function(scene) scene.shape:get_surface_material() end)
add_call("get_mass_properties", function(scene) scene.shape:get_mass_properties() end)
add_call("get_world_transform", function(scene) scene.shape:get_world_transform() end)
add_call("get_shapes", function(scene) scene.object:get_shapes() end)
add_call("get_contacts", function(scene) scene.object:get_contacts() end)
add_call("get_collision_objects", function(scene) scene.world:get_collision_objects() end)
add_call("save_state", function(scene) scene.world:save_state() end)
add_call("get_state_hash", function(scene) scene.world:get_state_hash() end)
add_call("serialize", function(scene) scene.world:serialize { encode = tostring } end)
add_call("deserialize", function(scene)
    scene.world:cast_shape_async({ type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 } }, { 0, -1, 0 },
        type)
    local bytes = scene.world:serialize { encode = type }
    local copy = assert(bullet3d.world.deserialize(bytes,
        { decode = function(name) return name == "table" and {} or type end }))
    copy:step(1 / 60)
    copy:destroy()
end, true)
add_call("restore_state", function(scene)
    for i = 1, 9 do
        scene.object:add_shape { type = "box", position = { 0, i, 0 } }
    end
    scene.world:cast_ray_async({ 4, 9, 0 }, { 0, -20, 0 }, type)
    local state = scene.world:save_state()
    scene.object:destroy()
    local hash = scene.world:get_state_hash()
    function scene.check_unchanged()
        assert(scene.world:get_state_hash() == hash and not scene.object:is_valid())
        assert(not scene.world:get_object("crate"))
    end
    scene.world:restore_state(state)
end, true)
add_call("get_events", function(scene) scene.world:get_events() end)
add_call("tostring", function(scene)
    return tostring(scene.object) .. tostring(scene.shape) .. tostring(scene.mesh) .. tostring(scene.world)
end)
add_call("world.create", function() bullet3d.world.create { gravity = { 0, 0, 0 } } end)
add_call("get_native", function(scene) scene.shape:get_native() end)
add_call("get_native_name", function(scene) scene.shape:get_native_name() end)
add_call("get_native_shape", function(scene) scene.object:get_native_shape() end)
add_call("export_bullet", function(scene) scene.world:export_bullet() end)
add_call("mover.move through a trigger", function(scene)
    scene.world:create_object { type = "trigger", position = { 22, 1, 0 }, shape = { type = "box" } }
    scene.world:create_mover { position = { 20, 0, 0 } }:move { 4, 0, 0 }
end, true)
add_call("geometry.decompose", function(scene) scene.mesh:decompose { max_hulls = 2 } end)
add_call("a decomposed collider", function(scene)
    scene.object:add_shape { geometry = scene.mesh, collider = "decomposition" }:get_native()
end, true)
add_call("geometry.create", function() bullet3d.geometry.create(MESH) end)
add_call("geometry.get_definition", function(scene) scene.mesh:get_definition() end)
add_call("geometry.get_surface_mesh", function(scene) scene.mesh:get_surface_mesh() end)
add_call("geometry.hull_of", function(scene) scene.mesh:hull_of() end)
add_call("geometry.load_bytes", function()
    assert(bullet3d.geometry.load_bytes("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "obj"))
end)
add_call("cast_ray", function(scene) scene.world:cast_ray({ -9, 1.2, 0.2 }, { 20, -2, 0 }) end)
add_call("overlap_shapes", function(scene) scene.world:overlap_shapes { type = "hull", vertices = VERTICES } end)
add_call("contact_test", function(scene) scene.world:contact_test(scene.object) end)
add_call("create_constraint", function(scene)
    bullet3d.constraint.create_point_to_point(scene.object, nil, { pivot_a = { 1, 0, 0 } })
end)
add_call("create_distance", function(scene)
    bullet3d.constraint.create_distance(scene.object, nil, { anchor_a = { 0, 1, 0 }, anchor_b = { 0, 3, 0 } })
end)
add_call("drives", function(scene)
    local cone = bullet3d.constraint.create_cone_twist(scene.object, nil, { axis = { 0, 1, 0 } })
    cone:set_drive { target = { 0, 0, 0, 1 } }
    cone:get_drive()
end, true)
add_call("create_mover", function(scene) scene.world:create_mover { position = { 9, 0, 0 } } end)
add_call("create_vehicle", function(scene)
    scene.world:create_vehicle { chassis = scene.object, wheels = { { position = { 0, -0.5, 0 } } }, engine = {} }
end)
add_call("drive a vehicle", function(scene)
    local wheels = { { position = { 0, -0.5, 1 }, driven = true }, { position = { 0, -0.5, -1 } } }
    local vehicle = scene.world:create_vehicle { chassis = scene.object, wheels = wheels }
    vehicle:set_input { throttle = 1 }
    local state = scene.world:save_state()
    scene.world:step(1 / 60)
    vehicle:get_wheel(2, vehicle:get_wheel(1))
    vehicle:destroy()
    scene.world:restore_state(state)
end, true)
add_call("step", function(scene)
    scene.object:add_shape { type = "box", position = { 4, 0, 0 }, contact_events = true, callback_target = TARGET }
    scene.world:cast_ray_async({ 4, 9, 0 }, { 0, -20, 0 }, function() end)
    scene.world:step(1 / 60)
end, true)
add_call("set_scale", function(scene) scene.object:set_scale(3) end)
add_call("set_type", function(scene) scene.object:set_type("static") end)
add_call("get_debug_lines", function(scene)
    scene.world:get_debug_lines(nil,
        { constraints = true, contacts = true, aabbs = true, centers_of_mass = true, velocities = true })
end)
add_call("draw_support", function(scene)
    bullet3d.__read_change_log(scene.world, 0)
    bullet3d.__find_feature_edges(VERTICES, { 1, 2, 3 }, 0.5)
    bullet3d.__compute_hull_2d({ 0, 1, 0 }, { 0, 0, 1 })
end)
add_call("cast_shapes", function(scene)
    scene.world:cast_shapes({ type = "hull", vertices = { 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1 } },
        { 0, 9, 0, 0, -20, 0 })
end)
add_call("cast_rays", function(scene) scene.world:cast_rays { 0, 9, 0, 0, -20, 0 } end)
add_call("cast_shape", function(scene) scene.world:cast_shape({ type = "hull", vertices = VERTICES }, { 0, -1, 0 }) end)
add_call("create_soft_body", function(scene) scene.world:create_soft_body { geometry = MESH, pinned = { 1 } } end)
add_call("scene.load_bytes", function(s) assert(bullet3d.scene.load_bytes(s.world, GLTF_SCENE, "gltf")) end)
calls[#calls].finalizer_stride = 60 -- It makes hundreds of allocations, and each interruption costs a full collection.
add_call("model.load_bytes", function()
    assert(bullet3d.geometry.from_model(assert(bullet3d.model.load_bytes(PLY, "ply"))))
end)
add_call("soft body contacts and edits", function(scene)
    local rope = { type = "polyline", vertices = { { 0, 0, 0 }, { 0.01, 0, 0 }, { 0.02, 0, 0 }, { 0.03, 0, 0 } } }
    scene.world:create_soft_body { geometry = MESH, position = { 0, 0.01, 0 }, self_collision = true }
    local body = scene.world:create_soft_body { geometry = rope, position = { 0.2, 0.02, 0.2 } }
    body:set_positions(body:get_positions())
    body:set_velocities(body:get_velocities())
    body:set_wind { 1, 0, 0 }
    body:apply_force { 0, -1, 0 }
    body:cast_ray({ 0.21, 1, 0.2 }, { 0, -2, 0 })
    scene.world:step(1 / 60)
end, true)
add_call("soft bodies", function(scene)
    for _, geometry in ipairs { scene.mesh, TETRAHEDRON, { type = "polyline", vertices = VERTICES } } do
        local body = scene.world:create_soft_body { geometry = geometry }
        body:attach(1, scene.object)
        body:get_surface_mesh()
    end
    scene.world:step(1 / 60)
end, true)
add_call("many shapes", function(scene)
    local shapes = {}
    for i = 1, 20 do
        shapes[i] = { type = "sphere", position = { i, 0, 0 }, trigger = i == 1 }
    end
    scene.world:create_object { shapes = shapes, linear_velocity = { 0, -90, 0 }, position = { 0, 1, 0 } }
    scene.world:create_object { shape = { geometry = scene.mesh, collider = "mesh" }, linear_velocity = { 0, -90, 0 } }
    scene.world:create_mover():move { 3, -1, 0 }
    scene.world:step(2 / 60)
end, true)
calls[#calls].finalizer_stride = 20
add_call("a planar world", function()
    local world = bullet3d.world.create { planar = true }
    local chain = world:create_object { type = "static", shapes = {} }:add_chain { vertices = { 2, 0, 0, 0, -2, 1 } }
    world:create_object { shape = { type = "polygon", vertices = { { 0, 0 }, { 1, 0 }, { 0, 1 } } } }
    world:step(1 / 60)
    chain:get_segments()
end)

return calls
