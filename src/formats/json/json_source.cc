#include "formats/json/json_source.h"

#include <map>

#include "formats/json/json_outline.h"
#include "formats/json/json_reader.h"
#include "storage/input/peek.h"

namespace muster {
namespace {

// Collective. Looks at the first few inputs, so that all are read alike: as wrappers, or as one record each.
JsonTable JudgeJsonTable(Cluster& cluster, std::vector<Input>& inputs, const JsonOptions& options) {
  constexpr size_t kMostFiles = 64;
  if (options.records) return {};
  std::vector<JsonOutline> files;
  Window window(cluster, cluster.worker(0));
  for (size_t i = 0; i < std::min(inputs.size(), kMostFiles); ++i) {
    // A pipe may not be written until those before it have been read.
    if (inputs[i].size == 0 || (inputs[i].size == kEndOfInput && i > 0)) continue;
    const bool whole = Peek(cluster, inputs[i], TextSource::kPeekedBytes, window);
    try {
      uint64_t start = window.SkipByteOrderMark();
      SkipAssignment(window, start);
      JsonCursor cursor(window, start);
      JsonOutline file = JsonOutline::Read(cursor, options.record_keys);
      if (file.keys.empty()) continue;
      files.push_back(std::move(file));
    } catch (const InputError&) {  // The scan will meet it, if it is more than the end of the window.
      break;
    }
    if (!whole || !files.back().alone) break;
  }
  return JudgeOutlines(files);
}

void LearnShape(Shapes& shapes, Shape& shape, std::string_view record, JsonCursor& cursor) {
  const int first = cursor.Peek();
  const size_t begin = cursor.offset();
  if (first == '{') {
    std::map<const Shape*, std::string> spellings;
    cursor.ForEachMember([&](const std::string& key) {
      Shape& member = shapes.Member(shape, key);
      if (spellings.try_emplace(&member, key).first->second != key) shapes.MakeExact(key);
      LearnShape(shapes, member, record, cursor);
    });
  } else if (cursor.Take('[')) {
    for (bool more = !cursor.Take(']'); more; more = cursor.TakeSeparator(']'))
      LearnShape(shapes, shapes.ItemsOf(shape), record, cursor);
  } else {
    cursor.SkipValue();
  }
  const std::string_view value = record.substr(begin, cursor.offset() - begin);
  if (shape.Narrow(Readings::OfJson(value))) shape.blame = ExcerptOfJson(value);
}

class JsonSource final : public TextSource {
 public:
  bool SetOption(const TableOption& option) override {
    if (option.name != "records" || !option.is_text()) return false;
    records_ = ParseJsonPath(option.text);
    return true;
  }

  Traits traits() const override { return {Typing::kJson}; }

  bool Describe(Shapes& shapes) override {
    bool judged = false;
    bool all_good = true;
    const bool all = SampleInputs([&](Window& window, bool whole) {
      if (!std::exchange(judged, true)) table_ = JudgeJsonTable(context().cluster, context().inputs, Options());
      JsonOptions options = Options();
      options.fields = {{{JsonPath()}, Type::kJson}};
      options.on_error = OnError::kSkip;
      std::vector<std::string> records;
      ReadSample(JsonFormat(options), window, whole, [&](const Batch& batch) {
        all_good &= batch.skipped == 0;
        for (size_t row = 0; row < batch.rows(); ++row) {
          if (!batch.columns[0].IsNull(row)) records.emplace_back(batch.columns[0].GetText(row));
        }
      });
      shapes.Learn([&] {
        for (const std::string& record : records) {
          JsonCursor cursor(record);
          LearnShape(shapes, shapes.root(), record, cursor);
        }
      });
      return !records.empty() || !whole;
    });
    return all && all_good;
  }

  std::optional<Wrapper> wrapper() const override {
    if (!table_.wrapper_key) return std::nullopt;
    return Wrapper{*table_.wrapper_key, RecordsOption(*table_.wrapper_key), table_.wrapper_keys};
  }

 private:
  JsonOptions Options() const {
    return {.records = records_ ? records_ : context().records, .table = table_, .on_error = on_error()};
  }

  Format FormatFor(const ScanRequest& request) override {
    JsonOptions options = Options();
    for (const ScanRequest::Field& field : request.fields) {
      options.fields.push_back({{field.path}, field.type});
      if (field.shape != nullptr) options.fields.back().guess = field.reading;
    }
    if (request.shapes != nullptr) {
      options.ignore_case = true;
      options.exact_keys = request.shapes->exact_keys();
      if (request.every_column) options.known_keys = (*request.shapes)[0].SeenMembers();
    } else if (inputs().size() > 1) {
      options.table = JudgeJsonTable(context().cluster, context().inputs, options);
    }
    return JsonFormat(std::move(options));
  }

  std::optional<JsonPath> records_;
  JsonTable table_;
};

}  // namespace

std::unique_ptr<TableSource> MakeJsonSource() { return std::make_unique<JsonSource>(); }

bool BeginsJson(std::string_view head) {
  head.remove_prefix(std::min(head.find_first_not_of(" \t\r\n\xEF\xBB\xBF"), head.size()));
  return head.empty() || IsOpeningBracket(head.front()) || BeginsWithAssignment(head);
}

}  // namespace muster
