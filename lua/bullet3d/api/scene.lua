return {
    summary = "Levels from glTF files, with their bodies, triggers and joints.",
    guide = "scenes.md",
    text = [==[
# Functions
load(world: World, path: string, options?: SceneOptions) -> scene: Scene?, message: string?
    Adds the default scene of a .gltf or .glb file to a 3D world. A failure gives nil and a message, and adds nothing.
load_bytes(world: World, bytes: string, format: string, options?: SceneOptions) -> scene: Scene?, message: string?
    As `load`, from a string. `format` is "gltf" or "glb".

# Types
type SceneOptions -- Where to put a scene, and how to name its objects.
    .position?: Vector -- Of the scene's origin.
    .rotation?: Rotation -- About the scene's origin.
    .id_prefix?: string -- Prepended to each node name to form the object's id.
type Scene -- Everything that a load created. Destroying the objects unloads it.
    .objects: Object[] -- In depth-first order of their nodes.
    .constraints: Constraint[] -- In depth-first order of their nodes.
]==],
}
