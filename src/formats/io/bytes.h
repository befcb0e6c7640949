/* Reads binary numbers at any alignment, independently of the CPU byte order. */
#ifndef FORMATS_IO_BYTES_H
#define FORMATS_IO_BYTES_H

#include <stdint.h>
#include <string.h>

typedef enum Scalar {
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_UINT32,
    SCALAR_FLOAT32,
    SCALAR_FLOAT64
} Scalar;

static inline size_t get_scalar_size(Scalar type) {
    return (const uint8_t[]){1, 1, 2, 2, 4, 4, 4, 8}[type];
}

static inline uint32_t bytes_read_uint32(const char *cursor, bool big_endian) {
    const unsigned char *b = (const unsigned char *)cursor;
    uint32_t little = b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
    return big_endian ? __builtin_bswap32(little) : little;
}

static inline double bytes_read_scalar(const char *cursor, Scalar type, bool big_endian) {
    const unsigned char *b = (const unsigned char *)cursor;
    switch (type) {
    case SCALAR_INT8:
        return (int8_t)b[0];
    case SCALAR_UINT8:
        return b[0];
    case SCALAR_INT16:
        return (int16_t)(b[big_endian] | b[!big_endian] << 8);
    case SCALAR_UINT16:
        return b[big_endian] | b[!big_endian] << 8;
    case SCALAR_INT32:
        return (int32_t)bytes_read_uint32(cursor, big_endian);
    case SCALAR_UINT32:
        return bytes_read_uint32(cursor, big_endian);
    case SCALAR_FLOAT32: {
        union {
            uint32_t bits;
            float value;
        } single = {bytes_read_uint32(cursor, big_endian)};
        return single.value;
    }
    default: {
        uint64_t first = bytes_read_uint32(cursor, big_endian), second = bytes_read_uint32(cursor + 4, big_endian);
        union {
            uint64_t bits;
            double value;
        } wide = {big_endian ? first << 32 | second : second << 32 | first};
        return wide.value;
    }
    }
}

#endif
