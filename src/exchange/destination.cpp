#include "exchange/destination.hpp"

#include "common/error.hpp"
#include "store/layout.hpp"

namespace sweepmap::exchange {

namespace {

bool is_in_store(const fs::path& path) {
  const fs::path file = fs::weakly_canonical(fs::absolute(path));
  for (fs::path part = file; part.has_relative_path(); part = part.parent_path()) {
    const OutputFolder out{part.parent_path()};
    const std::string name = part.filename();
    if (!fs::exists(out.lock())) continue;
    // The grids before an edit of the job are results.1.h5 and so on.
    const bool is_grid = file.parent_path() == part && file.extension() == ".h5" && file.stem().stem() == "results";
    if (name == "runs" || name == "datasets" || (is_grid && fs::exists(out.status(name)))) return true;
  }
  return false;
}

}  // namespace

void require_free_file(const fs::path& path, bool force) {
  if (!path.has_filename() || (fs::exists(path) && !fs::is_regular_file(path))) {
    throw InputError("{}: not a file. Give --out the name of the file to write.", path.string());
  }
  if (!is_taken(path)) return;
  if (is_in_store(path))
    throw InputError("{}: a sweep keeps its results in this file. Choose another --out.", path.string());
  if (!force) throw InputError("{}: exists already. Choose another --out, or replace it with --force.", path.string());
}

void require_free_folder(const fs::path& path) {
  if (!fs::exists(path) || (fs::is_directory(path) && fs::is_empty(path))) return;
  throw InputError("{}: exists already, and a folder is never replaced. Give --out a new or empty one.", path.string());
}

}  // namespace sweepmap::exchange
