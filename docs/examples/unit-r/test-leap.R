test_that("every fourth year is a leap year", {
  expect_true(is_leap(2024))
  expect_false(is_leap(2023))
})

test_that("most centuries are not", {
  expect_false(is_leap(1900))
  expect_true(is_leap(2000))
})
