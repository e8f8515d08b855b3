#pragma once

#include "lnrsi/cluster.hpp"
#include "lnrsi/model.hpp"
#include "lnrsi/motion.hpp"
#include "lnrsi/score.hpp"
