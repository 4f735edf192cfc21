//===- BankModelTest.cpp - Known conflicts --------------------------------===//

#include "swz/Layout/BankModel.h"

#include "gtest/gtest.h"

using namespace mlir::swz;

static WarpRequest strided(int64_t stride, int64_t bytes = 4,
                           AccessKind kind = AccessKind::Load) {
  WarpRequest request{kind, bytes, ~0U};
  for (unsigned lane = 0; lane < kWarpLanes; ++lane)
    request.offsets[lane] = lane * stride;
  return request;
}

TEST(BankModel, HalfWarpMachines) {
  BankModel model = BankModel::getHalfWarp();
  EXPECT_EQ(model.getCost(strided(4 * kBankBytes)).ways, 4U);
  EXPECT_EQ(model.getCost(strided(16 * kBankBytes)).ways, 16U);
  EXPECT_EQ(model.getCost(strided(17 * kBankBytes)).ways, 1U);
  EXPECT_EQ(model.getCost(strided(17 * kBankBytes)).wavefronts, 2U);
}

TEST(BankModel, OnlyLoadsPairUp) {
  EXPECT_EQ(BankModel().getCost(strided(0, 16)).wavefronts, 2U);
  EXPECT_EQ(BankModel().getCost(strided(0, 16, AccessKind::Store)).wavefronts,
            4U);
}

TEST(BankModel, NamesTheLanesThatCollide) {
  WarpRequest request = strided(64);
  request.mask = 0b101010;
  RequestCost cost = BankModel().getCost(request);
  EXPECT_EQ(cost.ways, 3U);
  EXPECT_EQ(cost.bank, 16U);
  EXPECT_EQ(cost.lanes, request.mask);
}
