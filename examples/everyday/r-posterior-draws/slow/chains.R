set.seed(11)

run_chain <- function(draws, params) {
  matrix(rnorm(draws * params, mean = seq_len(params)), nrow = params)
}

keep <- function(fit, id) {
  saveRDS(fit, sprintf("chain%d.rds", id), compress = "xz")
}

for (id in 1:4) {
  fit <- run_chain(5000, 40)
  keep(fit, id)
  cat(id, mean(fit), "\n")
}
