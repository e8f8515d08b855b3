// Prints a label for each point of a file in any supported format.

#include <iostream>

#include <lnrsi/io.hpp>
#include <lnrsi/lnrsi.hpp>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: cluster_file INPUT\n";
    return 2;
  }
  try {
    const lnrsi::Dataset data = lnrsi::read_points({argv[1]});
    for (const int label : lnrsi::cluster(data.points()).labels) std::cout << label << '\n';
  } catch (const lnrsi::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
