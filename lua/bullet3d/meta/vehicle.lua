---@meta _
-- Generated from lua/bullet3d/api/ by `make reference`.

---@class bullet3d.vehicle.methods
local methods = {}

---Cars and trailers: wheels with suspension and tires, an engine and brakes.
---@class bullet3d.vehicle: bullet3d.vehicle.methods
local functions = {}

---The driver's controls, until the next call.
---@param vehicle bullet3d.Vehicle
---@param input bullet3d.VehicleInput
function methods.set_input(vehicle, input) end

---The state of a wheel. It reuses `out` and its vectors.
---@param vehicle bullet3d.Vehicle
---@param index integer
---@param out? table
---@return bullet3d.WheelState
function methods.get_wheel(vehicle, index, out) end

---The number of wheels.
---@param vehicle bullet3d.Vehicle
---@return integer
function methods.get_wheel_count(vehicle) end

---The velocity of the chassis along `forward`.
---@param vehicle bullet3d.Vehicle
---@return number
function methods.get_speed(vehicle) end

---The engine's revolutions a minute, from idle to `max_rpm`.
---@param vehicle bullet3d.Vehicle
---@return number
function methods.get_rpm(vehicle) end

---From 1, or -1 for reverse.
---@param vehicle bullet3d.Vehicle
---@return integer
function methods.get_gear(vehicle) end

---The chassis.
---@param vehicle bullet3d.Vehicle
---@return bullet3d.Object
function methods.get_object(vehicle) end

---Whether the value is a live vehicle. It never raises.
---@param vehicle any
---@return boolean
function methods.is_valid(vehicle) end

---Removes the wheels. The chassis stays.
---@param vehicle bullet3d.Vehicle
function methods.destroy(vehicle) end

return functions
