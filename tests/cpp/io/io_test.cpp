// The command's tests compare each format with its usual reader. These run the same code under the
// sanitizers, and cover what only the library offers.

#include "lnrsi/io.hpp"

#include <array>
#include <cmath>
#include <fstream>
#include <future>
#include <iterator>

#include <gtest/gtest.h>
#include <matio.h>

#include "io/bytes/output_file.hpp"
#include "io/bytes/temporary.hpp"
#include "io/writers.hpp"
#include "lnrsi/cluster.hpp"

namespace lnrsi {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
 protected:
  Files() { fs::create_directory(folder); }
  ~Files() override { fs::remove_all(folder); }

  Path save(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  static std::string bytes_of(const Path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }

  Path save_mat(const std::string& name, mat_ft version, matio_compression compression) const {
    Eigen::MatrixXd by_column = values;
    std::array<std::size_t, 2> sizes = {3, 2};
    mat_t* const file = Mat_CreateVer((folder / name).c_str(), nullptr, version);
    matvar_t* const variable =
        Mat_VarCreate("X", MAT_C_DOUBLE, MAT_T_DOUBLE, 2, sizes.data(), by_column.data(), 0);
    Mat_VarWrite(file, variable, compression);
    Mat_VarFree(variable);
    Mat_Close(file);
    return folder / name;
  }

  /// The values in each binary format. The last is MAT v7.3.
  [[nodiscard]] std::vector<Path> binary_files() const {
    io::OutputFile archive(folder / "a.npz");
    io::write_bases(archive, {0}, {values});
    archive.commit();
    return {save("a.npy", io::npy_bytes(values.data(), {3, 2})),
            folder / "a.npz",
            save_mat("v4.mat", MAT_FT_MAT4, MAT_COMPRESSION_NONE),
            save_mat("v5.mat", MAT_FT_MAT5, MAT_COMPRESSION_NONE),
            save_mat("v7.mat", MAT_FT_MAT5, MAT_COMPRESSION_ZLIB),
            save_mat("v73.mat", MAT_FT_MAT73, MAT_COMPRESSION_NONE)};
  }

  const Path folder = io::temporary_beside(fs::temp_directory_path() / "test");
  const Matrix values{{1.5, -2}, {0.1, 4e30}, {5, 6}};
};

TEST_F(Files, ManyThreadsMayReadAtOnce) {
  std::vector<Path> files = binary_files();
  // Without its MATLAB header, a v7.3 file is plain HDF5 with the axes reversed.
  const Path hdf5 = save("a.h5", bytes_of(files.back()).replace(0, 6, "      "));
  files.push_back(
      save("a.csv", "\xef\xbb\xbfid;a;b\r\n\"x\"\"\r\ny\";1,5;-2\r\nz;0,1;4e30\r\nw;5;6"));
  const auto read_all = [&] {
    for (int round = 0; round < 5; ++round) {
      for (const Path& file : files) EXPECT_EQ(read_points({file}).points().copy<double>(), values);
      EXPECT_EQ(read_points({hdf5}, {.transpose = true}).points().copy<double>(), values);
    }
  };
  std::vector<std::future<void>> readers(4);
  for (auto& reader : readers) reader = std::async(std::launch::async, read_all);
  for (auto& reader : readers) reader.get();
}

TEST_F(Files, ACutAtAnyLengthIsRefused) {
  for (const Path& file : binary_files()) {
    const std::string whole = bytes_of(file);
    const std::size_t step = whole.size() / 300 + 1;
    for (std::size_t length = 0; length < whole.size(); length += step) {
      const Path cut = save("cut" + file.extension().string(), whole.substr(0, length));
      EXPECT_THROW(std::ignore = read_points({cut}), InputError) << file << " at " << length;
    }
  }
}

TEST_F(Files, ATableGivesNamesFeaturesAndTruth) {
  const Path table =
      save("a.csv", "Title\n\nname,x,,y,label\np,1,,NA,cat\nq,3,,4,dog\nr,5,,6,cat\n");
  const Dataset data = read_points({table, table}, {.truth = {"label"}});
  EXPECT_EQ(data.names, (std::vector<std::string>{"p", "q", "r", "p", "q", "r"}));
  EXPECT_EQ(data.feature_names, (std::vector<std::string>{"x", "y"}));
  EXPECT_EQ(data.truth->labels, (Labels{0, 1, 0, 0, 1, 0}));
  EXPECT_EQ(data.truth->names, (std::vector<std::string>{"cat", "dog"}));
  EXPECT_TRUE(std::isnan(data.points()(3, 1)));
  EXPECT_EQ(data.points()(5, 1), 6);
  EXPECT_EQ(read_labels(table.string()).labels, (Labels{0, 1, 0}));
}

TEST_F(Files, ALongTableGivesTracksWithGaps) {
  const Path table = save("a.csv", "frame,track,x,y,label\n2,b,1,2,7\n1,a,3,4,8\n2,a,5,6,8\n");
  const Dataset tracks = read_tracks(table, {.truth = {"label"}});
  const Matrix found = tracks.points().copy<double>();
  EXPECT_EQ(Matrix(found.array().isNaN().select(0, found)), (Matrix{{0, 0, 1, 2}, {3, 4, 5, 6}}));
  EXPECT_EQ(found.array().isNaN().count(), 2);
  EXPECT_EQ(tracks.truth->labels, (Labels{0, 1}));
}

TEST_F(Files, ASymmetricGraphIsMirroredAndItsRepeatsAreAdded) {
  const Path file = save("a.mtx",
                         "%%MatrixMarket matrix coordinate real symmetric\n% a comment\n"
                         "3 3 3\n2 1 0.5\n2 1 0.25\n3 3 2\n");
  EXPECT_EQ(MatrixF(read_graph(file).graph), (MatrixF{{0, 0.75, 0}, {0.75, 0, 0}, {0, 0, 2}}));
}

TEST_F(Files, DistancesAreRefusedUnlessDeclared) {
  const Vector places{{0, 1, 3, 100, 102, 103, 105}};
  const Matrix apart = (places.replicate(1, 7) - places.transpose().replicate(7, 1)).cwiseAbs();
  const Path file = save("a.npy", io::npy_bytes(apart.data(), {7, 7}));
  EXPECT_THROW(std::ignore = read_graph(file), InputError);
  EXPECT_EQ(cluster_graph(read_graph(file, {.distances = true}).graph, {.k = 2}).labels,
            (Labels{0, 0, 0, 1, 1, 1, 1}));
}

TEST_F(Files, SparsePointsAreSortedSummedAndStacked) {
  const Path file = save("a.mtx",
                         "%%MatrixMarket matrix coordinate real general\n"
                         "3 2 4\n3 1 1\n1 2 2\n1 1 3\n3 1 4\n");
  const Dataset data = read_points({file, file}, {.transpose = true, .keep_sparse = true});
  EXPECT_EQ(data.sparse->nonZeros(), 6);
  EXPECT_EQ(data.points().copy<float>(), (MatrixF{{3, 0, 5}, {2, 0, 0}, {3, 0, 5}, {2, 0, 0}}));
}

TEST_F(Files, AModelsColumnsAreReadWhateverOneRowLooksLike) {
  const Path file = save("a.csv", "extra,rating,id,year\nx,average,7,2007\n");
  const Columns model{{"year", "id", "rating"}, {{}, {}, {"average", "good"}}};
  const Dataset data = read_points({file}, {.model_features = 3, .model_columns = model});
  EXPECT_EQ(data.columns().names, (std::vector<std::string>{"rating", "id", "year"}));
  EXPECT_EQ(data.columns().categories[0], std::vector<std::string>{"average"});
  EXPECT_EQ(data.points().copy<double>(), (Matrix{{0, 7, 2007}}));
  EXPECT_NE(data.notes[0].find("'extra'"), std::string::npos);
}

TEST_F(Files, AModelWithoutNamesGetsItsNumberOfFeatures) {
  const Path file = save("a.csv", "x,y,flag,year\n1.5,2,True,2007\n2.5,3,False,2008\n");
  using Names = std::vector<std::string>;
  EXPECT_EQ(read_points({file}).feature_names, (Names{"x", "y", "flag"}));
  EXPECT_EQ(read_points({file}, {.model_features = 3}).feature_names, (Names{"x", "y", "year"}));
}

TEST_F(Files, AModelComesBackExactly) {
  const Matrix lines{{1, 0}, {-3, 0}, {2, 0}, {0, 1}, {0, -3}, {0, 2}};
  const Model model = cluster(lines, {.k = 2}).model;
  save_model(model, folder / "model.npz");
  const Model loaded = load_model(folder / "model.npz");
  EXPECT_EQ(loaded.exemplars, model.exemplars);
  EXPECT_EQ(loaded.labels, model.labels);
  EXPECT_EQ(loaded.parameters, model.parameters);
}

TEST_F(Files, AnOutputThatIsNotCommittedLeavesTheEarlierFile) {
  const Path path = save("labels.txt", "earlier");
  {
    io::OutputFile file(path);
    file.write("later");
    file.close();
  }
  EXPECT_EQ(bytes_of(path), "earlier");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST(SummaryJson, IsValidWhateverAFileIsCalled) {
  const std::string json = summary_json(RunRecord{"cluster", {"gr\xf6\"n.csv"}});
  EXPECT_NE(json.find("gr\xef\xbf\xbd\\\"n.csv"), std::string::npos) << json;
}

}  // namespace
}  // namespace lnrsi
