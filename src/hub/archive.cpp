#include "hub/archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <memory>
#include <vector>

#include "common/error.hpp"
#include "common/files.hpp"
#include "common/strings.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t block_bytes = std::size_t{1} << 18;

// libarchive gives names in the thread's locale, and none at all for one that the locale cannot write.
class Utf8Locale {
 public:
  Utf8Locale() = default;
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() {
    ::uselocale(earlier_);
    if (utf8_ != nullptr) ::freelocale(utf8_);
  }

 private:
  locale_t utf8_ = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t earlier_ = ::uselocale(utf8_);
};

using ArchiveReader = std::unique_ptr<archive, decltype(&archive_read_free)>;

// Null if the file is of no known kind. A zip is read by its directory, which alone tells links from files.
ArchiveReader open_archive(const fs::path& file) {
  ArchiveReader reader(archive_read_new(), archive_read_free);
  if (!reader) throw std::bad_alloc();
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip_seekable(reader.get());
  if (archive_read_open_filename(reader.get(), file.c_str(), block_bytes) != ARCHIVE_OK) reader.reset();
  return reader;
}

// `tar -c .` starts every name with "./".
std::string_view without_dot(std::string_view name) { return name.starts_with("./") ? name.substr(2) : name; }

std::string printable_name(std::string_view name) {
  std::string text(name.substr(0, 100));
  for (char& c : text) c = static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return text;
}

[[noreturn]] void fail_as_damaged(archive* reader, const Unpacking& request) {
  const char* reason = archive_error_string(reader);
  throw InputError("{}: the archive cannot be unpacked: {}", request.name,
                   reason == nullptr ? "it is damaged" : printable_name(trim(reason)));
}

void check_unpacked_size(std::int64_t bytes, const Unpacking& request) {
  if (bytes <= request.most_bytes) return;
  throw InputError("{}: unpacks to more than the limit of {}. If that is right, unpack it yourself", request.name,
                   bytes_text(static_cast<double>(request.most_bytes)));
}

// Counts the bytes, as a zip may understate them.
void copy_member(archive* reader, const Unpacking& request, PendingFile& file) {
  std::vector<char> block(block_bytes);
  for (std::int64_t total = 0;;) {
    const la_ssize_t count = archive_read_data(reader, block.data(), block.size());
    if (count < 0) fail_as_damaged(reader, request);
    if (count == 0) return;
    total += count;
    check_unpacked_size(total, request);
    file.append({block.data(), static_cast<std::size_t>(count)});
  }
}

}  // namespace

bool is_archive(const fs::path& file) {
  const ArchiveReader reader = open_archive(file);
  archive_entry* entry = nullptr;
  if (!reader) return false;
  const int status = archive_read_next_header(reader.get(), &entry);
  return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

void unpack(const Unpacking& request) {
  constexpr std::size_t most_names_shown = 12;
  const Utf8Locale locale;
  const ArchiveReader owner = open_archive(request.archive);
  archive* reader = owner.get();
  if (reader == nullptr) {
    throw InputError("{}: is not a whole zip, tar or tar.gz. If it is the data itself, leave out member", request.name);
  }
  std::optional<PendingFile> file;
  std::vector<std::string> others;
  for (archive_entry* entry = nullptr;;) {
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) break;
    // A warning is about a name's encoding or an attribute, never about contents.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail_as_damaged(reader, request);
    const char* written = archive_entry_pathname(entry);
    const std::string_view name = without_dot(written == nullptr ? "" : written);
    const bool is_wanted = !name.empty() && name == without_dot(request.member);
    const bool is_ordinary = archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr;
    const bool is_tar = (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
    if (is_wanted || is_tar) check_unpacked_size(archive_entry_size(entry), request);
    if (is_tar) check_unpacked_size(archive_filter_bytes(reader, 0) + archive_entry_size(entry), request);
    if (!is_wanted) {
      if (is_ordinary && others.size() <= most_names_shown) {
        others.push_back(others.size() < most_names_shown ? printable_name(name) : "...");
      }
      continue;
    }
    if (file) throw InputError("{}: holds {} twice. Unpack the right one yourself", request.name, name);
    if (!is_ordinary) throw InputError("{}: {} is a link or a folder. Name a file as member", request.name, name);
    copy_member(reader, request, file.emplace(request.target));
  }
  if (!file) {
    throw InputError("{}: {}. Set download's member to one of its files: {}", request.name,
                     request.member.empty() ? "is an archive" : "holds no " + request.member, join(others));
  }
  file->commit();
}

}  // namespace sweepmap
