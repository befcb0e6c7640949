return {
    summary = "One-sided terrain in a planar world.",
    guide = "planar.md",
    receiver = "chain: Chain",
    text = [==[
# Functions
get_segments(self) -> Shape[] -- Its shapes, in order.
is_valid(self) -> boolean -- Whether the value is a live chain. It never raises.
destroy(self) -- Removes it, with its shapes.

# Types
type Chain -- A handle to a chain, from `collision_object.add_chain`. It has the methods of `bullet3d.chain`.
type ChainDefinition: ShapeProperties -- What `add_chain` takes. Shape properties go to every segment.
    .vertices: Points -- It is solid on the right as you follow them, so ground runs from right to left.
    .loop?: boolean -- Joins the last vertex to the first.
]==],
}
