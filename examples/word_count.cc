// word_count FILE...: how often each word occurs.
#include <muster/muster.h>

int main(int argc, char** argv) {
  using Count = std::pair<std::string, std::uint64_t>;
  return muster::run(argc, argv, [](muster::Context& context) {
    context.lines(context.arguments())
        .flat_map<Count>([](const std::string& line, auto emit) {
          for (auto word = line.begin(); word != line.end();) {
            const auto end = std::find_if(word, line.end(), [](char c) { return c == ' ' || c == '\t'; });
            if (end != word) emit({{word, end}, 1});
            word = end == line.end() ? end : end + 1;
          }
        })
        .reduce_by_key(std::plus())
        .map([](const Count& count) { return count.first + ' ' + std::to_string(count.second); })
        .write("-");
  });
}
