// A dataset's `download` and `rebuild`. Either ends the other. Keys that are left out keep their values, so a mirror
// needs only its address.
#pragma once

#include "data/source.hpp"
#include "job/yaml.hpp"

namespace sweepmap {

void read_download(DatasetDownload& download, const Yaml& declaration);
void read_rebuild(DatasetDownload& download, const Yaml& declaration);

}  // namespace sweepmap
