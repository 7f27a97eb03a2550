#include "fleet/shares.h"

#include <algorithm>

#include "base/statistics.h"

namespace iosage::fleet {

Share ShareTally::finish(std::string_view name, const Numbering& users, const Aliases& aliases) const {
    Share share{std::string(name)};
    for (const Sum& user : users_) {
        share.jobs += user.jobs;
        share.users += user.jobs > 0 ? 1 : 0;
        share.rank_hours += user.rank_hours;
    }
    share.top_job_share = share_of(largest_job_, share.rank_hours);
    const auto leader = [&](auto Sum::* amount, auto all) {
        const auto most = std::ranges::max_element(users_, {}, amount);
        return all > 0 ? Share::Leader{aliases.user(users[static_cast<std::size_t>(most - users_.begin())]),
                                       static_cast<double>((*most).*amount) / static_cast<double>(all)}
                       : Share::Leader();
    };
    share.by_hours = leader(&Sum::rank_hours, share.rank_hours);
    share.by_jobs = leader(&Sum::jobs, share.jobs);
    return share;
}

} // namespace iosage::fleet
