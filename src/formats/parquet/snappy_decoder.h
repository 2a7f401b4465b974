#pragma once

#include <span>
#include <string_view>

namespace muster::parquet {

// Whether `stored` is a raw Snappy block that makes exactly `plain`. Debian's libsnappy calls memmove for each element,
// and a page of numbers has two elements for each value: that was a third of the time of a query.
bool DecodeSnappy(std::string_view stored, std::span<char> plain);

}  // namespace muster::parquet
