// How one product shows another the keys of a table, which only the first knows how to read.
#pragma once

#include "exec/graph.h"

namespace muster {

// The columns of one key.
using KeyColumns = std::vector<std::string>;

// Spells packed keys, for one worker. `key` is an index into the keys that were asked for. Padding must follow
// `packed`. The values have commas between them, and a null is empty.
using KeySpeller = std::function<std::string_view(size_t key, std::string_view packed)>;

// Adds what takes the keys to `graph`. It gets blocks of whole records. A record is a row for each key in turn, whose
// key is packed as a shuffle would pack it. If the input must be read again, this is called again, to start afresh.
using AddKeySink = std::function<RowSink&(Graph& graph, const std::function<KeySpeller()>& make_speller)>;

// Collective.
using KeySource = std::function<void(const std::vector<KeyColumns>& keys, const AddKeySink& add_sink)>;

}  // namespace muster
