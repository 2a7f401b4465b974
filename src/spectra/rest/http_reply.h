#pragma once

#include <map>
#include <string>

#include <nlohmann/json_fwd.hpp>

namespace muster::spectra {

// Clients depend on the order of keys.
using Json = nlohmann::ordered_json;

struct HttpReply {
  int code = 200;
  std::string body;
  std::string type = "application/json; charset=utf-8";
  std::map<std::string, std::string> headers;
};

// In SpecTcl's forms. A null `detail` is left out.
HttpReply SuccessReply(Json detail);
HttpReply FailureReply(const std::string& status, const std::string& detail, int code = 200);

}  // namespace muster::spectra
