#pragma once

#include "core/file_system.h"

namespace iosage::inline core {

/// Asks a file system how a file is striped. Empty if it does not tell.
std::optional<StripeLayout> ask_for_layout(const std::string& path, StorageKind kind);

/// These read the attributes lustre.lov and ceph.file.layout.
std::optional<StripeLayout> parse_lustre_layout(std::string_view attribute);
std::optional<StripeLayout> parse_ceph_layout(std::string_view attribute);

} // namespace iosage::inline core
