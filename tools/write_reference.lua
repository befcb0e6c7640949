-- Writes the files of tools/reference.lua. Run it through `make reference`.
for path, text in pairs(dofile "tools/reference.lua") do
    local file = assert(io.open(path, "w"))
    assert(file:write(text))
    assert(file:close())
end
