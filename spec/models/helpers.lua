-- Helpers for the specs of model files and scenes.
local bullet3d = require "bullet3d"
local assert = require "luassert"
local measure = require "spec.models.measure"
local support = require "spec.support"
local system = require "spec.support.system"

local helpers = {}

-- Returns the model in `bytes`, which must load.
function helpers.read_model(bytes, format, options)
    local model, message = bullet3d.model.load_bytes(bytes, format, options)
    assert.is_nil(message)
    return model
end

-- Asserts that a call returned nil and a message that contains the plain text `fragment`.
function helpers.assert_failure(fragment, result, message)
    assert.is_nil(result, "expected a failure with " .. fragment)
    assert.matches(fragment, message, 1, true)
end

function helpers.assert_rejected(fragment, bytes, format, options)
    helpers.assert_failure(fragment, bullet3d.model.load_bytes(bytes, format, options))
end

-- Asserts that `mesh` is the box of spec.models.samples.
function helpers.assert_box(mesh)
    assert.same({ 3, 24, 36 }, { mesh.nodes_per_element, #mesh.vertices, #mesh.indices })
    support.assert_near({ 7, 25 }, { measure.compute_volume(mesh), measure.compute_area(mesh) }, 1e-12)
    assert.same({ 0, 0, 0, 1, 2, 3.5 }, measure.compute_bounds(mesh))
end

local Directory = {}
Directory.__index = Directory

-- The directory is removed when the current test ends.
function helpers.create_temporary_directory()
    local path = system.create_temporary_directory()
    support.defer(system.remove_directory, path)
    return setmetatable({ path = path }, Directory)
end

-- Runs a shell command in the directory, asserts that it succeeds, and returns its output.
function Directory:run(command)
    local output, succeeded = system.run_command("cd " .. system.quote(self.path) .. " && " .. command)
    assert.is_true(succeeded, command .. ": " .. output)
    return output
end

-- Runs `source` in a new interpreter, after the shell text `prefix`, and returns its stdout and stderr.
function Directory:run_lua(source, prefix)
    self:write("script.lua", source)
    local output = self:run(("%s %s script.lua 2>&1"):format(prefix or "", system.get_interpreter()))
    os.remove(self:get_path("script.lua"))
    return output
end

function Directory:get_path(name)
    return self.path .. "/" .. name
end

-- Returns the path of the file.
function Directory:write(name, bytes)
    system.write_file(self:get_path(name), bytes)
    return self:get_path(name)
end

function Directory:read(name)
    return system.read_file(self:get_path(name))
end

return helpers
