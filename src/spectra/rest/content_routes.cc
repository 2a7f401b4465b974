#include <fmt/compile.h>

#include "spectra/rest/deflater.h"
#include "spectra/rest/routes.h"

namespace muster::spectra {
namespace {

HttpReply ContentsReply(const Histogram& histogram, bool compress) {
  const auto [under, over] = histogram.CountOutliers();
  const bool two = histogram.is_2d();
  std::string text = R"({"status":"OK","detail":{)";
  if (!two) {
    text += fmt::format(R"("statistics":{{"xunderflow":{},"xoverflow":{}}})", under[0], over[0]);
  } else if (compress) {
    text += fmt::format(R"("statistics":{{"xunderflow":{},"yunderflow":{},"xoverflow":{},"yoverflow":{}}})", under[0],
                        under[1], over[0], over[1]);
  } else {
    text += fmt::format(R"("xoverflow":{},"xunderflow":{},"yoverflow":{},"yunderflow":{})", over[0], under[0], over[1],
                        under[1]);
  }
  text += R"(,"channels":[)";

  std::optional<Deflater> deflater;
  if (two && compress) deflater.emplace(IGZIP_DEFLATE);
  uint64_t deflated_bytes = 0;
  size_t skipped_comma = 1;
  std::array<char, 64> entry{};
  histogram.ForEachChannel([&](uint32_t x, uint32_t y, Count count) {
    char* const end = two ? fmt::format_to(entry.data(), FMT_COMPILE(R"(,{{"x":{},"y":{},"v":{}}})"), x, y, count)
                          : fmt::format_to(entry.data(), FMT_COMPILE(R"(,{{"x":{},"v":{}}})"), x, count);
    text.append(entry.data() + std::exchange(skipped_comma, 0), end);
    if (!deflater || text.size() < 64 << 10) return;
    deflater->Add(text);
    deflated_bytes += text.size();
    text.clear();
  });
  text += "]}}";
  if (!deflater) return {.body = std::move(text)};
  return {.body = deflater->Finish(text),
          .headers = {{"Content-Encoding", "deflate"},
                      {"Uncompressed-Length", std::to_string(deflated_bytes + text.size())}}};
}

const Spectrum& ServedSpectrum(const Call& call, const std::string& name) {
  const Spectrum& spectrum = call.catalog.spectra.Get(name);
  if (CellCount(spectrum.axes) > kMostServedCells)
    throw RestError("spectrum too large", "the limit is 4096 x 4096 channels; swrite has none");
  return spectrum;
}

void GetContents(Call& call) {
  ReplyWithContents(call, call.query.Text("name"),
                    [compress = call.query.Flag("compress", true)](const Histogram& histogram) {
                      return ContentsReply(histogram, compress);
                    });
}

void ListStatistics(Call& call) {
  call.detail = call.Each(call.Matching(call.catalog.spectra.all()), [&](const std::string& name) {
    const auto [under, over] = OutliersOf(call.root, name);
    const bool two = call.catalog.spectra.Get(name).axes.size() == 2;
    return Json{{"name", name},
                {"underflows", two ? Json(under) : Json::array({under[0]})},
                {"overflows", two ? Json(over) : Json::array({over[0]})}};
  });
}

Count ChannelOfCall(Call& call, bool set) {
  const Query& query = call.query;
  const std::string& name = query.Text("spectrum");
  const bool two = call.catalog.spectra.Get(name).axes.size() == 2;
  std::vector<int64_t> at = {query.Whole("xchannel")};
  if (two) at.push_back(query.Whole("ychannel"));
  return AccessChannel(call.root, name, at,
                       set ? std::optional(query.Whole("value", -INT32_MAX, INT32_MAX)) : std::nullopt);
}

void Integrate(Call& call) {
  const Query& query = call.query;
  const std::string& name = query.Text("spectrum");
  const bool two = ServedSpectrum(call, name).axes.size() == 2;
  Integral integral;
  try {
    integral = query.Has("gate") ? IntegrateGate(call.root, name, query.Text("gate"))
               : two             ? IntegratePolygon(ContentsOf(call.root, name), PointsOf(query))
                     : IntegrateRange(ContentsOf(call.root, name), query.Real("low"), query.Real("high"), true);
  } catch (const RestError&) {
    throw;
  } catch (const Error& error) {
    throw RestError("bad parameter", error.what());  // CutiePie takes any other status for a result.
  }
  call.detail = {{"centroid", two ? Json(integral.centroid) : Json(integral.centroid[0])},
                 {"fwhm", two ? Json(integral.fwhm) : Json(integral.fwhm[0])},
                 {"counts", integral.counts}};
}

}  // namespace

void ReplyWithContents(Call& call, const std::string& name, std::function<HttpReply(const Histogram&)> reply) {
  call.finish = [&sink = call.root.sink(), id = ServedSpectrum(call, name).id,
                 reply = std::move(reply)](Worker& worker) { return reply(FetchContents(sink, worker, id)); };
}

std::span<const Route> ContentRoutes() {
  using enum Route::Effect;
  static constexpr auto kRoutes = std::to_array<Route>({
      {"/spectcl/spectrum/contents", kReads, GetContents},
      {"/spectcl/specstats", kReads, ListStatistics},
      {"/spectcl/channel/get", kReads, [](Call& call) { call.detail = ChannelOfCall(call, false); }},
      {"/spectcl/channel/set", kChanges, [](Call& call) { ChannelOfCall(call, true); }},
      {"/spectcl/integrate", kReads, Integrate},
  });
  return kRoutes;
}

}  // namespace muster::spectra
