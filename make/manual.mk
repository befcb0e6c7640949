# The generated parts of the manual.

.PHONY: reference picture

reference:
	@rm -f docs/reference/*.md lua/bullet3d/meta/*.lua
	@$(LUA_ENV) $(LUA) tools/write_reference.lua

# The README's picture is what its example writes.
picture: all
	@cd docs && sed -n '/^```lua/,/^```$$/{/^```/!p;}' ../README.md | $(LUA_ENV) $(LUA) -
