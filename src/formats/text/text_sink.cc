#include "formats/text/text_sink.h"

#include "base/text.h"
#include "formats/text/text_writer.h"

namespace muster {
namespace {

class TextSink final : public TableSink {
 public:
  explicit TextSink(TextStyle::Format format) : style_{format} {}

  bool SetOption(const TableOption& option) override {
    if (option.name == "header") {
      style_.header = option.truth();
    } else if (option.name == "delimiter" || option.name == "delim" || option.name == "sep") {
      style_.separator = option.character();
      if (style_.separator == '"') option.Require("not the quote");
    } else if (option.name == kSpreadsheetSafe) {
      style_.spreadsheet_safe = option.truth();
    } else if (option.name == "compression") {
      const std::string codec = LowerCase(option.text);
      if (codec != "auto") codec_ = codec == "none" || codec == "uncompressed" ? "" : codec;
      if (!codec_.empty() && codec_ != "gzip" && codec_ != "zstd") option.Require("gzip, zstd or none for text");
    } else {
      return false;
    }
    return true;
  }

  std::string extension() const override {
    const std::string plain = style_.format == TextStyle::Format::kNdjson ? ".ndjson"
                              : style_.separator == '\t'                  ? ".tsv"
                                                                          : ".csv";
    return plain + (codec_.empty() ? "" : codec_ == "gzip" ? ".gz" : ".zst");
  }
  bool is_text() const override { return true; }

  void Open(std::vector<Column> columns) override {
    columns_ = std::move(columns);
    if (style_.format == TextStyle::Format::kNdjson) RenameRepeats(columns_);
  }

  std::string Heading() const override { return TextWriter(columns_, style_).Heading(); }
  std::unique_ptr<Stager> MakeStager() const override { return std::make_unique<TextWriter>(columns_, style_); }
  const BlockEncoder* encoder() const override { return codec_.empty() ? nullptr : &TextCompressor(codec_); }

 private:
  TextStyle style_;
  std::string codec_;
  std::vector<Column> columns_;
};

}  // namespace

std::unique_ptr<TableSink> MakeCsvSink() { return std::make_unique<TextSink>(TextStyle::Format::kCsv); }
std::unique_ptr<TableSink> MakeNdjsonSink() { return std::make_unique<TextSink>(TextStyle::Format::kNdjson); }
std::unique_ptr<TableSink> MakeCellSink() { return std::make_unique<TextSink>(TextStyle::Format::kTable); }

}  // namespace muster
