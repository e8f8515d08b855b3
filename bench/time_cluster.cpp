// Times lnrsi::cluster alone, for bench/interfaces.py: time_cluster INPUT K REPEATS prints the
// seconds that each call took.

#include <chrono>
#include <iostream>
#include <string>

#include "lnrsi/cluster.hpp"
#include "lnrsi/io.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const lnrsi::Dataset data = lnrsi::read_points({argv[1]});
  for (int left = std::stoi(argv[3]); left > 0; --left) {
    const auto start = std::chrono::steady_clock::now();
    (void)lnrsi::cluster(data.points(), {.k = std::stoi(argv[2])});
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::cout << elapsed.count() << '\n';
  }
}
