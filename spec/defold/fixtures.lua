-- Writes small Defold projects into temporary directories, in the editor's format.
local defold = require "bullet3d.defold"
local system = require "spec.support.system"

local fixtures = {}

local directories, games = {}, {}

-- `files` maps project paths to their contents. Returns the root directory.
function fixtures.write_project(files)
    local root, subdirectories = system.create_temporary_directory(), {}
    table.insert(directories, root)
    for path in pairs(files) do
        local directory = path:match("^(.+)/")
        subdirectories[#subdirectories + 1] = directory and system.quote(root .. directory)
    end
    if subdirectories[1] then
        system.get_output_lines("mkdir -p " .. table.concat(subdirectories, " "))
    end
    for path, contents in pairs(files) do
        system.write_file(root .. path, contents)
    end
    return root
end

-- Returns a game on `files`, and its globals. Scripts can call `log(value)` to append to the global `logged`.
function fixtures.create_game(files, options)
    options = options or {}
    options.root = fixtures.write_project(files or {})
    local game = defold.create(options)
    local globals = game.globals
    table.insert(games, game)
    globals.logged = {}
    function globals.log(value)
        table.insert(globals.logged, value)
    end
    return game, globals
end

-- Returns a game with the game object "/a", which runs `source` and has the components in `files["/a.go"]`.
function fixtures.start_script(source, files, options)
    files = files or {}
    files["/a.script"], files["/a.go"] = source, fixtures.format_script("/a.script") .. (files["/a.go"] or "")
    local game, globals = fixtures.create_game(files, options)
    game:spawn("/a.go", { id = "/a" })
    return game, globals
end

-- For `after_each`.
function fixtures.clean_up()
    while games[1] do
        local game = table.remove(games)
        pcall(game.destroy, game)
    end
    while directories[1] do
        system.remove_directory(table.remove(directories))
    end
end

function fixtures.run_frames(game, frame_count)
    for _ = 1, frame_count or 1 do
        game:update(1 / 60)
    end
end

-- Returns `text` as the value of a string field, with a quoted piece for each line.
function fixtures.quote_string(text)
    local lines = (text:gsub('[\\"]', "\\%0") .. "\n"):gsub("(.-)\n", '"%1\\n"\n  ')
    return lines
end

local SHAPE_DATA = { BOX = { 0.5, 0.5, 0.5 }, SPHERE = { 0.5 } }

-- The text of a .collisionobject: by default a dynamic unit box of mass 1, in the group "all", which it collides with.
function fixtures.format_collision_object(options)
    options = options or {}
    local kind, shape = options.type or "DYNAMIC", options.shape or "BOX"
    local data = options.data or SHAPE_DATA[shape]
    local lines = {
        "type: COLLISION_OBJECT_TYPE_" .. kind,
        ("mass: %.1f"):format(options.mass or kind == "DYNAMIC" and 1 or 0),
        "friction: " .. (options.friction or 0.5),
        "restitution: " .. (options.restitution or 0.0),
        ('group: "%s"'):format(options.group or "all"),
    }
    for _, mask in ipairs(options.masks or { "all" }) do
        table.insert(lines, ('mask: "%s"'):format(mask))
    end
    table.insert(lines, ('embedded_collision_shape {\n  shapes {\n    shape_type: TYPE_%s\n    position {\n%s    }\n'
        .. '    rotation {\n    }\n    index: 0\n    count: %d\n    id: "main"\n  }\n  data: %s\n}\n%s'):format(
        shape, options.offset or "", #data, table.concat(data, "\n  data: "), options.extra or ""))
    return table.concat(lines, "\n") .. "\n"
end

function fixtures.format_embedded(id, kind, text)
    return ('embedded_components {\n  id: "%s"\n  type: "%s"\n  data: %s\n}\n')
        :format(id, kind, fixtures.quote_string(text))
end

function fixtures.format_component(id, path, extra)
    return ('components {\n  id: "%s"\n  component: "%s"\n%s}\n'):format(id, path, extra or "")
end

-- The part of a .go file for a collision object called "body".
function fixtures.format_body(options)
    local id = options and options.id or "body"
    return fixtures.format_embedded(id, "collisionobject", fixtures.format_collision_object(options))
end

-- The part of a .go file for a script called "script".
function fixtures.format_script(path, extra)
    return fixtures.format_component("script", path, extra)
end

function fixtures.format_property(id, kind, value)
    return ('properties {\n  id: "%s"\n  value: "%s"\n  type: PROPERTY_TYPE_%s\n}\n'):format(id, value, kind)
end

function fixtures.format_instance(id, prototype, extra)
    return ('instances {\n  id: "%s"\n  prototype: "%s"\n  %s\n}\n'):format(id, prototype, extra or "")
end

return fixtures
