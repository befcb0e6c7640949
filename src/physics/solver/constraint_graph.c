/* Finds the islands of the awake bodies, and lays out their manifolds and joints for the kernels. */
#include <string.h>

#include "base/union_find.h"
#include "physics/contact/contact.h"
#include "physics/solver/stages.h"
#include "physics/state/vehicle.h"

/* Within a colour, manifolds are sorted by point count, so that most groups solve no unused points. */
constexpr int CLASS_COUNT = 3;

typedef struct ColorTable {
    uint32_t slots[COLOR_COUNT + 1][CLASS_COUNT]; /* first the number of manifolds, then the next free edge */
} ColorTable;

static uint32_t *get_color_slot(ColorTable *table, uint8_t color, uint8_t point_count) {
    return &table->slots[color][point_count > 2 ? 0 : 3 - point_count];
}

static uint32_t get_dynamic_body(const Solver *solver, uint32_t body_index) {
    return solver->contact_bodies[body_index].linear_velocity[3] > 0 ? body_index : 0;
}

/* Records a constraint between two bodies, of which one may be 0. Counts go to the higher body index until the islands
 * are known. */
static void connect_bodies(const Solver *solver, uint32_t a, uint32_t b, IslandType type, bool is_touching) {
    uint32_t body = a > b ? a : b;
    IslandType *types = solver->world->workspace->island_types;
    types[body] = type > types[body] ? type : types[body];
    solver->summaries[body].has_joints |= type == ISLAND_JOINTS;
    solver->summaries[body].is_anchored |= type == ISLAND_JOINTS && !(a && b);
    if (a && b) {
        solver->summaries[body].edge_count++;
        solver->summaries[body].touching_count += is_touching;
        unite_sets(solver->islands, a, b);
    }
}

static void connect_wheels(const Solver *solver) {
    const Workspace *workspace = solver->world->workspace;
    for (uint32_t i = 0; i < workspace->wheels.count; i++) {
        const WheelConstraint *wheel = &workspace->wheels.items[i];
        if (wheel->has_contact)
            connect_bodies(solver, wheel->bodies[0], get_dynamic_body(solver, wheel->bodies[1]), ISLAND_JOINTS, false);
    }
}

static void connect_contacts(const Solver *solver) {
    const Workspace *workspace = solver->world->workspace;
    for (const ContactUpdate *update = workspace->updates.items;
         update < workspace->updates.items + workspace->updates.count; update++) {
        if (!update->manifold)
            continue;
        uint32_t a = get_dynamic_body(solver, update->bodies[0]), b = get_dynamic_body(solver, update->bodies[1]);
        connect_bodies(solver, a, b, ISLAND_CONTACTS, update->is_touching);
        if (update->impulse * solver->inverse_weight > HEAVY_LOAD && a && b && have_high_mass_ratio(solver, a, b))
            solver->summaries[b].has_heavy_contact = true;
        if (solver->world->joint_count && update->impulse > 0)
            solver->summaries[a].has_loaded_contact = solver->summaries[b].has_loaded_contact = true;
    }
}

static ColorTable *get_color_table(const Solver *solver, ColorTable tables[REGIME_COUNT], const ContactUpdate *update) {
    return &tables[solver->summaries[update->bodies[0]].regime | solver->summaries[update->bodies[1]].regime];
}

/* Returns the number of manifolds that need an EdgeMaterial. */
static uint32_t count_manifolds(const Solver *solver, ColorTable tables[REGIME_COUNT]) {
    const World *world = solver->world;
    uint32_t material_count = 0;
    for (uint32_t i = 0; i < world->workspace->updates.count; i++) {
        const ContactUpdate *update = &world->workspace->updates.items[i];
        if (!update->manifold)
            continue;
        ColorTable *table = get_color_table(solver, tables, update);
        ++*get_color_slot(table, update->color, update->point_count);
        material_count += update->has_material;
        for (uint32_t index = update->manifold;
             update->has_more_manifolds && (index = world_get_manifold(world, index)->next);) {
            const Manifold *manifold = world_get_manifold(world, index);
            ++*get_color_slot(table, manifold->color, manifold->point_count);
            material_count += update->has_material;
        }
    }
    return material_count;
}

static uint32_t add_material(Solver *solver, const ContactUpdate *update, const Manifold *manifold) {
    const World *world = solver->world;
    const Contact *contact = world_get_contact(world, update->contact);
    Vec3 normal = vec3(manifold->points.normal[0], manifold->points.normal[1], manifold->points.normal[2]);
    Float4 velocity =
        float4_from_vec3(vec3_sub(slot_get_surface_velocity(contact_get_slot(world, contact, 1), vec3_neg(normal)),
                                  slot_get_surface_velocity(contact_get_slot(world, contact, 0), normal)));
    velocity[3] = contact->rolling_radius;
    solver->materials[solver->material_count] = (EdgeMaterial){
        .surface_velocity = velocity, .bounce_speeds = float4_splat(-HUGE_VALF), .contact = update->contact};
    return solver->material_count++;
}

static inline void add_edge(Solver *solver, ColorTable *table, const ContactUpdate *update, uint32_t manifold,
                            uint8_t color, uint8_t point_count) {
    uint32_t *slot = color == OVERFLOW_COLOR ? &table->slots[color][0] : get_color_slot(table, color, point_count);
    solver->edges[*slot] = (ContactEdge){
        {update->offset[0], update->offset[1], update->offset[2], update->max_separation},
        manifold,
        {update->bodies[0], update->bodies[1]},
        update->has_material ? add_material(solver, update, world_get_manifold(solver->world, manifold)) : 0};
    *slot += color == OVERFLOW_COLOR ? LANE_COUNT : 1;
}

/* Overflow manifolds are solved one after another, so their order matters. */
static bool sort_overflow_edges(const Solver *solver, const GroupLayout *layout) {
    uint32_t first = layout->color_starts[layout->color_count], count = layout->end - first;
    if (count < 2)
        return true;
    SortItem *items = arena_allocate(&solver->world->workspace->arena, SortItem, count);
    if (!items)
        return false;
    ContactEdge *edges = &solver->edges[first * LANE_COUNT];
    for (uint32_t i = 0; i < count; i++) {
        items[i] = (SortItem){world_get_manifold(solver->world, edges[i * LANE_COUNT].manifold)->serial, 0, {i, 0}};
        edges[i * LANE_COUNT + 1] = edges[i * LANE_COUNT];
    }
    sort_items(items, count);
    for (uint32_t i = 0; i < count; i++) {
        ContactEdge *copy = &edges[items[i].values[0] * LANE_COUNT + 1];
        edges[i * LANE_COUNT] = *copy;
        *copy = (ContactEdge){};
    }
    return true;
}

/* Turns the counts of `table` into edge indices. */
static void lay_out_groups(Solver *solver, ColorTable *table, GroupLayout *layout) {
    for (int color = 0; color < COLOR_COUNT; color++) {
        uint32_t *slots = table->slots[color], edge = solver->group_count * LANE_COUNT;
        if (!(slots[0] | slots[1] | slots[2]))
            continue;
        for (int i = 0; i < CLASS_COUNT; i++) {
            edge += slots[i];
            slots[i] = edge - slots[i];
        }
        layout->color_starts[layout->color_count++] = solver->group_count;
        solver->group_count = (edge + LANE_COUNT - 1) / LANE_COUNT;
    }
    uint32_t *overflow = table->slots[OVERFLOW_COLOR];
    layout->color_starts[layout->color_count] = solver->group_count;
    layout->end = solver->group_count + overflow[0] + overflow[1] + overflow[2];
    overflow[0] = solver->group_count * LANE_COUNT;
    solver->group_count = layout->end;
}

/* Zeroes each group that can have unused lanes: the last of a colour, and those of overflow manifolds. */
static void clear_partial_groups(const Solver *solver, const GroupLayout *layout) {
    ContactEdge(*groups)[LANE_COUNT] = (ContactEdge(*)[LANE_COUNT])solver->edges;
    for (uint32_t color = 1; color <= layout->color_count; color++)
        memset(groups[layout->color_starts[color] - 1], 0, sizeof *groups);
    for (uint32_t group = layout->color_starts[layout->color_count]; group < layout->end; group++)
        memset(groups[group], 0, sizeof *groups);
}

static bool lay_out_manifolds(Solver *solver) {
    const World *world = solver->world;
    ColorTable tables[REGIME_COUNT] = {};
    uint32_t material_count = count_manifolds(solver, tables);
    for (int regime = 0; regime < REGIME_COUNT; regime++)
        lay_out_groups(solver, &tables[regime], &solver->layouts[regime]);
    Arena *arena = &world->workspace->arena;
    solver->edges = arena_allocate(arena, ContactEdge, (size_t)solver->group_count * LANE_COUNT);
    solver->groups = arena_allocate(arena, ContactGroup, solver->group_count);
    solver->materials = arena_allocate(arena, EdgeMaterial, material_count + 1);
    if (!solver->edges || !solver->groups || !solver->materials)
        return false;
    solver->materials[solver->material_count++] = (EdgeMaterial){.bounce_speeds = float4_splat(-HUGE_VALF)};
    for (int regime = 0; regime < REGIME_COUNT; regime++)
        clear_partial_groups(solver, &solver->layouts[regime]);
    for (uint32_t i = 0; i < world->workspace->updates.count; i++) {
        const ContactUpdate *update = &world->workspace->updates.items[i];
        if (!update->manifold)
            continue;
        ColorTable *table = get_color_table(solver, tables, update);
        add_edge(solver, table, update, update->manifold, update->color, update->point_count);
        for (uint32_t index = update->manifold;
             update->has_more_manifolds && (index = world_get_manifold(world, index)->next);)
            add_edge(solver, table, update, index, world_get_manifold(world, index)->color,
                     world_get_manifold(world, index)->point_count);
    }
    return sort_overflow_edges(solver, &solver->layouts[REGIME_RIGID]) &&
           sort_overflow_edges(solver, &solver->layouts[REGIME_SOFT]);
}

/* Lists each active constraint of a dynamic body once in the workspace's `items`, from its higher body index. */
static bool collect_joints(const Solver *solver) {
    World *world = solver->world;
    world->workspace->items.count = 0;
    for (uint32_t body = 1; body < solver->body_count && world->joint_count; body++) {
        if (!get_dynamic_body(solver, body))
            continue;
        for (uint32_t edge = world_get_body(world, body)->first_joint_edge; edge;
             edge = get_next_joint_edge(world, edge)) {
            const Constraint *constraint = world_get_constraint(world, edge / 2);
            uint32_t other = get_dynamic_body(solver, object_get_body_index(follow_joint_edge(world, edge)));
            if (other > body || !constraint_is_active(constraint))
                continue;
            connect_bodies(solver, body, other, ISLAND_JOINTS, true);
            if (!workspace_push(world, items, ((SortItem){body, constraint->entity.serial, {edge / 2, 0}})))
                return false;
        }
    }
    return true;
}

static bool lay_out_joints(Solver *solver) {
    Workspace *workspace = solver->world->workspace;
    SortItem *items = workspace->items.items;
    uint32_t count = workspace->items.count;
    if (!count)
        return true;
    size_t row_capacity = 0;
    for (uint32_t i = 0; i < count; i++) {
        items[i].major = solver->islands[items[i].major];
        items[i].values[1] = constraint_get_row_capacity(world_get_constraint(solver->world, items[i].values[0]));
        row_capacity += items[i].values[1];
    }
    sort_items(items, count);
    SolverRow *rows = arena_allocate(&workspace->arena, SolverRow, row_capacity);
    solver->joints = arena_allocate(&workspace->arena, SolverJoint, count);
    solver->joint_islands = arena_allocate(&workspace->arena, JointIsland, count);
    if (!rows || !solver->joints || !solver->joint_islands)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || items[i].major != items[i - 1].major)
            solver->joint_islands[solver->joint_island_count++] = (JointIsland){(uint32_t)items[i].major, i, 0};
        solver->joint_islands[solver->joint_island_count - 1].joint_count++;
        solver->joints[i].constraint = world_get_constraint(solver->world, items[i].values[0]);
        solver->joints[i].rows = rows;
        rows += items[i].values[1];
    }
    solver->joint_count = count;
    return true;
}

static void summarize_islands(const Solver *solver) {
    Workspace *workspace = solver->world->workspace;
    flatten_sets(solver->islands, solver->body_count);
    workspace->island_count = 0;
    for (uint32_t body = 1; body < solver->body_count; body++) {
        uint32_t root = solver->islands[body];
        IslandSummary *summary = &solver->summaries[root];
        float inverse_mass = solver->contact_bodies[body].linear_velocity[3];
        summary->body_count++;
        if (root == body) {
            summary->min_inverse_mass = summary->max_inverse_mass = inverse_mass;
            workspace->island_count += inverse_mass > 0;
            continue;
        }
        summary->edge_count += solver->summaries[body].edge_count;
        summary->touching_count += solver->summaries[body].touching_count;
        summary->is_anchored |= solver->summaries[body].is_anchored;
        summary->has_heavy_contact |= solver->summaries[body].has_heavy_contact;
        summary->has_joints |= solver->summaries[body].has_joints;
        summary->min_inverse_mass = inverse_mass < summary->min_inverse_mass ? inverse_mass : summary->min_inverse_mass;
        summary->max_inverse_mass = inverse_mass > summary->max_inverse_mass ? inverse_mass : summary->max_inverse_mass;
        IslandType *types = workspace->island_types;
        types[root] = types[body] > types[root] ? types[body] : types[root];
    }
}

/* Piles and walls: enough bodies, and more than three touching manifolds for every two. */
static bool suits_soft_step(const IslandSummary *island) {
    return island->body_count >= 12 && 2 * island->touching_count > 3 * island->body_count + 6 && !island->has_joints &&
           !island->has_heavy_contact;
}

/* Each body gets the regime of its island. */
static void choose_regimes(const Solver *solver) {
    for (uint32_t body = 1; body < solver->body_count; body++) {
        const IslandSummary *island = &solver->summaries[solver->islands[body]];
        solver->summaries[body].regime = suits_soft_step(island) ? REGIME_SOFT : REGIME_RIGID;
    }
}

bool build_constraint_graph(Solver *solver) {
    init_sets(solver->islands, solver->body_count);
    memset(solver->summaries, 0, solver->body_count * sizeof *solver->summaries);
    memset(solver->world->workspace->island_types, 0, solver->body_count * sizeof(IslandType));
    connect_contacts(solver);
    connect_wheels(solver);
    if (!collect_joints(solver))
        return false;
    summarize_islands(solver);
    choose_regimes(solver);
    return lay_out_manifolds(solver) && lay_out_joints(solver);
}
