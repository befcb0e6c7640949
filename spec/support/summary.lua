-- busted's plain output, closed by one line of totals.
return function(options)
    local handler = require "busted.outputHandlers.plainTerminal" (options)
    require("busted").subscribe({ "exit" }, function()
        print(("\n%d passed, %d failed"):format(handler.successesCount, handler.failuresCount + handler.errorsCount))
        return nil, true
    end)
    return handler
end
