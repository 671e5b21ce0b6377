#pragma once

// The name of <pixstat/export.hpp> in release 0.1.
#include "../../export.hpp"
