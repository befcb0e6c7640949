/* The constants of the serialized format, which docs/world-format.md specifies. No value here may ever change. */
#ifndef PHYSICS_WORLD_SNAPSHOT_FORMAT_H
#define PHYSICS_WORLD_SNAPSHOT_FORMAT_H

#include <stddef.h>
#include <stdint.h>

static const uint8_t FORMAT_SIGNATURE[8] = {0x89, 'B', '3', 'W', '\r', '\n', 0x1a, '\n'};
constexpr uint32_t FORMAT_VERSION = 1;

/* The signature, the version in 4 bytes and the total size in 8. The data ends with the checksum. */
constexpr size_t VERSION_OFFSET = 8;
constexpr size_t TOTAL_SIZE_OFFSET = 12;
constexpr size_t HEADER_SIZE = 20;
constexpr size_t CHECKSUM_SIZE = 8;

/* A field is a tag of 2 bytes, a wire type of 1 and a payload size of 4, followed by the payload. */
constexpr size_t FIELD_HEADER_SIZE = 7;

/* The high four bits of a wire type. The low four are the size of one number, or 0 for WIRE_BLOCKS. */
typedef enum WireClass : uint8_t {
    WIRE_UNSIGNED = 0x10,
    WIRE_SIGNED = 0x20,
    WIRE_REAL = 0x30,
    WIRE_BLOCKS = 0x40 /* records or strings, each after its size in 4 bytes */
} WireClass;

/* The tags of the top-level fields. A section holds one record, and most may be repeated. */
typedef uint16_t Section;
enum : uint16_t {
    SECTION_GEOMETRY = 1,
    SECTION_ENTITY_TABLE,
    SECTION_WORLD,
    SECTION_LUA_VALUE, /* this and the next two are the binding's */
    SECTION_HANDLE,
    SECTION_CAST,
    SECTION_END,
    SECTION_FIRST_ENTITY = 256 /* plus the EntityKind */
};

/* 64-bit FNV-1a. */
static inline uint64_t compute_checksum(const uint8_t *bytes, size_t size) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t load_little_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline void store_little_endian(uint8_t *bytes, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

#endif
