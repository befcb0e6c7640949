/* Locale-independent parsing of decimal numbers. */
#ifndef SHIM_DECIMAL_H
#define SHIM_DECIMAL_H

#ifdef __cplusplus
extern "C" {
#endif

/* Parses the number at `start` to the nearest double. Returns the end of the number, or nullptr if there is none.
 * A comma before a digit is accepted as the decimal separator, which locale-dependent exporters write. */
const char *decimal_parse(const char *start, const char *end, double *value);

#ifdef __cplusplus
}
#endif

#endif
