// Edits of the processors and their pipelines. All throw Error.
#pragma once

#include "spectra/model/definitions.h"

namespace muster::spectra {

uint32_t StepNamed(const Processing& processing, const std::string& name);
uint32_t PipelineNamed(const Processing& processing, const std::string& name);

// Makes a step known, and returns it. A plugin or a decoder that is known already stays one.
uint32_t RegisterStep(Processing& processing, const Step& step);
void RemoveStep(Processing& processing, const std::string& name);

// Puts a step at the end of the pipeline in use, unless that has it: definition files are sourced again. The first
// replaces the default decoder.
void UseStep(Processing& processing, const Step& step);

void MakePipeline(Processing& processing, const std::string& name, std::vector<uint32_t> steps = {});
void AddToPipeline(Processing& processing, const std::string& pipeline, const std::string& step);
void RemoveFromPipeline(Processing& processing, const std::string& pipeline, const std::string& step);
void ClearPipeline(Processing& processing, const std::string& pipeline);

// Returns the unpacker.
const Step& RouteFragments(Processing& processing, const std::string& unpacker, uint32_t source,
                           const std::string& pipeline);

}  // namespace muster::spectra
