#include "sql/sources/source.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "columns/row_codec.h"
#include "sql/parse/refusal.h"
#include "storage/input/input_file.h"

namespace muster::sql {
namespace {

constexpr size_t kMostStarColumns = 2000;

Refusal TooManyKeys() { return {"* stands for over 2,000 keys, the limit; name those that are wanted"}; }

// The same key at another depth, or else its parent's keys that are near.
std::string SuggestPaths(const Shape& unseen) {
  for (const Shape* other : unseen.parent->Descendants()) {
    if (EqualsIgnoringCase(other->name, unseen.name)) {
      const std::string path = absl::StrReplaceAll(other->Path(), {{"[]", "[1]"}});
      return fmt::format("; did you mean {}?{}", path, path == other->Path() ? "" : " unnest gives every item");
    }
  }
  return SuggestNames(unseen.name, unseen.parent->SeenMembers());
}

}  // namespace

Source::Source(Job& job, SourceSpec spec, OpenedTable table)
    : job_(job), spec_(std::move(spec)), table_(std::move(table)) {
  sampled_whole_ = table_.source->Describe(shapes_);
  AddPathColumns();
}

// Those of text are part of * only on request, since * did not have them in every release.
void Source::AddPathColumns() {
  const auto is_taken = [&](const PathColumn& column) {
    const auto is_name = [&](const std::string& name) { return EqualsIgnoringCase(name, column.name); };
    return std::ranges::any_of(shapes_.root().SeenMembers(), is_name) ||
           std::ranges::any_of(path_columns_, is_name, &PathColumn::name);
  };
  if (spec_.filename) {
    PathColumn names = FileNames(inputs(), *spec_.filename);
    if (is_taken(names))
      throw Refusal{"the table has a column " + Excerpt(names.name) + " already; give filename => 'another_name'"};
    path_columns_.push_back(std::move(names));
  }
  starred_path_columns_ = path_columns_.size();
  if (spec_.hive_partitioning != false) {
    for (PathColumn& column : HiveColumns(inputs(), spec_.hive_partitioning.has_value())) {
      if (!is_taken(column)) {
        path_columns_.push_back(std::move(column));
      } else if (spec_.hive_partitioning) {
        job_.Warn(fmt::format("the files of {} have a column {} of their own, which hides that of their folders",
                              spec_.path(), Excerpt(column.name)));
      }
    }
    unstarred_keys_ = path_columns_.size() > starred_path_columns_ && !spec_.hive_partitioning &&
                      typing() != TableSource::Typing::kDeclared;
    if (spec_.hive_partitioning || typing() == TableSource::Typing::kDeclared)
      starred_path_columns_ = path_columns_.size();
  }
  // A JSON record further down may have a key of that name.
  if (!spec_.filename && (!is_json() || sampled_whole_)) {
    if (PathColumn names = FileNames(inputs(), "filename"); !is_taken(names)) path_columns_.push_back(std::move(names));
  }
}

bool Source::has_pipe() const { return std::ranges::count(inputs(), kEndOfInput, &Input::size) > 0; }

void Source::BeginPass() {
  named_at_.clear();
  lookouts_.clear();
  starred_ = false;
  warnings_.clear();
  invalidated_ = false;
  findings_.clear();
}

void Source::NoteName(Shape& shape, const JsonPath* path, size_t at) {
  named_at_.try_emplace(shape.id, at);
  if (path == nullptr || !is_json() || shape.reading() > Reading::kNull) return;
  Field lookout{&shape, *path, shape.reading(), shape.type()};
  if (std::ranges::count(lookouts_, lookout) == 0) lookouts_.push_back(std::move(lookout));
}

Source::Sample Source::TakeSample(std::vector<Field> fields) {
  constexpr size_t kMostSampledBytes = 512 * kKiB;
  PackedFields packing;
  for (const Field& field : fields) packing.push_back({packing.size(), field.type});
  Buffer mine(BytesOf(0.0));
  size_t rows = 0;
  const double all_rows = table_.source->Sample({.fields = std::move(fields), .shapes = &shapes_}, [&](Batch& batch) {
    for (size_t first = 0; first < batch.rows() && rows < Batch::kFullRows; first += kChunkRows) {
      Chunk chunk(packing.size());
      chunk.rows = std::min(batch.rows() - first, kChunkRows);
      for (const PackedField& field : packing)
        chunk.columns[field.slot] = batch.column(field.slot).From(first, field.type);
      const PackedRows packed(packing, chunk);
      for (size_t row = 0; row < chunk.rows && rows < Batch::kFullRows && mine.size() < kMostSampledBytes;
           ++row, ++rows)
        mine.PutText(packed[row]);
    }
  });
  Store(mine.data(), all_rows);
  const auto take_first = [](const std::vector<std::string_view>& all) {
    return Buffer(*std::ranges::max_element(all, {}, [](std::string_view one) { return Load<double>(one.data()); }));
  };
  Buffer agreed(Decide(job_.network(), job_.main_worker(), mine.view(), take_first));
  ByteReader in(agreed.view());
  Sample sample{.all_rows = in.Get<double>()};
  for (const PackedField& field : packing) sample.columns.emplace_back(field.type);
  Unpacker unpacker(packing);
  for (; !in.done(); ++sample.rows) {
    unpacker.Unpack(in.GetText().data());
    for (const auto& [slot, type, descending, nulls_first, keeps_minus_zero] : packing) {
      const Scalar value = Scalar::At(unpacker.column(slot), 0, type);
      Column& column = sample.columns[slot];
      CellOf(type) == Cell::kText && !value.is_null() ? column.AddText(value.as<Text>()) : column.AddScalar(value);
    }
  }
  return sample;
}

void Source::BeginScan() {
  if (!std::exchange(scanned_, true) || !has_pipe()) return;
  throw Error(fmt::format("{} can be read only once, but this query needs it again; keep it with CREATE TABLE first",
                          DisplayName(spec_.path())));
}

Readers Source::Read(ScanRequest& request) {
  for (const Field& lookout : lookouts_) {
    if (std::ranges::count(request.fields, lookout) == 0) request.fields.push_back(lookout);
  }
  request.shapes = &shapes_;
  request.every_column = starred_;
  if (is_json() && starred_ && shapes_.root().SeenMembers().size() > kMostStarColumns) throw TooManyKeys();
  return table_.source->Read(request);
}

void Source::Report(Finding finding) {
  const std::scoped_lock lock(mutex_);
  const auto same = std::ranges::find_if(findings_, [&](const Finding& other) {
    return other.is_key == finding.is_key && other.shape == finding.shape &&
           (finding.is_key ? other.text == finding.text : other.fitting == finding.fitting);
  });
  if (same == findings_.end()) {
    if (findings_.size() > 4 * kMostStarColumns && finding.is_key) throw Error(TooManyKeys().cause);
    findings_.push_back(std::move(finding));
  } else if (finding.position < same->position) {
    *same = std::move(finding);
  }
}

std::optional<std::string> Source::ReportMisfit(const Shape& shape, bool used, uint64_t input, const Misfit& misfit) {
  Report({{input, misfit.offset}, shape.id, misfit.fitting, misfit.excerpt});
  if (table().traits().has_one_type) {
    for (const Shape* end : shape.parent->members)
      Report({{input, misfit.offset}, end->id, misfit.fitting, misfit.excerpt});
  }
  if (!used || misfit.fitting.Has(Reading::kNull)) return std::nullopt;
  invalidated_ = true;
  if (!has_pipe()) return std::nullopt;
  Shape wider = shape;
  wider.Narrow(misfit.fitting);
  const Type guessed = TypeOf(shape.reading());
  return fmt::format("{0} is {1} here, but its first rows {2}, and a pipe cannot be read again; write CAST({0} AS {3})",
                     shape.Path(), misfit.excerpt,
                     guessed == Type::kNull ? "had no value" : fmt::format("were {}", NameOf(guessed)),
                     NameOf(TypeOf(wider.reading())));
}

std::optional<std::string> Source::ReportKey(const Shape& object, const std::string& key, uint64_t input,
                                             uint64_t offset) {
  Report({.position = {input, offset}, .shape = object.id, .text = key, .is_key = true});
  invalidated_ = true;
  if (!has_pipe()) return std::nullopt;
  return fmt::format("the key {} is new here, and a pipe cannot be read again; name the columns instead of *",
                     Excerpt(key));
}

std::string Source::PackFindings() const {
  Buffer packed;
  packed.Put(invalidated());
  for (const Finding& finding : findings_) {
    packed.Put(finding.position.first);
    packed.Put(finding.position.second);
    packed.Put<uint64_t>(finding.shape);
    packed.Put(finding.fitting);
    packed.PutText(finding.text);
    packed.Put(finding.is_key);
  }
  return std::string(packed.view());
}

void Source::UnpackFindings(std::string_view packed, std::vector<Finding>& findings) {
  ByteReader in(packed);
  if (in.Get<bool>()) invalidated_ = true;
  while (!in.done()) {
    findings.push_back({{in.Get<uint64_t>(), in.Get<uint64_t>()},
                        static_cast<size_t>(in.Get<uint64_t>()),
                        in.Get<Readings>(),
                        std::string(in.GetText()),
                        in.Get<bool>()});
  }
}

Graph::State Source::Findings() {
  return {[this] { return PackFindings(); },
          [this](std::string_view saved) {
            std::vector<Finding> earlier;
            UnpackFindings(saved, earlier);
            for (Finding& finding : earlier) Report(std::move(finding));
          }};
}

bool Source::WidenTypes() {
  std::vector<Finding> all;
  for (const std::string& theirs : AllGather(job_.network(), job_.main_worker(), PackFindings()))
    UnpackFindings(theirs, all);
  findings_.clear();
  // Those that expressions have made have no position.
  std::ranges::stable_sort(all, {}, [](const Finding& one) {
    return std::pair(one.position, one.position.first == UINT64_MAX ? std::string_view(one.text) : std::string_view());
  });
  for (const Finding& finding : all) {
    const auto [input, offset] = finding.position;
    if (finding.is_key) {
      shapes_[finding.shape].Narrow(Readings::OfJson("{}"));
      shapes_.Member(shapes_[finding.shape], finding.text).readings.Remove(Reading::kAbsent);
    } else if (Shape& shape = shapes_[finding.shape]; shape.Narrow(finding.fitting)) {
      shape.blame = finding.text;
      if (input < inputs().size())
        shape.blame += fmt::format(" at byte {} of {}", offset, DisplayName(inputs()[input].path));
    }
  }
  return invalidated();
}

bool Source::HasUnseenNames() const {
  return !retired_ && std::ranges::any_of(named_at_, [&](const auto& named) { return !shapes_[named.first].seen(); });
}

void Source::CheckNames() const {
  for (const std::string& warning : warnings_) job_.Warn(warning);
  if (starred_ && unstarred_keys_) {
    job_.Note(fmt::format("* leaves out {}, from the folders of {}; read_{}'s option hive_partitioning => true adds it",
                          Excerpt(path_columns_[starred_path_columns_].name), spec_.path(), format().name));
  }
  const std::optional<TableSource::Wrapper> wrapper = table().wrapper();
  for (const auto& [id, at] : named_at_) {
    const Shape& shape = shapes_[id];
    if (shape.readings.ambiguous()) {
      job_.Warn(fmt::format("{} is read as text, since {} can be read in two ways; give read_csv the option {}",
                            shape.Path(), shape.blame, shape.SettlingOption()));
    }
    const auto is_name = [&](const std::string& key) { return EqualsIgnoringCase(key, shape.name); };
    const bool of_wrapper = wrapper && shape.parent != nullptr && shape.parent->parent == nullptr &&
                            std::ranges::any_of(wrapper->keys, is_name);
    if (of_wrapper && shape.seen() && !starred_ && inputs().size() > 1) {
      job_.Warn(fmt::format("{} is that of the items of {}, but each file has one too; choose with {} or --records .",
                            shape.name, Excerpt(wrapper->key), wrapper->option));
    }
    if (shape.seen() || shape.parent == nullptr || !shape.parent->seen()) continue;
    const Shape& parent = *shape.parent;
    if (parent.items != &shape && parent.has_objects()) {
      throw Refusal{
          fmt::format("no record has {}{}", shape.Path(),
                      of_wrapper ? fmt::format("; the items of {} were taken for the records, so give --records . "
                                               "to read the object around them",
                                               Excerpt(wrapper->key))
                                 : SuggestPaths(shape)),
          at};
    }
    job_.Warn(fmt::format("{} is always NULL, since {} {}", shape.Path(), parent.Path(),
                          parent.reading() == Reading::kNull ? "is always null"
                          : parent.items == &shape           ? "has no such item"
                                                             : "is never an object"));
  }
}

}  // namespace muster::sql
