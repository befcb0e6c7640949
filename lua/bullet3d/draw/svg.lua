-- Renders a world as one SVG image.
local Scene = require "bullet3d.draw.scene"
local compat = require "bullet3d.compat"
local depth_sort = require "bullet3d.draw.depth_sort"
local encode = require "bullet3d.draw.encode"
local framing = require "bullet3d.draw.framing"
local meshes = require "bullet3d.draw.meshes"
local projection = require "bullet3d.draw.projection"
local style = require "bullet3d.draw.style"
local vmath = require("bullet3d").vmath

local svg = {}

local format_numbers = encode.format_numbers

local MARGIN, TEXT_ROW_HEIGHT = 24, 26

-- Shadows are omitted if they would need more vertex projections than this.
local MAX_SHADOW_PROJECTIONS = 1e6

-- A static face receives shadows if the dot product of its normal and the light direction is above this.
local MIN_RECEIVER_LIGHT = 0.6

-- Returns instances with a `matrix` to the world, a `state`, a `color`, an `owner` and, except for planes, an `aabb`.
local function collect_instances(world)
    local scene, instances = Scene.new(), {}
    for _, node in ipairs((select(2, scene:update(world)))) do
        local source = node.instance
        if source then
            local color, state = style.get_instance_color(source, node.owner.state --[[@as string]])
            instances[#instances + 1] = {
                owner = node.owner,
                mesh = source.mesh,
                stretch = source.stretch,
                matrix = scene:get_object_matrix(node.owner) * source.matrix,
                aabb = not source.is_plane and scene.handles[node.index]:get_aabb(),
                state = state,
                color = color,
            }
        end
    end
    for _, soft_body in ipairs(world:get_soft_bodies()) do
        local mesh = meshes.create_soft_body_mesh(soft_body)
        instances[#instances + 1] = {
            owner = {},
            mesh = mesh,
            matrix = vmath.matrix4(),
            aabb = framing.compute_aabb(mesh.vertices),
            state = "soft",
            color = style.COLORS.soft,
        }
    end
    return instances
end

local function select_framed_aabbs(instances)
    local moving, static = {}, {}
    for _, instance in ipairs(instances) do
        if instance.aabb then
            table.insert(instance.state == "static" and static or moving, instance.aabb)
        end
    end
    local aabbs = framing.select_aabbs(moving, static)
    local bounds = framing.compute_union(aabbs)
    for _, instance in ipairs(instances) do
        aabbs[#aabbs + 1] = not instance.aabb and framing.find_plane_point(instance.matrix, bounds) or nil
    end
    return aabbs
end

-- Planes, and the static shapes of a planar world, are drawn first. Triggers, which are translucent, are drawn last.
local function get_pass_index(instance, planar)
    return instance.state == "trigger" and 3 or (not instance.aabb or planar and instance.state == "static") and 1 or 2
end

-- Of a curved primitive, whose mesh has a radius of 1.
local function get_pixel_radius(document, instance)
    return vmath.length(instance.matrix.c0) * document.view.scale
end

-- Returns the items of all instances in drawing order.
local function build_items(document, instances, bounds, options)
    local passes, items = { {}, {}, {} }, {}
    for _, instance in ipairs(instances) do
        if not instance.aabb then
            instance.matrix = instance.matrix * framing.get_grid_matrix(instance.matrix, bounds)
        elseif instance.mesh.coarse and get_pixel_radius(document, instance) < style.COARSE_RADIUS then
            instance.mesh = instance.mesh.coarse
        end
        local is_flat = document.planar and instance.state ~= "soft" or not instance.aabb
        projection.add_items(document.view, instance, is_flat, passes[get_pass_index(instance, document.planar)])
    end
    for _, pass in ipairs(passes) do
        local sorted = depth_sort.sort_items(pass, options.width, options.height)
        table.move(sorted, 1, #sorted, #items + 1, items)
    end
    return items
end

local function is_shadow_receiver(item, face)
    return item.is_convex_shape and item.instance.state == "static" and face.light > MIN_RECEIVER_LIGHT
end

local function find_shadow_casters(items)
    local casters, vertex_count, receiver_count = {}, 0, 0
    for _, item in ipairs(items) do
        if item.faces[1] and item.instance.aabb and item.instance.state ~= "trigger" then
            casters[#casters + 1] = item
            vertex_count = vertex_count + (item.is_convex_shape and #item.instance.xs or 3)
        end
        for _, face in ipairs(item.faces) do
            receiver_count = receiver_count + (is_shadow_receiver(item, face) and 1 or 0)
        end
    end
    return vertex_count * receiver_count <= MAX_SHADOW_PROJECTIONS and casters or {}
end

local function write(document, format, ...)
    document[#document + 1] = format:format(...)
end

local function format_color(color, brightness)
    local red, green, blue = style.unpack_color(color)
    return ("#%06x"):format(style.pack_color(red * brightness, green * brightness, blue * brightness))
end

local function format_polygon(polygon)
    local points = {}
    for i = 1, #polygon, 2 do
        points[#points + 1] = format_numbers("%.1f %.1f", polygon[i], polygon[i + 1])
    end
    return points[1] and "M" .. table.concat(points, " ") .. "Z" or ""
end

local function format_segment(x1, y1, x2, y2)
    return format_numbers("M%.1f %.1f %.1f %.1f", x1, y1, x2, y2)
end

local function format_lines(item)
    local xs, ys, lines, segments = item.instance.xs, item.instance.ys, item.lines, {}
    for i = 1, #lines, 2 do
        local a, b = lines[i], lines[i + 1]
        segments[#segments + 1] = format_segment(xs[a], ys[a], xs[b], ys[b])
    end
    return table.concat(segments)
end

-- Faces of one color share a path. A stroke in that color covers the antialiasing gap between adjacent faces.
local function write_faces(document, item)
    local colors, paths = {}, {}
    for _, face in ipairs(item.faces) do
        local brightness = document.planar and 1 or style.AMBIENT + style.DIFFUSE * face.light
        local color = format_color(item.instance.color, brightness)
        if not paths[color] then
            colors[#colors + 1], paths[color] = color, {}
        end
        table.insert(paths[color], format_polygon(face.outline))
    end
    for _, color in ipairs(colors) do
        write(document, '<path d="%s" fill="%s" stroke="%s" stroke-width=".7"/>', table.concat(paths[color]), color,
            color)
    end
end

local function write_sphere(document, instance)
    local matrix, color = instance.matrix, instance.color
    local x, y = projection.project_point(document.view, matrix.m03, matrix.m13, matrix.m23)
    local circle = format_numbers('cx="%.1f" cy="%.1f" r="%.1f"', x, y, get_pixel_radius(document, instance))
    write(document, '<circle %s fill="%s" stroke="%s"/>', circle, format_color(color, 1), format_color(color, 0.5))
    write(document, '<circle %s fill="url(#sphere)"/>', circle)
end

local function write_shadows(document, item)
    local paths = {}
    for _, face in ipairs(item.faces) do
        for _, caster in ipairs(is_shadow_receiver(item, face) and document.shadow_casters or {}) do
            if caster ~= item then
                paths[#paths + 1] = format_polygon(projection.project_shadow(document.view, caster, face))
            end
        end
    end
    local path = table.concat(paths)
    if path ~= "" then
        write(document, '<path d="%s" fill="#1c2530" opacity=".16"/>', path)
    end
end

local function write_item(document, item)
    local instance, lines = item.instance, format_lines(item)
    local color = instance.color
    if instance.state == "trigger" then
        write(document, '<path d="%s" fill="%s" opacity=".22"/>', format_polygon(item.outline), format_color(color, 1))
        lines = lines .. (item.is_convex_shape and not instance.mesh.lines[1] and format_polygon(item.outline) or "")
        return write(document, '<path d="%s" stroke="%s" stroke-dasharray="5 4"/>', lines, format_color(color, 0.7))
    elseif instance.mesh.is_sphere then
        return write_sphere(document, instance)
    elseif not item.faces[1] then
        return write(document, '<path d="%s" stroke="%s" stroke-width="2.5"/>', lines, format_color(color, 0.75))
    end
    write_faces(document, item)
    write_shadows(document, item)
    lines = lines .. (item.is_convex_shape and instance.aabb and format_polygon(item.outline) or "")
    if lines ~= "" then
        write(document, '<path d="%s" stroke="%s"/>', lines, format_color(color, instance.aabb and 0.5 or 0.93))
    end
end

-- Consecutive items of one instance share a group, whose title is the object's id.
local function write_items(document, items)
    for i, item in ipairs(items) do
        local instance = item.instance
        if i == 1 or items[i - 1].instance ~= instance then
            local id = instance.owner.id
            local title = id and "<title>" .. encode.escape_markup(id) .. "</title>" or ""
            write(document, '<g class="%s">%s', instance.state, title)
        end
        write_item(document, item)
        if i == #items or items[i + 1].instance ~= instance then
            write(document, "</g>")
        end
    end
end

-- Consecutive lines of one color share a path.
local function write_layer(document, world, name)
    local lines, segments = world:get_debug_lines(nil, { shapes = false, [name] = true }), {}
    local function get_color(index)
        return index <= lines.count and style.pack_color(compat.unpack(lines.colors, 3 * index - 2, 3 * index))
    end
    write(document, '<g class="%s" stroke-width="1.5">', name)
    for i = 1, lines.count do
        local x1, y1 = projection.project_point(document.view, compat.unpack(lines.points, 6 * i - 5, 6 * i - 3))
        local x2, y2 = projection.project_point(document.view, compat.unpack(lines.points, 6 * i - 2, 6 * i))
        segments[#segments + 1] = format_segment(x1, y1, x2, y2)
        if get_color(i) ~= get_color(i + 1) then
            write(document, '<path d="%s" stroke="#%06x"/>', table.concat(segments), get_color(i))
            segments = {}
        end
    end
    write(document, "</g>")
end

-- Each id is written above the topmost item of its object.
local function write_labels(document, items)
    local owners, top_items = {}, {}
    for _, item in ipairs(items) do
        local owner = item.instance.owner
        if owner.id and item.instance.aabb then
            owners[#owners + 1] = not top_items[owner] and owner or nil
            top_items[owner] = top_items[owner] and top_items[owner].top <= item.top and top_items[owner] or item
        end
    end
    for _, owner in ipairs(owners) do
        local item = top_items[owner]
        local position = format_numbers('x="%.1f" y="%.1f"', (item.left + item.right) / 2, math.max(item.top - 5, 14))
        write(document, '<text %s text-anchor="middle">%s</text>', position, encode.escape_markup(owner.id))
    end
end

local function write_legend(document, instances, y)
    local used_colors, x = {}, MARGIN
    for _, instance in ipairs(instances) do
        used_colors[instance.color] = true
    end
    for _, state in ipairs(style.STATES) do
        local color = style.COLORS[state]
        if used_colors[color] then
            write(document, '<rect x="%d" y="%d" width="11" height="11" rx="2" fill="#%06x"/>', x, y - 10, color)
            write(document, '<text x="%d" y="%d">%s</text>', x + 16, y, state)
            x = x + 34 + 7 * #state
        end
    end
end

local function write_header(document, width, height)
    local x, y = compat.unpack(document.view.light)
    write(document, '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d">',
        width, height, width, height)
    write(document,
        format_numbers('<radialGradient id="sphere" r=".85" cx="%.2f" cy="%.2f">', 0.5 + x / 3, 0.5 + y / 3))
    write(document,
        '<stop stop-color="#fff" stop-opacity=".4"/><stop offset=".35" stop-color="#fff" stop-opacity="0"/>')
    write(document, '<stop offset=".35" stop-opacity="0"/><stop offset="1" stop-opacity=".45"/></radialGradient>')
    write(document, '<rect width="%d" height="%d" fill="#f4f6f9"/>', width, height)
end

---@param world any
---@param options table Validated, with defaults.
---@return string
function svg.render(world, options)
    local document, instances = { planar = world:is_planar() }, collect_instances(world)
    local aabbs = options.bounds and { options.bounds } or select_framed_aabbs(instances)
    local top = MARGIN + (options.title and TEXT_ROW_HEIGHT or 0)
    local bottom = MARGIN + (options.legend and TEXT_ROW_HEIGHT or 0)
    document.view = projection.create_view(options.azimuth, options.elevation, aabbs,
        { x = MARGIN, y = top, width = options.width - 2 * MARGIN, height = options.height - top - bottom })
    local items = build_items(document, instances, framing.compute_union(aabbs), options)
    document.shadow_casters = document.planar and {} or find_shadow_casters(items)

    write_header(document, options.width, options.height)
    write(document, '<g fill="none" stroke-linejoin="round" stroke-linecap="round">')
    write_items(document, options.shapes and items or {})
    for _, name in ipairs(style.OVERLAY_LAYERS) do
        if options[name] then
            write_layer(document, world, name)
        end
    end
    write(document, '</g><g font-family="sans-serif" font-size="13" fill="#27313c" stroke="#f4f6f9" stroke-width="3"'
        .. ' stroke-linejoin="round" paint-order="stroke">')
    write_labels(document, options.labels and items or {})
    write_legend(document, options.legend and options.shapes and instances or {}, options.height - MARGIN + 6)
    if options.title then
        write(document, '<text x="%d" y="%d" font-size="18">%s</text>', MARGIN, MARGIN + 8,
            encode.escape_markup(options.title))
    end
    write(document, "</g></svg>\n")
    return table.concat(document, "\n")
end

return svg
