is_leap <- function(year) year %% 4 == 0
