-- Runs each block of docs/love.md that is marked `lua love`, as a game of its own.
local screenshot = require "spec.love.screenshot"
local system = require "spec.support.system"

local function run_block(source, name)
    local callbacks = setmetatable({}, { __index = love })
    assert(load(source, "=" .. name, "t", setmetatable({ love = callbacks }, { __index = _G })))()
    callbacks.load()
    for _ = 1, 90 do
        callbacks.update(1 / 75)
    end
    local image = screenshot.capture(callbacks.draw, name)
    local red, green, blue = image:getPixel(image:getWidth() / 2, image:getHeight() / 2)
    assert(red > green and green > blue, "the orange body must be at the center of the window")
end

return function(test)
    local index = 0
    for source in system.read_file("docs/love.md"):gmatch "\n```lua love\n(.-\n)```" do
        index = index + 1
        test("block " .. index .. " of docs/love.md", function() run_block(source, "guide_" .. index) end)
    end
    assert(index > 0, "docs/love.md has no block marked `lua love`")
end
