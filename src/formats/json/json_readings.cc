#include "formats/json/json_token.h"
#include "formats/reading.h"

namespace muster {

Readings Readings::OfJson(std::string_view value) {
  using enum Reading;
  if (value == "null") return Readings(~BitOf(kAbsent));
  Readings fitting = Only(kJson);
  if (value.front() != '{') fitting.Add(kAnythingButObjects);
  if (value.front() == '{' || value.front() == '[') return fitting;
  fitting.Add(kText);
  const auto try_all = [&](std::string_view text, std::initializer_list<Reading> readings) {
    for (const Reading reading : readings) {
      if (ReadCell(text, reading, Codes::kAreNumbers)) fitting.Add(reading);
    }
  };
  if (value.front() == '"') {
    try_all(value.substr(1, value.size() - 2), {kDate, kTimestamp});
    fitting.AddTraitsOf(value.substr(1, value.size() - 2));
  } else if (IsJsonWord(value)) {
    try_all(value, {kBool, kInt, kHuge, kDouble});
  }
  return fitting;
}

}  // namespace muster
