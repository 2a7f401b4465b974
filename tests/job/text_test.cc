#include <gtest/gtest.h>

#include "base/units.h"
#include "job/console.h"
#include "job/text_table.h"

namespace muster {
namespace {

TEST(ProgressLine, ShowsRateAndTimeLeft) {
  EXPECT_EQ(ProgressLine(kGiB, 4 * kGiB, 10),
            "[#####               ]  25%  1.0 GiB of 4.0 GiB  102.4 MiB/s  30 s left");
  EXPECT_EQ(ProgressLine(kGiB, std::nullopt, 2), "1.0 GiB read  512.0 MiB/s");
  EXPECT_EQ(ProgressLine(0, 0, 0), "0 B read  0 B/s");
}

TEST(TextTable, LinesColumnsUp) {
  TextTable table({{"N", TextTable::Align::kRight}, {"Name"}});
  table.AddRow({"10", "a"});
  EXPECT_EQ(table.Render(), "   N  Name\n  10  a\n");
}

}  // namespace
}  // namespace muster
