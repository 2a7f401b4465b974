// The word count that anyone would write first: one thread and a std::unordered_map.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <unordered_map>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ios::sync_with_stdio(false);
  std::ifstream file(argv[1]);
  std::unordered_map<std::string, uint64_t> counts;
  for (std::string word; file >> word;) ++counts[word];
  for (const auto& [word, count] : counts) std::cout << word << ' ' << count << '\n';
  return file.eof() ? 0 : 1;
}
