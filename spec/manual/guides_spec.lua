local run_lua = require "spec.manual.run_lua"
local system = require "spec.support.system"

describe("a Lua block runs alone:", function()
    for _, path in ipairs(system.get_output_lines "ls README.md docs/*.md") do
        local text = system.read_file(path)
        for start, block in text:gmatch "\n```lua\n()(.-\n)```" do
            local _, lines_before = text:sub(1, start - 1):gsub("\n", "")
            local tag = block:find "<close>" and " #needs_close" or ""
            it(("%s:%d%s"):format(path, lines_before + 1, tag), function()
                run_lua("-", ("\n"):rep(lines_before) .. block)
            end)
        end
    end
end)

describe("the manual", function()
    local function has_heading(text, anchor)
        for heading in text:gmatch "\n#+ ([^\n]+)" do
            if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
                return true
            end
        end
    end

    it("has no broken link", function()
        local broken = {}
        for _, path in ipairs(system.get_output_lines "ls *.md docs/*.md docs/*/*.md examples/*.md") do
            for target, anchor in system.read_file(path):gsub("```.-```", ""):gmatch "%]%(([%w_./-]*)#?([%w_-]*)%)" do
                local target_path = target == "" and path or (path:match "^.*/" or "") .. target
                local exists, text = pcall(system.read_file, target_path)
                if not exists or anchor ~= "" and not has_heading("\n" .. text, anchor) then
                    broken[#broken + 1] = ("%s: %s#%s"):format(path, target, anchor)
                end
            end
        end
        assert.are.same({}, broken)
    end)

    it("lists each guide in the README", function()
        local readme = system.read_file "README.md"
        for _, path in ipairs(system.get_output_lines "ls docs/*.md") do
            assert.is_truthy(readme:find("(" .. path .. ")", 1, true), path)
        end
    end)
end)
