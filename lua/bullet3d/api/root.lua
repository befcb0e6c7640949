return {
    summary = "3D physics for game scripts, on Bullet, with Defold's API.",
    guide = "worlds.md",
    text = [==[
# Help and introspection
help(subject?: any) -> string
    The signature and meaning of a function, a namespace, a handle's methods, or anything by its name, such as
    "cast_ray" or "Hit". Other text is searched for. With no argument, an overview.
describe(value: any) -> string
    A readable description of a handle, alive or dead, or of a definition, hit, contact, move result or event.
get_version() -> Version -- Of the Bullet in use.

# The current world
get_world() -> World -- The current world. A default one is created if there is none, or it has been destroyed.
set_world(world?: World) -- Makes a world the current one. Nil clears it.
get_collision_object(id: string) -> Object? -- The current world's object with that id. The Defold host takes any URL.
get_rigid_body(id: string) -> Object? -- As `get_collision_object`, but nil for a trigger.
get_gameobject_id(object: Object) -> string? -- The part of its id before any `#`. In the Defold host, a hash of that.

# Types
alias Vector = vector3|number[]|{ x: number, y: number, z: number? }
    A vector as an argument. Tables keep double precision. In a planar world z may be left out.
alias Rotation = quat|number[]|{ x: number, y: number, z: number, w: number }|number
    A quaternion in xyzw order, which is normalized. In a planar world it may be an angle in radians.
alias Points = Vector[]|number[] -- An array of vectors, or a flat array of their components.
alias Color = vector4|number[] -- Red, green, blue and optionally alpha, each from 0 to 1.
type Aabb -- An axis-aligned bounding box (AABB).
    .lower: vector3 -- The minimum corner.
    .upper: vector3 -- The maximum corner.
type Bounds -- An axis-aligned bounding box as an argument, such as an `Aabb`.
    .lower: Vector -- The minimum corner.
    .upper: Vector -- The maximum corner.
type Version -- What `get_version` gives.
    .version: string -- Such as "3.24".
    .number: integer -- Such as 324.
    .major: integer -- Such as 3.
    .minor: integer -- Such as 24.
]==],
}
