-- The `msg` table of scripts.
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local messages = require "bullet3d.defold.runtime.messages"
local scripts = require "bullet3d.defold.runtime.scripts"
local url = require "bullet3d.defold.url"

local function create_url_from_parts(game, socket, path, fragment)
    if path == nil or type(path) == "string" then
        path = url.resolve_path(path or "", socket == nil and game.current or nil)
    end
    return url.new(
        socket == nil and scripts.get_collection(game).socket or check.expect_text("msg.url", "the socket", socket),
        path ~= nil and check.expect_text("msg.url", "the path", path),
        fragment ~= nil and fragment ~= "" and check.expect_text("msg.url", "the fragment", fragment)
    )
end

---@param game table
---@return table msg
return function(game)
    local msg = {}

    local function resolve_url(name, address)
        return url.new(url.resolve(name, address, scripts.get_collection(game).socket, game.current))
    end

    function msg.url(...)
        local address = ...
        if select("#", ...) > 1 then
            return create_url_from_parts(game, ...)
        elseif game.loading and type(address or "") == "string" then
            return url.new(url.split("msg.url", address or "")) -- It stays relative until a component uses it.
        end
        return resolve_url("msg.url", address)
    end

    function msg.post(receiver, id, data)
        if receiver == nil then
            check.reject("msg.post", "the receiver", "a string, a hash or a url", nil)
        elseif data ~= nil and (type(data) ~= "table" or hash.is_hash(data) or url.is_url(data)) then
            check.reject("msg.post", "the message", "a table", data)
        end
        messages.post(game, game.current, resolve_url("msg.post", receiver),
            hash.intern(check.expect_text("msg.post", "the message id", id)), messages.copy_data(data or {}))
    end

    return msg
end
