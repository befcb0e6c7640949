return {
    summary = "Kinematic character controllers, for stairs, slopes and moving platforms.",
    guide = "characters.md",
    receiver = "mover: Mover",
    text = [==[
# Functions
move(self, translation: Vector, options?: MoveOptions) -> MoveResult
    Moves the character controller by collide and slide, with ground snapping. It applies no gravity.
clip_velocity(self, velocity: Vector, out?: vector3) -> vector3
    `velocity` without its components into the last move's ground, walls and ceilings.
set_size(self, size: MoverSize) -> boolean -- Resizes it about its feet. False, changing nothing, if it would not fit.
property position: Vector -- Of its feet. Setting it teleports.
get_object(self) -> Object -- Its kinematic capsule, which raycasts hit and triggers detect.
is_valid(self) -> boolean -- Whether the value is a live mover. It never raises.
destroy(self) -- Removes it, with its object.

# Types
type Mover -- A handle to a character controller, from `world.create_mover`. It has the methods of `bullet3d.mover`.
type MoverSize -- The size of its capsule.
    .radius? -- 0.3 m by default.
    .total_height? -- From feet to head; 1.8 m by default.
type MoverDefinition: MoverSize -- What `world.create_mover` takes.
    .position?: Vector -- Of its feet.
    .step_height? -- Step offset: the highest step that it climbs; 0.3 m by default.
    .max_slope? -- Slope limit: the steepest slope that it stands on, in radians; pi / 4 by default.
    .snap_distance? -- Ground snapping: the deepest drop on which it stays grounded; 0.3 m by default.
    .mass? -- The mass that it adds to a dynamic body that it stands on; 70 kg by default.
    .max_push_force? -- The maximum force with which it pushes dynamic bodies; 500 N by default.
    .filter?: Filter -- Collision filtering: its layers and mask.
type MoveOptions -- What `move` takes.
    .drop_through?: boolean -- Starts a fall through the one-way shapes under it.
type MoveResult -- What `move` gives.
    .position: vector3 -- The new position of its feet.
    .translation: vector3 -- The translation that was achieved.
    .grounded: boolean -- Whether it stands on something.
    .crushed: boolean -- Whether it still overlaps a solid shape, since no free position is near.
    .ground_normal?: vector3 -- Of the ground.
    .ground_shape?: Shape -- What it stands on.
    .ground_velocity: vector3 -- Of the ground; zero in the air.
    .hits: Hit[] -- Up to 16 walls, ceilings and landings, in order.
]==],
}
