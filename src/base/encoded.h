#pragma once

#include <muster/detail/codec.h>

namespace muster {

// Plain structs travel as they do in the library.
template <class T>
std::string Encoded(const T& value) {
  detail::Bytes bytes;
  detail::encode(bytes, value);
  return std::string(bytes.view());
}

using detail::decoded;

}  // namespace muster
