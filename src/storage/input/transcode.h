#pragma once

#include <memory>
#include <string>

#include "profile/recorder.h"
#include "storage/input/byte_stream.h"

namespace muster {

// The text of `source`, which messages call `name`, as UTF-8; null if that is its encoding already. Bytes that are no
// character of `encoding` throw, and so does an encoding that iconv does not know. `source` must outlive the result.
std::unique_ptr<ByteStream> Transcode(ByteStream& source, std::string name, const std::string& encoding,
                                      Recorder& recorder);

// What follows "the text is not UTF-8" in a message.
inline constexpr std::string_view kAdviceOnEncoding = "name its encoding, as with --encoding WINDOWS-1252";

}  // namespace muster
