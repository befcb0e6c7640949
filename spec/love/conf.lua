-- The tests run in the example's window.
dofile "examples/love/conf.lua"

-- LÖVE's default handler shows the error in the window and waits.
function love.errorhandler(message)
    io.stderr:write(debug.traceback(tostring(message)), "\n")
    os.exit(1)
end
