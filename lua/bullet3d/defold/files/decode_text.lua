-- Decodes the text files of a project.

---Removes a byte order mark from `bytes` and converts line endings to "\n". Returns nil and a message for UTF-16.
---@param bytes string
---@param path string The file name for the message.
---@return string?
---@return string?
return function(bytes, path)
    local zero_position = bytes:find("\0", 1, true)
    if zero_position then
        local line = select(2, bytes:sub(1, zero_position):gsub("\n", "")) + 1
        return nil, ("%s:%d: the file has a zero byte; it must be UTF-8 text, not UTF-16"):format(path, line)
    end
    return (bytes:gsub("^\u{FEFF}", ""):gsub("\r\n?", "\n"))
end
