-- Runs the benchmarks and prints their tables in Markdown. `make bench` builds the peers and calls this:
--   lua5.4 bench/run.lua LUA SIZE ROUNDS BULLET_PROGRAM JOLT_PROGRAM MODELS_PROGRAM [NAME...]
-- JOLT_PROGRAM may be empty. A NAME selects every benchmark whose name contains it; "costs" or "models" selects a
-- table.
local compat = require "bullet3d.compat"
local Scene = require "bench.scene"
local scenes = require "bench.scenes"
local costs = require "bench.costs"
local engine = require "bench.engine"
local models = require "bench.models"
local system = require "spec.support.system"

local lua, size, round_count, bullet, jolt = arg[1], tonumber(arg[2]), tonumber(arg[3]), arg[4], arg[5]
assert(size and size > 0 and round_count and round_count > 0, "SIZE and ROUNDS must be positive numbers")
local models_peer, requested_names = arg[6], { compat.unpack(arg, 7) }

-- Relative tolerance of a peer's checksums: its collision margins and single precision change a few tangential hits.
local TOLERANCE = 0.03

local function select_entries(list, list_name)
    local selected = {}
    for _, entry in ipairs(list) do
        local is_requested = #requested_names == 0
        for _, name in ipairs(requested_names) do
            is_requested = is_requested or name == list_name or entry.name:find(name, 1, true)
        end
        selected[#selected + 1] = is_requested and entry or nil
    end
    return selected
end

local failure_count = 0

-- The numbers that a program prints, or nil if it fails.
local function run_command(words)
    local quoted, numbers = {}, {}
    for i, word in ipairs(words) do
        quoted[i] = system.quote(tostring(word))
    end
    local output, succeeded = system.run_command(table.concat(quoted, " "))
    for word in output:gmatch("%S+") do
        numbers[#numbers + 1] = tonumber(word) or 0 / 0
    end
    if succeeded then
        return numbers
    end
    failure_count = failure_count + 1
end

-- Runs the commands in turn, round after round, and keeps for each the output with the minimum first number.
local function run_best_of(commands)
    local best = {}
    for _ = 1, round_count do
        for i, command in ipairs(commands) do
            local numbers = run_command(command)
            if not numbers then
                return nil
            end
            best[i] = best[i] and best[i][1] < numbers[1] and best[i] or numbers
        end
    end
    return best
end

local function format_duration(seconds)
    if seconds >= 1e-3 then
        return ("%.2f ms"):format(seconds * 1e3)
    end
    return ("%.3g us"):format(seconds * 1e6)
end

-- One figure for each engine, such as "12 / 13 / 12".
local function format_per_engine(results, format, field, divisor)
    local texts = {}
    for i, result in ipairs(results) do
        texts[i] = format:format(result[field] / (divisor or 1))
    end
    return table.concat(texts, " / ")
end

local function describe_steps(scene, results)
    local evaluations = {}
    for i, result in ipairs(results) do
        evaluations[i] = { engine.evaluate_transforms(scene, table.move(result, 4, #result, 1, {})) }
    end
    return "height " .. format_per_engine(evaluations, "%.2f", 1) .. ", depth "
        .. format_per_engine(evaluations, "%.3f", 2)
        .. (scene.stack_tops
            and (", standing %s of %d"):format(format_per_engine(evaluations, "%.0f", 3), #scene.stack_tops) or "")
        .. (scene.workload.events and ", events " .. format_per_engine(results, "%.0f", 2) or "")
end

local function describe_queries(scene, results)
    local agree, repeats = true, scene.workload.repeats
    for _, result in ipairs(results) do
        for field = 2, 3 do
            agree = agree and math.abs(result[field] - results[1][field]) <= TOLERANCE * results[1][field]
        end
    end
    return (agree and "" or "DIFFER: ") .. "hits " .. format_per_engine(results, "%.0f", 2, repeats)
        .. (results[1][3] > 0 and ", fractions " .. format_per_engine(results, "%.0f", 3, repeats) or "")
end

local function describe_results(scene, results)
    local workload = scene.workload
    if workload.kind == "steps" then
        return describe_steps(scene, results)
    elseif workload.kind == "walk" then
        local moves = (#workload.data - 3) / 2
        return ("grounded %s, height %s"):format(format_per_engine(results, "%.2f", 2, moves),
            format_per_engine(results, "%.2f", 3, moves))
    end
    return #workload.data > 0 and describe_queries(scene, results) or ""
end

-- Prints a table's heading, and returns the function that prints each row.
local function start_table(widths, heading)
    local function print_row(cells)
        for i, width in ipairs(widths) do
            io.write("| ", ("%-" .. width .. "s"):format(cells[i] or ""), " ")
        end
        io.write("|\n"):flush()
    end
    local separators = {}
    for i, width in ipairs(widths) do
        separators[i] = ("-"):rep(width)
    end
    print()
    print_row(heading)
    print_row(separators)
    return print_row
end

local function compare_engines(description)
    local scene, path = Scene.new(size), os.tmpname()
    description.build(scene)
    scene:save(path)
    local has_stock = scene.workload.kind ~= "rollback" -- stock Bullet has no snapshots
    local commands = { { lua, "bench/ours.lua", description.name, size }, has_stock and { bullet, path } or nil }
    commands[#commands + 1] = jolt ~= "" and { jolt, path } or nil
    local results = run_best_of(commands)
    os.remove(path)
    if not results then
        return { description.name, "FAILED" }
    end
    local ours, stock, peer = results[1][1], has_stock and results[2][1] or nil, jolt ~= "" and results[#results][1]
    local succeeded, summary = pcall(describe_results, scene, results)
    failure_count = failure_count + (succeeded and 0 or 1)
    return {
        description.name,
        format_duration(ours),
        stock and format_duration(stock),
        peer and format_duration(peer),
        stock and ("%.2f"):format(stock / ours),
        peer and ("%.2f"):format(peer / ours),
        peer and description.target .. (peer / ours >= description.target and " met" or " MISSED"),
        summary,
    }
end

local function measure_cost(cost)
    local results = run_best_of { { lua, "bench/ours.lua", cost.name, size } }
    if not results then
        return { cost.name, "FAILED" }
    end
    local value, limit = results[1][1], cost.limit
    return { cost.name, ("%.2f"):format(value), cost.unit, limit and limit .. (value <= limit and " met" or " MISSED") }
end

local selected_scenes, selected_costs, selected_models = select_entries(scenes, "scenes"),
    select_entries(costs, "costs"), select_entries(models, "models")
assert(#selected_scenes + #selected_costs + #selected_models > 0, "no benchmark matches BENCH: see docs/performance.md")

if #selected_scenes > 0 then
    local print_row = start_table({ 18, 9, 9, 9, 8, 6, 10, 56 },
        { "Scene", "bullet3d", "Bullet", "Jolt", "x Bullet", "x Jolt", "Target", "Answers, in the engines' order" })
    for _, description in ipairs(selected_scenes) do
        print_row(compare_engines(description))
    end
end
if #selected_costs > 0 then
    local print_row = start_table({ 28, 8, 20, 10 }, { "Cost", "Measured", "Unit", "Limit" })
    for _, cost in ipairs(selected_costs) do
        print_row(measure_cost(cost))
    end
end
if #selected_models > 0 then
    local print_row = start_table(models.widths, models.heading)
    for _, entry in ipairs(selected_models) do
        print_row(models.compare(entry, size, lua, models_peer, run_best_of))
    end
end
os.exit(failure_count == 0)
