function love.conf(config)
    config.identity = "bullet3d-crates"
    config.window.title = "bullet3d: crates"
    config.window.width, config.window.height = 960, 540
    config.window.resizable = true
    config.window.depth = 24 -- bullet3d.love needs a depth buffer.
    config.window.msaa = 4
    config.modules.audio, config.modules.physics = false, false
end
