#include "spectra/rest/http_reply.h"

#include <nlohmann/json.hpp>

namespace muster::spectra {
namespace {

std::string Dumped(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

HttpReply SuccessReply(Json detail) {
  Json reply = {{"status", "OK"}};
  if (!detail.is_null()) reply["detail"] = std::move(detail);
  return {200, Dumped(reply)};
}

HttpReply FailureReply(const std::string& status, const std::string& detail, int code) {
  return {code, Dumped({{"status", status}, {"detail", detail}})};
}

}  // namespace muster::spectra
