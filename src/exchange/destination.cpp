#include "exchange/destination.hpp"

#include "common/error.hpp"

namespace sweepmap::exchange {

void require_free_file(const fs::path& path, bool force) {
  if (!path.has_filename() || (fs::exists(path) && !fs::is_regular_file(path))) {
    throw InputError("{}: not a file. Give --out the name of the file to write.", path.string());
  }
  if (!force && fs::exists(fs::symlink_status(path))) {
    throw InputError("{}: exists already. Choose another --out, or replace it with --force.", path.string());
  }
}

void require_not_input(const fs::path& out, const fs::path& input) {
  if (std::error_code absent; fs::equivalent(out, input, absent)) {
    throw InputError("{}: this is one of the files to read. Choose another --out.", out.string());
  }
}

void require_free_folder(const fs::path& path) {
  if (!fs::exists(path) || (fs::is_directory(path) && fs::is_empty(path))) return;
  throw InputError("{}: exists already, and a folder is never replaced. Give --out a new or empty one.", path.string());
}

PendingFolder::PendingFolder(const fs::path& target) : target_(fs::weakly_canonical(fs::absolute(target))) {
  if (!target_.has_filename()) target_ = target_.parent_path();
  temporary_ = pending_path(target_.parent_path());
  fs::create_directories(temporary_);
}

PendingFolder::~PendingFolder() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

}  // namespace sweepmap::exchange
