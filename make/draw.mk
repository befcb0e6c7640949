# Checks of the replay page, which need Node.js and Chromium, and of bullet3d.love, which need LÖVE and Xvfb.

LOVE_PACKAGES = love $(LUA_PACKAGES.luajit)

.PHONY: lint-web test-replay love test-love love-picture run-love

node_modules/.package-lock.json: package.json
	@npm install --no-package-lock --no-audit --no-fund --loglevel=error
	@touch $@

lint-web: node_modules/.package-lock.json
	@node_modules/.bin/eslint --max-warnings 0 .

# CHROMIUM names the browser if it is not `chromium` on PATH. The pages and screenshots stay in build/replay.
test-replay: all node_modules/.package-lock.json
	@mkdir -p build/replay
	@$(LUA_ENV) $(LUA) spec/draw/write_replays.lua build/replay
	@CHROMIUM="$$(command -v $${CHROMIUM:-chromium})" node --test spec/draw/replay.test.js

love:
	@$(call install_packages,$(BUILD_PACKAGES) $(LOVE_PACKAGES))
	@$(MAKE) run-love LUA=luajit LOVE_COMMAND="love examples/love"

# The screenshots stay in build/love.
test-love:
	@$(call install_packages,$(BUILD_PACKAGES) $(LOVE_PACKAGES) lua-luassert xvfb xauth libgl1-mesa-dri)
	@mkdir -p build/love
	@$(MAKE) run-love LUA=luajit LOVE_COMMAND="xvfb-run -a -s '-screen 0 1280x720x24' love spec/love"

love-picture: test-love
	@cp build/love/game.png docs/love.png

run-love: all
	@$(LUA_ENV) $(LOVE_COMMAND)
