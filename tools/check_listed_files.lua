-- Runs a check on each row of the Markdown tables that list sample files, prints the failures, and exits.

local function split_cells(line)
    local cells = {}
    for cell in line:gmatch("|([^|]+)") do
        cells[#cells + 1] = cell:match("^%s*(.-)%s*$")
    end
    return cells
end

-- Returns the rows that have a File column, keyed by column name.
local function read_rows(path)
    local rows, heading = {}, nil
    for line in io.lines(path) do
        if line:sub(1, 1) ~= "|" then
            heading = nil
        elseif not heading then
            heading = split_cells(line)
        elseif line:find("%w") then
            local row = {}
            for i, cell in ipairs(split_cells(line)) do
                row[heading[i] or i] = cell
            end
            rows[#rows + 1] = row.File and row or nil
        end
    end
    return rows
end

return function(readme_path, check_row)
    local rows, failure_count = read_rows(readme_path), 0
    for _, row in ipairs(rows) do
        local passed, message = pcall(check_row, row)
        if not passed then
            failure_count = failure_count + 1
            print(("%s: %s"):format(row.File, message))
        end
    end
    print(("%d of %d files match their expected values"):format(#rows - failure_count, #rows))
    os.exit(failure_count == 0 and #rows > 0, true)
end
