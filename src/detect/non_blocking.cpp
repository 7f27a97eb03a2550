#include "detect/non_blocking.h"

namespace iosage::detect {

double possibly_collective_requests(Record mpiio_record) {
    return mpiio_record.amount(mpiio::COLL_OPENS) > 0
               ? mpiio_record.amount(mpiio::NB_READS) + mpiio_record.amount(mpiio::NB_WRITES)
               : 0;
}

bool passed_uncombined(const RecordWork& mpiio, const RecordWork& storage) {
    // Calls of no bytes reach nothing, and a shared record gives the ranks only roughly.
    constexpr double nearly_all = 0.75;
    return storage.requests() >= nearly_all * mpiio.requests() &&
           storage.effective_ranks() >= nearly_all * mpiio.effective_ranks();
}

} // namespace iosage::detect
