#pragma once

#include "columns/kernel.h"
#include "formats/parquet/read/field_reader.h"
#include "formats/table/table_source.h"

namespace muster::parquet {

inline constexpr std::string_view kAdviceToUnite =
    "read_parquet's option union_by_name => true reads files that differ";

// The field of `root` that is meant, or null.
const Field* FindWanted(const Field& root, const ScanRequest::Field& wanted);

// One field of a request, as one file has it: found by its name, and cast if it has another type there. Its calls are
// those of a FieldReader, and their faults name the column.
class WantedColumn {
 public:
  // Unless it `may_be_absent`, and then null, the file must have it.
  WantedColumn(GroupContext& context, const Schema& schema, const ScanRequest::Field& wanted, bool may_be_absent);

  bool MayHaveRowsIn(const ScanRequest::Range& range, const RowGroup& group) const;

  void Start(const RowGroup& group);
  size_t Available();
  Vector Read(size_t rows);
  void Skip(size_t rows);

 private:
  template <class Action>
  auto Named(Action action) const;
  Vector Cast(Vector values, size_t rows);

  const Schema& schema_;
  const Field* const field_;
  const Type type_;  // That it is cast to.
  const bool as_64_bits_;
  std::optional<FieldReader> reader_;
  Kernel cast_;
  std::optional<Column> flat_;
  Column cast_values_;
  const Scalar null_;
};

}  // namespace muster::parquet
