#pragma once

#include <map>

#include "spectra/interp/words.h"

namespace muster::spectra {

// A failure with a status of its own; what() is its detail.
class RestError : public Error {
 public:
  RestError(std::string status, const std::string& detail) : Error(detail), status_(std::move(status)) {}

  const std::string& status() const { return status_; }

 private:
  std::string status_;
};

// The path and the keys of a URL. An empty value counts as none, and nothing is ever evaluated. A missing or malformed
// value throws RestError.
class Query {
 public:
  explicit Query(std::string_view target);

  // With no doubled or trailing slash.
  const std::string& path() const { return path_; }

  bool Has(const std::string& key) const { return values_.contains(key); }
  const Strings& All(const std::string& key) const;
  const std::string& Text(const std::string& key) const { return All(key).front(); }
  std::string Text(const std::string& key, const std::string& otherwise) const {
    return Has(key) ? Text(key) : otherwise;
  }
  double Real(const std::string& key) const { return RealFrom(Text(key)); }
  int64_t Whole(const std::string& key, int64_t least = 0, int64_t most = UINT32_MAX) const {
    return WholeFrom(Text(key), least, most);
  }
  bool Flag(const std::string& key, bool otherwise) const;

  static double RealFrom(const std::string& text);
  static int64_t WholeFrom(const std::string& text, int64_t least = 0, int64_t most = UINT32_MAX);

 private:
  std::string path_;
  std::map<std::string, Strings> values_;
};

}  // namespace muster::spectra
