#include "exec/json_input.h"

#include "exec/peek.h"
#include "formats/json/json_outline.h"

namespace muster {

JsonTable JudgeJsonTable(Cluster& cluster, std::vector<Input>& inputs, const JsonOptions& options) {
  constexpr size_t kMostFiles = 64;
  if (options.records) return {};
  std::vector<JsonOutline> files;
  Window window(cluster, cluster.worker(0));
  for (size_t i = 0; i < std::min(inputs.size(), kMostFiles); ++i) {
    // A pipe may not be written until those before it have been read.
    if (inputs[i].size == 0 || (inputs[i].size == kEndOfInput && i > 0)) continue;
    const bool whole = Peek(cluster, inputs[i], kPeekedJsonBytes, window);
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

}  // namespace muster
