-- The `camera` and `window` functions that have state. Scripts use them to convert input positions to ray casts.
local check = require "bullet3d.defold.check"
local instances = require "bullet3d.defold.runtime.instances"
local messages = require "bullet3d.defold.runtime.messages"
local properties = require "bullet3d.defold.runtime.properties"
local transforms = require "bullet3d.defold.runtime.transforms"
local vmath = require("bullet3d").vmath

local cameras = {}

local ORTHO_MODE_AUTO_FIT, ORTHO_MODE_AUTO_COVER = 1, 2

-- The type of each property that has a getter and a setter.
local PROPERTY_TYPES = {
    aspect_ratio = "number", auto_aspect_ratio = "boolean", far_z = "number", fov = "number", near_z = "number",
    orthographic_mode = "number", orthographic_zoom = "number",
}

local function get_property(camera, key)
    return properties.get_stored(camera.instance.collection.game, camera, key)
end

local function get_display_size(game)
    local settings = game.project.settings
    return settings:get_number("display.width"), settings:get_number("display.height")
end

local function get_window_size(game)
    if game.window_size then
        return game.window_size[1], game.window_size[2]
    end
    return get_display_size(game)
end

local function get_aspect_ratio(game, camera)
    local width, height = get_window_size(game)
    return get_property(camera, "auto_aspect_ratio") and width / height or get_property(camera, "aspect_ratio")
end

local function get_auto_zoom(game, camera)
    local mode, width, height = get_property(camera, "orthographic_mode"), get_window_size(game)
    local display_width, display_height = get_display_size(game)
    local select_zoom = mode == ORTHO_MODE_AUTO_FIT and math.min or mode == ORTHO_MODE_AUTO_COVER and math.max
    return select_zoom and select_zoom(width / display_width, height / display_height) or 1
end

-- Half the width and height of the view volume, at the view depth `depth`.
local function get_half_extents(game, camera, depth)
    if get_property(camera, "orthographic_projection") then
        local width, height = get_window_size(game)
        local zoom = get_property(camera, "orthographic_zoom") * get_auto_zoom(game, camera)
        return width / (2 * zoom), height / (2 * zoom)
    end
    local half_height = depth * math.tan(get_property(camera, "fov") / 2)
    return half_height * get_aspect_ratio(game, camera), half_height
end

local function get_projection(game, camera)
    local near_z, far_z = get_property(camera, "near_z"), get_property(camera, "far_z")
    local x, y = get_half_extents(game, camera, near_z)
    local is_orthographic = get_property(camera, "orthographic_projection")
    return (is_orthographic and vmath.matrix4_orthographic or vmath.matrix4_frustum)(-x, x, -y, y, near_z, far_z)
end

local function get_view(_, camera)
    local world_pose = transforms.refresh(camera.instance).world_pose
    return vmath.ortho_inv(vmath.matrix4_compose(world_pose.position, world_pose.rotation, vmath.vector3(1)))
end

local function convert_screen_to_world(game, camera, x, y, depth)
    local width, height = get_window_size(game)
    local half_width, half_height = get_half_extents(game, camera, depth)
    local world_pose = transforms.refresh(camera.instance).world_pose
    local offset = vmath.vector3((2 * x / width - 1) * half_width, (2 * y / height - 1) * half_height, -depth)
    return world_pose.position + vmath.rotate(world_pose.rotation, offset)
end

local function convert_world_to_screen(game, camera, position)
    local width, height = get_window_size(game)
    local world_pose = transforms.refresh(camera.instance).world_pose
    local offset = vmath.rotate(vmath.conj(world_pose.rotation), position - world_pose.position)
    local half_width, half_height = get_half_extents(game, camera, -offset.z)
    return vmath.vector3((offset.x / half_width + 1) * width / 2, (offset.y / half_height + 1) * height / 2, -offset.z)
end

---The read-only properties of a camera component, as functions of the game and the component.
cameras.COMPUTED_PROPERTIES = {
    projection = get_projection, view = get_view, orthographic_auto_zoom = get_auto_zoom,
}

---The handlers of the messages to a camera, by message id.
---@type table<string, fun(camera: table, data: table)>
local HANDLERS = {}
cameras.MESSAGE_HANDLERS = HANDLERS

function HANDLERS.disable(camera)
    camera.is_disabled = true
end

-- `game.cameras` is in the order in which they were last enabled.
function HANDLERS.enable(camera)
    local list = camera.instance.collection.game.cameras
    for i = #list, 1, -1 do
        if list[i] == camera then
            table.insert(list, table.remove(list, i))
        end
    end
    camera.is_disabled = false
end

HANDLERS.acquire_camera_focus, HANDLERS.release_camera_focus = HANDLERS.enable, HANDLERS.disable

function HANDLERS.set_camera(camera, data)
    for key in pairs(PROPERTY_TYPES) do
        if data[key] ~= nil then
            properties.set_stored(nil, camera, key, data[key])
        end
    end
    if data.orthographic_projection ~= nil then
        local is_orthographic = data.orthographic_projection ~= 0 and data.orthographic_projection ~= false
        properties.set_stored(nil, camera, "orthographic_projection", is_orthographic)
    end
end

local function add_camera_functions(game, api)
    -- Without an address, the camera is the last one enabled.
    local function get_camera(name, address)
        if address ~= nil then
            return instances.get_component(game, "camera." .. name, address, "camera", true)
        end
        for i = #game.cameras, 1, -1 do
            if not game.cameras[i].is_disabled then
                return game.cameras[i]
            end
        end
        check.fail("camera.%s: no camera was given, and none is enabled", name)
    end

    local function add_getter(key, get_value)
        api["get_" .. key] = function(address)
            return get_value(game, get_camera("get_" .. key, address), key)
        end
    end

    for key, type_name in pairs(PROPERTY_TYPES) do
        add_getter(key, key == "aspect_ratio" and get_aspect_ratio or properties.get_stored)
        api["set_" .. key] = function(address, value)
            check.expect_type("camera.set_" .. key, key, type_name, value)
            properties.set_stored(game, get_camera("set_" .. key, address), key, value)
        end
    end
    for key, get_value in pairs(cameras.COMPUTED_PROPERTIES) do
        add_getter(key, get_value)
    end
    add_getter("enabled", function(_, camera) return not camera.is_disabled end)

    function api.get_cameras()
        local urls = {}
        for i, camera in ipairs(game.cameras) do
            urls[i] = messages.get_url(camera)
        end
        return urls
    end

    function api.screen_to_world(position, address)
        check.expect_type("camera.screen_to_world", "the position", "vmath.vector3", position)
        return convert_screen_to_world(game, get_camera("screen_to_world", address), position.x, position.y, position.z)
    end

    function api.screen_xy_to_world(x, y, address)
        local name, camera = "camera.screen_xy_to_world", get_camera("screen_xy_to_world", address)
        return convert_screen_to_world(game, camera, check.expect_number(name, "x", x),
            check.expect_number(name, "y", y), get_property(camera, "near_z"))
    end

    function api.world_to_screen(position, address)
        check.expect_type("camera.world_to_screen", "the position", "vmath.vector3", position)
        return convert_world_to_screen(game, get_camera("world_to_screen", address), position)
    end
end

local function add_window_functions(game, window, render)
    local dim_mode, has_mouse_lock = window.DIMMING_UNKNOWN, false

    function window.get_dim_mode() return dim_mode end
    function window.set_dim_mode(mode) dim_mode = mode end
    function window.get_mouse_lock() return has_mouse_lock end
    function window.set_mouse_lock(flag) has_mouse_lock = flag and true or false end
    function window.get_size() return get_window_size(game) end

    function window.set_size(width, height)
        game.window_size = {
            check.expect_number("window.set_size", "width", width),
            check.expect_number("window.set_size", "height", height),
        }
    end

    function window.get_safe_area()
        local width, height = get_window_size(game)
        return {
            x = 0, y = 0, width = width, height = height,
            inset_left = 0, inset_top = 0, inset_right = 0, inset_bottom = 0,
        }
    end

    function render.get_width() return (get_display_size(game)) end
    function render.get_height() return (select(2, get_display_size(game))) end
    function render.get_window_width() return (get_window_size(game)) end
    function render.get_window_height() return (select(2, get_window_size(game))) end
end

---@param game table
---@param modules table<string, table>
function cameras.add_functions(game, modules)
    add_camera_functions(game, modules.camera)
    add_window_functions(game, modules.window, modules.render)
end

return cameras
