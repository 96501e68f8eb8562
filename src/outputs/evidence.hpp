// What else a file shows of whether its rows and classes were matched rightly.
#pragma once

#include "outputs/matching.hpp"

namespace sweepmap {

// For a file about to be matched by order. Throws InputError if a field holds the ids or row numbers in another.
void check_no_other_order(const OutputFile& file, const MatchRules& rules);

// `rows` has the row of each record. Throws InputError if a record has the text of another row. Gives remarks.
Words check_texts(const OutputFile& file, const Rows& rows, const MatchRules& rules);

// For a file that lacks rows, so that its last number does not show where the count began. Throws InputError if it may
// count from 1 where the dataset counts from 0. `chosen` is as below.
void check_first_number(const OutputFile& file, const Words& classes, const std::vector<int>& chosen, const Rows& rows,
                        const MatchRules& rules);

// A remark if `classes` would score far better in another order, or "". `chosen` has a place in them for each record,
// or -1.
std::string sign_of_wrong_order(const Words& classes, const std::vector<int>& chosen, const Rows& rows,
                                const MatchRules& rules);

}  // namespace sweepmap
