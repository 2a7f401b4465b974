#include "exec/edge_input.h"

#include "base/units.h"
#include "exec/peek.h"

namespace muster {

Format EdgeFormatOfPieces(Cluster& cluster, std::vector<Input>& inputs, EdgeOptions options) {
  if (inputs.size() > 1) {
    Window window(cluster, cluster.worker(0));
    Peek(cluster, inputs.front(), 256 * kKiB, window);
    options.first_piece = ReadEdgeHeading(window, options);
  }
  return EdgeFormat(std::move(options));
}

}  // namespace muster
