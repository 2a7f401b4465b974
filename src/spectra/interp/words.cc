#include "spectra/interp/words.h"

#include <tcl.h>

#include <array>
#include <charconv>
#include <mutex>

#include "base/text.h"

namespace muster::spectra {

std::string List(const Strings& elements) {
  std::vector<const char*> texts;
  texts.reserve(elements.size());
  for (const std::string& element : elements) texts.push_back(element.c_str());
  char* const merged = Tcl_Merge(static_cast<int>(texts.size()), texts.data());
  std::string list = merged;
  Tcl_Free(merged);
  return list;
}

Strings SplitList(const std::string& list) {
  int count = 0;
  const char** texts = nullptr;
  if (Tcl_SplitList(nullptr, list.c_str(), &count, &texts) != TCL_OK) throw Error(Excerpt(list) + " is not a Tcl list");
  Strings elements(texts, texts + count);
  Tcl_Free(reinterpret_cast<char*>(texts));
  return elements;
}

bool Matches(const std::string& name, const std::string& pattern) {
  return name == pattern || Tcl_StringMatch(name.c_str(), pattern.c_str()) != 0;
}

void StartTcl() {
  static std::once_flag started;
  std::call_once(started, [] {
    Tcl_FindExecutable(nullptr);
    Tcl_SetSystemEncoding(nullptr, "utf-8");  // Names must have the same bytes in scripts, files and plugins.
  });
}

std::string NativePath(const std::string& path) {
  StartTcl();
  Tcl_DString buffer;
  if (!path.starts_with('~') || Tcl_TranslateFileName(nullptr, path.c_str(), &buffer) == nullptr) return path;
  std::string expanded = Tcl_DStringValue(&buffer);
  Tcl_DStringFree(&buffer);
  return expanded;
}

std::optional<double> ParseReal(std::string_view text) {
  text = TrimBlanks(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string RealText(double value) {
  std::array<char, TCL_DOUBLE_SPACE> text{};
  Tcl_PrintDouble(nullptr, value, text.data());
  return text.data();
}

}  // namespace muster::spectra
