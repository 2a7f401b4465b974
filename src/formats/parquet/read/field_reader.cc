#include "formats/parquet/read/field_reader.h"

#include "base/units.h"
#include "columns/nested.h"
#include "formats/parquet/fault.h"

namespace muster::parquet {
namespace {

constexpr size_t kAssembledAtOnce = 256 * kKiB;

}  // namespace

bool FieldReader::Cursor::Load() {
  if (at < count) return true;
  at = 0;
  count = reader.Available();
  if (count > 0) values = reader.Read(count);
  return count > 0;
}

void FieldReader::Cursor::Require() { RequireSound(Load(), "a column has fewer values than its row group has rows"); }

FieldReader::FieldReader(GroupContext& context, const Schema& schema, const Field& field)
    : context_(context), field_(field), assembled_(field.type) {
  for (size_t leaf = field.first_leaf; leaf < field.end_leaf; ++leaf) {
    cursors_.emplace_back(context, schema.leaves[leaf]);
    if (!field.is_leaf()) cursors_.back().reader.KeepLevels();
  }
}

void FieldReader::Start(const RowGroup& group) {
  for (size_t leaf = field_.first_leaf; leaf < field_.end_leaf; ++leaf) {
    RequireSound(!field_.is_leaf() || group.columns[leaf].values == group.rows,
                 "a column does not have a value for each row");
    CursorOf(leaf).reader.Start(group.columns[leaf]);
    CursorOf(leaf).count = 0;
  }
  unassembled_ = group.rows;
  to_skip_ = taken_ = 0;
  assembled_.Clear();
}

size_t FieldReader::Available() {
  if (field_.is_leaf()) {
    const size_t count = cursors_[0].reader.Available();
    RequireSound(count > 0, "a column has fewer values than its row group has rows");
    return count;
  }
  while (true) {
    const size_t skipped = std::min<uint64_t>(to_skip_, assembled_.size() - taken_);
    to_skip_ -= skipped;
    taken_ += skipped;
    if (taken_ < assembled_.size()) return assembled_.size() - taken_;
    Assemble();
  }
}

Vector FieldReader::Read(size_t rows) {
  if (field_.is_leaf()) return cursors_[0].reader.Read(rows);
  return assembled_.view().From(std::exchange(taken_, taken_ + rows), field_.type);
}

void FieldReader::Skip(size_t rows) { field_.is_leaf() ? cursors_[0].reader.Skip(rows) : void(to_skip_ += rows); }

void FieldReader::Assemble() {
  MUSTER_CHECK(unassembled_ > 0);
  assembled_.Clear();
  taken_ = 0;
  context_.Release(held_bytes_);
  for (; unassembled_ > 0 && assembled_.size() < kChunkRows && assembled_.arena().bytes() < kAssembledAtOnce;
       --unassembled_) {
    for (Cursor& cursor : cursors_) {
      cursor.Require();
      RequireSound(cursor.reader.repetition(cursor.at) == 0, "the columns of a nested field disagree");
    }
    if (TakeIfBelow(field_, field_.defined_at)) {
      assembled_.AddNull();
      continue;
    }
    AppendContents(field_, assembled_.arena().Begin());
    assembled_.Add(assembled_.arena().End());
  }
}

// A null or an empty list has one entry in each leaf under it.
bool FieldReader::TakeIfBelow(const Field& field, int level) {
  Cursor& first = CursorOf(field.first_leaf);
  first.Require();
  if (first.reader.definition(first.at) >= level) return false;
  for (size_t leaf = field.first_leaf; leaf < field.end_leaf; ++leaf) {
    CursorOf(leaf).Require();
    ++CursorOf(leaf).at;
  }
  return true;
}

void FieldReader::AppendItemOf(const Field& field, Buffer& cell) {
  if (field.is_leaf()) {
    Cursor& cursor = CursorOf(field.first_leaf);
    cursor.Require();
    return AppendItem(cell, field.type, Scalar::At(cursor.values, cursor.at++, field.type));
  }
  if (TakeIfBelow(field, field.defined_at)) return AppendNullItem(cell);
  BeginNestedItem(cell);
  AppendContents(field, cell);
  EndNestedItem(cell);
}

void FieldReader::AppendContents(const Field& field, Buffer& cell) {
  if (field.type == Type::kStruct) {
    for (const Field& child : field.children) AppendItemOf(child, cell);
    return;
  }
  if (TakeIfBelow(field, field.defined_at + 1)) return;
  Cursor& first = CursorOf(field.first_leaf);
  do {
    if (field.type == Type::kMap) {
      const Field& key = field.children[0].children[0];
      first.Require();
      if (first.reader.definition(first.at) < key.defined_at) throw Fault{"it has a map with a NULL key"};
    }
    AppendItemOf(field.children[0], cell);
    // A few bytes of a page can stand for a list of any length.
    if (cell.size() > held_bytes_ / 2 + kAssembledAtOnce) context_.Claim(held_bytes_, 2 * cell.size() - held_bytes_);
  } while (first.Load() && first.reader.repetition(first.at) == field.repeats_at);
}

}  // namespace muster::parquet
