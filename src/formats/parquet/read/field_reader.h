#pragma once

#include <deque>

#include "formats/parquet/read/leaf_reader.h"

namespace muster::parquet {

// Reads the rows of a field that is in no list, and puts a nested one together from its leaves. Throws Fault.
class FieldReader {
 public:
  FieldReader(GroupContext& context, const Schema& schema, const Field& field);
  FieldReader(const FieldReader&) = delete;
  FieldReader& operator=(const FieldReader&) = delete;
  ~FieldReader() { context_.Release(held_bytes_); }

  void Start(const RowGroup& group);

  // As for a LeafReader, but there must be a row.
  size_t Available();
  Vector Read(size_t rows);
  void Skip(size_t rows);

 private:
  struct Cursor {
    Cursor(GroupContext& context, const Leaf& leaf) : reader(context, leaf) {}

    // False at the end of the row group.
    bool Load();
    void Require();

    LeafReader reader;
    Vector values;
    size_t at = 0;
    size_t count = 0;
  };

  void Assemble();
  Cursor& CursorOf(size_t leaf) { return cursors_[leaf - field_.first_leaf]; }
  bool TakeIfBelow(const Field& field, int level);
  void AppendItemOf(const Field& field, Buffer& cell);
  void AppendContents(const Field& field, Buffer& cell);

  GroupContext& context_;
  const Field& field_;
  std::deque<Cursor> cursors_;  // For each of its leaves.
  uint64_t unassembled_ = 0;    // Rows.
  uint64_t to_skip_ = 0;
  Column assembled_;
  size_t taken_ = 0;  // Of those.
  uint64_t held_bytes_ = 0;
};

}  // namespace muster::parquet
