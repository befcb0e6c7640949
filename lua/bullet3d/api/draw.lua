return {
    summary = "Debug views of a world: SVG stills and HTML replays.",
    guide = "drawing.md",
    is_module = true,
    text = [==[
# Functions
svg(world: World, options?: StillOptions) -> string -- Renders the current state of the world as SVG text.
recorder(world: World, options?: ViewOptions) -> Recorder -- Starts a replay, whose first frame is the current state.

# The recorder
Recorder:capture(dt?) -- Adds a frame, `dt` seconds after the last; 1/60 by default.
Recorder:add_line(from: Vector, to: Vector, color?: Color) -- Adds a line to the next captured frame.
Recorder:add_text(position: Vector, text: string) -- Adds text at a point in the world to the next captured frame.
Recorder:save(path: string) -> saved: boolean?, message: string?
    Writes the replay as one HTML file. It replaces a file atomically, keeps its permissions and follows symbolic links.
Recorder:html() -> string -- The text of that file. It also works after the world is destroyed.

# Types
type Recorder -- Records the frames of a replay.
type ViewOptions: DebugLayers -- The camera, text and layers of a view.
    .title?: string -- Written above the image.
    .labels?: boolean -- Writes each object's id on it.
    .azimuth? -- The camera's angle in radians about Y from +Z; 0.55 by default, or 0 in a planar world.
    .elevation? -- Radians above the horizon; 0.45 by default, or 0 in a planar world.
    .bounds?: Bounds -- The region to show. By default, all that can move and the static shapes of similar size.
type StillOptions: ViewOptions -- What `svg` takes.
    .width?: integer -- Pixels; 800 by default.
    .height?: integer -- Pixels; 500 by default.
    .legend?: boolean -- Lists the colors of the object states; true by default.
]==],
}
