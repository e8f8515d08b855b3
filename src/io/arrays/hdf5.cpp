// Lists an HDF5 file, with the conventions of those who write them: AnnData, Cell Ranger, NetCDF
// and pandas.

#include <algorithm>
#include <cmath>
#include <set>

#include "base/job.hpp"
#include "base/text.hpp"
#include "io/arrays/formats.hpp"
#include "io/arrays/hdf5_object.hpp"
#include "io/arrays/sparse.hpp"
#include "io/bytes/words.hpp"

namespace lnrsi::io {
namespace {

using Standing = Variable::Standing;

/// NetCDF marks missing values, and packs reals into integers, by attributes.
Array read_unpacked(const Hdf5Object& dataset) {
  Array array = dataset.read();
  if (array.kind != Array::Kind::dense) return array;
  for (const char* const attribute : {"_FillValue", "missing_value"}) {
    const Vector values = dataset.numbers(attribute);
    const Index count = mark_missing(array.values, {values.begin(), values.end()});
    if (count > 0) array.notes.push_back(text("missing, by the array's ", attribute, ": ", count));
  }
  const Vector scale = dataset.numbers("scale_factor");
  const Vector offset = dataset.numbers("add_offset");
  if (scale.size() != 1 && offset.size() != 1) return array;
  const auto unpack = [&](auto& values) {
    for (auto& value : values.reshaped()) {
      value = value * (scale.size() == 1 ? scale[0] : 1) + (offset.size() == 1 ? offset[0] : 0);
    }
  };
  std::visit(unpack, array.values);
  array.notes.emplace_back("the array's scale_factor and add_offset were applied");
  return array;
}

/// A column with a mask of its missing values, or a plain one, as words.
std::vector<std::string> read_column_words(const Hdf5Object& column) {
  if (!column.is_group()) return to_words(column.read());
  std::vector<std::string> words = to_words(column["values"].read());
  const Vector mask = to_doubles(column["mask"].read());
  for (Index i = 0; i < std::min(mask.size(), std::ssize(words)); ++i) {
    if (mask[i] != 0) words[i].clear();
  }
  return words;
}

Array read_categorical(const Hdf5Object& codes, const Hdf5Object& categories) {
  const std::vector<std::string> known = read_column_words(categories);
  const Indices places = to_indices(codes.read());
  require_memory(double(places.size()) * 2 * sizeof(std::string), "an array of text");
  std::vector<std::string> words;
  words.reserve(places.size());
  for (const int place : places) {
    if (place >= std::ssize(known)) throw InputError("a column has a code without a category");
    words.push_back(place < 0 ? "" : known[place]);
  }
  return array_of_words(std::move(words));
}

class Hdf5Listing {
 public:
  explicit Hdf5Listing(const std::filesystem::path& path) : root_(path) {
    is_anndata_ = root_.word("encoding-type") == "anndata" ||
                  (root_.has("obs") && root_.has("var") && root_.has("X"));
    if (is_anndata_) {
      file->main_matrix = "X";
      file->label_folder = "obs/";
      cells_ = index_of("obs");
      genes_ = index_of("var");
    }
    const bool is_sparse = list_sparse(root_, "data", Standing::plain);
    seen_.insert(root_.address());
    for (const auto& link : root_.links()) {
      const auto is_part = [&](const char* part) { return link.name == part; };
      if (is_sparse && std::ranges::any_of(kSparsePartNames, is_part)) continue;
      list_link(root_, link, "", Standing::plain);
    }
  }

  std::unique_ptr<Container> file = std::make_unique<Container>();

 private:
  /// The variable that names the rows of one of AnnData's tables.
  [[nodiscard]] std::string index_of(const std::string& table) const {
    return root_.has(table) ? table + "/" + root_[table].word("_index") : "";
  }

  /// `load` is given the object again, so that it need not stay open.
  void add(Variable variable, Standing standing, const Hdf5Object& object,
           const std::function<Array(const Hdf5Object&)>& load) {
    const std::string& name = variable.name;
    if (standing == Standing::aside) variable.standing = standing;
    const bool has_genes = name == "X" || name.starts_with("layers/");
    if (is_anndata_ && (has_genes || name == "raw/X" || name.starts_with("obs"))) {
      variable.row_names = cells_;
      variable.column_names = has_genes ? genes_ : name == "raw/X" ? index_of("raw/var") : "";
    }
    file->add(std::move(variable),
              [root = root_, address = object.address(), load] { return load(root.at(address)); });
  }

  void list_members(const Hdf5Object& group, const std::string& folder, Standing standing) {
    check_nesting(std::ranges::count(folder, '/'));
    if (!seen_.insert(group.address()).second) return;
    for (const auto& link : group.links()) list_link(group, link, folder, standing);
  }

  void list_link(const Hdf5Object& group, const Hdf5Object::Link& link, const std::string& folder,
                 Standing standing) {
    check_interrupt();
    const std::string name = folder + link.name;
    std::optional<Hdf5Object> object;
    std::string obstacle = "is a link to another file or to nothing; give the file with its values";
    try {
      object = group[link.name];
    } catch (const InputError& error) {
      if (link.type == H5L_TYPE_HARD) obstacle = text("cannot be opened: ", error.what());
    }
    if (!object) {
      return file->add(
          {.name = name,
           .standing = standing == Standing::aside ? standing : Standing::may_be_matrix,
           .obstacle = obstacle});
    }
    if (link.type != H5L_TYPE_HARD) standing = Standing::aside;
    if (object->is_group()) {
      if (list_whole(*object, name, standing) || link.type != H5L_TYPE_HARD) return;
      return list_members(*object, name + "/", standing);
    }
    if (!object->is_dataset()) return;
    if (is_anndata_ && group.has("__categories/" + link.name)) {  // As before AnnData 0.8.
      return add({name, object->shape(), true}, standing, group, [column = link.name](auto& table) {
        return read_categorical(table[column], table["__categories/" + column]);
      });
    }
    add(object->describe(name), standing, *object, read_unpacked);
  }

  /// Lists a group as one variable, if it is one.
  bool list_whole(const Hdf5Object& group, const std::string& name, Standing standing) {
    const std::string encoding = group.word("encoding-type");
    if (encoding == "categorical") {
      add({name, group["codes"].shape(), true}, standing, group,
          [](auto& own) { return read_categorical(own["codes"], own["categories"]); });
    } else if (encoding.starts_with("nullable-")) {
      add({name, group["values"].shape(), true}, standing, group,
          [](auto& own) { return array_of_words(read_column_words(own)); });
    } else if (group.word("pandas_type").starts_with("frame") &&
               (group.has("table") || group.has("block1_values"))) {
      file->add(
          {.name = name,
           .standing = Standing::may_be_matrix,
           .obstacle = "is a pandas frame that is not one block of numbers; save it with to_csv"});
      list_members(group, name + "/", Standing::aside);
    } else {
      return list_sparse(group, name, standing);
    }
    return true;
  }

  static SparseParts parts_of(const Hdf5Object& group) {
    return {[group](const char* part) { return group.has(part); },
            [group](const char* part) { return group[part].read(); }};
  }

  bool list_sparse(const Hdf5Object& group, const std::string& name, Standing standing) {
    if (!holds_sparse_parts(parts_of(group))) return false;
    Vector sizes = group.has("shape") ? to_doubles(group["shape"].read()) : group.numbers("shape");
    if (sizes.size() == 0) sizes = group.numbers("h5sparse_shape");
    if (sizes.size() != 2) {
      if (!group.has("indptr")) return false;  // data, row and col may be any three arrays.
      file->add({.name = name,
                 .standing = Standing::may_be_matrix,
                 .obstacle = "is a sparse matrix that does not give its shape; use save_npz"});
      return true;
    }
    Variable variable{name, sparse_shape(sizes)};
    std::string format =
        group.word("encoding-type") + group.word("h5sparse_format") + group.word("format");
    if (group.has("barcodes")) {  // Cell Ranger compresses the columns of genes x cells.
      std::ranges::reverse(variable.shape);
      format = "csr";
      variable.row_names = name + "/barcodes";
      variable.column_names = name + (group.has("features") ? "/features/name" : "/gene_names");
      list_members(group, name + "/", Standing::aside);
    }
    add(variable, standing, group, [shape = variable.shape, format](const Hdf5Object& own) {
      return read_sparse_parts(parts_of(own), shape, format);
    });
    return true;
  }

  Hdf5Object root_;
  bool is_anndata_ = false;
  std::string cells_;
  std::string genes_;
  std::set<Hdf5Object::Address> seen_;
};

}  // namespace

std::unique_ptr<Container> open_hdf5(const std::filesystem::path& path) {
  return Hdf5Listing(path).file;
}

}  // namespace lnrsi::io
