#pragma once

#include "spectra/roles/links.h"

namespace muster::spectra {

// The stage in which every worker analyses what the root deals, until kEnd.
class AnalysisStage final : public Stage {
 public:
  explicit AnalysisStage(Links& links) : links_(links) {}

  Task Run(Worker& worker) override;

 private:
  void Obey(Worker& worker, Analyser& analyser, const Buffer& parcel, Recorder::Clock::time_point& next_flush);
  void SendToSink(Worker& worker, Buffer bytes, const Order& order);

  Links& links_;
};

}  // namespace muster::spectra
