// JSON values of a steady shape as STRUCT and LIST, for a format that has those.
#pragma once

#include <mutex>

#include "columns/kernel.h"
#include "formats/table/shape.h"

namespace muster::sql {

// The type that all the values of one column fit. It starts from a sample, and only widens: what does not fit is
// learnt, and the pass is made again. Whatever is of mixed kinds, or has over 2,000 paths, stays JSON.
class JsonSchema {
 public:
  explicit JsonSchema(const Shape& sample);

  Type type() const { return type_; }

  // Gives its argument as type(). The schema must outlive it.
  Kernel MakeKernel();

  // What this rank's kernels have learnt; TakeLessons has them forget it.
  std::string Lessons() const;
  std::string TakeLessons();
  void Relearn(std::string_view lessons);
  // From every rank. Returns whether there were any, so that the pass is void.
  bool Widen(const std::vector<std::string>& lessons);

 private:
  struct Node {
    enum Kind : uint8_t { kLiteral = 1, kString = 2, kObject = 4, kArray = 8 };

    void Learn(Text json, int depth, size_t& paths);
    void Merge(ByteReader& in, size_t& paths);
    void AppendTo(Buffer& out) const;
    Node& Member(Text key, size_t& paths);
    Type Settle();

    std::string name;
    uint8_t kinds = 0;
    Readings readings;
    std::vector<Node> members;  // Those of the sample, in its order, and then the others by name.
    size_t sampled_members = 0;
    std::vector<Node> item;  // At most one.
    Type type;
  };
  class Converter;

  static Node NodeOf(const Shape& shape, int depth, size_t& paths);
  void Settle();

  Node root_;
  size_t paths_ = 0;
  Type type_;

  std::mutex mutex_;  // Guards these two.
  Node learnt_;
  size_t learnt_paths_ = 0;
};

}  // namespace muster::sql
