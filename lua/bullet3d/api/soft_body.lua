return {
    summary = "Ropes, cloth and soft volumes.",
    guide = "soft-bodies.md",
    receiver = "body: SoftBody",
    text = [==[
# Functions
get_positions(self, out?: number[]) -> number[]
    Three numbers for each node, in the world frame. Reusing `out` allocates nothing.
set_positions(self, positions: number[]) -- Teleports the nodes, except attached ones. Three numbers for each node.
get_velocities(self, out?: number[]) -> number[] -- Three numbers for each node. Reusing `out` allocates nothing.
set_velocities(self, velocities: number[]) -- Three numbers for each node. Pinned nodes stay at rest.
get_surface_mesh(self) -> Mesh -- Its current surface. A rod's is empty.
get_visual_mesh(self) -> Mesh -- Its model's visual mesh, skinned, in the world frame.
pin(self, node: integer) -- Fixes a node at its current position.
attach(self, node: integer, object: Object) -- Attaches a node to an object, at the node's current position.
unpin(self, node: integer) -- Releases a pinned or attached node.
apply_force(self, force: Vector, node?: integer) -- On one node, or distributed over all, during the next step.
set_wind(self, velocity?: Vector) -- The velocity of the air, for drag and lift. Nil, the default, is a vacuum.
is_awake(self) -> boolean -- False while it sleeps.
cast_ray(self, origin: Vector, translation: Vector) -> SoftBodyHit? -- The nearest hit on its surface, or nil.
get_geometry(self) -> Geometry -- The geometry that it was created from.
get_world(self) -> World -- The world that contains it.
is_valid(self) -> boolean -- Whether the value is a live soft body. It never raises.
destroy(self) -- Removes it.

# Types
type SoftBody -- A handle from `world.create_soft_body`. It has the methods of `bullet3d.soft_body`.
type SoftBodyDefinition -- What `world.create_soft_body` takes.
    .geometry: Geometry|ShapeDefinition -- A polyline makes a rod, a mesh a shell and a tet mesh a volume.
    .position?: Vector -- Its initial position.
    .rotation?: Rotation -- Its initial rotation.
    .angle? -- Instead of `rotation`, in a planar world.
    .mass? -- The total. By default 1 for each unit of length, area or volume.
    .stiffness? -- From 0 to 1, the default. At 1 it is inextensible; 0.1 is elastic and 0.01 very soft.
    .bending? -- The cantilever length that deflects by an eighth of itself: 0.25 m for a rod, 0.05 m for a shell.
    .damping? -- The fraction of its velocity that a node loses in a second, from 0 to 1.
    .pinned?: integer[]|boolean -- Nodes to pin, or true for the model's `constrained_nodes`.
    .radius? -- Half its thickness in collisions; at most 0.01 m by default.
    .friction? -- 0.5 by default.
    .filter?: Filter -- Collision filtering: its layers and mask.
    .self_collision?: boolean -- Whether it collides with itself. False by default.
type SoftBodyHit -- What `soft_body.cast_ray` returns.
    .fraction -- Of the translation, from 0 to 1.
    .point: vector3 -- In the world frame.
    .normal: vector3 -- Of unit length, facing the ray.
    .node: integer -- The nearest node of the triangle or segment that was hit.
]==],
}
