#pragma once

#include "base/json_writer.h"
#include "fleet/peers.h"
#include "report/prose.h"

namespace iosage {

void write_peers(Prose& page, const fleet::Peers& peers);
void write_peers_json(JsonWriter& json, const std::optional<fleet::Peers>& peers);

} // namespace iosage
