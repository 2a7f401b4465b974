// The routes, as thin fronts on the root's operations. They run on the root's thread.
#pragma once

#include <nlohmann/json.hpp>

#include "spectra/rest/access.h"
#include "spectra/rest/trace_queues.h"
#include "spectra/tcl/commands.h"

namespace muster::spectra {

// One request.
struct Call {
  Strings Matching(const auto& map, const std::string& key = "pattern") const {
    return MatchingNames(map, query.Text(key, "*"));
  }

  // An array of what `item` makes of each name.
  Json Each(const Strings& names, FunctionRef<Json(const std::string&)> item) const {
    Json items = Json::array();
    for (const std::string& name : names) items.push_back(item(name));
    return items;
  }

  Root& root;
  Catalog& catalog;
  Interp& interp;
  TraceQueues& traces;
  const Access& access;
  const Query& query;
  bool may_change = false;
  uint64_t catalog_revision = 0;

  Json detail;  // Null for none.

  // If set, it makes the reply instead, on the connection's thread, while the root goes on dealing.
  std::function<HttpReply(Worker&)> finish;
};

struct Route {
  enum Effect : uint8_t { kReads, kChanges };

  std::string_view path;
  Effect effect;
  void (*run)(Call&);
};

std::span<const Route> ParameterRoutes();
std::span<const Route> SpectrumRoutes();
std::span<const Route> GateRoutes();
std::span<const Route> ContentRoutes();
std::span<const Route> RunRoutes();
std::span<const Route> FilterRoutes();
std::span<const Route> PipelineRoutes();
std::span<const Route> FitRoutes();
std::span<const Route> DisplayerRoutes();

// Has the connection's thread fetch the spectrum `name`, and make the reply of it.
void ReplyWithContents(Call& call, const std::string& name, std::function<HttpReply(const Histogram&)> reply);

// As the lists give them.
Json SpectrumObject(const Catalog& catalog, const Spectrum& spectrum);
Json GateObject(const Catalog& catalog, const Gate& gate);

// What spectrum/create and gate/edit are asked for.
SpectrumSpec SpectrumSpecOf(const Query& query);
GateSpec GateSpecOf(const Query& query);

// Spectra of more are not served.
inline constexpr uint64_t kMostServedCells = 4098 * 4098;

// From xcoord and ycoord.
std::vector<Point> PointsOf(const Query& query);

}  // namespace muster::spectra
