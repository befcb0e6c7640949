-- Maps the named collision systems of KHR_physics_rigid_bodies to category and mask bits.
--
-- A collider accepts another if any of the other's systems is in its allowlist, or if none is in its denylist. Each
-- system has one category bit, which expresses both rules unless a denylist has only some of a collider's systems. Such
-- a collider, and one without systems, instead gets one bit for its whole set of systems. Bit 0, the default category,
-- is in every mask, so that colliders without a filter, movers and queries collide with the scene.
local document = require "bullet3d.scene.document"

local filters = {}

-- Masks must be exact in LuaJIT's doubles.
local MAX_CATEGORY_COUNT = 52

---The categories of one world. A set of systems is keyed by its sorted names, each preceded by a NUL.
---@class bullet3d.scene.Categories
---@field count integer
---@field last_bit integer
---@field bits table<string, integer>
---@field systems table<string, string[]> The system names of each key of `bits`.

-- Scenes that are loaded into one world share its categories.
local categories_by_world = setmetatable({}, { __mode = "k" })

local function copy_categories(world)
    local previous = categories_by_world[world] or { count = 0, last_bit = 1, bits = {}, systems = {} }
    local copy = { count = previous.count, last_bit = previous.last_bit, bits = {}, systems = {} }
    for key, bit in pairs(previous.bits) do
        copy.bits[key], copy.systems[key] = bit, previous.systems[key]
    end
    return copy
end

local function allocate_bit(categories, systems)
    local key = #systems == 0 and "" or "\0" .. table.concat(systems, "\0")
    if not categories.bits[key] then
        if categories.count == MAX_CATEGORY_COUNT then
            document.fail("the world's scenes have more than the limit of %d collision systems", MAX_CATEGORY_COUNT)
        end
        categories.count, categories.last_bit = categories.count + 1, 2 * categories.last_bit
        categories.bits[key], categories.systems[key] = categories.last_bit, systems
    end
    return categories.bits[key]
end

-- Returns the distinct names of `filter[key]` in sorted order and as a set, or nil if the member is absent.
local function read_names(filter, key)
    local names = document.get_array(filter, key, "string")
    if not names then
        return nil
    end
    local sorted, set = {}, {}
    for _, name in ipairs(names) do
        if not set[name] then
            sorted[#sorted + 1], set[name] = name, true
        end
    end
    table.sort(sorted)
    return sorted, set
end

local function count_members(systems, set)
    local count = 0
    for _, name in ipairs(systems) do
        count = count + (set[name] and 1 or 0)
    end
    return count
end

---@class bullet3d.scene.Filters
---@field private categories bullet3d.scene.Categories
---@field private rules table[] In order of first use.
---@field private rules_by_json table<table, table>
local Filters = {}
Filters.__index = Filters

---@return bullet3d.scene.Filters
function filters.create(world)
    return setmetatable({ categories = copy_categories(world), rules = {}, rules_by_json = {} }, Filters)
end

---Returns the `filter` property for an element of `collisionFilters`. Its bits are set by `assign_bits`.
---@return table
function Filters:add(json)
    local rule = self.rules_by_json[json]
    if not rule then
        local allowed, allowed_set = read_names(json, "collideWithSystems")
        local denied, denied_set = read_names(json, "notCollideWithSystems")
        if allowed and denied then
            document.fail("a filter must not have both collideWithSystems and notCollideWithSystems")
        end
        rule = { systems = read_names(json, "collisionSystems") or {}, allowed = allowed_set, denied = denied_set,
            filter = {} }
        for _, names in ipairs { rule.systems, allowed or denied } do
            for _, name in ipairs(names) do
                allocate_bit(self.categories, { name })
            end
        end
        self.rules[#self.rules + 1], self.rules_by_json[json] = rule, rule
    end
    return rule.filter
end

-- Labels each system with the denylists that contain it. Systems with equal labels are always denied together.
local function label_systems(rules)
    local labels = {}
    for i, rule in ipairs(rules) do
        for name in pairs(rule.denied or {}) do
            labels[name] = labels[name] or {}
            table.insert(labels[name], i)
        end
    end
    for name, indices in pairs(labels) do
        labels[name] = table.concat(indices, " ")
    end
    return labels
end

local function compute_category_bits(categories, systems, labels)
    local bits = 0
    for _, name in ipairs(systems) do
        if labels[name] ~= labels[systems[1]] then
            return allocate_bit(categories, systems)
        end
        bits = bits + allocate_bit(categories, { name })
    end
    return bits > 0 and bits or allocate_bit(categories, systems)
end

local function compute_mask_bits(categories, rule)
    local listed_bits = 0
    for key, bit in pairs(categories.bits) do
        if count_members(categories.systems[key], rule.allowed or rule.denied or {}) > 0 then
            listed_bits = listed_bits + bit
        end
    end
    if rule.allowed then
        return next(rule.allowed) and 1 + listed_bits or 0
    end
    return -1 - listed_bits
end

function Filters:assign_bits()
    local labels = label_systems(self.rules)
    for _, rule in ipairs(self.rules) do
        rule.filter.category_bits = compute_category_bits(self.categories, rule.systems, labels)
    end
    for _, rule in ipairs(self.rules) do
        rule.filter.mask_bits = compute_mask_bits(self.categories, rule)
    end
end

---Keeps the categories for later scenes, after a successful load.
function Filters:commit(world)
    categories_by_world[world] = self.categories
end

return filters
