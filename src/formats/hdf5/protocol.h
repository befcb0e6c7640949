/*
 * The protocol between the module bullet3d.hdf5 and the program hdf5_converter, over a stream socket.
 *
 * libhdf5 can crash or loop on a corrupt file, prints its errors, and has process-wide state, so it runs only in the
 * converter. The module sends a ConverterRequest and the input. The converter receives all of it, and replies with an
 * Error, whose message is empty on success, and then the output. Both are built together, so structs are sent as is.
 */
#ifndef FORMATS_HDF5_PROTOCOL_H
#define FORMATS_HDF5_PROTOCOL_H

#include "formats/io/file.h"
#include "formats/model/schema.h"

/* CONVERTER_DECODE takes the bytes of a file and returns a model. CONVERTER_ENCODE is the inverse. */
typedef enum ConverterOperation : uint32_t { CONVERTER_DECODE, CONVERTER_ENCODE } ConverterOperation;

typedef struct ConverterRequest {
    ConverterOperation operation;
    uint32_t cpu_timeout; /* in seconds */
} ConverterRequest;

/* Each transfer function serves both directions, so that the sender and the receiver cannot disagree. */
typedef struct Channel {
    int socket;
    bool sending;
} Channel;

/* These return false if the connection closes or memory runs out. A receiver passes an empty `bytes` or `model`, and
 * frees it, also after a failure. A sender's data is not modified. */
bool transfer_memory(Channel channel, void *data, size_t size);
bool transfer_bytes(Channel channel, FileBytes *bytes);
bool transfer_model(Channel channel, Model *model);

#endif
