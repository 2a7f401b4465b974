#pragma once

#include "spectra/analysis/decoders/xdr_filter.h"
#include "spectra/model/definitions.h"
#include "storage/output/output_file.h"

namespace muster::spectra {

// The file of an enabled filter. It is given the items of a parameter file.
class FilterFile {
 public:
  FilterFile(const std::string& path, FilterFormat format) : file_(path) {
    if (format == FilterFormat::kXdr) xdr_.emplace();
  }

  void Write(Worker& worker, std::string_view items) {
    Buffer blocks;
    if (xdr_) xdr_->Translate(items, blocks);
    file_.Write(worker, xdr_ ? blocks.view() : items);
  }

  void PublishSoFar(Worker& worker) {
    Flush(worker);
    file_.PublishSoFar(worker);
  }

  void Close(Worker& worker) {
    Flush(worker);
    file_.Close(worker);
    file_.Publish();
  }

 private:
  void Flush(Worker& worker) {
    Buffer block;
    if (xdr_) xdr_->Flush(block);
    file_.Write(worker, block.view());
  }

  OutputFile file_;
  std::optional<XdrFilterWriter> xdr_;
};

}  // namespace muster::spectra
