#include "shim/decimal.h"

#include <algorithm>
#include <charconv>
#include <string_view>

namespace {

constexpr size_t MAX_COMMA_NUMBER_LENGTH = 128;

const char *parse_with_point(const char *start, const char *end, double *value) {
    auto result = std::from_chars(start, end, *value);
    if (result.ec == std::errc::result_out_of_range) {
        /* from_chars does not distinguish underflow, which must round to 0, from overflow. */
        long double wide = 0;
        result = std::from_chars(start, end, wide);
        *value = static_cast<double>(wide);
    }
    return result.ec == std::errc{} ? result.ptr : nullptr;
}

} // namespace

const char *decimal_parse(const char *start, const char *end, double *value) {
    start += end - start > 1 && start[0] == '+' && start[1] != '-';
    const char *number_end = parse_with_point(start, end, value);
    const char *separator = number_end ? number_end : start + (start < end && *start == '-');
    if (end - separator < 2 || separator[0] != ',' || separator[1] < '0' || separator[1] > '9')
        return number_end;

    char copy[MAX_COMMA_NUMBER_LENGTH];
    char *copy_end = copy + std::string_view(start, end).copy(copy, sizeof copy);
    std::replace(copy, copy_end, ',', '.');
    number_end = parse_with_point(copy, copy_end, value);
    return number_end ? start + (number_end - copy) : nullptr;
}
