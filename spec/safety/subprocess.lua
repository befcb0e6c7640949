-- Runs Lua in a subprocess, where a crash or a hang fails only one spec.
local system = require "spec.support.system"

local subprocess = {}

-- ASan reserves terabytes of address space, quarantines freed memory, and is several times slower.
subprocess.is_sanitized = os.getenv("ASAN_OPTIONS") ~= nil

-- Returns the output of the interpreter with `arguments`. Raises an error unless it succeeds within `limits.seconds`
-- (60) of CPU time and `limits.megabytes` (1000) of address space.
function subprocess.run(arguments, limits)
    limits = limits or {}
    local setup = ("ulimit -t %d;"):format((limits.seconds or 60) * (subprocess.is_sanitized and 10 or 1))
    if not subprocess.is_sanitized then
        setup = setup .. ("ulimit -v %d;"):format((limits.megabytes or 1000) * 1024)
    end
    local output, succeeded, status = system.run_command(("%s LUA_PATH=%s %s %s 2>&1"):format(
        setup, system.quote(package.path), system.get_interpreter(), arguments))
    assert(succeeded, ("%s: exit status %d\n%s"):format(arguments, status, output))
    return output
end

return subprocess
