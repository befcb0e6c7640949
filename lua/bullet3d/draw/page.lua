-- Builds the replay page: a recording as JSON, with the HTML, CSS and JavaScript files of replay/ inlined.
local binary = require "bullet3d.draw.binary"
local encode = require "bullet3d.draw.encode"
local framing = require "bullet3d.draw.framing"
local style = require "bullet3d.draw.style"
local vmath = require("bullet3d").vmath

local page = {}

local ASSET_DIRECTORY = debug.getinfo(1, "S").source:match "^@(.-)page%.lua$" .. "replay/"

-- In dependency order.
local SCRIPT_NAMES = { "math", "rasterizer", "renderer", "recording", "camera", "overlay", "inspector", "player" }

local function read_asset(name)
    local file = assert(io.open(ASSET_DIRECTORY .. name, "rb"))
    local text = file:read "*a"
    file:close()
    return text
end

-- Joins the ES modules into one. Their top-level names are distinct, so removing `import` and `export` is enough.
local function bundle_scripts()
    local sources = {}
    for i, name in ipairs(SCRIPT_NAMES) do
        sources[i] = read_asset(name .. ".js"):gsub("\nimport [^;]*;", ""):gsub("\nexport ", "\n")
    end
    return table.concat(sources, "\n")
end

-- The AABBs that the initial view contains: those of the shapes in their first frames, the final positions of the
-- objects that are asleep or still near, and the nearest point of each plane.
local function select_framed_aabbs(recording)
    local aabbs = framing.select_aabbs(recording.moving_aabbs, recording.static_aabbs)
    local initial = framing.compute_union(aabbs)
    local center, max_distance = (initial.lower + initial.upper) / 2, framing.get_diagonal(initial)
    for _, object in ipairs(recording.objects) do
        local point = vmath.vector3(binary.unpack_position(object.motion))
        if object.value == "sleeping" or object.value ~= "static" and vmath.length(point - center) <= max_distance then
            aabbs[#aabbs + 1] = { lower = point, upper = point }
        end
    end
    for _, shape in ipairs(recording.shapes) do
        local instance = shape.track[1][2]
        if instance.is_plane then
            aabbs[#aabbs + 1] = framing.find_plane_point(shape.owner.initial_matrix * instance.matrix, initial)
        end
    end
    return aabbs
end

local function describe_mesh(mesh)
    return {
        vertices = mesh.vertices,
        triangles = mesh.triangles,
        lines = mesh.lines,
        is_convex = mesh.is_convex or nil,
        coarse = mesh.coarse and describe_mesh(mesh.coarse),
    }
end

-- Returns a function that gives a mesh's zero-based index in `list`, adding it if no equal mesh is there.
local function create_mesh_indexer(list)
    local indices = {} -- By mesh, and by its content.
    return function(mesh)
        if not indices[mesh] then
            local content = table.concat({ table.concat(mesh.vertices, " "), table.concat(mesh.triangles, " "),
                #mesh.lines, tostring(mesh.is_convex) }, ";")
            if not indices[content] then
                indices[content], list[#list + 1] = #list, describe_mesh(mesh)
            end
            indices[mesh] = indices[content]
        end
        return indices[mesh]
    end
end

local function describe_instance(instance, owner, get_mesh_index, bounds)
    local matrix = instance.matrix
    if instance.is_plane then
        matrix = matrix * framing.get_grid_matrix(owner.initial_matrix * matrix, bounds)
    end
    return {
        mesh = get_mesh_index(instance.mesh),
        matrix = encode.flatten_matrix(matrix),
        stretch = instance.stretch,
        color = instance.color,
        is_trigger = instance.is_trigger,
        is_plane = instance.is_plane,
    }
end

local function map(list, transform)
    local results = {}
    for i, item in ipairs(list) do
        results[i] = transform(item)
    end
    return results
end

local function describe_recording(recording)
    local options, mesh_list = recording.options, {}
    local aabbs = options.bounds and { options.bounds } or select_framed_aabbs(recording)
    local bounds, get_mesh_index = framing.compute_union(aabbs), create_mesh_indexer(mesh_list)
    return {
        planar = recording.planar,
        view = {
            azimuth = options.azimuth,
            elevation = options.elevation,
            labels = options.labels,
            shapes = options.shapes,
            bounds = framing.flatten_aabb(bounds),
            aabbs = map(aabbs, framing.flatten_aabb),
        },
        style = {
            states = style.STATES,
            colors = style.COLORS,
            plane_color = style.PLANE_COLOR,
            light_direction = style.LIGHT_DIRECTION,
            ambient = style.AMBIENT,
            diffuse = style.DIFFUSE,
            coarse_radius = style.COARSE_RADIUS,
        },
        times = recording.times,
        motions = encode.to_base64(table.concat(recording.motions)),
        meshes = mesh_list,
        objects = map(recording.objects, function(object)
            return {
                id = object.id and encode.sanitize_text(object.id), track = object.track, masses = object.mass.track,
            }
        end),
        shapes = map(recording.shapes, function(shape)
            return { object = shape.owner.index - 1, track = map(shape.track, function(keyframe)
                return { keyframe[1],
                    keyframe[2] and describe_instance(keyframe[2], shape.owner, get_mesh_index, bounds) }
            end) }
        end),
        soft_bodies = map(recording.soft_bodies, function(soft_body)
            return { mesh = get_mesh_index(soft_body.mesh), track = soft_body.track }
        end),
        layers = map(recording.layers, function(layer)
            return { name = layer.name, blocks = map(layer.blocks, function(block) return block.track end) }
        end),
        annotations = recording.annotations.track,
    }
end

---@param recording table See recorder.lua.
---@return string html
function page.render(recording)
    -- One pass, so that no inserted text is taken for a placeholder.
    return (read_asset("page.html"):gsub("/%*{(%a+)}%*/", {
        title = encode.escape_markup(recording.options.title or "bullet3d replay"),
        style = read_asset "style.css",
        recording = encode.to_json(describe_recording(recording)),
        script = bundle_scripts(),
    }))
end

return page
