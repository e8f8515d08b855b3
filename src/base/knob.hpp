#pragma once
#include <cstdlib>
#include <string>
namespace lnrsi {
inline double knob(const char* name, double value) {
  const char* given = std::getenv((std::string("K_") + name).c_str());
  return given ? std::atof(given) : value;
}
}
