#include "sql/sources/source.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "base/units.h"
#include "cluster/collectives.h"
#include "columns/type.h"
#include "exec/edge_input.h"
#include "formats/json/json_outline.h"
#include "formats/line_reader.h"
#include "sql/parse/script.h"
#include "storage/input_file.h"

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

bool Source::has_pipe() const {
  return std::ranges::any_of(inputs_, [](const Input& input) { return input.size == kEndOfInput; });
}

uint64_t Source::bytes() const {
  uint64_t total = 0;
  for (const Input& input : inputs_) total += input.size == kEndOfInput ? 1024 * kGiB : input.size;
  return total;
}

std::optional<size_t> Source::FixedColumn(const Field& field) const {
  return is_json() || is_csv() ? std::nullopt : std::optional(field.shape->id - 1);
}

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
  Field lookout{&shape, *path, shape.reading()};
  if (std::ranges::count(lookouts_, lookout) == 0) lookouts_.push_back(std::move(lookout));
}

EdgeOptions Source::OptionsOfEdges(OnError on_error) const {
  return {.hints = {spec_.hints.header, spec_.hints.separator, std::nullopt, spec_.comment_marks},
          .on_error = on_error};
}

Format Source::MakeFormat(std::vector<Field>& fields) {
  const OnError on_error = job_.options().on_error;
  if (spec_.kind == SourceSpec::Kind::kLines)
    return LinesFormat(fields.empty() ? std::nullopt : std::optional(on_error));
  if (spec_.kind == SourceSpec::Kind::kEdges) {
    EdgeOptions options = OptionsOfEdges(on_error);
    options.requires_utf8 = !fields.empty();
    return EdgeFormatOfPieces(job_.cluster(), inputs_, std::move(options));
  }
  if (is_csv()) {
    CsvRequest options{.hints = spec_.hints, .first = heading_, .every_column = starred_, .on_error = on_error};
    for (const Field& field : fields)
      options.fields.push_back({field.shape->id - 1, field.reading, true, field.shape->reading()});
    return CsvFormat(std::move(options));
  }
  for (const Field& lookout : lookouts_) {
    if (std::ranges::count(fields, lookout) == 0) fields.push_back(lookout);
  }
  JsonOptions options{.records = RecordsPath(),
                      .table = json_table_,
                      .ignore_case = true,
                      .exact_keys = shapes_.exact_keys(),
                      .on_error = on_error};
  for (const Field& field : fields) options.fields.push_back({.paths = {field.path}, .guess = field.reading});
  if (starred_) options.known_keys = shapes_.root().SeenMembers();
  if (starred_ && options.known_keys->size() > kMostStarColumns) throw TooManyKeys();
  return JsonFormat(std::move(options));
}

void Source::Report(Finding finding) {
  const std::scoped_lock lock(mutex_);
  const auto same = std::ranges::find_if(findings_, [&](const Finding& other) {
    return other.is_key == finding.is_key &&
           (finding.is_key ? other.text == finding.text
                           : other.shape == finding.shape && other.fitting == finding.fitting);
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
  if (spec_.kind == SourceSpec::Kind::kEdges) {  // Both ends have one type.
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

std::optional<std::string> Source::ReportKey(const std::string& key, uint64_t input, uint64_t offset) {
  Report({.position = {input, offset}, .text = key, .is_key = true});
  invalidated_ = true;
  if (!has_pipe()) return std::nullopt;
  return fmt::format("the key {} is new here, and a pipe cannot be read again; name the columns instead of *",
                     Excerpt(key));
}

bool Source::WidenTypes() {
  Buffer mine;
  mine.Put(invalidated());
  for (const Finding& finding : std::exchange(findings_, {})) {
    mine.Put(finding.position.first);
    mine.Put(finding.position.second);
    mine.Put<uint64_t>(finding.shape);
    mine.Put(finding.fitting);
    mine.PutText(finding.text);
    mine.Put(finding.is_key);
  }
  std::vector<Finding> all;
  for (const std::string& theirs : AllGather(job_.network(), job_.main_worker(), mine.view())) {
    ByteReader in(theirs);
    if (in.Get<bool>()) invalidated_ = true;
    while (!in.done()) {
      all.push_back({{in.Get<uint64_t>(), in.Get<uint64_t>()},
                     static_cast<size_t>(in.Get<uint64_t>()),
                     in.Get<Readings>(),
                     std::string(in.GetText()),
                     in.Get<bool>()});
    }
  }
  std::ranges::stable_sort(all, {}, &Finding::position);
  for (const Finding& finding : all) {
    const auto [input, offset] = finding.position;
    if (finding.is_key) {
      shapes_.root().Narrow(Readings::OfJson("{}"));
      shapes_.Member(shapes_.root(), finding.text).readings.Remove(Reading::kAbsent);
    } else if (Shape& shape = shapes_[finding.shape]; shape.Narrow(finding.fitting)) {
      shape.blame = finding.text;
      if (input < inputs_.size())
        shape.blame += fmt::format(" at byte {} of {}", offset, DisplayName(inputs_[input].path));
    }
  }
  return invalidated();
}

bool Source::HasUnseenNames() const {
  return std::ranges::any_of(named_at_, [&](const auto& named) { return !shapes_[named.first].seen(); });
}

void Source::CheckNames() const {
  for (const std::string& warning : warnings_) job_.Warn(warning);
  for (const auto& [id, at] : named_at_) {
    const Shape& shape = shapes_[id];
    if (shape.readings.ambiguous()) {
      job_.Warn(fmt::format("{} is read as text, since {} can be read in two ways; give read_csv the option {}",
                            shape.Path(), shape.blame, shape.SettlingOption()));
    }
    const auto is_name = [&](const std::string& key) { return EqualsIgnoringCase(key, shape.name); };
    const bool of_wrapper = shape.parent != nullptr && shape.parent->parent == nullptr &&
                            std::ranges::any_of(json_table_.wrapper_keys, is_name);
    if (of_wrapper && shape.seen() && !starred_ && inputs_.size() > 1) {
      job_.Warn(fmt::format("{} is that of the items of {}, but each file has one too; choose with {} or --records .",
                            shape.name, Excerpt(*json_table_.wrapper_key), RecordsOption(*json_table_.wrapper_key)));
    }
    if (shape.seen() || shape.parent == nullptr || !shape.parent->seen()) continue;
    const Shape& parent = *shape.parent;
    if (parent.items != &shape && parent.has_objects()) {
      throw Refusal{
          fmt::format("no record has {}{}", shape.Path(),
                      of_wrapper ? fmt::format("; the items of {} were taken for the records, so give --records . "
                                               "to read the object around them",
                                               Excerpt(*json_table_.wrapper_key))
                                 : SuggestPaths(shape)),
          at};
    }
    job_.Warn(fmt::format("{} is always NULL, since {} {}", shape.Path(), parent.Path(),
                          parent.reading() == Reading::kNull ? "is always null"
                          : parent.items == &shape           ? "has no such item"
                                                             : "is never an object"));
  }
}

Source& Catalog::Open(const SourceSpec& spec) {
  const auto options = [](const SourceSpec& of) {
    return std::tie(of.paths, of.records, of.all_text, of.hints, of.comment_marks, of.encoding);
  };
  for (Source& source : sources_) {
    const bool same_kind = spec.kind == source.spec().kind ||
                           (spec.kind == SourceSpec::Kind::kAnything && (source.is_json() || source.is_csv()));
    if (same_kind && options(spec) == options(source.spec())) return source;
  }
  if (pipes_.contains(spec.path())) {
    throw Refusal{DisplayName(spec.path()) + " can be read only once: in one way, and by statements that run together"};
  }
  Source& source = sources_.emplace_back(job_, spec);
  if (source.has_pipe()) pipes_.insert(spec.path());
  return source;
}

}  // namespace muster::sql
