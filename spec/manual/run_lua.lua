-- Runs a Lua program as a user would: in a new process and an empty directory.
local system = require "spec.support.system"

local root = system.get_output_lines("pwd")[1]

local function quote_absolute_search_path(search_path)
    return system.quote((search_path:gsub("[^;]+", function(template)
        return template:find "^/" and template or root .. "/" .. template
    end)))
end

-- Runs the interpreter with `arguments` and the standard input `input`, and raises an error if it fails. Returns its
-- output and the names of the files that it created.
return function(arguments, input)
    local directory = system.create_temporary_directory()
    local template = "cd %s && printf %%s %s | LUA_PATH=%s LUA_CPATH=%s %s %s 2>&1"
    local output, succeeded = system.run_command(template:format(
        system.quote(directory), system.quote(input or ""), quote_absolute_search_path(package.path),
        quote_absolute_search_path(package.cpath), system.get_interpreter(), arguments))
    local file_names = system.get_output_lines("ls -A " .. system.quote(directory))
    system.remove_directory(directory)
    if not succeeded then
        error(output, 2)
    end
    return output, file_names
end
