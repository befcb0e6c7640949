local support = require "spec.support"
local system = require "spec.support.system"

-- Runs the check on a tree of `files`, which maps paths to contents. Returns its output and whether it succeeded.
local function check_tree(files)
    local root = system.create_temporary_directory()
    support.defer(system.remove_directory, root)
    for path, text in pairs(files) do
        system.get_output_lines("mkdir -p " .. system.quote(root .. "/" .. path:match "^.*/"))
        system.write_file(root .. "/" .. path, text)
    end
    return system.run_command(("%s tools/check_includes.lua %s 2>&1"):format(
        system.get_interpreter(), system.quote(root)))
end

describe("tools/check_includes.lua", function()
    it("accepts includes of the same and lower layers", function()
        local output, succeeded = check_tree {
            ["physics/world/step.c"] = '#include <math.h>\n#include "base/array.h"\n#include "physics/world/step.h"\n',
            ["binding/module.c"] = '#include "physics/world/step.h"\n',
        }
        assert.same({ "", true }, { output, succeeded })
    end)

    for path, expected in pairs {
        ["base/array.c"] = 'base/array.c:2: includes "physics/solver/island.h", but physics is above base',
        ["physics/joint/hinge.c"] = "but physics/solver is above physics/joint",
        ["physics/other/file.c"] = "physics/other/file.c: is in none of the layers",
    } do
        it("rejects an include of the solver from " .. path, function()
            local output, succeeded = check_tree { [path] = '\n#include "physics/solver/island.h"\n' }
            assert.is_false(succeeded)
            assert.matches(expected, output, 1, true)
        end)
    end

    it("rejects a directory of 31 files", function()
        local files = {}
        for i = 1, 31 do
            files["base/" .. i .. ".h"] = ""
        end
        assert.matches("base/: has 31 files", check_tree(files), 1, true)
    end)
end)
