#include "export/search/bulk.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "export/search/index.h"
#include "support/http/failure.h"

namespace iosage::search {
namespace {

constexpr std::size_t most_rejections_kept = 20;
constexpr int too_large = 413;

struct Remainder {
    Batch batch;
    std::string reason;
};

/// The reply is 200 even if every document failed. Returns those that are worth another try.
Remainder read_items(const Connection& connection, const Node& reply, const Batch& batch, BulkCounts& counts) {
    const Node* items = reply.find("items");
    if (items == nullptr || items->items().size() != batch.size()) {
        throw Error(ErrorKind::invalid, connection.server().url.shown(),
                    "the reply to a bulk request does not account for each document",
                    "check any proxy in front of the server");
    }
    Remainder remainder;
    BulkCounts refused;
    for (std::size_t item = 0; item < batch.size(); ++item) {
        const Node& outcome = items->items()[item].at("index");
        const auto status = static_cast<int>(outcome.at("status").integer(100, 599));
        if (http::may_pass(status)) {
            remainder.batch.add_from(batch, item);
            remainder.reason = connection.reason(outcome);
        } else if (status / 100 != 2 && refused.rejected++ < most_rejections_kept) {
            refused.rejections.push_back(batch.rejection(item, status, connection.reason(outcome)));
        }
    }
    counts.add(refused);
    return remainder;
}

std::array<Batch, 2> halves_of(const Batch& batch) {
    std::array<Batch, 2> halves;
    for (std::size_t item = 0; item < batch.size(); ++item) {
        halves[item < batch.size() / 2 ? 0 : 1].add_from(batch, item);
    }
    return halves;
}

} // namespace

void BulkCounts::add(const BulkCounts& other) {
    rejected += other.rejected;
    retries += other.retries;
    rejections.insert(rejections.end(), other.rejections.begin(), other.rejections.end());
    std::ranges::sort(rejections, {}, &Rejection::number);
    rejections.resize(std::min(rejections.size(), most_rejections_kept));
}

void Batch::add(std::uint64_t number, std::string_view id, std::string_view kind, std::string_view json,
                std::string_view origin) {
    body_.append(R"({"index":{"_id":")").append(id).append("\"}}\n").append(json.substr(0, json.rfind('}')));
    body_.append(",\"").append(kind_field).append("\":\"").append(kind).append("\"}\n");
    items_.push_back({number, body_.size(), std::string(origin)});
}

void Batch::add_from(const Batch& other, std::size_t item) {
    const std::size_t start = item == 0 ? 0 : other.items_[item - 1].end;
    body_.append(other.body_, start, other.items_[item].end - start);
    items_.push_back({other.items_[item].number, body_.size(), other.items_[item].origin});
}

Rejection Batch::rejection(std::size_t item, int status, std::string reason) const {
    return {items_[item].number, items_[item].origin, status, std::move(reason)};
}

void send_batch(Connection& connection, const std::string& index, Batch batch, BulkCounts& counts,
                const std::function<void(std::size_t)>& on_too_large) {
    const std::string path =
        fmt::format("/{}/_bulk?filter_path=error,items.*.status,items.*.error", http::percent_encoded(index));
    for (int attempts = 1;; ++attempts) {
        const http::HttpResponse response = connection.send({"POST", path, batch.body(), "application/x-ndjson"});
        if (response.status == too_large && batch.size() == 1) {
            counts.add({1, {batch.rejection(0, too_large, "the document is larger than the server takes")}});
            return;
        }
        if (response.status == too_large) {
            on_too_large(batch.body().size());
            for (Batch& half : halves_of(batch)) {
                ++counts.retries;
                send_batch(connection, index, std::move(half), counts, on_too_large);
            }
            return;
        }
        Remainder remainder = read_items(connection, connection.read(response, "load into " + index), batch, counts);
        if (remainder.batch.size() == 0) {
            return;
        }
        // A server that takes some documents each time is slow, not broken.
        attempts = remainder.batch.size() < batch.size() ? 1 : attempts;
        batch = std::move(remainder.batch);
        connection.await_retry(attempts, response, remainder.reason);
    }
}

} // namespace iosage::search
