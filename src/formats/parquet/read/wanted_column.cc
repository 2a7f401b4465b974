#include "formats/parquet/read/wanted_column.h"

#include <fmt/ranges.h>

#include "formats/parquet/fault.h"
#include "formats/parquet/read/pruning.h"
#include "formats/values/casts.h"

namespace muster::parquet {
namespace {

// Only where nothing is lost without a word. A whole number that does not fit is an error.
bool MayCast(Type from, Type to, bool by_program) {
  if (CommonType(to, from) == to || (IsWhole(from) && IsWhole(to))) return true;
  const bool is_whole = IsWhole(from) || (from == Type::kDecimal && from.scale() == 0);
  return by_program && (to == Type::kText || (is_whole && IsWhole(to)));
}

}  // namespace

const Field* FindWanted(const Field& root, const ScanRequest::Field& wanted) {
  const Field* field = wanted.path.empty() ? nullptr : &root;
  for (const JsonStep& step : wanted.path) {
    const auto* const name = std::get_if<std::string>(&step);
    const std::optional<size_t> place = field != nullptr && name != nullptr && field->type == Type::kStruct
                                            ? FindField(field->type, *name)
                                            : std::nullopt;
    field = place ? &field->children[*place] : nullptr;
  }
  return field == nullptr && wanted.place && *wanted.place < root.children.size() ? &root.children[*wanted.place]
                                                                                  : field;
}

WantedColumn::WantedColumn(GroupContext& context, const Schema& schema, const ScanRequest::Field& wanted,
                           bool may_be_absent)
    : schema_(schema),
      field_(FindWanted(schema.root, wanted)),
      type_(wanted.type == Type::kUnsigned ? Type::Integer(64, false) : wanted.type),
      as_64_bits_(wanted.type == Type::kUnsigned),
      cast_values_(type_) {
  const std::string name = wanted.path.empty() ? fmt::format("number {}", wanted.place.value_or(0) + 1)
                                               : Excerpt(FormatJsonPath(wanted.path));
  const bool by_program = wanted.shape == nullptr;
  if (field_ == nullptr) {
    if (may_be_absent) return;
    if (!by_program)
      throw Fault{fmt::format("it has no column {}, which the first file has; {}", name, kAdviceToUnite)};
    throw Fault{fmt::format("it has no column {}, but it has {}", name, Excerpt(NameOf(schema.root.type).substr(7)))};
  }
  reader_.emplace(context, schema, *field_);
  if (field_->type == type_ && !as_64_bits_) return;
  if (!MayCast(field_->type, type_, by_program)) {
    throw Fault{fmt::format("its column {} is {}, but {} {}{}", name, NameOf(field_->type),
                            by_program ? "the program reads" : "the first file's is", NameOf(type_),
                            by_program ? "" : fmt::format("; {}", kAdviceToUnite))};
  }
  cast_ = Insisting(CastKernel(field_->type, type_, true), field_->type,
                    " does not fit " + NameOf(type_) + (by_program ? "" : fmt::format("; {}", kAdviceToUnite)));
  flat_.emplace(field_->type);
}

template <class Action>
auto WantedColumn::Named(Action action) const {
  try {
    return action();
  } catch (Fault& fault) {
    fault.cause = fmt::format("the column {}: {}", Excerpt(field_->name), fault.cause);
    throw;
  }
}

bool WantedColumn::MayHaveRowsIn(const ScanRequest::Range& range, const RowGroup& group) const {
  if (field_ == nullptr) return false;
  // Two casts in a row need not round as one does.
  if (!field_->is_leaf() || (cast_ && !(IsWhole(field_->type) && IsWhole(type_)))) return true;
  return parquet::MayHaveRowsIn(range, schema_.leaves[field_->first_leaf], group.columns[field_->first_leaf]);
}

void WantedColumn::Start(const RowGroup& group) {
  if (reader_) Named([&] { reader_->Start(group); });
}

size_t WantedColumn::Available() {
  return reader_ ? Named([&] { return reader_->Available(); }) : kChunkRows;
}

void WantedColumn::Skip(size_t rows) {
  if (reader_) reader_->Skip(rows);
}

Vector WantedColumn::Read(size_t rows) {
  if (!reader_) return Vector::Constant(null_.cell.data(), &null_.present);
  return Named([&] { return cast_ ? Cast(reader_->Read(rows), rows) : reader_->Read(rows); });
}

Vector WantedColumn::Cast(Vector values, size_t rows) {
  Column& flat = flat_.value();
  flat.Assign(values, rows);
  values = flat.view();
  cast_values_.Clear();
  cast_values_.Resize(rows);
  std::memcpy(cast_values_.present(), values.present, rows);
  try {
    cast_({rows, {&values, 1}, cast_values_.cells<char>(), cast_values_.present(), cast_values_.arena(), nullptr});
  } catch (BadValue& bad) {
    throw Fault{std::move(bad.cause)};
  }
  char* const cells = cast_values_.cells<char>();
  for (size_t row = 0; as_64_bits_ && row < rows; ++row)
    Store(cells + row * sizeof(uint64_t), Load<uint64_t>(cells + row * sizeof(Huge)));
  return cast_values_.view();
}

}  // namespace muster::parquet
