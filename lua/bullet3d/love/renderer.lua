-- The render passes of bullet3d.love: shadow map, faces, edges, triggers and debug lines.
local batching = require "bullet3d.love.batching"
local compat = require "bullet3d.compat"
local encode = require "bullet3d.draw.encode"
local shader_sources = require "bullet3d.love.shaders"
local style = require "bullet3d.draw.style"
local vmath = require("bullet3d").vmath

local renderer = {}

local SHADOW_MAP_SIZE, SHADOW_STRENGTH, TRIGGER_OPACITY = 2048, 0.22, 0.25

-- Shadows cover this multiple of the camera's distance around its target, and at least MIN_SHADOW_RADIUS.
local SHADOW_RADIUS_RATIO, MIN_SHADOW_RADIUS = 1.25, 10

local NEAR_DISTANCE_RATIO = 1 / 50

local UP, LIGHT_DIRECTION = vmath.vector3(0, 1, 0), vmath.vector3(compat.unpack(style.LIGHT_DIRECTION))

local shaders, shadow_map

local function create_resources()
    shadow_map = love.graphics.newCanvas(SHADOW_MAP_SIZE, SHADOW_MAP_SIZE,
        { format = "depth24", readable = true, dpiscale = 1 })
    shadow_map:setFilter "linear"
    shadow_map:setDepthSampleMode "less" -- A sample is 1 where the stored depth is less than the reference.
    shaders = {
        shadow = love.graphics.newShader(shader_sources.shadow),
        face = love.graphics.newShader(shader_sources.face),
        line = love.graphics.newShader(shader_sources.line),
    }
end

local function send_uniforms(shader, uniforms)
    for name, value in pairs(uniforms) do
        shader:send(name, value)
    end
end

-- `matrix` is affine.
local function to_uniform(matrix)
    return table.move({ 0, 0, 0, 1 }, 1, 4, 13, encode.flatten_matrix(matrix))
end

local function create_view(camera)
    local offset = camera.position - camera.target
    local distance = vmath.length(offset)
    local is_vertical = math.abs(offset.y) > 0.99999 * distance
    local up = is_vertical and vmath.vector3(0, 0, offset.y > 0 and -1 or 1) or UP
    local shadow_radius = math.max(SHADOW_RADIUS_RATIO * distance, MIN_SHADOW_RADIUS)
    local half_extents = vmath.vector3(shadow_radius / 4)
    return {
        camera = camera,
        shadow_radius = shadow_radius,
        focus = { lower = camera.target - half_extents, upper = camera.target + half_extents },
        uniforms = {
            view_matrix = to_uniform(vmath.matrix4_look_at(camera.position, camera.target, up)),
            focal_length = 1 / math.tan(camera.fov / 2),
            near = NEAR_DISTANCE_RATIO * distance,
        },
    }
end

-- From the world to the clip space of the shadow map. It moves in whole texels, so that shadow edges do not flicker.
local function compute_shadow_matrix(view)
    local target, radius = view.camera.target, view.shadow_radius
    local matrix = vmath.matrix4_orthographic(-radius, radius, -radius, radius, -2 * radius, 2 * radius)
        * vmath.matrix4_look_at(target + LIGHT_DIRECTION * radius / 2, target, UP)
    local texel_size = 2 / SHADOW_MAP_SIZE
    matrix.m03, matrix.m13 = matrix.m03 - matrix.m03 % texel_size, matrix.m13 - matrix.m13 % texel_size
    return to_uniform(matrix)
end

local function render_shadow_map(batches, shadow_matrix)
    love.graphics.push "all"
    love.graphics.setCanvas { depthstencil = shadow_map }
    love.graphics.setScissor()
    love.graphics.setStencilTest()
    love.graphics.clear(false, false, 1)
    love.graphics.setShader(shaders.shadow)
    shaders.shadow:send("shadow_matrix", shadow_matrix)
    for _, batch in ipairs(batches) do
        if not batch.is_trigger and not batch.is_plane then
            batch:draw "faces"
        end
    end
    love.graphics.pop()
end

-- Triggers are drawn slightly nearer, so that they show on a coplanar surface.
local function draw_faces(batches, are_triggers)
    love.graphics.setShader(shaders.face)
    send_uniforms(shaders.face,
        { opacity = are_triggers and TRIGGER_OPACITY or 1, depth_scale = are_triggers and 0.999 or 1 })
    for _, batch in ipairs(batches) do
        if (batch.is_trigger or false) == are_triggers then
            batch:draw "faces"
        end
    end
end

local function draw_lines(batch, width, brightness, opacity)
    if batch.lines then
        love.graphics.setShader(shaders.line)
        send_uniforms(shaders.line,
            { line_width = width * love.graphics.getDPIScale(), brightness = brightness, opacity = opacity })
        batch:draw "lines"
    end
end

local function draw_solids(world, view, options)
    local batches = batching.build_shape_batches(world, view.focus, options.interpolate)
    local planar, shadow_matrix, eye = world:is_planar(), compute_shadow_matrix(view), view.camera.position
    local has_shadows = options.shadows and not planar
    love.graphics.setDepthMode("lequal", true)
    if has_shadows then
        render_shadow_map(batches, shadow_matrix)
    end
    send_uniforms(shaders.face, view.uniforms)
    send_uniforms(shaders.face, {
        eye_position = { eye.x, eye.y, eye.z },
        light_direction = style.LIGHT_DIRECTION,
        ambient = planar and 1 or style.AMBIENT,
        diffuse = planar and 0 or style.DIFFUSE,
        shadow_map = shadow_map,
        shadow_matrix = shadow_matrix,
        shadow_strength = has_shadows and SHADOW_STRENGTH or 0,
        shadow_texel_size = 2 * view.shadow_radius / SHADOW_MAP_SIZE,
    })
    draw_faces(batches, false)
    love.graphics.setDepthMode("lequal", false)
    for _, batch in ipairs(batches) do
        if batch.is_plane then
            draw_lines(batch, 1, 0.5, 0.12)
        else
            draw_lines(batch, batch.faces and 1 or 2.5, batch.faces and not batch.is_trigger and 0.55 or 0.75, 1)
        end
    end
    draw_faces(batches, true)
end

local function draw_debug_lines(world, options)
    local layers = { shapes = options.shapes and options.wireframe }
    for _, name in ipairs(style.OVERLAY_LAYERS) do
        layers[name] = options[name]
    end
    local batch = batching.build_line_batch(world, layers)
    if batch then
        love.graphics.setDepthMode("always", false)
        draw_lines(batch, 1.5, 1, 1)
    end
end

---@param world any
---@param camera table Validated, with defaults.
---@param options table The same.
function renderer.draw_world(world, camera, options)
    if not shaders then
        create_resources()
    end
    local view = create_view(camera)
    love.graphics.push "all"
    love.graphics.setBlendMode "alpha"
    love.graphics.setMeshCullMode "none"
    send_uniforms(shaders.line, view.uniforms)
    if options.shapes and not options.wireframe then
        draw_solids(world, view, options)
    end
    draw_debug_lines(world, options)
    love.graphics.pop()
end

return renderer
