-- Lets the examples find bullet3d in a checkout that `make` has built. An installed rock takes precedence.
local root = arg[0]:gsub("[^/]*$", "..", 1)
local subdirectory = ({ ["Lua 5.1"] = "/luajit", ["Lua 5.5"] = "/lua5.5" })[_VERSION] or ""
package.path = ("%s;%s/lua/?.lua;%s/lua/?/init.lua"):format(package.path, root, root)
package.cpath = ("%s;%s/build/release%s/?.so"):format(package.cpath, root, subdirectory)
