-- Captures and measures the contents of the window.
local style = require "bullet3d.draw.style"
local system = require "spec.support.system"

local screenshot = {}

-- Clears the window, calls `draw`, and returns the ImageData. With `name`, also saves build/love/<name>.png.
function screenshot.capture(draw, name)
    local image
    love.event.pump()
    love.graphics.origin()
    love.graphics.clear(love.graphics.getBackgroundColor())
    draw()
    love.graphics.captureScreenshot(function(result) image = result end)
    love.graphics.present()
    if name then
        system.write_file(("build/love/%s.png"):format(name), image:encode("png"):getString())
    end
    return image
end

-- Returns the `area` and the centroid `x`, `y` of the pixels that are a shade of `color` (0xRRGGBB).
function screenshot.find_color(image, color)
    local red, green, blue = style.unpack_color(color)
    local color_length, width = math.sqrt(red ^ 2 + green ^ 2 + blue ^ 2), image:getWidth()
    local area, sum_x, sum_y = 0, 0, 0
    for y = 0, image:getHeight() - 1 do
        for x = 0, width - 1 do
            local r, g, b = image:getPixel(x, y)
            local length = math.sqrt(r * r + g * g + b * b)
            if r * red + g * green + b * blue > 0.99975 * length * color_length then
                area, sum_x, sum_y = area + 1, sum_x + x + 0.5, sum_y + y + 0.5
            end
        end
    end
    return { area = area, x = sum_x / area, y = sum_y / area }
end

return screenshot
