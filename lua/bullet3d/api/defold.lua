return {
    summary = "Runs a Defold project's physics scripts with no engine.",
    guide = "defold-host.md",
    is_module = true,
    text = [==[
# Functions
create(options?: GameOptions) -> Game -- A game with an empty world, from the settings in its game.project.
hash(text: string) -> any -- The `hash` that scripts get.

# The game
Game:load(path?: string) -- Adds a collection, by default the project's main one, and runs each `init`.
Game:spawn(path: string, options?: SpawnOptions) -> id: any -- Adds a .go file, and returns the hash of its id.
Game:update(dt) -- Runs one frame of `dt` seconds.
Game:input(action_id?: any, action?: table) -> consumed: boolean -- Calls `on_input` where there is input focus.
Game:get_self(url: any) -> table -- A script's `self`. Without a fragment, that of the object's first script.
Game:destroy() -- Runs each `final` and destroys the worlds. `<close>` does the same.

# Types
type Game -- A running project.
    .world: World -- The main collection's. A body's id in it is its URL, such as "/ball#body".
    .globals: table -- What its scripts see as globals.
type GameOptions -- What `defold.create` takes.
    .root?: string -- The project's directory; "." by default.
    .scale? -- Overrides the project's `physics.scale`.
    .gravity?: Vector -- Overrides the project's.
    .on_error?: fun(message: any) -- Receives the errors of scripts, which are then not raised.
    .on_message?: fun(receiver: any, message_id: any, message: table, sender: any)
        Receives messages for the engine's sockets, and for components other than scripts and collision objects.
type SpawnOptions -- What `Game:spawn` takes.
    .id?: any -- A string or a hash.
    .position?: Vector -- In the world.
    .rotation?: Rotation -- In the world.
    .scale?: Vector|number -- Of the game object.
    .properties?: table -- Values for the `go.property` names of its scripts.
]==],
}
