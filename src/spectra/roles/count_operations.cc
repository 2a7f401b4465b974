#include <fmt/core.h>

#include "base/encoded.h"
#include "base/text.h"
#include "spectra/roles/operations.h"

namespace muster::spectra {
namespace {

// A contour may have been drawn with the spectrum's axes the other way round.
Gate ContourFor(const Spectrum& spectrum, Gate contour) {
  if (contour.type != GateType::kContour && contour.type != GateType::kGammaContour) {
    throw Error(fmt::format("{} is not a contour", Excerpt(contour.name)));
  }
  const std::vector<Slot>& own = spectrum.parameters[0];
  const auto has_pair = [&](size_t x, size_t y) {
    for (size_t i = 0; contour.parameters.size() == 2 && i < own.size(); i += 2) {
      if (own[i] == contour.parameters[x] && own[i + 1] == contour.parameters[y]) return true;
    }
    return false;
  };
  if ((spectrum.type == SpectrumType::k2D || spectrum.type == SpectrumType::kPairs) && has_pair(1, 0) &&
      !has_pair(0, 1)) {
    for (Point& point : contour.points) std::swap(point.x, point.y);
  }
  return contour;
}

}  // namespace

Histogram FetchContents(SinkLine& sink, Worker& worker, uint32_t id) {
  const Buffer reply = sink.Call(worker, {Request::Kind::kContents, id});
  ByteReader in(reply.view());
  Histogram histogram{decoded<std::vector<Axis>>(in.GetText())};
  histogram.cells.resize(in.rest().size() / sizeof(Count));
  CopyBytes(reinterpret_cast<char*>(histogram.cells.data()), in.rest().data(), in.rest().size());
  return histogram;
}

Histogram ContentsOf(Root& root, const std::string& spectrum) {
  return FetchContents(root.sink(), root.worker(), root.catalog().spectra.Get(spectrum).id);
}

Histogram::Outliers OutliersOf(Root& root, const std::string& spectrum) {
  const Request request{Request::Kind::kOutliers, root.catalog().spectra.Get(spectrum).id};
  return root.sink().Call(root.worker(), request).Pop<Histogram::Outliers>();
}

Count AccessChannel(Root& root, const std::string& spectrum, const std::vector<int64_t>& at,
                    std::optional<int64_t> count) {
  const Spectrum& defined = root.catalog().spectra.Get(spectrum);
  if (at.size() != defined.axes.size()) {
    throw Error(fmt::format("a channel of {} has {}", Excerpt(spectrum),
                            defined.axes.size() == 1 ? "one index" : "two indices"));
  }
  for (size_t i = 0; i < at.size(); ++i) {
    if (at[i] < 0 || at[i] >= defined.axes[i].bins) {
      throw Error(
          fmt::format("{} has the channels 0 to {} there, not {}", Excerpt(spectrum), defined.axes[i].bins - 1, at[i]));
    }
  }
  if (const Count largest = LargestCount(defined.cell_type); count && (*count > largest || *count < -largest)) {
    throw Error(fmt::format("a channel of {} holds at most {}", Excerpt(spectrum), FormatCount(largest)));
  }
  Request request{.kind = Request::Kind::kChannel,
                  .id = defined.id,
                  .channels = {{static_cast<uint32_t>(at[0]), at.size() == 2 ? static_cast<uint32_t>(at[1]) : 0,
                                count.value_or(0)}}};
  if (count) root.Settle();
  const auto before = root.sink().Call(root.worker(), request).Pop<Count>();
  request.kind = Request::Kind::kSet;
  if (count) root.sink().Post(request);
  return before;
}

void ClearSpectra(Root& root, const std::vector<std::string>& spectra, Request::Kind how) {
  for (const std::string& name : spectra) root.catalog().spectra.Get(name);
  root.Settle();
  for (const std::string& name : spectra) {
    root.sink().Post({how, root.catalog().spectra.Get(name).id});
    if (how == Request::Kind::kClear) root.gate_history().Clear(name, root.status().total.events);
  }
  root.sink().Call(root.worker(), {Request::Kind::kPing});  // So that no later count overtakes it.
}

Integral IntegrateGate(Root& root, const std::string& spectrum, const std::string& gate) {
  const Histogram histogram = ContentsOf(root, spectrum);
  const Gate& region = root.catalog().gates.Get(gate);
  if (histogram.is_2d())
    return IntegratePolygon(histogram, ContourFor(root.catalog().spectra.Get(spectrum), region).points);
  if (region.type != GateType::kSlice && region.type != GateType::kGammaSlice)
    throw Error(fmt::format("{} is not a slice", Excerpt(gate)));
  return IntegrateRange(histogram, region.low, region.high, false);
}

void MakeProjection(Root& root, const std::string& source, const std::string& name, const std::string& direction,
                    const std::string& contour, bool snapshot) {
  using enum SpectrumType;
  Catalog& catalog = root.catalog();
  const Spectrum whole = catalog.spectra.Get(source);
  if (whole.type != k2D && whole.type != kGamma2D && whole.type != kPairs)
    throw Error("only a spectrum of type 2, g2 or m2 can be projected");
  if (!EqualsIgnoringCase(direction, "x") && !EqualsIgnoringCase(direction, "y"))
    throw Error("a projection's direction is x or y");
  const size_t axis = EqualsIgnoringCase(direction, "x") ? 0 : 1;
  // With a + gate of contours, each pair of an m2 has its own.
  const bool by_pair = whole.type == kPairs && !contour.empty() && catalog.gates.Get(contour).type == GateType::kOr;
  const bool has_one_contour = !contour.empty() && !by_pair;
  std::vector<Shape> shapes;
  if (has_one_contour) shapes.emplace_back(ContourFor(whole, catalog.gates.Get(contour)));
  for (const GateId part : by_pair ? catalog.gates.Get(contour).gates : std::vector<GateId>())
    shapes.emplace_back(ContourFor(whole, catalog.gates.all()[part]));

  root.Settle();
  Request counts{.kind = Request::Kind::kSet, .channels = Project(ContentsOf(root, source), axis == 1, shapes)};
  const SpectrumSpec spec = catalog.spectra.SpecOf(whole);
  counts.id = catalog.spectra
                  .Create({.name = name,
                           .type = by_pair             ? kProjection
                                   : whole.type == k2D ? k1D
                                                       : kGamma1D,
                           .parameters = {by_pair ? spec.parameters[0]
                                                  : spec.ParametersAlong(whole.type == kGamma2D ? 0 : axis)},
                           .axes = {whole.axes[axis]},
                           .snapshot = snapshot || whole.snapshot,
                           .along_y = by_pair && axis == 1,
                           .regions = {contour}})
                  .id;
  root.sink().Post(counts);
  if (snapshot || (!whole.gate && !has_one_contour)) return;
  std::string gate = has_one_contour ? contour : catalog.spectra.GateNameOf(whole);
  if (whole.gate && has_one_contour) {
    const std::string own = catalog.spectra.GateNameOf(whole);
    gate = fmt::format("__PROJECTIONGATE__{}__AND__{}__", contour, own);
    catalog.gates.Define(gate, {.type = GateType::kAnd, .gates = {contour, own}});
  }
  catalog.spectra.ApplyGate(gate, name);
}

}  // namespace muster::spectra
