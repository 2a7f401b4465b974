#pragma once

#include <memory>
#include <string>
#include <vector>

#include <isa-l/igzip_lib.h>

#include "base/error.h"

namespace muster::spectra {

// Compresses a reply as it is written, since a large spectrum's text is many times its size. `wrapper` is ISA-L's.
class Deflater {
 public:
  explicit Deflater(uint16_t wrapper) {
    isal_deflate_init(stream_.get());
    stream_->gzip_flag = wrapper;
    stream_->level = 1;
    stream_->level_buf = tables_.data();
    stream_->level_buf_size = tables_.size();
  }

  void Add(std::string_view bytes, bool last = false) {
    constexpr size_t kStep = 64 << 10;
    stream_->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
    stream_->avail_in = bytes.size();
    stream_->end_of_stream = last ? 1 : 0;
    do {
      out_.resize(out_.size() + kStep);
      stream_->next_out = reinterpret_cast<uint8_t*>(out_.data() + out_.size() - kStep);
      stream_->avail_out = kStep;
      MUSTER_CHECK(isal_deflate(stream_.get()) == COMP_OK);
      out_.resize(out_.size() - stream_->avail_out);
    } while (last ? stream_->internal_state.state != ZSTATE_END : stream_->avail_in > 0);
  }

  std::string Finish(std::string_view bytes) { return Add(bytes, true), std::move(out_); }

 private:
  std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
  std::vector<uint8_t> tables_ = std::vector<uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  std::string out_;
};

}  // namespace muster::spectra
