#pragma once

#include <cstddef>

// Debian's OpenBLAS has no LAPACKE, so the Fortran routines are declared here. Lapack<float>::gesdd
// is sgesdd, and so on. Fortran takes the length of each text argument after all the others.

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define LNRSI_DECLARE_LAPACK(T, p)                                                               \
  extern "C" {                                                                                   \
  void p##syevd_(const char*, const char*, const int*, T*, const int*, T*, T*, const int*, int*, \
                 const int*, int*, std::size_t, std::size_t);                                    \
  void p##syevr_(const char*, const char*, const char*, const int*, T*, const int*, const T*,    \
                 const T*, const int*, const int*, const T*, int*, T*, T*, const int*, int*, T*, \
                 const int*, int*, const int*, int*, std::size_t, std::size_t, std::size_t);     \
  void p##gesdd_(const char*, const int*, const int*, T*, const int*, T*, T*, const int*, T*,    \
                 const int*, T*, const int*, int*, int*, std::size_t);                           \
  void p##gesvd_(const char*, const char*, const int*, const int*, T*, const int*, T*, T*,       \
                 const int*, T*, const int*, T*, const int*, int*, std::size_t, std::size_t);    \
  void p##geqrf_(const int*, const int*, T*, const int*, T*, T*, const int*, int*);              \
  void p##orgqr_(const int*, const int*, const int*, T*, const int*, const T*, T*, const int*,   \
                 int*);                                                                          \
  void p##posv_(const char*, const int*, const int*, T*, const int*, T*, const int*, int*,       \
                std::size_t);                                                                    \
  }                                                                                              \
  template <>                                                                                    \
  struct Lapack<T> {                                                                             \
    static constexpr auto syevd = p##syevd_;                                                     \
    static constexpr auto syevr = p##syevr_;                                                     \
    static constexpr auto gesdd = p##gesdd_;                                                     \
    static constexpr auto gesvd = p##gesvd_;                                                     \
    static constexpr auto geqrf = p##geqrf_;                                                     \
    static constexpr auto orgqr = p##orgqr_;                                                     \
    static constexpr auto posv = p##posv_;                                                       \
  };
// NOLINTEND(bugprone-macro-parentheses)

namespace lnrsi {

template <typename Scalar>
struct Lapack;

LNRSI_DECLARE_LAPACK(float, s)
LNRSI_DECLARE_LAPACK(double, d)

}  // namespace lnrsi

#undef LNRSI_DECLARE_LAPACK
