#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "export/search/connection.h"

namespace iosage::search {

struct Rejection {
    /// The document's place among those that were sent, from 0.
    std::uint64_t number = 0;
    std::string origin;
    int status = 0;
    std::string reason;
};

struct BulkCounts {
    std::uint64_t rejected = 0;
    /// The earliest few.
    std::vector<Rejection> rejections;
    /// Requests that were sent again, whole or in part.
    std::uint64_t retries = 0;

    void add(const BulkCounts& other);
};

/// Documents as the body of a bulk request.
class Batch {
public:
    /// `json` is an object with members. `kind` is added to them.
    void add(std::uint64_t number, std::string_view id, std::string_view kind, std::string_view json,
             std::string_view origin);
    void add_from(const Batch& other, std::size_t item);

    [[nodiscard]] std::size_t size() const { return items_.size(); }
    [[nodiscard]] const std::string& body() const { return body_; }
    [[nodiscard]] Rejection rejection(std::size_t item, int status, std::string reason) const;

private:
    struct Item {
        std::uint64_t number;
        std::size_t end;
        std::string origin;
    };

    std::string body_;
    std::vector<Item> items_;
};

/// Sends until each document is stored or rejected for good. `on_too_large` learns the bytes of each request
/// that had to be split.
void send_batch(Connection& connection, const std::string& index, Batch batch, BulkCounts& counts,
                const std::function<void(std::size_t)>& on_too_large);

} // namespace iosage::search
