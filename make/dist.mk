# Packaging of the committed HEAD, into $(DIST).
#
#   bullet3d-scm-1.src.rock       for `luarocks install`
#   git/bullet3d-scm-1.rockspec   for `luarocks build`, which clones GIT_URL: this repository unless it is given

DIST ?= build/dist
GIT_URL ?= git+file://$(CURDIR)
ROCKSPEC := bullet3d-scm-1.rockspec
SOURCE_ROCK := $(ROCKSPEC:.rockspec=.src.rock)

# A source rock is a zip of the rockspec and its archive. `luarocks pack` would need an absolute URL in the rockspec.
.PHONY: dist
dist:
	@mkdir -p "$(DIST)/git"
	@git archive --prefix=bullet3d-scm/ --output="$(DIST)/bullet3d-scm.tar.gz" HEAD
	@git show HEAD:$(ROCKSPEC) > "$(DIST)/$(ROCKSPEC)"
	@GIT_URL="$(GIT_URL)" $(LUA) -e 'print(io.read "*a" .. ("source = { url = %q }"):format(os.getenv "GIT_URL"))' \
		< "$(DIST)/$(ROCKSPEC)" > "$(DIST)/git/$(ROCKSPEC)"
	@cd "$(DIST)" && rm -f $(SOURCE_ROCK) && zip -q $(SOURCE_ROCK) $(ROCKSPEC) bullet3d-scm.tar.gz
	@echo "wrote $(DIST)/$(SOURCE_ROCK)"
