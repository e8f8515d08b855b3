// Arrays of tracks, with their masks and their markers of unseen points.

#include "io/tracks/track_arrays.hpp"

#include "archive.hpp"
#include "motion/sightings.hpp"

void fuzz(std::string_view bytes) {
  using namespace lnrsi::io;
  attempt([&] {
    Input input{open_npz(archive_of(bytes))};
    const lnrsi::Dataset tracks = read_track_array(input, {}, bytes.size() % 3 == 0, true);
    if (tracks.points().cols() % 2 == 0) std::ignore = lnrsi::Sightings(tracks.points()).dense();
  });
}
