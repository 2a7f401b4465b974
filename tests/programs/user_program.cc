// A program such as a user writes. Its first argument names a scenario; tests/flow/flow_test.cc checks what each
// prints.
#include <cmath>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

#include <muster/muster.h>

namespace {

using muster::Context;
using muster::later;
using Number = std::uint64_t;

void Require(bool holds, const std::string& what) {
  if (!holds) throw std::runtime_error(what + " differs from the model");
}

struct Sale {
  std::string shop;
  std::vector<int> items;
  auto operator<=>(const Sale&) const = default;
};

constexpr Number kSales = 20'000;
Sale MakeSale(Number i) {
  return {"shop " + std::to_string(i * i % 997), std::vector<int>(i % 3, static_cast<int>(i % 50) - 9)};
}

// Each operation beside the same thing done with std containers, checked on every rank.
void Operations(Context& context) {
  std::vector<Sale> sales;
  std::map<std::string, std::vector<int>> by_shop;
  for (Number i = 0; i < kSales; ++i) {
    const Sale& sale = sales.emplace_back(MakeSale(i));
    for (const int item : sale.items) by_shop[sale.shop].push_back(item);
  }
  const auto all = context.generate(kSales, MakeSale).keep();
  const auto items = all.flat_map<std::pair<std::string, int>>([](const Sale& sale, auto emit) {
    for (const int item : sale.items) emit({sale.shop, item});
  });
  const auto lists = items.group_by_key([](const std::string& shop, auto& values) {
    std::pair<std::string, std::vector<int>> list{shop, {}};
    for (const int value : values) list.second.push_back(value);
    return list;
  });
  Require(lists.collect() == decltype(lists.collect())(by_shop.begin(), by_shop.end()), "group_by_key");

  std::vector<std::pair<std::string, int>> largest;
  largest.reserve(by_shop.size());
  for (const auto& [shop, list] : by_shop) largest.emplace_back(shop, *std::ranges::max_element(list));
  Require(items.reduce_by_key([](int a, int b) { return std::max(a, b); }).collect() == largest, "reduce_by_key");
  Require(items.map([](const auto& item) { return item.first; }).distinct().count() == by_shop.size(), "distinct");

  const auto size = [](const Sale& sale) { return sale.items.size(); };
  std::ranges::stable_sort(sales, std::greater(), size);
  Require(all.top_k(25, size) == std::vector(sales.begin(), sales.begin() + 25), "top_k");
  const auto is_rare = [](const Sale& sale) { return sale.shop.ends_with("11"); };
  std::erase_if(sales, std::not_fn(is_rare));
  std::ranges::stable_sort(sales, std::less(), size);
  Require(all.filter(is_rare).sort(size).gather() == (context.rank() == 0 ? sales : std::vector<Sale>()),
          "sort, gather");
  Require(context.broadcast(MakeSale(context.rank() + 5)) == MakeSale(5), "broadcast");
}

void Joins(Context& context) {
  using Key = std::optional<Number>;
  const auto left = context.generate(4, [](Number i) { return std::pair(i == 0 ? Key() : Key(4 - i), i); });
  const auto right = context.generate(4, [](Number i) { return std::pair(i == 0 ? Key() : Key(i / 2 + 1), 10 * i); });
  const auto show = [](const auto& match) {
    return std::to_string(match.second.first) + ":" + std::to_string(Key(match.second.second).value_or(0));
  };
  const auto semi = left.semi_join(right).map([](const auto& match) { return std::to_string(match.second); });
  left.join(right).map(show).concat(left.left_join(right).map(show)).concat(semi).write("-");
}

// A join's result is ordered by both its sides, so each round would double what keep() has to store.
void Rounds(Context& context) {
  auto pairs = context.generate(50, [](Number i) { return std::pair(49 - i, Number{0}); });
  for (int round = 0; round < 30; ++round) {
    pairs =
        pairs.join(pairs).map([](const auto& match) { return std::pair(match.first, match.second.first + 1); }).keep();
  }
  const auto all = pairs.collect();
  for (Number i = 0; i < 50; ++i) Require(all.at(i) == std::pair(49 - i, Number{30}), "a kept join");
  const auto sums = context.generate(3, [](Number i) { return muster::ExactSum(std::array{300.0, -2.0, 0.5}[i]); });
  Require(sums.sort().map([](const auto& sum) { return sum.value(); }).collect() == std::vector{-2.0, 0.5, 300.0},
          "sort of sums");
}

void SharedScan(Context& context) {
  const auto records = context.json<std::string, double>({context.arguments()[1]}, {"k", "a.v"});
  const auto count = records.count(later);
  const auto sum = records.map([](const auto& record) { return muster::ExactSum(std::get<1>(record).value_or(0)); })
                       .reduce(later, {}, std::plus());
  records.map([](const auto& record) { return std::get<0>(record).value_or("none"); })
      .write(later, context.arguments()[2]);
  const double total = sum.get().value();
  if (context.rank() == 0) std::cout << count.get() << ' ' << total << '\n';
}

void Csv(Context& context) {
  context.csv<double, std::string, std::int64_t>({context.arguments()[1]}, {"price", "name", "count"})
      .map([](const auto& row) {
        const auto& [price, name, count] = row;
        return name.value_or("none") + ' ' + std::to_string(std::lround(100 * price.value_or(0)) * count.value_or(-1));
      })
      .write("-");
}

void Parquet(Context& context) {
  context.parquet<Number, std::string, double>({context.arguments()[1]}, {"source", "target", "s.v"})
      .map([](const auto& row) {
        const auto& [source, target, v] = row;
        std::ostringstream line;
        line << source.value_or(0) << ' ' << target.value_or("none") << ' ' << v.value_or(0);
        return line.str();
      })
      .write("-");
}

// 400 MB of states that do not shrink when they are combined.
void LargeStates(Context& context) {
  const auto made = context.generate(
      40'000, [](Number i) { return std::pair(i % 20'000, std::string(10'000, i < 20'000 ? 'a' : 'b')); });
  const auto largest = made.reduce_by_key([](const std::string& a, const std::string& b) { return std::max(a, b); });
  const Number count = largest.filter([](const auto& pair) { return pair.second == std::string(10'000, 'b'); }).count();
  if (context.rank() == 0) std::cout << count << '\n';
}

void Mistakes(Context& context) {
  const std::string& mistake = context.arguments()[1];
  const auto numbers = context.generate(1'000'000, [](Number i) { return i; });
  if (mistake == "throw")
    numbers.filter([](Number i) { return i == 777'777 ? throw std::domain_error("unlucky") : true; }).count();
  if (mistake == "collect") numbers.collect();
  if (mistake == "diverge" && context.rank() == 0) numbers.count();
  if (mistake == "nest") numbers.map([&](Number) { return numbers.count(); }).count();
  if (mistake == "forget") numbers.count(later);
  if (mistake == "deep") {
    for (auto longer = numbers;;) longer = longer.concat(numbers);
  }
  if (mistake == "reread") context.lines({"-"}).count(), context.lines({"-"}).count();
}

}  // namespace

// Stages a fault for the closing summary to find.
void Faults(Context& context) {
  using std::chrono::milliseconds;
  const std::string& fault = context.arguments()[1];
  if (fault == "hot") {
    context
        .generate(20'000, [](Number i) { return std::pair(std::pair(i % 10 == 0 ? std::to_string(i) : "<b>", 7), i); })
        .group_by_key([](const auto& key, auto& /*values*/) { return key.second; })
        .count();
    return;
  }
  if (fault == "few") {
    // Two keys that have one owner, of two.
    context.generate(20'000, [](Number i) { return std::pair(i % 2, i); })
        .group_by_key([](Number, auto& /*values*/) { return std::this_thread::sleep_for(milliseconds(200)), 0; })
        .count();
    return;
  }
  const milliseconds pause(fault == "slow" && context.rank() == 1 ? 12 : 2);
  context.lines({context.arguments()[2]})
      .map([&](const std::string&) { return std::this_thread::sleep_for(pause), 0; })
      .count();
  if (fault == "tail" && context.rank() == 0) std::this_thread::sleep_for(milliseconds(1000));
  if (fault == "unsteady") std::cout << std::chrono::steady_clock::now().time_since_epoch().count() << '\n';
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::map<std::string, void (*)(Context&)> scenarios = {
      {"operations", Operations},    {"joins", Joins},       {"rounds", Rounds}, {"shared-scan", SharedScan},
      {"large-states", LargeStates}, {"mistakes", Mistakes}, {"csv", Csv},       {"faults", Faults},
      {"parquet", Parquet}};
  return muster::run(argc, argv, [&](Context& context) { scenarios.at(context.arguments().at(0))(context); });
}
