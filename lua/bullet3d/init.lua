-- 3D physics on Bullet, with Defold's `bullet3d` API. The physics is all in the C module, and the rest is loaded on
-- first use.
local bullet3d = require "bullet3d.core"

require("bullet3d.compat").compile_vmath_fields(bullet3d.vmath)

function bullet3d.help(...)
    return require "bullet3d.help"(...)
end

function bullet3d.describe(value)
    return require "bullet3d.describe"(value)
end

-- `bullet3d.draw` is the same as `require "bullet3d.draw"`.
return setmetatable(bullet3d, {
    __index = function(_, name)
        return (name == "draw" or name == "love" or name == "defold") and require("bullet3d." .. name) or nil
    end,
})
