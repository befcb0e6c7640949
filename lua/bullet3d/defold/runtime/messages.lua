-- The message queue of each collection, and delivery to game objects and components.
local check = require "bullet3d.defold.check"
local hash = require "bullet3d.defold.hash"
local instances = require "bullet3d.defold.runtime.instances"
local scripts = require "bullet3d.defold.runtime.scripts"
local url = require "bullet3d.defold.url"

local messages = {}

-- Messages posted after this many rounds wait for the next dispatch, so an endless exchange cannot block a frame.
local MAX_DISPATCH_ROUNDS = 10
local MAX_TABLE_DEPTH = 32

---Queues a message in the receiver's collection, or in the main one if the socket is not a collection's.
---@param game table
---@param sender table? A component.
---@param receiver bullet3d.defold.Url With a socket. The queue takes ownership of it.
---@param id bullet3d.defold.Hash
---@param data table The queue takes ownership of it.
function messages.post(game, sender, receiver, id, data)
    local queue = (game.collections[receiver[1]] or game.main_collection).queue
    queue[#queue + 1] = { sender = sender, receiver = receiver, id = id, data = data }
end

---Queues messages from `sender` to the scripts of its own game object, as one entry with no URL to resolve. Each is
---built just before its delivery, so few are alive at once.
---@param sender table A component.
---@param items table[] Each has `emit(item, deliver)`, which calls `deliver(message_id, data)` for its messages.
function messages.post_batch(sender, items)
    local queue = sender.instance.collection.queue
    queue[#queue + 1] = { sender = sender, batch = items }
end

---@param component table
---@return bullet3d.defold.Url
function messages.get_url(component)
    local instance = component.instance
    return url.new(instance.collection.socket, instance.path, component.id)
end

local function get_sender_url(game, message)
    return message.sender and messages.get_url(message.sender) or url.new(game.main_collection.socket)
end

---Returns a deep copy of the data of a message.
---@param value any
---@param depth integer? The nesting depth of `value`, from 1.
---@return any
function messages.copy_data(value, depth)
    local type_name = check.get_type_name(value)
    depth = depth or 1
    if type_name == "function" or type_name == "thread" then
        check.fail("msg.post: a message cannot contain a %s", type_name)
    elseif type(value) ~= "table" or type_name == "hash" or type_name == "url" or type_name == "buffer" then
        return scripts.copy_value(value)
    elseif depth > MAX_TABLE_DEPTH then
        check.fail("msg.post: the message is cyclic, or is more than %d tables deep", MAX_TABLE_DEPTH)
    end
    local copy = {}
    for key, item in pairs(value) do
        copy[key] = messages.copy_data(item, depth + 1)
    end
    return copy
end

-- The handlers of the messages that a game object itself processes.
local INSTANCE_HANDLERS = {}

function INSTANCE_HANDLERS.set_parent(instance, data)
    local collection, id, parent = instance.collection, data.parent_id, nil
    if id and id ~= hash.intern("") then
        local socket, path = url.resolve("set_parent", id, collection.socket)
        parent = socket == collection.socket and collection.instances[path]
            or check.fail("set_parent: there is no game object at '%s'", url.format(socket, path))
    end
    instances.set_parent(instance, parent, data.keep_world_transform ~= 0 and data.keep_world_transform ~= false)
end

function INSTANCE_HANDLERS.release_input_focus(instance)
    local stack = instance.collection.input_stack
    for i = #stack, 1, -1 do
        if stack[i] == instance then
            table.remove(stack, i)
        end
    end
end

function INSTANCE_HANDLERS.acquire_input_focus(instance)
    INSTANCE_HANDLERS.release_input_focus(instance)
    table.insert(instance.collection.input_stack, instance)
end

local function call_message_hook(game, message)
    if game.on_message then
        scripts.call_protected(game, nil, scripts.report_error, game.on_message, message.receiver, message.id,
            message.data, get_sender_url(game, message))
    end
end

local function deliver_to_script(game, component, message, data)
    scripts.call(game, component, component.script.on_message, message.id, data, get_sender_url(game, message))
end

-- `game.message_handlers` has, by component kind and message id, functions of (component, data, sender component).
local function call_component_handler(game, component, message)
    local handlers = game.message_handlers[component.kind]
    local handler = handlers and handlers[message.id.text]
    if handler and not (component.object and not component.object:is_valid()) then
        scripts.call_protected(game, nil, scripts.report_error, handler, component, message.data, message.sender)
    end
end

local function deliver_to_component(game, component, message)
    if component.script then
        return deliver_to_script(game, component, message, message.data)
    end
    call_component_handler(game, component, message)
    if not component.object then
        call_message_hook(game, message)
    end
end

local function broadcast_message(game, instance, message)
    local handler = INSTANCE_HANDLERS[message.id.text]
    if handler then
        return scripts.call_protected(game, nil, scripts.report_error, handler, instance, message.data)
    end
    for _, body in ipairs(instance.bodies) do
        call_component_handler(game, body, message)
    end
    for _, component in ipairs(instance.other_components) do
        call_component_handler(game, component, message)
    end
    for i, component in ipairs(instance.scripts) do
        local is_last = i == #instance.scripts
        deliver_to_script(game, component, message, is_last and message.data or messages.copy_data(message.data))
    end
end

-- This is the hot path of contact messages, so it inlines `scripts.call`. The messages share one sender URL until a
-- script modifies it.
local function deliver_batch(game, sender, items)
    local instance, outer_component, traceback = sender.instance, game.current, debug.traceback
    local socket, path, fragment, receivers = instance.collection.socket, instance.path, sender.id, instance.scripts
    local receiver_count, sender_url = #receivers, messages.get_url(sender)

    local function deliver(message_id, data)
        for i = 1, receiver_count do
            local component = receivers[i]
            local on_message = component.script.on_message
            if on_message then
                if sender_url[3] ~= fragment or sender_url[2] ~= path or sender_url[1] ~= socket then
                    sender_url = messages.get_url(sender)
                end
                game.current = component
                local succeeded, message = xpcall(on_message, traceback, component.self, message_id,
                    i == receiver_count and data or messages.copy_data(data), sender_url)
                game.current = outer_component
                if not succeeded then
                    scripts.report_error(game, message)
                end
            end
        end
    end

    for i = 1, instance.is_deleted and 0 or #items do
        items[i]:emit(deliver)
    end
end

local function deliver_message(collection, message)
    local game = collection.game
    local socket, path, fragment = url.resolve("msg.post", message.receiver, collection.socket)
    local instance = collection.instances[path]
    if socket ~= collection.socket then
        call_message_hook(game, message)
    elseif instance and (not fragment or INSTANCE_HANDLERS[message.id.text]) then
        broadcast_message(game, instance, message)
    elseif instance and instance.components[fragment] then
        deliver_to_component(game, instance.components[fragment], message)
    else
        scripts.log_error(game, ("there is no receiver at '%s' for the message '%s' from '%s'"):format(
            url.to_string(message.receiver), message.id.text, url.to_string(get_sender_url(game, message))))
    end
end

---Delivers the queued messages of `collection`, and those that their receivers post to it.
---@param collection table
function messages.dispatch(collection)
    for _ = 1, MAX_DISPATCH_ROUNDS do
        local queue = collection.queue
        if not queue[1] then
            return
        end
        collection.queue = {}
        for _, message in ipairs(queue) do
            if message.batch then
                deliver_batch(collection.game, message.sender, message.batch)
            else
                deliver_message(collection, message)
            end
        end
    end
end

return messages
