-- Tests of bullet3d.love, its guide and its example, in LÖVE: `make test-love`. Screenshots go to build/love.
package.path = "./?/init.lua;" .. package.path

local TEST_MODULES = { "spec.love.renderer_tests", "spec.love.guide_tests", "spec.love.game_tests" }

function love.run()
    local failure_count = 0
    local function run_test(title, action)
        love.graphics.reset()
        local succeeded, message = xpcall(action, debug.traceback)
        print(("%s: %s"):format(succeeded and "passed" or "FAILED", succeeded and title or title .. "\n" .. message))
        failure_count = failure_count + (succeeded and 0 or 1)
    end
    for _, name in ipairs(TEST_MODULES) do
        require(name)(run_test)
    end
    return function()
        return failure_count == 0 and 0 or 1
    end
end
