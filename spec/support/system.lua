-- Shell commands, files and process statistics, for the specs and the benchmarks. It does not depend on busted.
local system = {}

-- Quotes `text` as one word for the POSIX shell.
function system.quote(text)
    return "'" .. text:gsub("'", [['\'']]) .. "'"
end

-- Returns the standard output of `command`, whether it succeeded, and its exit status. The shell prints the status,
-- because LuaJIT's `close` does not return it.
function system.run_command(command)
    local pipe = assert(io.popen("(" .. command .. '\n); echo " $?"'))
    local text = pipe:read "*a"
    pipe:close()
    local suffix = text:sub(-5):match " %d+\n$"
    local status = tonumber(suffix)
    return text:sub(1, -#suffix - 1), status == 0, status
end

-- Returns the non-empty lines of the standard output of `command`. Raises an error if it fails.
function system.get_output_lines(command)
    local output, succeeded, status = system.run_command(command)
    assert(succeeded, ("%s: exit status %d\n%s"):format(command, status, output))
    local lines = {}
    for line in output:gmatch "[^\n]+" do
        lines[#lines + 1] = line
    end
    return lines
end

function system.read_file(path)
    local file = assert(io.open(path, "rb"))
    local bytes = file:read "*a"
    file:close()
    return bytes
end

function system.write_file(path, bytes)
    local file = assert(io.open(path, "wb"))
    assert(file:write(bytes))
    assert(file:close())
end

function system.create_temporary_directory()
    return system.get_output_lines("mktemp -d")[1]
end

function system.remove_directory(path)
    system.get_output_lines("rm -rf " .. system.quote(path))
end

-- Returns the quoted command that started this Lua interpreter.
function system.get_interpreter()
    local index = 0
    while arg[index - 1] do
        index = index - 1
    end
    return system.quote(arg[index])
end

local function read_status_bytes(field)
    return 1024 * tonumber(system.read_file("/proc/self/status"):match(field .. ":%s*(%d+)"))
end

-- Returns the resident set size of this process, after a full garbage collection.
function system.get_resident_bytes()
    collectgarbage()
    return read_status_bytes "VmRSS"
end

function system.get_peak_resident_bytes()
    return read_status_bytes "VmHWM"
end

return system
