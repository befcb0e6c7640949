return {
    summary = "Cars and trailers: wheels with suspension and tires, an engine and brakes.",
    guide = "vehicles.md",
    receiver = "vehicle: Vehicle",
    text = [==[
# Functions
set_input(self, input: VehicleInput) -- The driver's controls, until the next call.
get_wheel(self, index: integer, out?: table) -> WheelState -- The state of a wheel. It reuses `out` and its vectors.
get_wheel_count(self) -> integer -- The number of wheels.
get_speed(self) -> number -- The velocity of the chassis along `forward`.
get_rpm(self) -> number -- The engine's revolutions a minute, from idle to `max_rpm`.
get_gear(self) -> integer -- From 1, or -1 for reverse.
get_object(self) -> Object -- The chassis.
is_valid(self) -> boolean -- Whether the value is a live vehicle. It never raises.
destroy(self) -- Removes the wheels. The chassis stays.

# Types
type Vehicle -- A handle to a vehicle, from `world.create_vehicle`. It has the methods of `bullet3d.vehicle`.
type VehicleDefinition -- What `world.create_vehicle` takes.
    .chassis: Object -- A dynamic object, whose +Y is up.
    .wheels: WheelDefinition[] -- From 1 to 64.
    .forward?: Vector -- In the chassis's frame; -Z by default, or +X in a planar world.
    .engine?: EngineDefinition -- The engine and the automatic gearbox.
    .anti_roll?: number -- The stiffness of the anti-roll bars, relative to the springs; 0.5 by default.
    .filter?: Filter -- Selects the shapes that the wheels roll on.
type WheelDefinition -- One wheel of a vehicle.
    .position: Vector -- Its center at full compression, in the chassis's frame.
    .radius? -- 0.35 m by default.
    .width? -- 0.25 m by default.
    .suspension_length? -- Its travel; 0.3 m by default.
    .frequency? -- Of the suspension, in hertz; 1.5 by default.
    .damping_ratio? -- Of the suspension; 0.5 by default.
    .max_steer_angle? -- In radians; 0 by default. A negative angle steers the other way.
    .driven?: boolean -- Whether the engine turns it; false by default.
    .friction? -- Multiplies the ground's; 1 by default.
    .max_brake_torque? -- By default it follows the chassis's mass.
    .max_handbrake_torque? -- By default it follows the chassis's mass.
type EngineDefinition -- The engine of a vehicle.
    .max_torque? -- By default it follows the chassis's mass.
    .max_rpm? -- 6000 by default.
    .gear_ratios?: number[] -- In descending order; 3.5, 2.2, 1.5, 1.1 and 0.85 by default.
    .final_drive? -- Multiplies each gear ratio; 4 by default.
type VehicleInput -- The driver's controls. A missing field is 0.
    .throttle? -- From -1, reverse, to 1.
    .steer? -- From -1 to 1, which turns right.
    .brake? -- From 0 to 1.
    .handbrake? -- From 0 to 1.
type WheelState -- What `vehicle.get_wheel` gives.
    .position: vector3 -- Of its center, in the world.
    .rotation: quat -- The chassis's rotation, with the wheel's steering and spin.
    .grounded: boolean -- Whether it touches the ground.
    .ground_shape?: Shape -- The shape that it touches.
    .suspension_length: number -- 0 at full compression.
    .angular_velocity: number -- Positive when it rolls forward.
    .longitudinal_slip: number -- The slip ratio: -1 when locked, 0 when rolling, and towards 1 in wheelspin.
    .lateral_slip: number -- The slip angle, positive when it slides to its right.
]==],
}
