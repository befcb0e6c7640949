local bullet3d = require "bullet3d"
local compat = require "bullet3d.compat"
local format = require "spec.state.world_format"
local run_lua = require "spec.manual.run_lua"
local sample_scene = require "spec.state.sample_scene"
local scenes = require "spec.support.scenes"
local support = require "spec.support"
local system = require "spec.support.system"
local assert_near, assert_raises = support.assert_near, support.assert_raises

local SECTION_GEOMETRY, SECTION_ENTITY_TABLE, SECTION_OBJECT = 1, 2, 256

local function deserialize(bytes, options)
    return support.close_after_test(assert(bullet3d.world.deserialize(bytes, options)))
end

local function assert_rejected(fragment, bytes)
    local world, message = bullet3d.world.deserialize(bytes)
    assert.is_nil(world)
    assert(message:find(fragment, 1, true), message)
end

local function find_sections(sections, tag)
    local found = {}
    for _, section in ipairs(sections) do
        found[#found + 1] = section.tag == tag and section or nil
    end
    return found
end

describe("serialization", function()
    local world, box
    before_each(function()
        world = bullet3d.world.create()
        scenes.create_floor(world)
        box = scenes.create_box(world, { id = "box", contact_events = true })
        support.step_world(world)
    end)
    after_each(function() world:destroy() end)

    it("follows the documented format, and writes each geometry once", function()
        local sphere = bullet3d.geometry.create { type = "sphere" }
        for i = 1, 100 do
            world:create_object { shape = sphere, position = { 3 * i, 9, 0 } }
        end
        local bytes = world:serialize()
        local sections = format.parse_sections(bytes)
        assert.equal(3, #find_sections(sections, SECTION_GEOMETRY))
        local small = deserialize(bytes)
        assert(small:get_collision_objects()[3]:get_shape(1):get_geometry()
            == small:get_collision_objects()[102]:get_shape(1):get_geometry())
        bytes = support.close_after_test(bullet3d.world.create()):serialize()
        assert.equal(bytes, format.join_sections(format.parse_sections(bytes)))
    end)

    it("stores booleans, numbers and strings exactly", function()
        for _, value in ipairs { true, false, 0, -7, 2 ^ 53, 1.0, 0.1, -1 / math.huge, math.huge, "", "a\0b\255" } do
            box:set_user_data(value)
            local loaded = deserialize(world:serialize()):get_object("box"):get_user_data()
            assert.equal(value, loaded)
            assert.equal(tostring(value), tostring(loaded))
        end
    end)

    it("encodes each other value once, and keeps shared values shared", function()
        local shared, call_count = {}, 0
        box:set_user_data(shared)
        box:get_shape(1):set_callback_target(shared)
        local bytes = world:serialize { encode = function(value)
            call_count = call_count + 1
            return value == shared and "shared"
        end }
        local copy = deserialize(bytes, { decode = function(text) return { text } end }):get_object("box")
        assert.equal(1, call_count)
        assert.same({ "shared" }, copy:get_user_data())
        assert.equal(copy:get_user_data(), copy:get_shape(1):get_callback_target())
        assert_rejected("'decode'", bytes)
        assert_raises("bad decode", bullet3d.world.deserialize, bytes, { decode = function() error("bad decode") end })
        assert_raises("must return a string", world.serialize, world, { encode = function() end })
    end)

    it("names the object whose value needs `encode`", function()
        box:get_shape(1):set_owner_user_data(print)
        assert_raises({ "owner_user_data of shape 1", 'id "box"', "'encode'" }, world.serialize, world)
        box:set_user_data {}
        assert_raises({ "the user_data of", 'id "box"', "is a table" }, world.serialize, world)
    end)

    it("stores the world as it was, though `encode` destroys it", function()
        local other = bullet3d.world.create()
        scenes.create_box(other, { user_data = {} })
        local hash = other:get_state_hash()
        local bytes = other:serialize { encode = function() return other:destroy() or "" end }
        assert.equal(hash, deserialize(bytes, { decode = tostring }):get_state_hash())
    end)

    it("continues bit-identically in another process", function()
        local path, original = os.tmpname(), support.close_after_test(sample_scene.create(false))
        support.defer(os.remove, path)
        system.write_file(path, original:serialize { encode = sample_scene.encode })
        original:step(1)
        local output = run_lua("-", ([[
            local world = assert(require "bullet3d".world.deserialize(io.open(%q, "rb"):read("*a"),
                { decode = require "spec.state.sample_scene".decode }))
            world:step(1)
            io.write(world:get_state_hash())]]):format(path))
        assert.equal(original:get_state_hash(), output)
    end)

    it("rejects every truncation and every changed byte", function()
        local bytes = world:serialize()
        assert_rejected("not a serialized bullet3d world", "")
        assert_rejected("not a serialized bullet3d world", "glTF and more")
        assert_rejected("damaged", bytes .. "\0")
        for position = 1, #bytes - 1, 7 do
            assert_rejected("truncated", bytes:sub(1, position))
            local changed = string.char((bytes:byte(position) + position % 255 + 1) % 256)
            assert_rejected("cannot deserialize", bytes:sub(1, position - 1) .. changed .. bytes:sub(position + 1))
        end
        assert_raises("must be a string", bullet3d.world.deserialize)
    end)

    it("rejects a newer version, section or field", function()
        local sections = format.parse_sections(world:serialize())
        assert_rejected("version 2, from a newer", format.join_sections(sections, 2))
        table.insert(sections, { tag = 200, fields = {} })
        assert_rejected("section 200 is from a newer", format.join_sections(sections))
        table.remove(sections)
        table.insert(find_sections(sections, SECTION_OBJECT)[1].fields, { tag = 9000, wire_type = 0x11, payload = "1" })
        assert_rejected("field 9000 is from a newer", format.join_sections(sections))
    end)

    it("gives a missing field its default, and reads a number of another width", function()
        local LINEAR_DAMPING, ANGULAR_DAMPING = 27, 28
        box:set_damping(0.5, 0.5)
        local sections = format.parse_sections(world:serialize())
        local object, fields = find_sections(sections, SECTION_OBJECT)[2], {}
        for _, field in ipairs(object.fields) do
            if field.tag == ANGULAR_DAMPING then
                field.wire_type, field.payload = 0x34, compat.string_pack("<f", 0.25)
            end
            fields[#fields + 1] = field.tag ~= LINEAR_DAMPING and field or nil
        end
        object.fields = fields
        assert.same({ 0, 0.25 }, { deserialize(format.join_sections(sections)):get_object("box"):get_damping() })
    end)

    it("rejects counts that the size of the data does not justify, and inconsistent entities", function()
        local sections = format.parse_sections(world:serialize())
        local record_count = find_sections(sections, SECTION_ENTITY_TABLE)[1].fields[1]
        local payload = record_count.payload
        record_count.payload = compat.string_pack("<I4", 2000000000)
        assert_rejected("more memory than", format.join_sections(sections))
        record_count.payload = payload
        table.insert(sections, find_sections(sections, SECTION_OBJECT)[1])
        assert_rejected("index", format.join_sections(sections))
        table.remove(sections)
        find_sections(sections, SECTION_OBJECT)[1].tag = SECTION_GEOMETRY
        assert_rejected("geometry", format.join_sections(sections))
    end)
end)

-- These files must never be written again: they stand for the save games of users.
for _, planar in ipairs { false, true } do
    local path = ("spec/state/samples/version_1%s.b3world"):format(planar and "_planar" or "")
    describe(path, function()
        it("opens with its contents, and simulates", function()
            local world = deserialize(system.read_file(path), { decode = sample_scene.decode })
            assert.equal(planar, world:is_planar())
            assert_near({ 0, -9, 0 }, world:get_gravity())
            local resting, pendulum = world:get_object("resting"), world:get_object("pendulum")
            assert.equal(sample_scene.TARGET, resting:get_shape(1):get_callback_target())
            assert.same({ 42, 3, 0.75 }, { resting:get_user_data(), resting:get_mass(), resting:get_friction() })
            assert.is_true(#resting:get_contacts() > 0)
            assert.equal(10, world:get_object("compound"):get_shape_count())
            assert.is_false(world:get_object("disabled"):is_enabled())
            assert.equal(7, #world:get_object("linked"):get_constraints())
            assert.equal(planar and 1 or 2, #world:get_soft_bodies())
            local floor, movers = world:get_object("floor"), {}
            for _, object in ipairs(world:get_collision_objects()) do
                movers[#movers + 1] = object:get_mover()
            end
            assert.is_true(#movers == 1 and movers[1]:move { 0, -0.1, 0 }.grounded)
            if planar then
                assert.equal(3, #floor:get_shape(1):get_chain():get_segments())
            else
                local hit = world:cast_ray_closest({ 40.5, 9, 0.25 }, { 0, -20, 0 })
                assert.equal("ice", hit.shape:get_material_name(hit.triangle_index))
            end

            sample_scene.cast_count = 0
            world:step(1 / 60)
            assert.equal(1, sample_scene.cast_count)
            assert.equal("contact_end", world:get_events()[1].type)
            world:step(1)
            assert_near({ 0, 0.5, 0 }, resting:get_position(), 0.01)
            assert_near(2, bullet3d.vmath.length(pendulum:get_position() - bullet3d.vmath.vector3(10, 5, 0)), 0.01)
            assert_near({ 60, 5, 0 }, table.move(world:get_soft_bodies()[1]:get_positions(), 1, 3, 1, {}), 0.01)
        end)
    end)
end
