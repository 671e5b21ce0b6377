#pragma once

// The name of <pixstat/compare.hpp> in release 0.1.
#include "../../compare.hpp"
